"""The Oxigraph store: an index over the layers, of which each state has a copy of its own.

Copies share their files by hard links. A store is written only before its state is current, so
nobody ever reads one while it changes.
"""

import io
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import IO, cast

import pyoxigraph as ox

from midikg.kg.syntax import Chunks, as_nquads, parse_lines
from midikg.ontology.namespaces import BASE, LAYER, MK, XSD
from midikg.storage.state import State

# A bulk load adds files that every later query must consult, so small changes go in singly.
_SMALL_CHANGE_BYTES = 1 << 20
# The bulk loader writes a compressed file for so many triples in each index. Compaction joins such
# files, but leaves them uncompressed, at twice the size.
_BULK_TRIPLES, _BULK_LOADS_BEFORE_COMPACTION = 1_000_000, 4


@dataclass(frozen=True)
class Change:
    """`pruned` are the IRIs of subjects that go, with all that only they lead to."""

    added: Chunks = ()
    removed: Chunks = ()
    pruned: Iterable[str] = ()


def open_store(state: State) -> ox.Store:
    if not (name := state.manifest.index.store):
        return ox.Store()
    with state.reading(name) as path:
        return ox.Store.read_only(str(path))


def update_store(
    state: State, changes: Mapping[str, Change], *, afresh: bool, base: str = BASE
) -> dict[str, int]:
    """Give the state a store with these changes to each layer, or with nothing else.

    Return the number of triples that were pruned from each layer.
    """
    index, path = state.manifest.index, state.new_path(".store")
    if afresh:
        index.bulk_loads, index.residue = 0, False
    else:
        open_store(state).backup(str(path))
    store, pruned, texts = ox.Store(str(path)), {}, set()
    graphs = {layer: ox.NamedNode(LAYER.replace(BASE, base) + layer) for layer in changes}
    for layer, change in changes.items():
        store.add_graph(graph := graphs[layer])
        pruned[layer] = _prune(store, graph, change.pruned)
        for chunk in change.removed:
            for old in parse_lines(chunk):
                store.remove(ox.Quad(old.subject, old.predicate, old.object, graph))
                texts |= {old.object} if _is_text(old) else set()
    added = as_nquads({graphs[layer].value: change.added for layer, change in changes.items()})
    index.bulk_loads += _load(store, added)
    store.flush()
    # Oxigraph keeps the text of deleted triples in its files.
    index.residue |= any(next(store.quads_for_pattern(None, None, t), None) is None for t in texts)
    if index.bulk_loads > _BULK_LOADS_BEFORE_COMPACTION:
        store.optimize()
        index.bulk_loads = 0
    del store
    # RocksDB's diary names the folders of this machine.
    for log in path.glob("LOG*"):
        log.unlink()
    index.store = path.name
    return pruned


def _is_text(quad: ox.Quad) -> bool:
    """Whether the object may be the user's words. What a reason quotes stands elsewhere too."""
    is_string = isinstance(quad.object, ox.Literal) and quad.object.datatype.value == XSD + "string"
    return is_string and quad.predicate.value not in (MK + "parameters", MK + "reason")


def _prune(store: ox.Store, graph: ox.NamedNode, subjects: Iterable[str]) -> int:
    count, orphans = 0, list(map(ox.NamedNode, subjects))
    while orphans:
        quads = [quad for s in orphans for quad in store.quads_for_pattern(s, None, None, graph)]
        for quad in quads:
            store.remove(quad)
        count += len(quads)
        orphans = [
            node
            for node in {quad.object for quad in quads}
            if isinstance(node, ox.NamedNode)
            and next(store.quads_for_pattern(None, None, node, graph), None) is None
        ]
    return count


def _load(store: ox.Store, quads: Iterator[bytes]) -> int:
    """Add N-Quads, and return the number of files that this adds to each index."""
    opening = bytearray()
    for chunk in quads:
        opening += chunk
        if len(opening) >= _SMALL_CHANGE_BYTES:
            stream = _Stream(chain([bytes(opening)], quads))
            store.bulk_load(cast(IO[bytes], stream), ox.RdfFormat.N_QUADS, lenient=True)
            return math.ceil(stream.lines / _BULK_TRIPLES)
    store.load(bytes(opening), ox.RdfFormat.N_QUADS)
    return 0


class _Stream:
    """Chunks as a file to read, so that they are never all in memory."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._chunk, self.lines = filter(None, chunks), io.BytesIO(), 0

    def read(self, size: int) -> bytes:
        if data := self._chunk.read(size):
            return data
        self._chunk = io.BytesIO(chunk := next(self._chunks, b""))
        self.lines += chunk.count(b"\n")
        return self._chunk.read(size)
