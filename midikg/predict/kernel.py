"""How alike two pieces are: a weighted sum of terms, mostly one for each family of edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from midikg.analysis.motifs.families import LEARNED_FAMILIES
from midikg.analysis.packed_edges import FAMILY_COUNT, PackedEdges
from midikg.io.arrays import Array
from midikg.predict.edge_matrix import EdgeMatrix
from midikg.predict.features import Described, unit
from midikg.predict.fitted import fitted

Inputs = Literal["both", "vector", "edges"]
# A family's term is the cosine of its edges. "Nearness" is the exponential of the vectors' product.
TERMS = (*(family.name for family in LEARNED_FAMILIES), "variety", "nearness", "vector")
VARIETY, NEARNESS, VECTOR = range(FAMILY_COUNT, len(TERMS))
_FIRST_NOISE = {"both": 0.02, "edges": 0.02, "vector": 0.3}


@dataclass(frozen=True)
class Kernel:
    """A weight for each of `TERMS`, and the ridge penalty on their scale."""

    weights: Sequence[float]
    noise: float

    @classmethod
    def first(cls, inputs: Inputs = "both") -> "Kernel":
        """Return the kernel that suits most targets, and from which each target's is learned."""
        used = {"both": TERMS[:VECTOR], "edges": TERMS[:NEARNESS], "vector": TERMS[VECTOR:]}[inputs]
        weights = fitted("weights") | {TERMS[VECTOR]: 1.0}
        return cls([weights[term] * (term in used) for term in TERMS], _FIRST_NOISE[inputs])

    def edge_matrix(self, edges: Sequence[PackedEdges]) -> EdgeMatrix:
        """Return the edges so scaled that their inner products are the families' terms."""
        return EdgeMatrix.unpack(edges, np.sqrt(self.weights[:FAMILY_COUNT]))

    def similarities(self, pieces: Described, labelled: int) -> Array:
        """Compare every two pieces, of which the first so many are labelled."""
        if any(self.weights[:FAMILY_COUNT]):
            total = self.edge_matrix(pieces.edges).products()
        else:
            total = np.zeros((len(pieces.edges),) * 2, np.float32)
        for term, values in self.dense_terms(pieces, labelled):
            values *= self.weights[term]
            total += values
        return total

    def dense_terms(
        self, pieces: Described, labelled: int, rows: slice = slice(None)
    ) -> Iterator[tuple[int, Array]]:
        """Yield each term in use that is no family's, unweighted, for `rows` against all."""
        if self.weights[VARIETY]:
            variety = np.array([edges.variety for edges in pieces.edges], np.float32)
            usual = variety[:labelled]
            variety = np.clip((variety - usual.mean(axis=0)) / (usual.std(axis=0) + 0.05), -3, 3)
            yield VARIETY, _closeness(variety / variety.shape[1] ** 0.5, rows)
        if self.weights[NEARNESS]:
            yield NEARNESS, np.exp(pieces.vectors[rows] @ pieces.vectors.T - 1)
        if self.weights[VECTOR]:
            # The constant lets the ridge learn how common each value is.
            directions = unit(pieces.vectors)
            yield VECTOR, directions[rows] @ directions.T + 1


def _closeness(points: Array, rows: slice) -> Array:
    halves = (points * points).sum(axis=1) / 2
    products = points[rows] @ points.T
    products -= halves[rows, None]
    products -= halves
    return np.exp(products, out=products)
