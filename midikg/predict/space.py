"""The vocabulary, weights and node2vec vectors learned from a collection, without its labels."""

import hashlib
import os
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from midikg.embed.settings import Settings
from midikg.io.arrays import Array, load_arrays, save_arrays
from midikg.mappings.content import ContentGraph
from midikg.mappings.motifs.families import MOTIF_VERSION
from midikg.predict.features import BATCH, Features, rarity, shared_nodes, weigh_edges
from midikg.predict.versions import TuneIndex

_KIND = f"space with motif version {MOTIF_VERSION}"
_ARRAYS = ("vocabulary", "rarities", "walked", "node_vectors", "centre", "md5s", "vectors")
SETTINGS = Settings(dimensions=96, walk_length=20, walks=60, window=5, epochs=1, negatives=5)
# Walks keep to the nodes that the most pieces share: a rare node's vector only echoes its pieces'.
MAX_WALKED_NODES = 40_000
_MAX_WALKED_EDGES = 24_000_000
_FEWEST_WALKS = 60_000


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """Turns any piece into features. `vectors` belong to `pieces`, those it was fitted on.

    `walked` lists the positions in `vocabulary` of the nodes that have a row in `node_vectors`.
    """

    parameters: dict[str, Any]
    vocabulary: Array
    rarities: Array
    walked: Array
    node_vectors: Array
    centre: Array
    md5s: Array
    vectors: Array
    tunes: TuneIndex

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
        if list(graph.pieces) != sorted(set(graph.pieces)):
            graph = ContentGraph.concat([graph])
        vocabulary, holders = shared_nodes(graph)
        rarities = rarity(holders, len(graph))
        walked = np.sort(np.argsort(-holders, kind="stable")[:MAX_WALKED_NODES])
        edges = weigh_edges(graph, vocabulary, rarities, float(rarity(1, len(graph))))[:, walked]
        node_vectors = _embed_nodes(edges, settings, seed, workers)
        means = _unit(edges @ node_vectors.astype(np.float32))
        centre = means.sum(axis=0) / max(len(means), 1)
        digest = hashlib.sha256(vocabulary.tobytes() + rarities.tobytes() + node_vectors.tobytes())
        parameters = asdict(settings) | {"seed": seed, "id": digest.hexdigest()[:16]}
        arrays = vocabulary, rarities, walked, node_vectors, centre, graph.md5s
        return cls(parameters, *arrays, _unit(means - centre), TuneIndex.build(graph))

    def features(self, graph: ContentGraph) -> Features:
        """Return the features of any pieces. A vector is the weighted mean of its nodes' vectors."""
        edges = weigh_edges(graph, self.vocabulary, self.rarities, float(rarity(1, len(self.md5s))))
        node_vectors = self.node_vectors.astype(np.float32)
        vectors = np.empty((len(graph), len(self.centre)), np.float32)
        for start in range(0, len(graph), BATCH):
            rows = slice(start, start + BATCH)
            vectors[rows] = _unit(_unit(edges[rows][:, self.walked] @ node_vectors) - self.centre)
        return Features(graph.pieces, vectors, edges, self.vocabulary, self.id, graph)

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        tunes = {f"tunes.{name}": array for name, array in vars(self.tunes).items()}
        save_arrays(path, _KIND, self.parameters, arrays | tunes)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Space":
        parameters, arrays = load_arrays(path, _KIND)
        own = [arrays.pop(name) for name in _ARRAYS]
        tunes = TuneIndex(**{name.removeprefix("tunes."): array for name, array in arrays.items()})
        return cls(parameters, **dict(zip(_ARRAYS, own, strict=True)), tunes=tunes)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _embed_nodes(
    edges: sparse.csr_array, settings: Settings, seed: int, workers: int | None
) -> Array:
    from midikg.embed.graph import Graph
    from midikg.embed.node2vec import node2vec

    # A sample of a very large collection places its common nodes as well as all of it would.
    edges = edges[: np.searchsorted(edges.indptr, _MAX_WALKED_EDGES)]
    pieces = edges.shape[0]
    walks = max(settings.walks, min(_FEWEST_WALKS // max(pieces, 1), 5 * settings.walks))
    vectors = node2vec(
        Graph.from_bipartite(edges),
        replace(settings, walks=walks),
        starts=np.arange(pieces),
        seed=seed,
        workers=workers,
    )
    return vectors[pieces:].astype(np.float16)
