"""The test for strangers: pieces of a class that the labels never name.

The unlabelled pieces join the ridge as examples of no value. A stranger has its like among them,
which pulls its held-out score down, while a piece of a known class scores as the labelled pieces of
that class do. A fixed logistic curve weighs this and a few other signs.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from midikg.io.arrays import Array
from midikg.predict.fitted import fitted
from midikg.predict.ridge import Ridge

# A value is asserted only for a piece that is at least this likely to be of a known class.
LEAST_FAMILIARITY = 0.62
# A piece's score, in standard deviations from the mean of the labelled pieces with its value.
STANDING, _HIGH = "standing among unlabelled", 0.5
# A class's spread leans on that of all classes, as if those were so many more of its pieces.
_POOLED = 8


class Familiarity(NamedTuple):
    """Each piece's `chance` of being of a known class, and whether it `passes` the test."""

    chance: Array
    passes: Array


def signs(
    joint: Ridge, truth: Array, scores: Array, best: Array, groups: Array
) -> dict[str, Array]:
    """Return the evidence on every piece of `joint`, in which the labelled pieces come first.

    `scores` are from the labelled pieces alone, held out, and `best` is each piece's best value.
    """
    count, rows = len(truth), np.arange(len(scores))
    targets = np.zeros((len(scores), truth.shape[1] + 1), np.float32)
    targets[:count, :-1], targets[:count, -1] = truth, 1
    held_out = joint.held_out(targets)
    sizes = truth.sum(axis=0)

    def standard(values: Array) -> Array:
        """Measure each piece against the labelled pieces that have its best value."""
        values = np.broadcast_to(values, scores.shape)
        means = (values[:count] * truth).sum(axis=0) / sizes
        squares = ((values[:count] - means) ** 2 * truth).sum(axis=0)
        spread = np.sqrt((squares + _POOLED * squares.sum() / sizes.sum()) / (sizes + _POOLED))
        return np.clip((values[rows, best] - means[best]) / (spread[best] + 0.01), -4, 3)

    alone, among = standard(scores), standard(held_out[:, :-1])
    # Partial correlations: which unlabelled pieces resemble a piece in ways that no others do.
    scale = joint.inverse.diagonal() ** -0.5
    ties = np.maximum(joint.inverse[:, count:] * -scale[count:] * scale[:, None], 0)
    ties *= (are_apart := groups[:, None] != groups[count:])
    ties /= ties.sum(axis=1, keepdims=True) + 0.1
    peers = np.sum((best[:, None] == best[count:]) & are_apart, axis=1)
    return {
        "constant": np.ones(len(rows)),
        "score among unlabelled": np.minimum(held_out[rows, best], 1),
        "standing": alone,
        STANDING: among,
        "likeness to any labelled": standard(held_out[:, -1:]),
        "neighbours' standing": ties @ alone[count:],
        "neighbours' standing among unlabelled": ties @ among[count:],
        "neighbours' shortfall": ties @ np.minimum(among[count:], 0),
        "lack of unlabelled pieces with its value": 1 / (1 + peers),
    }


def familiarity(evidence: dict[str, Array], labelled: int) -> Familiarity:
    """Weigh the signs, and then allow for the share of strangers that the unlabelled pieces show.

    A lack of strangers raises the chances, but lets no more pieces pass: a few could hide.
    """
    odds = np.sum([slope * evidence[name] for name, slope in fitted("strangers").items()], axis=0)
    shifted, standing = odds.copy(), evidence[STANDING]
    if len(odds) > labelled:
        shifted[labelled:] += _shift(odds[labelled:], standing[labelled:], standing[:labelled])
    passes = special.expit(np.minimum(odds, shifted)) >= LEAST_FAMILIARITY
    return Familiarity(special.expit(shifted), passes)


def _shift(odds: Array, standing: Array, labelled_standing: Array) -> float:
    """Return what makes the mean chance equal the share of the pieces that are of known classes."""
    # Known pieces stand high as often as labelled ones, and strangers seldom (Storey's estimate).
    usual = max(float(np.mean(labelled_standing > _HIGH)), 0.1)
    most = (np.sum(standing > _HIGH) + 0.5) / usual / len(odds)
    # Strangers stand at least about one deviation lower, so they cannot be more than this leaves.
    least = 1 - (labelled_standing.mean() - standing.mean())
    mean = special.expit(odds).mean()
    share = min(max(mean, least), most if most < mean else 1)
    # Few pieces show little.
    end = np.sign(share - mean) * np.log1p(len(odds) / 5)

    def excess(shift: float) -> float:
        return float(special.expit(odds + shift).mean() - share)

    return end if excess(0) * excess(end) >= 0 else optimize.brentq(excess, 0, end)
