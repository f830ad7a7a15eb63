"""Adding files to a project, and taking pieces out."""

import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter, itemgetter
from pathlib import Path

from midikg import progress
from midikg.io.sources import Skipped, SourceFile, find_files
from midikg.io.workers import Cluster, map_ordered
from midikg.mappings.facts import digest
from midikg.mappings.paths import FileName, after_moves, origin_of, shown_paths
from midikg.reports import AddReport
from midikg.steps import indexing, shards
from midikg.steps.collection import Edit
from midikg.steps.options import SUFFIXES, Reader, Source

# The origin of files that come from memory, and so have no place on disk to be compared with.
_NO_ORIGIN = ""
_ORDER = attrgetter("path", "root", "piece", "origin")
# The tables of what the user stated, and what a row of each is about.
_STATEMENTS = {
    "labels": itemgetter("piece", "field"),
    "roles": itemgetter("piece", "track", "channel", "role"),
    "decisions": itemgetter("piece", "field", "value"),
    "verdicts": itemgetter("piece", "work"),
}


@dataclass
class _Found:
    """What a pass over the inputs has met so far."""

    known: set[str]
    names: list[FileName] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    # The root and origin of each file that is with a worker, in order.
    waiting: deque[tuple[str, str]] = field(default_factory=deque)


def add_files(
    edit: Edit, sources: Sequence[Source], reader: Reader, cluster: Cluster, *, supersede: bool
) -> tuple[AddReport, list[str]]:
    """Add the files, and return the new pieces too.

    With `supersede`, a file that was edited or renamed takes the place of its earlier self.
    """
    from midikg.steps.lifting import batches, lift

    before = set(edit.paths)
    # Naming another encoding is how a user mends garbled titles, so those files are read again.
    pieces = edit.pieces.values() if reader.encoding else ()
    misread = {piece.md5 for piece in pieces if piece.encoding != reader.encoding}
    old_shards = edit.state.files("records")
    found, writer, damaged = _Found(before - misread), shards.ShardWriter(edit.state), 0
    sizes: deque[int] = deque()

    def tasks() -> Iterator[list[SourceFile]]:
        for batch in batches(_unknown_files(sources, found)):
            sizes.append(len(batch))
            yield batch

    with progress.step("Reading files") as advance:
        for lifted in map_ordered(partial(lift, reader), tasks(), cluster):
            places = [found.waiting.popleft() for _ in range(sizes.popleft())]
            found.names += [FileName(md5, path, *places[at]) for at, path, md5 in lifted.names]
            found.skipped |= {skipped.path: skipped.cause for skipped in lifted.skipped}
            new = [record for record in lifted.records if record.md5 not in found.known]
            found.known |= {record.md5 for record in new}
            damaged += sum(bool(record.warnings) for record in new)
            if lifted.content is not None:
                writer.add(new, lifted.sources, lifted.content)
            advance(len(places))
        writer.finish()
    if reread := misread & found.known:
        shards.drop_pieces(edit.state, reread, among=old_shards)
    changed = _record_names(edit, found.names, supersede)
    new_pieces = sorted(found.known - before)
    shown, met = shown_paths(edit.file_names), {name.path for name in found.names}
    absent = _absent(shown, found) if supersede else []
    shared = sorted(
        {path for name, path in shown.items() if name.path in met and path != name.path}
    )
    counts = len(found.names), len(new_pieces), damaged
    return AddReport(*counts, found.skipped, changed, absent, shared), new_pieces


def _absent(shown: Mapping[FileName, str], found: _Found) -> list[str]:
    """Return the paths that these inputs held earlier, and no longer do."""
    origins, met = {name.origin for name in found.names} - {_NO_ORIGIN}, set(found.names)
    names = (name for name in shown if name.origin in origins and name not in met)
    return sorted({shown[name] for name in names if name.path not in found.skipped})


