"""Classifiers, calibration, evaluation and track roles."""
