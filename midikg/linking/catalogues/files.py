"""The files on disk that a catalogue is read from."""

import os
from pathlib import Path

from midikg.kg.syntax import is_rdf
from midikg.linking.catalogues.field_mapping import FieldMapping


def catalogue_files(source: str | os.PathLike[str]) -> list[Path]:
    """Return a file, a field mapping with what it describes, or a folder's RDF files."""
    if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises on an overlong address)
        return []
    path = Path(source)
    if path.is_dir():
        return sorted(filter(is_rdf, path.rglob("*")))
    described = FieldMapping.load(path).source if path.suffix.lower() == ".toml" else ""
    if not described or described.lower().endswith(".toml"):
        return [path]
    return [path, *catalogue_files(path.parent / described)]