def _unknown_files(sources: Sequence[Source], found: _Found) -> Iterator[SourceFile]:
    for source in sources:
        for origin, file in _files_of(source):
            if isinstance(file, Skipped):
                found.skipped[file.path] = file.cause
                continue
            md5 = hashlib.md5(file.data, usedforsecurity=False).hexdigest()
            if md5 in found.known:
                found.names.append(FileName(md5, file.path, file.root, origin))
            else:
                found.waiting.append((file.root, origin))
                yield file


def _files_of(source: Source) -> Iterable[tuple[str, SourceFile | Skipped]]:
    if isinstance(source, str | os.PathLike):
        origin = origin_of(Path(source))
        return ((origin, file) for file in find_files([source], SUFFIXES))
    from midikg.midi.score import mido_bytes

    data = mido_bytes(source)
    name = Path(source.filename or f"{digest(data)}.mid").name
    return [(_NO_ORIGIN, SourceFile(name, data, name))]


def _record_names(edit: Edit, fresh: list[FileName], supersede: bool) -> list[str]:
    """Merge the names just met with the earlier ones; return the paths whose content changed."""
    at_place = {(name.origin, name.path): name.piece for name in fresh if name.origin}
    in_origin = {(name.origin, name.piece) for name in fresh if name.origin}
    placed = set(after_moves(edit.file_names, fresh, renamed=supersede))
    met = {(name.piece, name.path, name.origin) for name in fresh}
    earlier = sorted((n for n in placed if (n.piece, n.path, n.origin) not in met), key=_ORDER)
    changed = {n: at_place[n.origin, n.path] for n in earlier if (n.origin, n.path) in at_place}
    if supersede:
        earlier = [n for n in earlier if n not in changed and (n.origin, n.piece) not in in_origin]
    names = sorted({*earlier, *fresh}, key=_ORDER)
    before, alive = set(edit.paths), {name.piece for name in names}
    edit.state.put_rows("paths", names)
    if gone := {name: heir for name, heir in changed.items() if name.piece not in alive}:
        # A known piece that was moved over this file is no edit of it, and inherits nothing.
        heirs = {
            name.piece: heir
            for name, heir in gone.items()
            if heir not in before or replace(name, piece=heir) in placed
        }
        _forget(edit, {name.piece for name in gone}, heirs)
    return sorted({name.path for name in changed})


def remove_files(edit: Edit, typed: Iterable[str]) -> list[str]:
    """Remove files and folders, and the pieces that have no path left. Return the paths."""
    index = edit.index
    names = {name for given in typed for name in index.select(given)}
    edit.state.put_rows("paths", [name for name in edit.file_names if name not in names])
    if pieces := index.pieces - edit.paths.keys():
        _forget(edit, pieces, {})
    return sorted({index.shown[name] for name in names})


def _forget(edit: Edit, pieces: set[str], heirs: Mapping[str, str]) -> None:
    """Drop all that is held on these pieces, except that an heir takes what the user stated."""
    state = edit.state
    indexing.drop_pieces(edit, pieces)
    for key, topic in _STATEMENTS.items():
        rows = state.rows(key)
        inherited = [row | {"piece": heirs[row["piece"]]} for row in rows if row["piece"] in heirs]
        own = [row for row in rows if row["piece"] not in pieces]
        said = set(map(topic, own))
        new = {topic(row): row for row in inherited if topic(row) not in said}
        state.put_rows(key, [*own, *new.values()])
    # An edit may have taken a part away.
    parts = edit.parts if edit.stated_roles else set()
    state.put_rows(
        "roles", [r for r in edit.stated_roles if (r.piece, r.track, r.channel) in parts]
    )
    state.put_rows("links", [row for row in state.rows("links") if row["source"] not in pieces])
    state.put_rows("predictions", [p for p in edit.stored_predictions if p.piece not in pieces])
    state.put_rows("versions", [pair for pair in edit.versions if pieces.isdisjoint(pair[:2])])
