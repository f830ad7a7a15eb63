"""How much each node family matters to a target, learned from the labelled pieces alone.

The weights maximise the marginal likelihood of a Gaussian process. A term for "in the same group"
absorbs what an artist's or a work's pieces share, so families that only recognise it gain nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from midikg.io.arrays import Array
from midikg.mappings.motifs.families import CODE_COUNT
from midikg.predict.features import Features
from midikg.predict.kernel import VECTOR, inner_products

MAX_PIECES = 1024
_STEPS = 15
_PRIOR_STRENGTH = 1.0


@dataclass(frozen=True, eq=False)
class Weighting:
    """Family weights that sum to 1, and the variances of a piece and of a group on that scale."""

    weights: Array
    noise: float
    group_noise: float


def family_kernels(features: Features, codes: Array) -> Array:
    by_node, bounds = features.edges.tocsc(), features.family_bounds
    kernels = np.empty((len(codes), len(features.pieces), len(features.pieces)), np.float32)
    for kernel, code in zip(kernels, codes, strict=True):
        if code == VECTOR:
            kernel[:] = features.vectors @ features.vectors.T
        else:
            block = by_node[:, bounds[code] : bounds[code + 1]]
            kernel[:] = inner_products(block.tocsr(), block.T)
    return kernels


def learn_weights(features: Features, targets: Array, groups: Array, codes: Array) -> Weighting:
    """Weigh the families with these codes; the others get 0."""
    kernels = family_kernels(features, codes).reshape(len(codes), -1)
    same = (groups[:, None] == groups).astype(np.float32)
    targets = targets[:, targets.any(axis=0)]
    targets = targets - targets.mean(axis=0)
    targets /= max(targets.std(), 1e-6)
    count, columns = targets.shape
    start = np.log([*[1 / len(codes)] * len(codes), 0.1, 0.1])

    def cost(logs: Array) -> tuple[float, Array]:
        weights = np.exp(logs).astype(np.float32)
        total = (weights[:-2] @ kernels).reshape(count, count) + weights[-1] * same
        total[np.diag_indices(count)] += weights[-2]
        root = linalg.cholesky(total, lower=True, check_finite=False)
        inverse = linalg.cho_solve((root, True), np.eye(count, dtype=np.float32))
        solved = inverse @ targets
        value = (solved * targets).sum(dtype=float) / 2 + columns * np.log(root.diagonal()).sum(
            dtype=float
        )
        slope = (columns * inverse - solved @ solved.T) / 2
        slopes = np.array([*kernels @ slope.ravel(), slope.trace(), np.vdot(slope, same)])
        away = logs - start
        away[:-2] -= away[:-2].mean()
        prior = _PRIOR_STRENGTH * columns
        return value + prior * away @ away / 2, weights * slopes + prior * away

    bounds = optimize.Bounds(start - 4, start + 4)
    options = {"maxfun": _STEPS, "maxiter": _STEPS}
    found = np.exp(optimize.minimize(cost, start, jac=True, bounds=bounds, options=options).x)
    found /= found[:-2].sum()
    weights = np.zeros(CODE_COUNT)
    weights[codes] = found[:-2]
    return Weighting(weights, float(found[-2]), float(found[-1]))
