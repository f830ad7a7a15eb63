"""Layers on their way out: rebased, counted and described in VoID."""

from collections.abc import Iterator, Mapping

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.kg.syntax import Chunks
from midikg.ontology.namespaces import BASE, LAYER, MIDI, MK, PREFIXES
from midikg.ontology.terms import describe, iri, literal, minted, term


def checked_base(base: str | None) -> str:
    """Return `base` as a prefix for IRIs, or the default one."""
    if base is None:
        return BASE
    base = base if base.endswith(("/", "#")) else base + "/"
    try:
        ox.NamedNode(base + "a")
    except ValueError as error:
        raise InputError(f"the base must be an absolute IRI; {base!r} is not: {error}") from error
    return base


def rebased(chunks: Chunks, base: str) -> Iterator[bytes]:
    old, new = f"<{BASE}".encode(), f"<{base}".encode()
    return (chunk if old == new else chunk.replace(old, new) for chunk in chunks)


def rebased_prefixes(base: str) -> dict[str, str]:
    return {prefix: address.replace(BASE, base) for prefix, address in PREFIXES.items()}


def void_lines(title: str, pieces: int, triples: Mapping[str, int]) -> list[str]:
    """Describe a dataset, given the number of triples in each of its layers."""
    lines = describe(
        iri(minted("dataset")),
        ("rdf:type", term("void:Dataset")),
        ("dcterms:title", literal(title)),
        ("void:entities", literal(pieces)),
        ("void:triples", literal(sum(triples.values()))),
        *(("void:vocabulary", iri(namespace.rstrip("#"))) for namespace in (MIDI, MK)),
        *(("void:subset", iri(LAYER + layer)) for layer in triples),
    )
    for layer, count in triples.items():
        lines += describe(
            iri(LAYER + layer),
            ("rdf:type", term("void:Dataset")),
            ("dcterms:title", literal(layer)),
            ("void:triples", literal(count)),
        )
    return lines


def dataset(
    layers: Mapping[str, Chunks], *, title: str, pieces: int, base: str, counts: dict[str, int]
) -> dict[str | None, Chunks]:
    """Return the graphs to write; `counts` fills as they stream, and the last is their VoID."""

    def counted(layer: str) -> Iterator[bytes]:
        counts[layer] = 0
        for chunk in layers[layer]:
            counts[layer] += chunk.count(b"\n")
            yield chunk

    def void() -> Iterator[bytes]:
        yield "".join(void_lines(title, pieces, counts)).encode()

    graphs: dict[str | None, Chunks] = {
        (LAYER + layer).replace(BASE, base): rebased(counted(layer), base) for layer in layers
    }
    return graphs | {None: rebased(void(), base)}
