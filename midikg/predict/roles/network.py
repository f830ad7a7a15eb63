"""A small classifier network, trained and run on plain arrays.

scikit-learn's perceptron has no dropout, which labels as noisy as these need, and importing it
would take longer than everything else that `midikg roles` does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_BATCH = 128
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.3
_INPUT_DROPOUT = 0.3
_HIDDEN_DROPOUT = 0.2
_LABEL_SMOOTHING = 0.02
_MIN_STEPS = 300
# Inputs are cut off this many deviations from the mean, so no oddity outvotes the rest.
_CLIP = 4


class Effort(NamedTuple):
    """How many networks to train, how wide, and for how long."""

    units: int
    epochs: int
    members: int


class Network(NamedTuple):
    """Standardised inputs, one layer of rectified units, and a softmax."""

    centre: np.ndarray
    spread: np.ndarray
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        inputs = _standardise(rows, self.centre, self.spread)
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_bias, 0)
        return softmax(hidden @ self.output_weights + self.output_bias)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _standardise(rows: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.clip((rows - centre) / spread, -_CLIP, _CLIP)


def fit_network(
    rows: np.ndarray,
    labels: np.ndarray,
    importance: np.ndarray,
    effort: Effort,
    *,
    classes: int,
    chance: np.random.Generator,
) -> Network:
    """Train several networks apart and join them into one that averages their scores.

    Rows are drawn in proportion to `importance`; an epoch is as many draws as its sum.
    """
    units, epochs, members = effort
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + np.float32(0.02)
    inputs = _standardise(rows, centre, spread)
    targets = np.eye(classes, dtype=np.float32)[labels] * (1 - _LABEL_SMOOTHING)
    targets += _LABEL_SMOOTHING / classes
    steps = max(_MIN_STEPS, round(epochs * importance.sum() / _BATCH))
    trained = []
    for _ in range(members):
        batches = chance.choice(len(rows), (steps, _BATCH), p=importance / importance.sum())
        trained.append(_descend(inputs, targets, batches, units, chance))
    hidden_weights, hidden_biases, output_weights, output_biases = zip(*trained, strict=True)
    return Network(
        centre,
        spread,
        np.hstack(hidden_weights),
        np.hstack(hidden_biases),
        np.vstack(output_weights) / members,
        np.mean(output_biases, axis=0),
    )


def _descend(
    inputs: np.ndarray,
    targets: np.ndarray,
    batches: np.ndarray,
    units: int,
    chance: np.random.Generator,
) -> Sequence[np.ndarray]:
    """Minimise the cross-entropy by AdamW, with a rate that warms up and then falls to zero."""
    width, classes = inputs.shape[1], targets.shape[1]
    parameters = hidden_weights, hidden_bias, output_weights, output_bias = (
        chance.standard_normal((width, units), np.float32) * (0.5 / width**0.5),
        np.zeros(units, np.float32),
        chance.standard_normal((units, classes), np.float32) * 0.05,
        np.zeros(classes, np.float32),
    )
    means = [np.zeros_like(array) for array in parameters]
    squares = [np.zeros_like(array) for array in parameters]
    # Drawing fresh masks would cost more than the products; each step takes a slice of these.
    pool = 16 * _BATCH
    input_masks = _dropout_masks((pool + _BATCH, width), _INPUT_DROPOUT, chance)
    hidden_masks = _dropout_masks((pool + _BATCH, units), _HIDDEN_DROPOUT, chance)
    offsets = chance.integers(pool, size=len(batches))
    for step, (batch, offset) in enumerate(zip(batches, offsets, strict=True), start=1):
        seen = inputs[batch] * input_masks[offset : offset + _BATCH]
        hidden = seen @ hidden_weights + hidden_bias
        gate = hidden_masks[offset : offset + _BATCH] * (hidden > 0)
        hidden *= gate
        error = (softmax(hidden @ output_weights + output_bias) - targets[batch]) / _BATCH
        blame = error @ output_weights.T * gate
        gradients = (seen.T @ blame, blame.sum(axis=0), hidden.T @ error, error.sum(axis=0))
        rate = _LEARNING_RATE * min(step / 30, 1.01 - step / len(batches))
        for array, gradient, mean, square in zip(
            parameters, gradients, means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            array *= 1 - rate * _WEIGHT_DECAY
            array -= rate * mean / (np.sqrt(square) + 1e-7)
    return parameters


def _dropout_masks(shape: tuple[int, int], rate: float, chance: np.random.Generator) -> np.ndarray:
    return (chance.random(shape, np.float32) >= rate) / np.float32(1 - rate)
