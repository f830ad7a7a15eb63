"""Turn a MIDI collection into a completed knowledge graph."""

from midikg.version import __version__

__all__ = ["__version__"]
