"""MIDI and label tables to triples, and triples back to MIDI."""
