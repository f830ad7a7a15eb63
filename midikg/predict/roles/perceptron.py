"""The paper's multi-layer perceptron, trained by Møller's scaled conjugate gradient."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from midikg.predict.roles import ROLES
from midikg.predict.roles.network import softmax

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MAX_STEPS = 300
_PATIENCE = 15


class Perceptron(NamedTuple):
    """One layer of tanh units and a softmax. The last row of each matrix is the bias."""

    hidden: np.ndarray
    output: np.ndarray

    def activations(self, rows: np.ndarray) -> np.ndarray:
        return np.tanh(_centred(rows) @ self.hidden[:-1] + self.hidden[-1])

    def classify(self, activations: np.ndarray) -> np.ndarray:
        return softmax(activations @ self.output[:-1] + self.output[-1])

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.classify(self.activations(rows))


def _centred(rows: np.ndarray) -> np.ndarray:
    return 2 * rows - 1


def fit_perceptron(
    rows: np.ndarray, labels: np.ndarray, held_out: np.ndarray, *, units: int, seed: int
) -> Perceptron:
    """Train on rows of values from 0 to 1, until the loss on the `held_out` ones stops falling."""
    inputs, answers = rows[~held_out], labels[~held_out]
    targets = np.eye(len(ROLES), dtype=np.float32)[answers]
    boundary = (rows.shape[1] + 1) * units

    def unpack(weights: np.ndarray) -> Perceptron:
        hidden, output = weights[:boundary], weights[boundary:]
        return Perceptron(hidden.reshape(-1, units), output.reshape(-1, len(ROLES)))

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        network = unpack(weights)
        active = network.activations(inputs)
        guesses = network.classify(active)
        error = (guesses - targets) / len(inputs)
        blame = error @ network.output[:-1].T * (1 - active**2)
        slopes = _centred(inputs).T @ blame, blame.sum(axis=0), active.T @ error, error.sum(axis=0)
        return _cross_entropy(guesses, answers), np.concatenate(slopes, axis=None)

    size = boundary + (units + 1) * len(ROLES)
    best = np.random.default_rng(seed).standard_normal(size, np.float32) * 0.2
    least_loss, best_step = np.inf, 0
    for step, weights in enumerate(islice(scaled_conjugate_gradient(objective, best), _MAX_STEPS)):
        loss = _cross_entropy(unpack(weights).probabilities(rows[held_out]), labels[held_out])
        if loss < least_loss:
            best, least_loss, best_step = weights, loss, step
        elif step - best_step >= _PATIENCE:
            break
    return unpack(best)


def _cross_entropy(guesses: np.ndarray, labels: np.ndarray) -> float:
    return float(-np.log(guesses[np.arange(len(labels)), labels] + 1e-12).mean())


def scaled_conjugate_gradient(objective: Objective, weights: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the weights after each step, until the gradient vanishes.

    There is no line search: a step's length comes from the curvature along its direction, damped
    according to how well that curvature predicted the steps before.
    """
    loss, gradient = objective(weights)
    direction, damping = -gradient, 1e-6
    while float(gradient @ gradient) > 1e-12 and damping < 1e12:
        if direction @ gradient >= 0:
            direction = -gradient
        length, descent = float(direction @ direction), -float(direction @ gradient)
        probe = 1e-3 / length**0.5
        curvature = (
            float(direction @ (objective(weights + probe * direction)[1] - gradient)) / probe
        )
        if curvature + damping * length <= 0:
            damping = -2 * curvature / length
        curvature += damping * length
        moved = weights + descent / curvature * direction
        new_loss, new_gradient = objective(moved)
        agreement = 2 * curvature * (loss - new_loss) / descent**2
        if agreement >= 0:
            conjugacy = float(new_gradient @ (new_gradient - gradient)) / descent
            weights, loss, gradient = moved, new_loss, new_gradient
            direction = conjugacy * direction - gradient
        if agreement >= 0.75:
            damping = max(damping / 4, 1e-15)
        elif agreement < 0.25:
            damping += curvature * (1 - agreement) / length
        yield weights
