"""Chords and keys, read from the notes by two small networks."""
