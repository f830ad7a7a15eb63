"""Turn a MIDI collection into a completed knowledge graph.

`Project` does the main job. `inspect`, `chords`, `to_rdf` and `to_midi` work on single files, and
`match` on any two catalogues. The types of results are in `midikg.reports`, and every error is in
`midikg.errors`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from midikg.errors import InputError, MidikgError, ProjectError
from midikg.version import __version__

if TYPE_CHECKING:
    from midikg.convert import chords, inspect, to_midi, to_midi_bytes, to_rdf, write_rdf
    from midikg.embed.vectors import Vectors
    from midikg.io.encodings import assume_encoding
    from midikg.linking.jobs import match
    from midikg.project import Project
    from midikg.steps.validating import validate

__all__ = [
    "InputError",
    "MidikgError",
    "Project",
    "ProjectError",
    "Vectors",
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
    "Vectors": "embed.vectors",
    "assume_encoding": "io.encodings",
    "match": "linking.jobs",
    "validate": "steps.validating",
    **dict.fromkeys(
        ("chords", "inspect", "to_midi", "to_midi_bytes", "to_rdf", "write_rdf"), "convert"
    ),
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'midikg' has no attribute {name!r}")
    return getattr(importlib.import_module(f"midikg.{_HOMES[name]}"), name)
