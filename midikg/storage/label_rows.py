"""A table of labels: the piece that each row means, and what its cells claim."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from midikg.errors import InputError
from midikg.io.names import comparable_path
from midikg.io.tables import UNKNOWN_MARKERS, Table, read_table
from midikg.model.claims import Claim, PieceId
from midikg.model.fields import TEXT_FIELDS, value_key
from midikg.model.files import File, FileIndex, pieces_of
from midikg.storage.places import origin_of, piece_on_disk

PATH = "path"


class Row(NamedTuple):
    piece: PieceId
    line: int
    cells: dict[str, str]


def read_labels(path: str | os.PathLike[str]) -> Table:
    table = read_table(path, expect=(PATH,))
    if PATH not in table.columns:
        raise InputError(f"{path} has no `path` column; its columns are {', '.join(table.headers)}")
    return table


def match_rows(
    table: Table, folder: Path, index: FileIndex, inputs: Set[str], unread: Sequence[File]
) -> tuple[list[Row], list[str]]:
    """Return the rows that mean one piece, and why the others are not used.

    A path means the file that it leads to from the table's `folder`, or else the file whose path
    ends as it does. Among several, the table's own `inputs` decide. `unread` files count as rivals.
    """
    paths = [row[PATH] for row in table.rows]
    matcher = _Matcher(paths, folder, index, inputs, FileIndex(unread))
    matched, unmatched = [], []
    for number, row in zip(table.line_numbers, table.rows, strict=True):
        try:
            matched.append(Row(matcher.piece_at(row[PATH]), number, row))
        except InputError as error:
            unmatched.append(f"line {number}: {row[PATH] or 'an empty path'} {error}")
    return matched, unmatched


class _Matcher:
    def __init__(
        self, paths: list[str], folder: Path, index: FileIndex, inputs: Set[str], unread: FileIndex
    ) -> None:
        self._folder, self._index, self._unread = folder, index, unread
        self._rows = Counter(map(comparable_path, paths))
        self._origins = {file.origin for file in index.shown}
        self._within = cache(self._inputs_around)
        exact = [files for files in map(index.exactly, self._rows) if files]
        # The row of a missing a.mid must not label sub/a.mid, if that has a row of its own.
        self._taken = {file for files in exact for file in files}
        # A table that also names files of other inputs is about those inputs too.
        elsewhere = (files for files in exact if inputs.isdisjoint(f.origin for f in files))
        self._inputs = {*inputs, *(file.origin for files in elsewhere for file in files)}

    def piece_at(self, path: str) -> PieceId:
        index = self._index
        exact, place = index.exactly(path), self._folder / path.replace("\\", "/")
        files = exact or [file for file in index.fitting(path) if file not in self._taken]
        files = [*files, *(self._unread.exactly if exact else self._unread.fitting)(path)]
        own = pieces_of(file for file in files if file.origin in self._inputs)
        pieces = pieces_of(files)
        if beside := self._beside(place, is_clear=bool(exact) and len(pieces) == 1):
            pieces = beside if beside <= own or not own or not beside <= pieces else pieces
        elif own and self._rows[comparable_path(path)] == 1:
            pieces = own
        if not pieces:
            raise InputError("matches no file")
        if "" in pieces:
            others = f"; for the other, write {index.choices(pieces - {''})}" * (len(pieces) > 1)
            raise InputError(f"fits a file that could not be read, or was not added{others}")
        if len(pieces) > 1:
            raise InputError(f"fits {len(pieces)} different files; write {index.choices(pieces)}")
        return next(iter(pieces))

    def _beside(self, place: Path, *, is_clear: bool) -> set[PieceId]:
        """Return the piece at a place on disk, or {""} for a file of an input that is no piece."""
        around = self._within(place.parent)
        for origin, folder in around:
            files = self._index.exactly(f"{folder}/{place.name}")
            if len(found := pieces_of(file for file in files if file.origin == origin)) == 1:
                return found
        if is_clear and not around:
            return set()
        is_there = bool(around) and os.path.isfile(place)  # noqa: PTH113 (takes any text)
        return piece_on_disk(place, self._index) or ({""} if is_there else set())

    def _inputs_around(self, folder: Path) -> list[tuple[str, str]]:
        if not os.path.isdir(folder):  # noqa: PTH112 (takes any text)
            return []
        folder = folder.resolve()
        tops = ((origin_of(top), top) for top in (folder, *folder.parents))
        return [(it, folder.relative_to(top).as_posix()) for it, top in tops if it in self._origins]


@dataclass
class Cells:
    """What a table says: `blanks` are the (piece, field) cells that it leaves empty."""

    claims: list[Claim] = field(default_factory=list)
    blanks: set[tuple[PieceId, str]] = field(default_factory=set)
    conflicts: list[str] = field(default_factory=list)


def read_cells(rows: Sequence[Row]) -> Cells:
    """Gather matched rows by piece. Rows that disagree keep all their values, as disputed."""
    found = Cells()
    for column in (name for name in (rows[0].cells if rows else ()) if name != PATH):
        cells = [(row.piece, row.line, split_cell(column, row.cells[column])) for row in rows]
        spellings = _commonest_spellings(column, (v for _, _, values in cells for v in values))
        said: dict[str, dict[frozenset[str], tuple[int, list[str]]]] = defaultdict(dict)
        for piece, number, values in cells:
            if values:
                keys = frozenset(value_key(column, value) for value in values)
                said[piece].setdefault(keys, (number, values))
        found.blanks |= {(piece, column) for piece, _, _ in cells if piece not in said}
        for piece, opinions in sorted(said.items()):
            values = [value for _, given in opinions.values() for value in given]
            if column not in TEXT_FIELDS:
                values = [spellings[value_key(column, value)] for value in values]
            # One file under two names has two titles, which is no disagreement.
            confidence = 1.0 if column in TEXT_FIELDS else 1 / len(opinions)
            found.claims += (
                Claim(piece, column, value, "stated", confidence) for value in sorted(set(values))
            )
            if confidence < 1:
                sides = (f"line {n} says {'|'.join(given)!r}" for n, given in opinions.values())
                found.conflicts.append(f"{column} of one piece: {', '.join(sides)}")
    return found


def split_cell(column: str, cell: str) -> list[str]:
    """Return a cell's values. A lone marker was escaped in the table, and so is a value."""
    texts = [cell] if column in TEXT_FIELDS else cell.split("|")
    values = [" ".join(text.split()) for text in texts]
    return [v for v in values if v and (len(values) == 1 or v not in UNKNOWN_MARKERS)]


def _commonest_spellings(column: str, values: Iterable[str]) -> dict[str, str]:
    # On a tie, "Bach" goes before "bach" and "BACH", whatever the order of the rows.
    ranked = sorted(Counter(values).items(), key=lambda x: (x[1], x[0].istitle(), x[0]))
    return {value_key(column, value): value for value, _ in ranked}
