"""Train the chord and key networks: `python -m training.harmony`."""
