"""Train the shipped model of versions on the tuning part of the corpora.

python -m benchmarks.versions.training
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz

from benchmarks.harness import corpora
from benchmarks.versions import made
from benchmarks.versions.corpora import Piece, Work, load, verdict
from midikg.analysis.versions.analyser import take_fingerprint
from midikg.analysis.versions.candidates import propose
from midikg.analysis.versions.comparison import Comparer
from midikg.analysis.versions.figures import SHAPES, find_figures
from midikg.analysis.versions.fingerprint import Fingerprint
from midikg.analysis.versions.model import SHIPPED, VersionModel
from midikg.io.arrays import Array
from midikg.predict.roles.model import predict_roles

CORPORA = "lakh", "roles-pop", "roles-jazz", "genre8", "performances", "classical", "harmony"
# The shares of wrong labels: versions under two names, and different songs under one.
UNNAMED_VERSIONS, MISFILED = 0.002, 0.01
# What a pair of versions weighs if one of them is made, or is made from the other.
MADE_WEIGHT, COPY_WEIGHT = 0.3, 0.15
NETWORKS, UNITS, DECAY = 4, 6, 0.7


def tuning_pieces(data: Path) -> list[Piece]:
    found = {p.md5: p for name in CORPORA[::-1] for p in load(data, name) if p.works[0].for_tuning}
    return [piece for piece in found.values() if len(piece.score.notes) >= 32]


def made_pieces(real: Sequence[Piece]) -> Iterator[Piece]:
    chance, by_work = np.random.default_rng(0), defaultdict(list)
    for piece in real:
        by_work[piece.works].append(piece)
    # Half come from works with several files, so that they also meet other versions.
    pools = real, [versions[0] for versions in by_work.values() if len(versions) > 1]

    def pick() -> Piece:
        pool = pools[chance.integers(2)]
        return pool[chance.integers(len(pool))]

    yield from (made.excerpt(pick(), chance) for _ in range(700))
    yield from (made.thinned(pick(), chance) for _ in range(400))
    for seconds in (None, 45, 90) * 50:
        yield made.medley([pick() for _ in range(chance.integers(2, 6))], chance, seconds)
    yield from (made.stock_song(number, chance) for number in range(120))
    yield from (made.exercise(number, chance) for number in range(240))


def fingerprints(pieces: Sequence[Piece], model: VersionModel) -> dict[str, Fingerprint]:
    scores = (piece.score for piece in pieces)
    return {score.md5: take_fingerprint(score, predict_roles(score), model) for score in scores}


def count_figures(found: Sequence[Fingerprint]) -> tuple[Array, Array]:
    """Return the model's `rarity` and `surprise`. A loop counts once in its piece."""
    holders, uses = np.full(SHAPES, 0.5), np.full(SHAPES, 0.5)
    for one in found:
        shapes = find_figures(one.lines, one.pitches, one.onsets())["shape"].astype(np.int64)
        holders[np.unique(shapes)] += 1
        uses += np.bincount(np.unique(shapes[:-4] * SHAPES + shapes[4:]) % SHAPES, minlength=SHAPES)
    endings = uses.reshape(-1, 12) / uses.reshape(-1, 12).sum(axis=1, keepdims=True)
    tables = -np.log2(holders / (len(found) + 1)), -np.log2(endings.ravel())
    return tuple(table.astype(np.float16).astype(np.float32) for table in tables)


def _label(one: Work, other: Work) -> bool | None:
    """Stricter than `verdict`: leave out whatever the names cannot settle."""
    if one == other:
        # One catalogue number may be several movements.
        return None if one.kind == "catalogued" or (one.kind, one.artist) == ("song", "") else True
    if "stock" in (one.kind, other.kind):
        return False
    if one.kind != other.kind:
        return None
    if one.kind == "song":
        alike = fuzz.partial_ratio(one.title, other.title) >= 80
        return None if alike or one.artist == other.artist else verdict(one, other)
    return None if one.kind == "uncatalogued" and one.artist == other.artist else False


