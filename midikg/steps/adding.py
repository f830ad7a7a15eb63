"""Adding files to a project."""

import hashlib
import os
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from midikg import progress
from midikg.analysis.analysers import SUMMARY
from midikg.io.sources import Skipped, SourceFile, find_files
from midikg.io.workers import Cluster, map_ordered
from midikg.midi.notation import MUSIC_FILES
from midikg.model.claims import PieceId
from midikg.model.digests import digest
from midikg.model.files import File, pieces_of, shown_paths
from midikg.model.options import ReadingOptions
from midikg.reports import AddReport
from midikg.steps.removing import forget_pieces, withdraw_evidence
from midikg.storage import shards
from midikg.storage.analysing import analyse_files, batches
from midikg.storage.edit import Edit
from midikg.storage.places import input_entry, moved_inputs, origin_of

if TYPE_CHECKING:
    import mido

Input: TypeAlias = "str | os.PathLike[str] | mido.MidiFile"
# The origin of files that come from memory, and so have no place on disk to be compared with.
_NO_ORIGIN = ""
_ORDER = attrgetter("path", "root", "piece", "origin")


@dataclass
class Intake:
    """What a pass over the inputs has met. Files that could not be read have no piece."""

    known: set[PieceId]
    files: list[File] = field(default_factory=list)
    unread: list[File] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    other_files: Counter[str] = field(default_factory=Counter)
    new_pieces: list[PieceId] = field(default_factory=list)
    # Each file that is with a worker, in order.
    waiting: deque[File] = field(default_factory=deque)


def add_files(
    edit: Edit,
    inputs: Sequence[Input],
    options: ReadingOptions,
    cluster: Cluster,
    *,
    supersede: bool,
) -> tuple[AddReport, Intake]:
    """With `supersede`, a file that was edited or renamed takes the place of its earlier self."""
    before, old_shards = set(edit.paths), list(edit.manifest.shards)
    misread = before - _read_as(edit, options.encoding) if options.encoding else set()
    found, writer, damaged = Intake(before - misread), shards.ShardWriter(edit.state), 0
    sizes: deque[int] = deque()

    def tasks() -> Iterator[list[SourceFile]]:
        for batch in batches(_unknown_files(inputs, found)):
            sizes.append(len(batch))
            yield batch

    with progress.step("Reading files") as advance:
        for done in map_ordered(partial(analyse_files, options), tasks(), cluster):
            given = [found.waiting.popleft() for _ in range(sizes.popleft())]
            found.files += [
                replace(given[at], piece=md5, path=path) for at, path, md5 in done.names
            ]
            read = {at for at, _, _ in done.names}
            found.unread += [file for at, file in enumerate(given) if at not in read]
            found.skipped |= {skipped.path: skipped.cause for skipped in done.skipped}
            new = [source for source in done.sources if source.piece not in found.known]
            found.known |= {source.piece for source in new}
            damaged += sum(bool(done.results[SUMMARY.name][it.piece].warnings) for it in new)
            writer.add(shards.Batch(new, done.results))
            advance(len(given))
        writer.finish()
    if reread := misread & found.known:
        shards.drop_pieces(edit.state, reread, among=old_shards)

    changed = _record_files(edit, _follow_moves(edit, inputs, found, supersede), found, supersede)
    found.new_pieces = sorted(found.known - before)
    shown, met = shown_paths(edit.files), {file.path for file in found.files}
    absent = _absent(shown, found) if supersede else []
    shared = {path for file, path in shown.items() if file.path in met and path != file.path}
    counts = len(found.files), len(found.new_pieces), damaged
    lists = changed, absent, sorted(shared)
    return AddReport(*counts, found.skipped, *lists, dict(found.other_files)), found


def _read_as(edit: Edit, encoding: str) -> set[PieceId]:
    """Naming another encoding is how a user mends garbled titles, so the rest are read again."""
    named = (edit.state.read(s.encodings, dict) for s in edit.manifest.shards if s.encodings)
    return {piece for encodings in named for piece in encodings if encodings[piece] == encoding}


