"""A table of known values, matched to pieces by path."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from midikg.errors import InputError
from midikg.io.tables import UNKNOWN_MARKERS, Table, read_table
from midikg.mappings.facts import TITLE, Label, value_key
from midikg.mappings.paths import PathIndex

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


def match_rows(
    table: Table, index: PathIndex, folder: Path
) -> tuple[list[tuple[str, int, dict[str, str]]], list[str]]:
    """Return (piece, line number, row) for the rows that match, and why the others do not."""
    matched, unmatched = [], []
    # The row of a missing a.mid must not label sub/a.mid, if that has a row of its own.
    taken = {piece for row in table.rows for piece in index.exactly(row[PATH])}
    for number, row in zip(table.line_numbers, table.rows, strict=True):
        pieces = index.find(row[PATH], folder, taken) if row[PATH] else set()
        if len(pieces) == 1:
            matched.append((next(iter(pieces)), number, row))
        elif pieces:
            unmatched.append(
                f"line {number}: {row[PATH]} fits {len(pieces)} different files; "
                "put the name of its folder in front"
            )
        else:
            unmatched.append(f"line {number}: {row[PATH] or 'an empty path'} matches no file")
    return matched, unmatched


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
