"""Which pieces render the same work, judged by their notes alone.

Each file is reduced to a `fingerprint`. Rare phrases propose `candidates`, each of which goes to a
`comparison`, and `detection` repeats the two until the `groups` stand still.
"""
