"""Measure the detector of versions and the melody search, and train their model."""
