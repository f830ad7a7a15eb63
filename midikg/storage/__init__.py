"""The project folder: its manifest, shards and migrations."""
