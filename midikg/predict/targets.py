"""A column of labels as a matrix, whether it can be learned, and how it is split into folds."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from midikg.errors import InputError
from midikg.io.arrays import Array
from midikg.text.codes import take_codes
from midikg.text.folding import fold

Labels = Mapping[str, Sequence[str]]
# Fewer cannot show that the music tells two values apart.
_FEWEST_PIECES = 10
_IDENTIFIER_NAME = re.compile(
    r"(^|_)(title|work|catalog(ue)?|opus|number|no|id|identifier|mbid|isrc|iswc|md5|url|uri|iri)$"
)


class TooFewLabelsError(InputError):
    """A target has too few known values to learn from."""


def value_counts(labels: Labels) -> Counter[str]:
    """Count pieces by value. Ties follow the pieces' hashes, so spelling changes nothing."""
    return Counter(value for piece in sorted(labels) for value in dict.fromkeys(labels[piece]))


def unlearnable(field: str, labels: Labels) -> str | None:
    """Say why a column is not worth learning, from its labels alone; None if it may be."""
    counts = value_counts(labels)
    pieces = sum(map(bool, labels.values()))
    if len(counts) < 2:
        return "it has only one value" if counts else "no piece has a value for it"
    common = {value for value, count in counts.items() if count >= 3}
    if 2 * sum(not common.isdisjoint(values) for values in labels.values()) < pieces:
        return f"its values seldom recur ({len(counts):,} values on {pieces:,} pieces)"
    numbered = sum(counts[value] for value in common if take_codes(fold(value)).codes)
    if _IDENTIFIER_NAME.search(field) or 2 * numbered > pieces:
        return "it holds identifiers, which the style of a piece cannot tell"
    if pieces < _FEWEST_PIECES:
        return f"only {pieces} pieces have it"
    return None


@dataclass(frozen=True, eq=False)
class Targets:
    """`truth` has a row for each of `pieces` and a column for each value, the commonest first."""

    pieces: list[str]
    values: list[str]
    truth: sparse.csr_array

    @classmethod
    def of(cls, labels: Labels) -> "Targets":
        """The pieces are put in order of hash."""
        pieces = sorted(piece for piece, values in labels.items() if values)
        counts = value_counts(labels)
        if len(counts) < 2:
            raise TooFewLabelsError(
                f"learning needs two different values, and the labels have {len(counts)}; "
                "label or link more pieces first"
            )
        columns = {value: n for n, (value, _) in enumerate(counts.most_common())}
        rows = [sorted({columns[value] for value in labels[piece]}) for piece in pieces]
        offsets = np.cumsum([0, *map(len, rows)])
        return cls.from_rows(pieces, list(columns), offsets, np.concatenate(rows))

    @classmethod
    def from_rows(
        cls, pieces: list[str], values: list[str], offsets: Array, columns: Array
    ) -> "Targets":
        arrays = np.ones(len(columns), np.float32), np.array(columns), np.array(offsets)
        truth = sparse.csr_array(arrays, (len(pieces), len(values)))
        truth.check_format()
        return cls(pieces, values, truth)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces)}

    @property
    def multi_valued(self) -> bool:
        """Whether several values are the rule, and not a rare case such as two composers."""
        return bool(np.mean(np.diff(self.truth.indptr) > 1) >= 0.1)

    @property
    def classes(self) -> Array:
        """The column of each piece's commonest value."""
        return self.truth.indices[self.truth.indptr[:-1]]

    def entries(self, rows: Array) -> Array:
        """Return the places in `truth.indices` of these rows' values."""
        starts, sizes = self.truth.indptr[rows], np.diff(self.truth.indptr)[rows]
        return np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())

    def holds(self, columns: Array) -> Array:
        """Tell whether each piece has each of the values in its row of `columns`."""
        rows = np.arange(len(columns))[:, None]
        return (self.truth[rows, columns].toarray() > 0) & (columns >= 0)


def group_numbers(pieces: Sequence[str], groups: Mapping[str, str]) -> Array:
    """Number the pieces so that those of one named group share a number."""
    numbers: dict[object, int] = {}
    names = (groups.get(piece) or (piece,) for piece in pieces)
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def deal_folds(groups: Array, classes: Array, count: int, seed: int) -> Array:
    """Return a fold for each piece that keeps groups whole and spreads each class evenly."""
    members = defaultdict(list)
    for row in np.random.default_rng(seed).permutation(len(groups)).tolist():
        members[groups[row]].append(row)
    loads, folds = np.zeros((classes.max() + 1, count)), np.empty(len(groups), np.intp)
    sizes = np.zeros(count)
    for rows in sorted(members.values(), key=len, reverse=True):
        crowding = loads[classes[rows]].mean(axis=0) + sizes / len(groups)
        folds[rows] = chosen = crowding.argmin()
        np.add.at(loads[:, chosen], classes[rows], 1)
        sizes[chosen] += len(rows)
    return folds


def rows_by(keys: Array) -> list[Array]:
    """Return the rows that hold each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