def _absent(shown: Mapping[File, str], found: Intake) -> list[str]:
    """Return the paths that these inputs held earlier, and no longer do."""
    origins, met = {file.origin for file in found.files} - {_NO_ORIGIN}, set(found.files)
    files = (file for file in shown if file.origin in origins and file not in met)
    return sorted({shown[file] for file in files if file.path not in found.skipped})


def _unknown_files(inputs: Sequence[Input], found: Intake) -> Iterator[SourceFile]:
    for given in inputs:
        for origin, file in _files_of(given, found):
            if isinstance(file, Skipped):
                found.skipped[file.path] = file.cause
                found.unread.append(File("", file.path, Path(str(given)).name, origin))
                continue
            md5 = hashlib.md5(file.data, usedforsecurity=False).hexdigest()
            if md5 in found.known:
                found.files.append(File(md5, file.path, file.root, origin))
            else:
                found.waiting.append(File("", file.path, file.root, origin))
                yield file


def _files_of(given: Input, found: Intake) -> Iterable[tuple[str, SourceFile | Skipped]]:
    if isinstance(given, str | os.PathLike):
        origin = origin_of(Path(given))
        return ((origin, file) for file in find_files([given], MUSIC_FILES, found.other_files))
    from midikg.midi.score import mido_bytes

    data = mido_bytes(given)
    name = Path(given.filename or f"{digest(data)}.mid").name
    return [(_NO_ORIGIN, SourceFile(name, data, name))]


def _follow_moves(edit: Edit, inputs: Sequence[Input], found: Intake, renamed: bool) -> set[File]:
    """Return the earlier files, with those of an input that has moved at its new place."""
    manifest, by_origin = edit.manifest, defaultdict(list)
    for file in found.files:
        by_origin[file.origin].append(file)
    for path in (Path(given) for given in inputs if isinstance(given, str | os.PathLike)):
        origin = origin_of(path)
        manifest.inputs[origin] = input_entry(path, edit.state.folder, by_origin[origin])
    moves = moved_inputs(edit.files, found.files, manifest.inputs, renamed=renamed)
    for key, table in manifest.tables.items():
        origins = {moves[origin].origin if origin in moves else origin for origin in table.inputs}
        manifest.tables[key] = replace(table, inputs=sorted(origins))
    return {
        replace(file, root=to.root, origin=to.origin) if (to := moves.get(file.origin)) else file
        for file in edit.files
    }


def _record_files(edit: Edit, placed: set[File], found: Intake, supersede: bool) -> list[str]:
    """Merge the files just met with the earlier ones; return the paths whose content changed."""
    fresh, before = found.files, edit.paths
    at_place = {(file.origin, file.path): file.piece for file in fresh if file.origin}
    in_origin = {(file.origin, file.piece) for file in fresh if file.origin}
    met = {(file.piece, file.path, file.origin) for file in fresh}
    earlier = sorted((f for f in placed if (f.piece, f.path, f.origin) not in met), key=_ORDER)
    changed = {f: at_place[f.origin, f.path] for f in earlier if (f.origin, f.path) in at_place}
    if supersede:
        kept = [f for f in earlier if f not in changed and (f.origin, f.piece) not in in_origin]
        withdraw_evidence(edit, pieces_of(set(earlier) - set(kept)))
        earlier = kept
    edit.set_files(sorted({*earlier, *fresh}, key=_ORDER))
    if gone := {file: heir for file, heir in changed.items() if file.piece not in edit.paths}:
        # A known piece that was moved over this file is no edit of it, and inherits nothing.
        heirs = {
            file.piece: heir
            for file, heir in gone.items()
            if heir not in before or replace(file, piece=heir) in placed
        }
        forget_pieces(edit, pieces_of(gone), heirs)
    return sorted({file.path for file in changed})
