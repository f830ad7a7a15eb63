"""What a classifier sees of each piece: its packed edges and its vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from midikg.analysis.packed_edges import PackedEdges, PackedGraph
from midikg.io.arrays import Array


class Described(NamedTuple):
    """The edges and the vector of some pieces, in one order."""

    edges: Sequence[PackedEdges]
    vectors: Array


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """Describes any piece of `graph` when asked, so that the collection is never all in memory."""

    graph: PackedGraph
    vectors_of: Callable[[Sequence[str]], Array]

    def describe(self, pieces: Sequence[str]) -> Described:
        return Described([self.graph[piece] for piece in pieces], self.vectors_of(pieces))


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
