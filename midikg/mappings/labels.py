"""A table of known values, matched to pieces by path."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from midikg.errors import InputError
from midikg.io.names import comparable_path, plain_path
from midikg.io.tables import UNKNOWN_MARKERS, Table, read_table
from midikg.mappings.facts import TITLE, Label, value_key
from midikg.mappings.paths import FileName, PathIndex, origin_of

PATH = "path"


@dataclass
class Reading:
    """What a table says: `blanks` are the (piece, field) cells that it leaves empty."""

    labels: list[Label] = field(default_factory=list)
    blanks: set[tuple[str, str]] = field(default_factory=set)
    conflicts: list[str] = field(default_factory=list)


def read_labels(path: str | os.PathLike[str]) -> Table:
    table = read_table(path, expect=(PATH,))
    if PATH not in table.columns:
        raise InputError(f"{path} has no `path` column; its columns are {', '.join(table.headers)}")
    return table


@dataclass(frozen=True)
class Occasion:
    """The `origins` of the inputs that came with a table, and the paths of their `unread` files."""

    origins: Set[str] = frozenset()
    unread: Set[str] = frozenset()


def match_rows(
    table: Table, index: PathIndex, folder: Path, occasion: Occasion, labelled: Set[str]
) -> tuple[list[tuple[str, int, dict[str, str]]], list[str]]:
    """Return (piece, line number, row) for the rows that match, and why the others do not.

    The table lies in `folder`, and one of its name has `labelled` some pieces before.
    """
    matcher = _Matcher([row[PATH] for row in table.rows], index, folder, occasion, labelled)
    matched, unmatched = [], []
    for number, row in zip(table.line_numbers, table.rows, strict=True):
        try:
            matched.append((matcher.piece_at(row[PATH]), number, row))
        except InputError as error:
            unmatched.append(f"line {number}: {row[PATH] or 'an empty path'} {error}")
    return matched, unmatched


class _Matcher:
    """Takes a path that several inputs have for one file only if all the signs agree."""

    def __init__(
        self,
        paths: Sequence[str],
        index: PathIndex,
        folder: Path,
        occasion: Occasion,
        labelled: Set[str],
    ) -> None:
        self._index, self._folder, self._home = index, folder, origin_of(folder)
        self._origins, self._unread = occasion.origins, set(map(comparable_path, occasion.unread))
        self._rows = Counter(map(comparable_path, paths))
        # The row of a missing a.mid must not label sub/a.mid, if that has a row of its own.
        self._taken = {piece for path in self._rows for piece in index.exactly(path)}
        brought = {name.piece for name in index.shown if name.origin in self._origins}
        self._speaks_of_others = not labelled <= brought or any(
            pieces and pieces.isdisjoint(brought) for pieces in map(index.exactly, self._rows)
        )

    def piece_at(self, path: str) -> str:
        index = self._index
        names, exact = index.names_at(path), index.exactly(path)
        if len(exact) > 1:
            pieces = self._among(path, names) or exact
        else:
            pieces = index.find(path, self._folder, self._taken) if path else set()
        if not pieces:
            raise InputError("matches no file")
        if len(pieces) > 1:
            raise InputError(f"fits {len(pieces)} different files; write {index.choices(pieces)}")
        if len(exact) == 1 and all(name.origin != self._home for name in names):
            self._refuse_namesake(path, names[0])
        return next(iter(pieces))

    def _among(self, path: str, names: Sequence[FileName]) -> set[str]:
        """Choose by where the table lies, and by the inputs that it came with."""
        if self._rows[comparable_path(path)] > 1:
            return set()
        brought = {name.piece for name in names if name.origin in self._origins}
        beside = self._index.by_content(self._folder / plain_path(path)) or {
            name.piece for name in names if name.origin == self._home
        }
        if beside:
            return beside if beside <= brought or not brought else set()
        return set() if self._speaks_of_others else brought

    def _refuse_namesake(self, path: str, name: FileName) -> None:
        """The row may mean another input's file, which is unread or goes by another path."""
        index, file = self._index, self._folder / plain_path(path)
        is_unread = comparable_path(path) in self._unread
        if not is_unread and len(index.origins) == 1:
            return
        if (beside := index.by_content(file)) == {name.piece}:
            return
        if is_unread or beside or (self._home in index.origins and file.is_file()):
            rival = "one that could not be read" if is_unread else "the one beside the table"
            raise InputError(
                f"fits both a file of {name.root} and {rival}; "
                f"for the first, write {name.root}/{name.path}"
            )


def labels_from(rows: Sequence[tuple[str, int, dict[str, str]]], table: str) -> Reading:
    """Gather matched rows by piece. Rows that disagree keep all their values, as disputed."""
    reading = Reading()
    for column in (name for name in (rows[0][2] if rows else ()) if name != PATH):
        cells = [(piece, number, split_cell(column, row[column])) for piece, number, row in rows]
        spellings = _commonest_spellings(value for _, _, values in cells for value in values)
        said: dict[str, dict[frozenset[str], tuple[int, list[str]]]] = defaultdict(dict)
        for piece, number, values in cells:
            if values:
                said[piece].setdefault(frozenset(map(value_key, values)), (number, values))
        reading.blanks |= {(piece, column) for piece, _, _ in cells if piece not in said}
        for piece, opinions in said.items():
            values = [value for _, given in opinions.values() for value in given]
            if column != TITLE:
                values = [spellings[value_key(value)] for value in values]
            # One file under two names has two titles, which is no disagreement.
            disputed = len(opinions) > 1 and column != TITLE
            reading.labels.append(Label(piece, column, sorted(set(values)), table, disputed))
            if disputed:
                sides = (f"line {n} says {'|'.join(given)!r}" for n, given in opinions.values())
                reading.conflicts.append(f"{column} of one piece: {', '.join(sides)}")
    return reading


def split_cell(column: str, cell: str) -> list[str]:
    """Return a cell's values. A lone marker was escaped in the table, and so is a value."""
    values = [" ".join(text.split()) for text in ([cell] if column == TITLE else cell.split("|"))]
    return [v for v in values if v and (len(values) == 1 or v not in UNKNOWN_MARKERS)]


def _commonest_spellings(values: Iterable[str]) -> dict[str, str]:
    # On a tie, "Bach" goes before "bach" and "BACH", whatever the order of the rows.
    ranked = sorted(Counter(values).items(), key=lambda x: (x[1], x[0].istitle(), x[0]))
    return {value_key(value): value for value, _ in ranked}
