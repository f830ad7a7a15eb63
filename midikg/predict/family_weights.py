"""How much each family of edges matters to a target, learned from the labelled pieces alone.

The weights minimise the cross-entropy of predicting each group from all the others, which has a
closed form for ridge regression. A family that only recognises an artist or a work gains nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, special

from midikg.analysis.packed_edges import FAMILY_COUNT
from midikg.io.arrays import Array
from midikg.io.threads import in_threads, own_threads
from midikg.predict.edge_matrix import EdgeMatrix
from midikg.predict.features import Described, Features
from midikg.predict.kernel import Kernel
from midikg.predict.ridge import Ridge
from midikg.predict.targets import Targets

MAX_PIECES = 1024
# The sample is drawn from the commonest values, so that most of its pieces have a few peers.
_MAX_VALUES = 128
_STEPS = 6
# How firmly the logarithm of each weight is held to its first value.
_PRIOR = 3.0
_FIRST_SHARPNESS = 9.0


@own_threads()
def learn_kernel(
    first: Kernel, features: Features, targets: Targets, groups: Array, seed: int
) -> Kernel:
    """Adapt the weights and the penalty. A term that `first` does not use stays unused."""
    common = targets.truth[:, :_MAX_VALUES]
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(common.sum(axis=1)))
    rows = np.sort(rows[:MAX_PIECES])
    pieces = features.describe([targets.pieces[row] for row in rows])
    loss = HeldOutLoss(term_triangles(first, pieces), common[rows].toarray(), groups[rows])
    weights = np.array(first.weights)
    start = np.log([*weights[weights > 0], first.noise, _FIRST_SHARPNESS])
    # The sharpness is free, and is stepped in units that make its curvature like the others'.
    units = np.append(np.ones(len(start) - 2), [2, np.sqrt(_PRIOR / len(rows))])

    def cost(steps: Array) -> tuple[float, Array]:
        values = np.exp(start + steps * units).astype(np.float32)
        value, slopes = loss(values)
        held = np.append(steps[:-1], 0)
        return value / _PRIOR + held @ held / 2, values * slopes * units / _PRIOR + held

    steps = optimize.minimize(
        cost,
        np.zeros(len(start)),
        jac=True,
        bounds=optimize.Bounds(-3 / units, 4 / units),
        options={"maxfun": _STEPS, "maxiter": _STEPS},
    ).x
    found = np.exp(start + steps * units)
    found /= found[:-2].sum()
    weights[weights > 0] = found[:-2]
    return Kernel(weights.round(6).tolist(), round(float(found[-2]), 6))


def term_triangles(kernel: Kernel, pieces: Described) -> Array:
    """Return the lower triangle of each term that the kernel uses, unweighted."""
    size, used = len(pieces.edges), np.flatnonzero(kernel.weights).tolist()
    triangles = np.empty((len(used), size * (size + 1) // 2), np.float32)
    if families := [term for term in used if term < FAMILY_COUNT]:
        edges = EdgeMatrix.unpack(pieces.edges, np.ones(FAMILY_COUNT))

        def fill(family: int) -> None:
            triangles[used.index(family)] = _triangle(edges.products(family))

        in_threads(fill, families)
    for term, values in kernel.dense_terms(pieces, size):
        triangles[used.index(term)] = _triangle(values)
    return triangles


def _triangle(square: Array) -> Array:
    return linalg.get_lapack_funcs("trttp", [square])(square.T)[0]


@dataclass(frozen=True, eq=False)
class HeldOutLoss:
    """The loss and its slopes, given the terms' weights, the noise and a softmax's sharpness."""

    triangles: Array
    truth: Array
    groups: Array

    def __call__(self, values: Array) -> tuple[float, Array]:
        size, noise, sharpness = len(self.truth), values[-2], values[-1]
        total = values[:-2] @ self.triangles
        square = linalg.get_lapack_funcs("tpttr", [total])(size, total)[0].T
        ridge = Ridge.fit(square, noise, self.groups)
        duals = ridge.inverse @ self.truth
        errors = ridge.within @ duals
        scores = self.truth - errors
        logs = special.log_softmax(sharpness * scores, axis=1)
        shares = self.truth / self.truth.sum(axis=1, keepdims=True)
        pulls = np.exp(logs) - shares
        # The chain rule, backwards through the two inverses.
        back, blocks = ridge.within @ (sharpness * pulls), ridge.within.copy()
        blocks.data = (back @ errors.T)[
            np.repeat(np.arange(size), np.diff(blocks.indptr)), blocks.indices
        ]
        slope = ridge.inverse @ (back @ duals.T - blocks @ ridge.inverse)
        both_ways = slope + slope.T
        both_ways[np.diag_indices(size)] /= 2
        slopes = [*self.triangles @ _triangle(both_ways), slope.trace(), np.vdot(pulls, scores)]
        return -float((logs * shares).sum(dtype=float)), np.array(slopes, float)
