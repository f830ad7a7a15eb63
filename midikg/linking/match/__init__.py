"""Deciding which record of a catalogue a title names."""
