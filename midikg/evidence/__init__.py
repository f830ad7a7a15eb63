"""Joining what text, names, versions, related facts and the music say into one confidence."""
