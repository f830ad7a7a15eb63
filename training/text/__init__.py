"""Trains the models that read a file's text."""
