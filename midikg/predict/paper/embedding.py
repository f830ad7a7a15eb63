"""The paper's vectors: node2vec from every node of its graph, and means for unseen files."""

from collections.abc import Collection

import numpy as np
from scipy import sparse

from midikg.analysis.content import ContentGraph
from midikg.embed.graph import Graph
from midikg.embed.node2vec import node2vec
from midikg.embed.settings import Settings
from midikg.embed.vectors import Vectors
from midikg.io.arrays import Array
from midikg.mappings.content_triples import PAPER_KINDS, paper_edges

# The paper does not state its number of negatives; its code uses 25.
PAPER_SETTINGS = Settings(
    dimensions=100, walk_length=10, walks=40, window=5, epochs=5, negatives=25, p=0.1, q=0.1
)


def paper_graph(
    content: ContentGraph, kinds: Collection[str] = PAPER_KINDS
) -> tuple[list[str], Graph]:
    """Return node names and the graph. Pieces come first, in order of hash."""
    names, sources, targets = paper_edges(content.take(sorted(content.pieces)), kinds)
    return names, Graph.from_edges(sources, targets, node_count=len(names))


def embed_paper(
    content: ContentGraph,
    kinds: Collection[str] = PAPER_KINDS,
    settings: Settings = PAPER_SETTINGS,
    *,
    seed: int = 0,
    workers: int | None = None,
) -> Vectors:
    """Return the vector of every node; a piece is named by its MD5."""
    names, graph = paper_graph(content, kinds)
    return Vectors(names, node2vec(graph, settings, seed=seed, workers=workers))


def neighbour_means(
    vectors: Vectors, content: ContentGraph, kinds: Collection[str] = PAPER_KINDS
) -> Array:
    """Return for each piece the mean of those of its neighbours that have a vector, else zeros."""
    names, sources, targets = paper_edges(content, kinds)
    rows = vectors.rows(names)
    kept = (sources < len(content)) & (rows[targets] >= 0)
    links = sparse.csr_array(
        (np.ones(kept.sum(), np.float32), (sources[kept], rows[targets[kept]])),
        shape=(len(content), len(vectors.names)),
    )
    return links @ vectors.values / np.maximum(links.sum(axis=1), 1)[:, None]
