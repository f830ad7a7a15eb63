"""Any RDF or edge list in, named vectors out."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyoxigraph as ox
from numpy.typing import NDArray

from midikg.embed.edge_lists import is_edge_list, read_edge_list
from midikg.embed.graph import Graph
from midikg.embed.link_models import LinkModel, Ranks, hold_out
from midikg.embed.node2vec import node2vec
from midikg.embed.settings import LinkSettings, Settings
from midikg.embed.triples import BLANK, Triples, number_triples
from midikg.embed.vectors import Vectors
from midikg.errors import InputError
from midikg.kg.syntax import read_rdf

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 1000


@dataclass(frozen=True, slots=True)
class Embedding:
    """Vectors for every node but the blank ones. Only PyKEEN's models have `ranks`."""

    vectors: Vectors
    ranks: Ranks | None = None


def embed(
    source: str | os.PathLike[str] | Iterable[ox.Quad | ox.Triple],
    settings: Settings | LinkSettings | None = None,
    *,
    include: Collection[str] = (),
    exclude: Collection[str] = (),
    seed: int = 0,
    workers: int | None = None,
) -> Embedding:
    """Embed quads, an RDF file, an .edgelist file or a folder of edge lists.

    The type of `settings` chooses between node2vec and PyKEEN. Literals are left out, and the
    order of the triples changes nothing.
    """
    if isinstance(source, str | os.PathLike) and is_edge_list(source):
        if include or exclude:
            raise InputError("an edge list has no predicates to include or leave out")
        names, graph = read_edge_list(source)
        if isinstance(settings, LinkSettings):
            heads, tails, _ = graph.edges()
            rows = np.column_stack([heads, np.zeros(len(heads), np.int64), tails])
            return embed_links(Triples(names, ["edge"], rows), settings, seed=seed)
        return _walk(names, graph, settings, seed, workers)
    if isinstance(source, str | os.PathLike):
        source = read_rdf(source, lenient=True, skip_faults=True)
    triples = number_triples(source, include=include, exclude=exclude)
    if isinstance(settings, LinkSettings):
        return embed_links(triples, settings, seed=seed)
    return _walk(triples.entities, triples.graph(), settings, seed, workers)


def embed_links(triples: Triples, settings: LinkSettings, *, seed: int = 0) -> Embedding:
    """Train a PyKEEN model on all but a few triples, and see how it ranks those."""
    count = min(_MOST_HELD_OUT, int(len(triples.rows) * _HELD_OUT_SHARE))
    known, held_out = hold_out(triples.rows, count, seed)
    model = LinkModel(replace(triples, rows=known), settings, seed=seed)
    ranks = model.ranks(held_out, known) if len(held_out) else None
    return Embedding(_named(triples.entities, model.vectors()), ranks)


def _walk(
    names: Sequence[str], graph: Graph, settings: Settings | None, seed: int, workers: int | None
) -> Embedding:
    values = node2vec(graph, settings, seed=seed, workers=workers)
    return Embedding(_named(names, values))


def _named(names: Sequence[str], values: NDArray[np.float32]) -> Vectors:
    kept = [row for row, name in enumerate(names) if not name.startswith(BLANK)]
    return Vectors([names[row] for row in kept], values[kept])
