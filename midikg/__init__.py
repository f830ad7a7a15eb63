"""Turn a MIDI collection into a completed knowledge graph."""

import importlib
from typing import TYPE_CHECKING, Any

from midikg.errors import InputError, MidikgError, ProjectError
from midikg.version import __version__

if TYPE_CHECKING:
    from midikg.convert import chords, inspect, to_midi, to_midi_bytes, to_rdf, write_rdf
    from midikg.io.encodings import assume_encoding
    from midikg.linking.jobs import match
    from midikg.project import Project
    from midikg.steps.validating import validate

__all__ = [
    "InputError",
    "MidikgError",
    "Project",
    "ProjectError",
    "__version__",
    "assume_encoding",
    "chords",
    "inspect",
    "match",
    "to_midi",
    "to_midi_bytes",
    "to_rdf",
    "validate",
    "write_rdf",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "Project": "project",
    "assume_encoding": "io.encodings",
    "chords": "convert",
    "match": "linking.jobs",
    "validate": "steps.validating",
    **dict.fromkeys(("inspect", "to_midi", "to_midi_bytes", "to_rdf", "write_rdf"), "convert"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'midikg' has no attribute {name!r}")
    return getattr(importlib.import_module(f"midikg.{_HOMES[name]}"), name)
