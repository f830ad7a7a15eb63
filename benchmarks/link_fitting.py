"""Fitting the linker's weights to tasks, by logistic regression with rivals.

A candidate's log-odds are the sum of its features' weights, less what its rivals take away.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from benchmarks.link_tasks import Task, surname
from midikg.linking.match import recordings, works
from midikg.linking.match.describe import composer_of, describe
from midikg.linking.match.features import BASES, DOUBTS, FEATURES, Weights
from midikg.linking.match.linker import Linker
from midikg.linking.records import Record
from midikg.text.folding import fold

# Where the data say nothing, a weight stays near what its verdict suggests.
_USUAL = {"agree": 1.0, "partial": 0.0, "missing": -0.5, "differ": -2.0}
_SIGNS = {"agree": (0, None), "partial": (None, None), "missing": (None, 0), "differ": (None, 0)}
_PRIOR = {basis: {name: _USUAL[it.verdict] for name, it in FEATURES.items()} for basis in BASES}
_PULL = 0.0125
_PULL_TOGETHER = 0.3  # of one feature's weights for the four bases
# The shares of labels taken to be wrong: references have slips, and rules judge rewritten titles.
_SLIPS, _SLIPS_BY_RULE = 0.015, 0.04
_DOUBTED = 0.2  # the importance of a candidate that no weight can make acceptable
_KEPT = 10  # candidates of one source, by their prior weight
_COLUMNS = {pair: place for place, pair in enumerate(product(BASES, FEATURES))}


class Candidate(NamedTuple):
    """`importance` is 0 for one that counts neither way. It is still a rival to the others."""

    values: dict[int, float]  # by column
    is_right: bool
    importance: float
    slips: float
    twins: float
    twins_column: int


class Example(NamedTuple):
    """The candidates of one source. `tags` name its task, composer and work, to leave it out by."""

    tags: frozenset[str]
    candidates: list[Candidate]
    rivals: list[tuple[int, int]]


def tags_of(record: Record) -> set[str]:
    name = surname(record)
    return {name, *(f"{name}: {fold(title)}" for title in record.titles)} - {""}


def examples_of(task: Task, name: str, importance: float) -> Iterator[Example]:
    linker = Linker(task.targets, weights=_PRIOR)
    has_songs = any(target.artists for target in task.targets)
    slips = _SLIPS if task.reference else _SLIPS_BY_RULE
    for source in sorted(task.sources, key=composer_of):
        if has_songs:
            found, are_rivals = linker.songs.candidates(source), recordings.are_rivals
        else:
            work = replace(describe(source, is_source=True), music=task.music.get(source.id))
            found, are_rivals = linker.works.candidates(work), works.are_rivals
        found = sorted(found, key=lambda result: -result.weight)[:_KEPT]
        candidates = []
        for it in found:
            label = task.is_right(source.id, it.target.record.id, it.relation)
            values = {_COLUMNS[it.basis, feature]: value for feature, value in it.features.items()}
            share = 0.0 if label is None else importance * (_DOUBTED if it.has(*DOUBTS) else 1)
            twins = it.twins, _COLUMNS[it.basis, it.twins_kind]
            candidates.append(Candidate(values, bool(label), share, slips, *twins))
        if any(candidate.importance for candidate in candidates):
            pairs = combinations(range(len(found)), 2)
            rivals = [(a, b) for a, b in pairs if are_rivals(found[a], found[b])]
            tags = tags_of(source).union(tags_of(found[0].target.record), [name])
            yield Example(frozenset(tags), candidates, rivals)


def fit(examples: Sequence[Example], without: Collection[str] = ()) -> Weights:
    """Return the weights learned from the examples that have none of these tags."""
    rows: list[Candidate] = []
    pairs = []
    for example in examples:
        if example.tags.isdisjoint(without):
            pairs += [(len(rows) + a, len(rows) + b) for a, b in example.rivals]
            rows += example.candidates
    cells = [(v, row, column) for row, it in enumerate(rows) for column, v in it.values.items()]
    values, *places = np.array(cells).T
    table = sparse.csr_array((values, tuple(np.int64(places))), (len(rows), len(_COLUMNS)))
    right, importance, slips, twins, kinds = np.array([row[1:] for row in rows]).T
    kinds = np.int64(kinds)
    rivals = sparse.csr_array((np.ones(len(pairs)), tuple(np.array(pairs).T)), (len(rows),) * 2)
    rivals = rivals + rivals.T
    prior = np.array([_PRIOR[basis][name] for basis, name in _COLUMNS])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        own = table @ weights
        odds = np.exp(np.minimum(own, 60))
        unlisted = twins * np.exp(np.minimum(weights[kinds], 60)) * odds
        against = 1 + rivals @ odds + unlisted
        model = special.expit(own - np.log(against))
        seen = slips + (1 - 2 * slips) * np.where(right, model, 1 - model)
        error = importance * (1 - 2 * slips) * model * (1 - model) / seen * (1 - 2 * right)
        by_twins = error * unlisted / against
        slope = table.T @ (error - odds * (rivals @ (error / against)) - by_twins)
        slope -= np.bincount(kinds, by_twins, len(weights))
        by_basis = weights.reshape(len(BASES), -1)
        away, apart = weights - prior, (by_basis - by_basis.mean(axis=0)).ravel()
        penalty = (_PULL * away @ away + _PULL_TOGETHER * apart @ apart) / 2
        return penalty - importance @ np.log(seen), slope + _PULL * away + _PULL_TOGETHER * apart

    bounds = [_SIGNS[FEATURES[name].verdict] for _, name in _COLUMNS]
    best = optimize.minimize(loss, prior, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-8).x
    return {
        basis: {name: round(float(best[_COLUMNS[basis, name]]), 2) for name in FEATURES}
        for basis in BASES
    }
