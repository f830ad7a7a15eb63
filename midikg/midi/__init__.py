"""Bytes to event arrays and back: notes, tempo map, parts. Knows no RDF."""