def labelled_pairs(
    pieces: Sequence[Piece], found: dict[str, Fingerprint]
) -> Iterator[tuple[Piece, Piece, bool, float]]:
    """Yield the pairs that the detector would try, with their label and weight."""
    phrases, rows = [found[piece.md5].phrases for piece in pieces], np.arange(len(pieces))
    by_work = defaultdict(list)
    for row, piece in enumerate(pieces):
        by_work[piece.works].append(row)
    pairs = {pair for versions in by_work.values() for pair in combinations(versions[:5], 2)}
    for groups in (rows, np.array([by_work[piece.works][0] for piece in pieces])):
        for row, others in enumerate(propose(phrases, groups, rows)[0][:, :4].tolist()):
            pairs |= {(min(row, other), max(row, other)) for other in others if other >= 0}
    for one, other in ((pieces[row], pieces[other]) for row, other in sorted(pairs)):
        labels = {_label(*works) for works in product(one.works, other.works)}
        if {one.name, *one.sources} & {other.name, *other.sources}:
            yield one, other, True, COPY_WEIGHT
        elif True in labels:
            yield one, other, True, MADE_WEIGHT if one.sources or other.sources else 1.0
        elif None not in labels:
            yield one, other, False, 1.0


def fit(
    evidence: Array, labels: Array, weights: Array, tables: tuple[Array, Array]
) -> VersionModel:
    """Average a few small networks. Their loss allows for wrong labels, so that the confidence is
    that of the truth and not that of the names."""
    from scipy.optimize import minimize
    from scipy.special import expit

    centre, spread = evidence.mean(axis=0), evidence.std(axis=0)
    inputs, count = (evidence - centre) / spread, evidence.shape[1]
    cuts = np.cumsum([count * UNITS, UNITS, count, UNITS])
    floor = np.where(labels, UNNAMED_VERSIONS, 1 - UNNAMED_VERSIONS)
    reach = np.where(labels, 1, -1) * (1 - UNNAMED_VERSIONS - MISFILED)

    def cost(values: Array) -> tuple[float, Array]:
        hidden, hidden_bias, direct, output, bias = np.split(values, cuts)
        inner = np.tanh(inputs @ hidden.reshape(count, UNITS) + hidden_bias)
        chance = expit(inputs @ direct + inner @ output + bias)
        likelihood = floor + reach * chance
        slope = -weights * reach * chance * (1 - chance) / likelihood
        back = np.outer(slope, output) * (1 - inner**2)
        slopes = (inputs.T @ back).ravel(), back.sum(axis=0), slope @ inputs, slope @ inner
        decay = DECAY * np.append(values[:-1], 0)
        decay[: cuts[0]] *= 8
        loss = decay @ values / 2 - weights @ np.log(likelihood)
        return loss, np.concatenate([*slopes, [slope.sum()]]) + decay

    starts = np.random.default_rng(0).normal(0, 0.1, (NETWORKS, cuts[-1] + 1))
    options = {"jac": True, "method": "L-BFGS-B", "options": {"maxiter": 300}}
    fitted = np.array([minimize(cost, start, **options).x for start in starts])
    hidden, hidden_bias, direct, output, bias = np.split(fitted, cuts, axis=1)
    hidden = np.hstack(hidden.reshape(NETWORKS, count, UNITS)) / spread[:, None]
    direct = direct.mean(axis=0) / spread
    layers = hidden, hidden_bias.ravel() - centre @ hidden, direct, output.ravel() / NETWORKS
    return VersionModel(*tables, *layers, bias.mean(axis=0) - centre @ direct)


def train(data: Path) -> VersionModel:
    real, untrained = tuning_pieces(data), [np.empty(0)] * 5
    even = np.ones(SHAPES, np.float32)
    tables = count_figures(list(fingerprints(real, VersionModel(even, even, *untrained)).values()))
    model = VersionModel(*tables, *untrained)
    pieces = list({piece.md5: piece for piece in [*real, *made_pieces(real)]}.values())
    found = fingerprints(pieces, model)
    comparer = Comparer(found, model)
    examples = [
        (weighed.evidence, label, weight)
        for one, other, label, weight in labelled_pairs(pieces, found)
        if (weighed := comparer.weigh(one.md5, other.md5))
    ]
    return fit(*map(np.array, zip(*examples, strict=True)), tables)


if __name__ == "__main__":
    train(corpora()).save(SHIPPED)
