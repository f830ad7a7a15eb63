"""Where inputs, tables and catalogues lie, kept as hashes so that no path of a machine is."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

from midikg.errors import InputError
from midikg.io.names import comparable_path
from midikg.model.claims import PieceId
from midikg.model.digests import digest
from midikg.model.files import File, FileIndex, pieces_of
from midikg.ontology.namespaces import PIECE
from midikg.storage.manifest import InputEntry, Place

_WITNESSES = 16


def origin_of(path: Path) -> str:
    return digest(path.resolve())


def place_of(path: Path, project: Path) -> Place:
    try:
        relative = os.path.relpath(path.resolve(), project.resolve())
    except ValueError:  # on another drive
        relative = str(path.resolve())
    return Place(origin_of(path), digest(relative))


def input_entry(path: Path, project: Path, files: Sequence[File]) -> InputEntry:
    some = sorted(files, key=lambda file: file.piece)[:_WITNESSES]
    marks = {file.piece: _mark(path / file.path) for file in some} if path.is_dir() else {}
    return InputEntry(place_of(path, project), {k: mark for k, mark in marks.items() if mark})


def _mark(path: Path) -> str:
    """Name a file in a way that moving its folder keeps, and that no copy has."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return digest(status.st_ino, status.st_ctime_ns)


def moved_inputs(
    earlier: Sequence[File],
    fresh: Sequence[File],
    entries: Mapping[str, InputEntry],
    *,
    renamed: bool,
) -> dict[str, File]:
    """Return a fresh file of the new place of each earlier input that has moved, by origin.

    An input has moved to a new one that holds all of its files, unchanged and at the same paths.
    Most of them will do if they are the very same files on disk, or moved with the project.
    Unless it may have been `renamed`, the two must have one name.
    """
    sizes, present = Counter(file.origin for file in earlier), {f.origin: f for f in fresh}
    left = defaultdict(list)
    for file in earlier:
        if file.origin and file.origin not in present:
            left[file.piece, file.path].append(file)
    shared = Counter(
        (old.origin, new.origin)
        for new in fresh
        if new.origin and new.origin not in sizes
        for old in left.get((new.piece, new.path), ())
        if renamed or old.root == new.root
    )
    moves: dict[str, File] = {}
    for (before, now), count in shared.most_common():
        is_same = _is_same_on_disk(entries.get(before), entries[now])
        is_enough = count == sizes[before] or (is_same and 2 * count > sizes[before])
        if is_enough and before not in moves and present[now] not in moves.values():
            moves[before] = present[now]
    return moves


def _is_same_on_disk(before: InputEntry | None, now: InputEntry) -> bool:
    if before is None:
        return False
    return before.place.is_same(now.place) or bool(before.witnesses.items() & now.witnesses.items())


def piece_on_disk(path: Path, index: FileIndex) -> set[PieceId]:
    """Return the piece that has this file's content, if there is such a file and piece."""
    try:
        if not path.is_file():
            return set()
        with path.open("rb") as stream:
            md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
    except (OSError, ValueError):
        return set()
    return {md5.hexdigest()} & index.pieces


def pieces_named(typed: str, index: FileIndex) -> set[PieceId]:
    """Return the pieces that a path, a file on disk, an MD5 or a piece IRI may stand for."""
    if found := {typed.removeprefix(PIECE).lower()} & index.pieces:
        return found
    if len(found := pieces_of(index.exactly(typed))) == 1:
        return found
    return piece_on_disk(Path(typed), index) or pieces_of(index.fitting(typed))


def only_piece(typed: str, found: Set[PieceId], index: FileIndex) -> PieceId:
    if len(found) > 1:
        raise InputError(f"{typed} fits several pieces; name {index.choices(found)}")
    if not found:
        raise InputError(f"{typed} is not a piece of this project")
    return next(iter(found))


def files_at(place: Path, files: Iterable[File]) -> list[File]:
    """Return what was added from this place on disk, whether or not it is still there."""
    within = {
        origin_of(top): comparable_path(place.relative_to(top).as_posix())
        for top in (place, *place.parents)
    }
    return [
        file
        for file in files
        if (file.origin in within and is_within(file.path, within[file.origin]))
        or (file.root == file.path and file.origin == origin_of(place / file.path))
    ]


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{comparable_path(path)}/".startswith(f"{folder}/")
