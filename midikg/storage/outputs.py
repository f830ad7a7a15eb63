"""Keeping a project's outputs off the files that it was made from."""

from pathlib import Path

from midikg.io.outputs import Paths, check_outputs
from midikg.io.sources import MAX_FILE_BYTES
from midikg.storage.collection import Collection
from midikg.storage.places import files_at, piece_on_disk, place_of


def check_project_outputs(collection: Collection, outputs: Paths, inputs: Paths = ()) -> None:
    """As `check_outputs`, and refuse the project's MIDI files, labels tables and catalogues."""
    check_outputs(outputs, inputs, is_input=lambda path: _was_read(collection, path))


def _was_read(collection: Collection, path: Path) -> bool:
    manifest, place = collection.manifest, place_of(path, collection.state.folder)
    named = [(entry.name, entry.place) for entry in manifest.tables.values()]
    for name, entry in manifest.catalogues.items():
        named += [(name, known) for known in (entry.place, *entry.files)]
    # Format 1 kept only the names.
    if any(place.is_same(known) if known else name == path.name for name, known in named):
        return True
    is_small = path.stat().st_size <= MAX_FILE_BYTES
    return bool(
        files_at(path.resolve(), collection.files)
        or (is_small and piece_on_disk(path, collection.index))
    )
