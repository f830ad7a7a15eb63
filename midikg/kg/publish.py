"""Send graphs to an external triple store, in chunks and resumably."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from midikg import progress
from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.kg.graph_store import GraphStore

# Virtuoso refuses a request of over 10 MB.
CHUNK_BYTES = 4 << 20

Triples = Callable[[], Iterable[bytes]]


@dataclass(frozen=True, slots=True)
class Published:
    """A graph as it now stands in the store. `triples_sent` is 0 if it was there already."""

    graph: str
    triples: int
    triples_sent: int


def publish(
    endpoint: str,
    graphs: Mapping[str, Triples],
    *,
    state_dir: Path,
    chunk_bytes: int = CHUNK_BYTES,
    force: bool = False,
) -> list[Published]:
    """Make each named graph at a Graph Store address hold exactly the given triples.

    A graph is a function that yields whole N-Triples lines, without blank nodes and in the same
    order on every call. What `state_dir` shows to have arrived is not sent again, unless the graph
    has changed, the store has lost it, or `force` is set.
    """
    if chunk_bytes < 1:
        raise InputError(f"the chunk size must be positive, not {chunk_bytes}")
    results = []
    with closing(GraphStore(endpoint)) as store:
        state_dir.mkdir(parents=True, exist_ok=True)
        for graph, triples in graphs.items():
            key = hashlib.sha256(f"{endpoint} {graph}".encode()).hexdigest()[:32]
            state = state_dir / f"{key}.json"
            if not store.has_triples(graph) or force:
                state.unlink(missing_ok=True)
            results.append(_publish_graph(store, graph, triples, state, chunk_bytes))
    return results


def _chunks(triples: Triples, size: int) -> Iterator[bytes]:
    """Regroup lines into chunks of at most `size` bytes; a longer line is a chunk of its own."""
    held = bytearray()
    is_empty = True
    for part in triples():
        held += part
        while len(held) > size:
            end = held.rfind(b"\n", 0, size) + 1 or held.index(b"\n") + 1
            yield bytes(held[:end])
            del held[:end]
            is_empty = False
    if held or is_empty:
        yield bytes(held)


def _publish_graph(
    store: GraphStore, graph: str, triples: Triples, state: Path, size: int
) -> Published:
    """The state counts and digests every chunk that may have reached the store.

    It is saved before a chunk leaves, since a chunk can arrive though its answer is lost. Sending
    one twice is harmless, as a graph is a set.
    """
    saved = json.loads(state.read_bytes()) if state.exists() else {}
    chunks = _chunks(triples, size)
    digest = hashlib.sha256()
    count = total = sent = 0
    last = b""
    for last in islice(chunks, saved.get("chunks", 0)):
        digest.update(last)
        count += 1
        total += last.count(b"\n")

    def save(*, confirmed: bool) -> None:
        with writing(state) as stream:
            values = {"chunks": count, "digest": digest.hexdigest(), "confirmed": confirmed}
            stream.write(json.dumps(values).encode())

    def send(chunk: bytes) -> int:
        save(confirmed=False)
        (store.replace if count == 1 else store.add)(graph, chunk)
        advance(chunk.count(b"\n"))
        return chunk.count(b"\n")

    if count and (count, digest.hexdigest()) != (saved["chunks"], saved["digest"]):
        state.unlink()
        return _publish_graph(store, graph, triples, state, size)
    with progress.step(f"Publishing {graph}") as advance:
        if count and not saved["confirmed"]:
            sent += send(last)
        for chunk in chunks:
            digest.update(chunk)
            count += 1
            total += chunk.count(b"\n")
            sent += send(chunk)
    save(confirmed=True)
    return Published(graph, total, sent)
