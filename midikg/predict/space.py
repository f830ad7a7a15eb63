"""The vocabulary and node2vec vectors learned from a collection, without its labels."""

import hashlib
import os
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from midikg.analysis.content import ContentGraph
from midikg.analysis.motifs.families import MOTIF_VERSION
from midikg.embed.settings import Settings
from midikg.errors import InputError
from midikg.io.arrays import Array, load_arrays, save_arrays
from midikg.io.threads import in_threads
from midikg.predict.features import Description, Features, shared_nodes, weigh_edges

_KIND = f"space with motif version {MOTIF_VERSION}"
SETTINGS = Settings(dimensions=96, walk_length=20, walks=60, window=2, learning_rate=0.08)
# With the default settings, a small collection gets more walks from each piece, up to these.
_WALKS_IN_ALL, _MOST_WALKS = 160_000, 600
# Walks keep to the nodes that the most pieces share: a rare node's vector only echoes its pieces'.
MAX_WALKED_NODES = 40_000
# A sample of this many pieces places those nodes as well as a larger collection would.
MAX_WALKED_PIECES = 4096
_BATCH, _PIECES_PER_THREAD = 2048, 256


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """Turns any piece into features. `vectors` belong to `pieces`, those it was fitted on.

    `walked` lists the positions in `vocabulary` of the nodes that have a row in `node_vectors`.
    """

    parameters: dict[str, Any]
    md5s: Array
    vocabulary: Array
    walked: Array
    node_vectors: Array
    centre: Array
    usual_variety: Array
    variety_spread: Array
    vectors: Array

    @cached_property
    def pieces(self) -> tuple[str, ...]:
        return tuple(self.md5s.astype(str).tolist())

    @property
    def id(self) -> str:
        """Differs between spaces whose features mean different things."""
        return str(self.parameters["id"])

    @classmethod
    def fit(
        cls,
        graph: ContentGraph,
        *,
        seed: int = 0,
        workers: int | None = None,
        settings: Settings = SETTINGS,
    ) -> "Space":
        """Learn from the pieces in order of hash, so that their given order changes nothing."""
        if not len(graph):
            raise InputError("there are no pieces to embed; add some MIDI files first")
        graph = ContentGraph.concat([graph])
        if settings == SETTINGS:
            walks = min(max(_WALKS_IN_ALL // len(graph), settings.walks), _MOST_WALKS)
            settings = replace(settings, walks=walks)
        vocabulary, holders = shared_nodes(graph, fewest=2 + len(graph) // 2000)
        walked = np.sort(np.argsort(-holders, kind="stable")[:MAX_WALKED_NODES])
        edges, variety = weigh_edges(graph.take(graph.pieces[:MAX_WALKED_PIECES]), vocabulary)
        edges = edges[:, walked]
        rarities = (0.1 + np.log(len(graph) / holders[walked])).astype(np.float32)
        node_vectors = _embed_nodes(edges, rarities, settings, seed, workers)
        means = _unit(_sums(edges, slice(None), node_vectors.astype(np.float32)))
        del edges
        spread = (variety.std(axis=0) + 0.05) * np.float32(variety.shape[1] ** 0.5)
        arrays = vocabulary, walked, node_vectors, means.mean(axis=0), variety.mean(axis=0), spread
        digest = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        parameters = asdict(settings) | {"seed": seed, "id": digest[:16]}
        space = cls(
            parameters, np.array(graph.pieces, "S32"), *arrays, _unit(means - means.mean(axis=0))
        )
        rest = (
            space.features(graph.take(graph.pieces[start : start + _BATCH])).vectors
            for start in range(MAX_WALKED_PIECES, len(graph), _BATCH)
        )
        return replace(space, vectors=np.concatenate([space.vectors, *rest]))

    @cached_property
    def _node_vectors(self) -> Array:
        return self.node_vectors.astype(np.float32)

    def features(self, graph: ContentGraph) -> Features:
        """Describe any pieces. A piece's vector is the weighted mean of its nodes' vectors."""
        return Features(graph, self.vocabulary, self.id, self._describe)

    def _describe(self, graph: ContentGraph) -> Description:
        edges, variety = weigh_edges(graph, self.vocabulary)
        vectors = _unit(_unit(_sums(edges, self.walked, self._node_vectors)) - self.centre)
        limit = 3 / variety.shape[1] ** 0.5
        variety = np.clip((variety - self.usual_variety) / self.variety_spread, -limit, limit)
        return Description(vectors, edges, variety)

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = {f.name: getattr(self, f.name) for f in fields(self)[1:]}
        save_arrays(path, _KIND, self.parameters, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Space":
        parameters, arrays = load_arrays(path, _KIND)
        return cls(parameters, **arrays)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _sums(edges: sparse.csr_array, walked: Array | slice, node_vectors: Array) -> Array:
    """Return each piece's weighted sum of the vectors of its `walked` columns."""
    sums = np.empty((edges.shape[0], node_vectors.shape[1]), np.float32)

    def add_up(start: int) -> None:
        rows = slice(start, start + _PIECES_PER_THREAD)
        sums[rows] = edges[rows][:, walked] @ node_vectors

    in_threads(add_up, range(0, len(sums), _PIECES_PER_THREAD))
    return sums


def _embed_nodes(
    edges: sparse.csr_array, rarities: Array, settings: Settings, seed: int, workers: int | None
) -> Array:
    """Return each node's vector, scaled by its rarity. Walks too prefer rarer nodes."""
    from midikg.embed.graph import Graph
    from midikg.embed.node2vec import node2vec

    weights = edges.data * rarities[edges.indices]
    graph = Graph.from_bipartite(
        sparse.csr_array((weights, edges.indices, edges.indptr), edges.shape)
    )
    del weights
    pieces = edges.shape[0]
    vectors = node2vec(graph, settings, starts=np.arange(pieces), seed=seed, workers=workers)
    return (vectors[pieces:] * rarities[:, None]).astype(np.float16)
