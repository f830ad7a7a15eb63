"""Kernel ridge regression, and what it would say of each group of pieces without that group."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from midikg.io.arrays import Array
from midikg.predict.targets import rows_by

# Keeps a kernel of many equal pieces positive in single precision.
_JITTER = 1e-3
_MIRRORED_AT_ONCE = 256


@dataclass(frozen=True, eq=False, repr=False)
class Ridge:
    """`inverse` is that of the penalised kernel. `within` inverts its block for each group."""

    inverse: Array
    within: sparse.csr_array

    @classmethod
    def fit(cls, similarities: Array, noise: float, groups: Array) -> "Ridge":
        """Only the lower triangle of `similarities` is read."""
        penalised = similarities.copy()
        noise += _JITTER * similarities.diagonal().mean()
        penalised[np.diag_indices_from(penalised)] += noise
        # LAPACK works in place on the transposed view, whose upper triangle is our lower one.
        root = linalg.cholesky(penalised.T, overwrite_a=True, check_finite=False)
        [invert] = linalg.get_lapack_funcs(["potri"], [root])
        inverse = _mirror(invert(root, overwrite_c=True)[0].T)
        return cls(inverse, _inverse_blocks(inverse, groups))

    def held_out(self, targets: Array) -> Array:
        """Return the scores that each piece gets from a fit to the other groups."""
        return targets - self.within @ (self.inverse @ targets)

    def coefficients(self, targets: Array, without: Array) -> Array:
        """Return each piece's share in the scores of a fit that leaves out one group's rows."""
        whole = self.inverse @ targets
        return whole - self.inverse[without].T @ (self.within[without] @ whole)


def _mirror(lower: Array) -> Array:
    """Fill in the zeros above the diagonal."""
    for start in range(0, len(lower), _MIRRORED_AT_ONCE):
        rows = slice(start, start + _MIRRORED_AT_ONCE)
        lower[:start, rows] = lower[rows, :start].T
        lower[rows, rows] += np.tril(lower[rows, rows], -1).T
    return lower


def _inverse_blocks(matrix: Array, groups: Array) -> sparse.csr_array:
    members = rows_by(groups)
    entries = []
    for size in sorted(set(map(len, members))):
        rows = np.array([rows for rows in members if len(rows) == size])
        down, across = np.broadcast_arrays(rows[:, :, None], rows[:, None, :])
        entries.append((np.linalg.inv(matrix[down, across]).ravel(), down.ravel(), across.ravel()))
    values, down, across = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csr_array((values, (down, across)), matrix.shape)
