"""A column of labels as a matrix, whether it can be learned, and how it is split into folds."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from midikg.errors import InputError
from midikg.io.arrays import Array

Labels = Mapping[str, Sequence[str]]
# Only the commonest values can be predicted; pieces with the others teach what those are not.
MAX_VALUES = 2000


class TooFewLabelsError(InputError):
    """A target has too few known values to learn from."""


def value_counts(labels: Labels) -> Counter[str]:
    """Count pieces by value. Ties follow the pieces' hashes, so spelling changes nothing."""
    return Counter(value for piece in sorted(labels) for value in dict.fromkeys(labels[piece]))


def unlearnable(labels: Labels) -> str | None:
    """Say why a column is not worth learning, from its labels alone; None if it may be."""
    counts = value_counts(labels)
    pieces = sum(map(bool, labels.values()))
    if len(counts) < 2:
        return "it has only one value" if counts else "no piece has a value for it"
    common = {value for value, count in counts.items() if count >= 3}
    if 2 * sum(not common.isdisjoint(values) for values in labels.values()) < pieces:
        return f"its values seldom recur ({len(counts):,} values on {pieces:,} pieces)"
    return None


@dataclass(frozen=True, eq=False)
class Targets:
    """`truth` has a row for each of `pieces`, in order of hash, and a column for each value."""

    pieces: list[str]
    values: list[str]
    truth: Array

    @classmethod
    def of(cls, labels: Labels) -> "Targets":
        pieces = sorted(piece for piece, values in labels.items() if values)
        counts = value_counts(labels)
        if len(counts) < 2:
            raise TooFewLabelsError(
                f"learning needs two different values, and the labels have {len(counts)}; "
                "label or link more pieces first"
            )
        columns = {value: n for n, (value, _) in enumerate(counts.most_common(MAX_VALUES))}
        truth = np.zeros((len(pieces), len(columns)), np.float32)
        for row, piece in enumerate(pieces):
            truth[row, [columns[value] for value in labels[piece] if value in columns]] = 1
        return cls(pieces, list(columns), truth)

    def group_numbers(self, groups: Mapping[str, str]) -> Array:
        """Number the pieces so that those of one named group share a number."""
        numbers: dict[object, int] = {}
        names = (groups.get(piece) or (piece,) for piece in self.pieces)
        return np.array([numbers.setdefault(name, len(numbers)) for name in names])

    @property
    def multi_valued(self) -> bool:
        """Whether several values are the rule, and not a rare case such as two composers."""
        return bool(np.mean(self.truth.sum(axis=1) > 1) >= 0.1)


def deal_folds(groups: Array, classes: Array, count: int, seed: int) -> Array:
    """Return a fold for each piece that keeps groups whole and spreads each class evenly."""
    members = defaultdict(list)
    for row in np.random.default_rng(seed).permutation(len(groups)).tolist():
        members[groups[row]].append(row)
    loads, folds = np.zeros((classes.max() + 1, count)), np.empty(len(groups), np.intp)
    sizes = np.zeros(count)
    for rows in sorted(members.values(), key=len, reverse=True):
        crowding = loads[classes[rows]].mean(axis=0) + sizes / len(groups)
        folds[rows] = fold = crowding.argmin()
        np.add.at(loads[:, fold], classes[rows], 1)
        sizes[fold] += len(rows)
    return folds


def rows_by(keys: Array) -> list[Array]:
    """Return the rows that hold each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
