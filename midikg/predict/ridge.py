"""Kernel ridge regression on a bounded number of landmarks (Nyström's method).

It is exact when every labelled piece is a landmark. One factorisation gives the scores that a
model trained without any given set of pieces would give them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from midikg.io.arrays import Array

_JITTER = 2e-4


@dataclass(frozen=True, eq=False, repr=False)
class Ridge:
    """`basis @ basis.T` is the hat matrix, which turns targets into fitted scores."""

    coefficients: Array
    basis: Array
    targets: Array
    residuals: Array

    @classmethod
    def fit(cls, similarities: Array, landmarks: Array, targets: Array, noise: float) -> "Ridge":
        """`similarities` compares each piece with those in the rows `landmarks`, and is used up."""
        among = similarities[landmarks]
        among[np.diag_indices_from(among)] += _JITTER * among.diagonal().mean()
        root = linalg.cholesky(among, lower=True, overwrite_a=True, check_finite=False)
        basis = _solve(root, similarities.T).T
        gram = basis.T @ basis
        gram[np.diag_indices_from(gram)] += noise
        second_root = linalg.cholesky(gram, lower=True, overwrite_a=True, check_finite=False)
        basis = _solve(second_root, basis.T).T
        solution = basis.T @ targets
        residuals = targets - basis @ solution
        coefficients = _solve(root, _solve(second_root, solution, "T"), "T")
        return cls(coefficients, basis, targets, residuals)

    def held_out(self, rows: Array) -> Array:
        """Return the scores of these rows from the model that never saw their labels."""
        basis, residuals = self.basis[rows], self.residuals[rows]
        if len(rows) <= basis.shape[1]:
            errors = _solve_complement(basis @ basis.T, residuals)
        else:
            errors = residuals + basis @ _solve_complement(basis.T @ basis, basis.T @ residuals)
        return self.targets[rows] - errors


def _solve(lower: Array, right: Array, trans: str = "N") -> Array:
    return linalg.solve_triangular(
        lower, right, trans, lower=True, overwrite_b=True, check_finite=False
    )


def _solve_complement(matrix: Array, right: Array) -> Array:
    factor = linalg.cho_factor(np.eye(len(matrix)) - matrix, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, right, check_finite=False)
