"""The Oxigraph store: an index over the layers, of which each state has a copy of its own.

Copies share their files by hard links. A store is written only before its state is current, so
nobody ever reads one while it changes.
"""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import pyoxigraph as ox

from midikg.kg.syntax import Chunks, parse_lines
from midikg.ontology.namespaces import BASE, LAYER, MK, XSD
from midikg.storage.state import State

# A bulk load adds files that every later query must consult, so small changes go in singly.
_SMALL_CHANGE_BYTES = 1 << 20
# The bulk loader holds several times its input in memory.
_BULK_BYTES = 48 << 20
_BULK_LOADS_BEFORE_COMPACTION = 6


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
    for layer, change in changes.items():
        graph = ox.NamedNode(LAYER.replace(BASE, base) + layer)
        store.add_graph(graph)
        pruned[layer] = _prune(store, graph, change.pruned)
        for chunk in change.removed:
            for old in parse_lines(chunk):
                store.remove(ox.Quad(old.subject, old.predicate, old.object, graph))
                texts |= {old.object} if _is_text(old) else set()
        for batch in _batches(change.added):
            if len(batch) < _SMALL_CHANGE_BYTES:
                store.load(batch, ox.RdfFormat.N_TRIPLES, to_graph=graph)
            else:
                store.bulk_load(batch, ox.RdfFormat.N_TRIPLES, to_graph=graph, lenient=True)
                index.bulk_loads += 1
    store.flush()
    # Oxigraph keeps the text of deleted triples in its files.
    index.residue |= any(next(store.quads_for_pattern(None, None, t), None) is None for t in texts)
    # Compacting a new store costs a fraction of loading it, and makes joins much faster.
    if index.bulk_loads > (1 if afresh else _BULK_LOADS_BEFORE_COMPACTION):
        store.optimize()
        index.bulk_loads = 0
    del store
    # RocksDB's diary names the folders of this machine.
    for log in path.glob("LOG*"):
        log.unlink()
    index.store = path.name
    return pruned


def _is_text(quad: ox.Quad) -> bool:
    """Whether the object may be the user's words."""
    is_string = isinstance(quad.object, ox.Literal) and quad.object.datatype.value == XSD + "string"
    return is_string and quad.predicate.value != MK + "parameters"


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


def _batches(chunks: Iterable[bytes]) -> Iterator[bytes]:
    batch = io.BytesIO()
    for chunk in chunks:
        batch.write(chunk)
        if batch.tell() >= _BULK_BYTES:
            yield batch.getvalue()
            batch = io.BytesIO()
    if batch.tell():
        yield batch.getvalue()
