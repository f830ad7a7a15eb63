"""How alike two pieces are: a weighted sum, over node families, of the cosines of their edges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from midikg.io.arrays import Array
from midikg.predict.features import WEIGHT_STEP, Features

# No family has these codes, so the vector and the variety take their places among the weights.
VECTOR, VARIETY = 0, 5
# For fewer pieces than this, loading numba would take longer than it saves.
_MANY_PIECES = 64


def closeness(rows: Array, others: Array) -> Array:
    """Return the Gaussian kernel of two sets of points."""
    products = rows @ others.T
    products -= (rows * rows).sum(axis=1, keepdims=True) / 2
    products -= (others * others).sum(axis=1) / 2
    return np.exp(products, out=products)


@dataclass(frozen=True, eq=False, repr=False)
class Kernel:
    """Compares pieces with a bounded number of labelled ones, the landmarks.

    `weights` has an entry for each family code. The landmarks' edges are kept by node, so that a
    few new pieces read only the lists of the nodes that they have.
    """

    weights: Array
    offsets: Array
    holders: Array
    strengths: Array
    vectors: Array
    variety: Array

    @classmethod
    def around(cls, landmarks: Features, weights: Array) -> "Kernel":
        by_node = landmarks.edges.tocsc()
        holders, strengths = (
            by_node.indices.astype(np.uint16),
            (by_node.data / WEIGHT_STEP).astype(np.uint16),
        )
        dense = landmarks.vectors, landmarks.variety
        return cls(weights.astype(np.float32), by_node.indptr, holders, strengths, *dense)

    @cached_property
    def _by_node(self) -> sparse.csr_array:
        arrays = self.strengths * WEIGHT_STEP, self.holders.astype(np.int32), self.offsets
        return sparse.csr_array(arrays, shape=(len(self.offsets) - 1, len(self.vectors)))

    def weighted(self, features: Features) -> sparse.csr_array:
        """Return the edges, each multiplied by its family's weight."""
        edges = features.edges
        scale = np.repeat(self.weights, np.diff(features.family_bounds))
        arrays = edges.data * scale[edges.indices], edges.indices, edges.indptr
        return sparse.csr_array(arrays, shape=edges.shape)

    def similarities(self, features: Features, *, are_landmarks: bool = False) -> Array:
        """Return a row for each piece and a column for each landmark."""
        if len(features.pieces) < _MANY_PIECES:
            products = (self.weighted(features) @ self._by_node).toarray()
        else:
            from midikg.predict.products import inner_products

            products = inner_products(
                self.weighted(features), self._by_node, symmetric=are_landmarks
            )
        products += (self.weights[VECTOR] * features.vectors) @ self.vectors.T
        products += self.weights[VARIETY] * closeness(features.variety, self.variety)
        return products

    def pull(self, features: Features, coefficients: Array) -> Array:
        """Return what each edge of one piece adds to the sum of its similarities so weighted."""
        edges = self.weighted(features)
        return edges.data * (self._by_node[edges.indices] @ coefficients)
