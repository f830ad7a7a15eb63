"""Layers on their way out: rebased and counted."""

from collections.abc import Iterable, Iterator
from itertools import islice

from midikg.kg.syntax import Chunks
from midikg.ontology.namespaces import BASE, LAYER, PREFIXES


def rebased(chunks: Chunks, base: str) -> Iterator[bytes]:
    old, new = f"<{BASE}".encode(), f"<{base}".encode()
    return (chunk if old == new else chunk.replace(old, new) for chunk in chunks)


def rebased_prefixes(base: str) -> dict[str, str]:
    return {prefix: address.replace(BASE, base) for prefix, address in PREFIXES.items()}


def graph_name(layer: str, base: str) -> str:
    return (LAYER + layer).replace(BASE, base)


def in_chunks(lines: Iterable[str]) -> Iterator[bytes]:
    remaining = iter(lines)
    while chunk := "".join(islice(remaining, 5000)):
        yield chunk.encode()


def counted(chunks: Chunks, layer: str, counts: dict[str, int]) -> Iterator[bytes]:
    """Pass a layer on, and put the number of its triples into `counts`."""
    counts[layer] = 0
    for chunk in chunks:
        counts[layer] += chunk.count(b"\n")
        yield chunk
