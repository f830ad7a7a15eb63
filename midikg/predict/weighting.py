"""How much each node family matters to a target, learned from the labelled pieces alone.

The weights minimise the cross-entropy of predicting each group from all the others, which has a
closed form for ridge regression. A family that only recognises an artist or a work gains nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, special

from midikg.analysis.motifs.families import CODE_COUNT
from midikg.io.arrays import Array
from midikg.io.threads import in_threads
from midikg.predict.features import Features
from midikg.predict.kernel import VARIETY, VECTOR, closeness
from midikg.predict.products import inner_products
from midikg.predict.targets import rows_by

MAX_PIECES = 1024
_STEPS = 8
# How firmly the logarithm of each weight is held to its first value.
_PRIOR = 2.5
_FIRST_NOISE, _FIRST_SHARPNESS = 0.012, 9.0
_FIRST_SHARES = {VECTOR: 0.01, VARIETY: 0.12}


@dataclass(frozen=True, eq=False)
class Weighting:
    """A weight for each family code, summing to 1, and the ridge penalty on that scale."""

    weights: Array
    noise: float


def learn_weights(features: Features, truth: Array, groups: Array, codes: Array) -> Weighting:
    """Weigh the families with these codes; the others get 0."""
    kernels = _family_kernels(features, codes)
    first = np.array([_richness(kernel) for kernel in kernels]) ** 0.35
    for code, share in _FIRST_SHARES.items():
        first[codes == code] = share * first.sum()
    start = np.log([*first / first.sum(), _FIRST_NOISE, _FIRST_SHARPNESS])
    loss = _HeldOutLoss(kernels, truth[:, truth.any(axis=0)], rows_by(groups))
    # The sharpness is free, and is stepped in units that make its curvature like the others'.
    units = np.append(np.ones(len(start) - 1), np.sqrt(_PRIOR / len(truth)))

    def cost(steps: Array) -> tuple[float, Array]:
        values = np.exp(start + steps * units).astype(np.float32)
        value, slopes = loss(values)
        held = np.append(steps[:-1], 0)
        return value / _PRIOR + held @ held / 2, values * slopes * units / _PRIOR + held

    steps = optimize.minimize(
        cost,
        np.zeros(len(start)),
        jac=True,
        bounds=optimize.Bounds(-np.append(np.full(len(codes), 4), [2, 2]) / units, 4 / units),
        options={"maxfun": _STEPS, "maxiter": _STEPS},
    ).x
    found = np.exp(start + steps * units)
    weights = np.zeros(CODE_COUNT)
    weights[codes] = found[:-2] / found[:-2].sum()
    return Weighting(weights, max(float(found[-2] / found[:-2].sum()), 2e-3))


def _family_kernels(features: Features, codes: Array) -> Array:
    by_node, bounds = features.edges.tocsc(), features.family_bounds
    kernels = np.empty((len(codes), len(features.pieces), len(features.pieces)), np.float32)

    def fill(place: int) -> None:
        kernel, code = kernels[place], codes[place]
        if code == VECTOR:
            kernel[:] = features.vectors @ features.vectors.T
        elif code == VARIETY:
            kernel[:] = closeness(features.variety, features.variety)
        else:
            block = by_node[:, bounds[code] : bounds[code + 1]]
            kernel[:] = inner_products(block.tocsr(), block.T, symmetric=True)

    in_threads(fill, range(len(codes)))
    return kernels


def _richness(kernel: Array) -> float:
    """Return the effective number of dimensions in which the pieces differ."""
    means = kernel.mean(axis=0)
    centred = kernel - means - (means - means.mean())[:, None]
    own = centred.diagonal()
    shared = max(float(np.vdot(centred, centred) - own @ own), 1e-6)
    return float(np.clip(own.sum() ** 2 / shared, 1, 500))


@dataclass(frozen=True, eq=False)
class _HeldOutLoss:
    """The loss and its slopes, given the kernels' weights, the noise and a softmax's sharpness."""

    kernels: Array
    truth: Array
    groups: list[Array]

    def __call__(self, values: Array) -> tuple[float, Array]:
        count, noise, sharpness = len(self.truth), values[-2], values[-1]
        flat = self.kernels.reshape(len(self.kernels), -1)
        total = (values[:-2] @ flat).reshape(count, count) + 1
        total[np.diag_indices(count)] += noise
        inverse = linalg.cho_solve(linalg.cho_factor(total), np.eye(count, dtype=np.float32))
        duals = inverse @ self.truth
        blocks = [(r, np.linalg.inv(inverse[np.ix_(r, r)])) for r in self.groups if len(r) > 1]

        def within_groups(columns: Array) -> Array:
            solved = columns / inverse.diagonal()[:, None]
            for rows, block in blocks:
                solved[rows] = block @ columns[rows]
            return solved

        errors = within_groups(duals)
        scores = self.truth - errors
        logs = special.log_softmax(sharpness * scores, axis=1)
        shares = self.truth / np.maximum(self.truth.sum(axis=1, keepdims=True), 1)
        pulls = np.exp(logs) * shares.sum(axis=1, keepdims=True) - shares
        # The chain rule, backwards through the two inverses.
        back = within_groups(sharpness * pulls)
        inner = (back * errors).sum(axis=1, keepdims=True) * inverse
        for rows, _ in blocks:
            inner[rows] = back[rows] @ errors[rows].T @ inverse[rows]
        slope = inverse @ (back @ duals.T - inner)
        slopes = [*flat @ slope.ravel(), slope.trace(), np.vdot(pulls, scores)]
        return -float((logs * shares).sum(dtype=float)), np.array(slopes, float)
