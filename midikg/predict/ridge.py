"""Kernel ridge regression on a bounded number of landmarks (Nyström's method).

It is exact when every labelled piece is a landmark. One factorisation then gives the scores that a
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
        """Score these rows as if they had been left out. Every piece must be a landmark."""
        basis = self.basis[rows]
        factor = linalg.cho_factor(np.eye(len(rows)) - basis @ basis.T, check_finite=False)
        errors = linalg.cho_solve(factor, self.residuals[rows], check_finite=False)
        return self.targets[rows] - errors


def _solve(lower: Array, right: Array, trans: str = "N") -> Array:
    return linalg.solve_triangular(
        lower, right, trans, lower=True, overwrite_b=True, check_finite=False
    )
