"""RDF syntaxes: reading any of them, and streaming N-Triples chunks out in any of them."""

import codecs
import gzip
import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.ontology.namespaces import PREFIXES

if TYPE_CHECKING:
    import rdflib

# Whole N-Triples lines, each ending in " .\n" and without blank nodes.
Chunks = Iterable[bytes]

SYNTAXES = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".n3": ox.RdfFormat.TURTLE,
    ".trig": ox.RdfFormat.TRIG,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
}
# Prefixing costs a parse of every triple, so only the first part of a long Turtle file gets it.
_PREFIXED_BYTES = 4 << 20


def _suffix(path: str | os.PathLike[str]) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def is_rdf(path: str | os.PathLike[str]) -> bool:
    return _suffix(path) in SYNTAXES


def syntax_of(path: str | os.PathLike[str]) -> ox.RdfFormat:
    """Return the syntax that a file name stands for."""
    if not is_rdf(path):
        raise InputError(
            f"cannot tell the RDF syntax of {path}; "
            f"end its name in one of {', '.join(SYNTAXES)}, with or without .gz"
        )
    return SYNTAXES[_suffix(path)]


def read_rdf(path: str | os.PathLike[str], *, lenient: bool = False) -> Iterator[ox.Quad]:
    """Stream the quads of a file. Oxigraph's parsers fetch nothing remote.

    `lenient` lets through the invalid IRIs and language tags that real dumps have.
    """
    syntax = syntax_of(path)
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as stream:
            # Windows editors write a byte order mark, which the parsers refuse.
            if stream.peek(3).startswith(codecs.BOM_UTF8):
                stream.read(3)
            # The base keeps the user's own folders out of any relative IRI.
            base = "file:///document"
            yield from ox.parse(stream, syntax, base_iri=base, lenient=lenient)  # type: ignore[arg-type]
    except SyntaxError as error:
        raise InputError(f"{path} is not valid {syntax.name}: {error.msg}") from error
    except (OSError, EOFError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error


def write_rdf(
    path: str | os.PathLike[str],
    graphs: Mapping[str | None, Chunks],
    prefixes: Mapping[str, str] = PREFIXES,
) -> None:
    """Write graphs, keyed by IRI or None, in the syntax that the file name stands for."""
    syntax = syntax_of(path)
    with writing(path) as stream:
        stream_rdf(stream, syntax, graphs, prefixes)


def stream_rdf(
    stream: IO[bytes],
    syntax: ox.RdfFormat,
    graphs: Mapping[str | None, Chunks],
    prefixes: Mapping[str, str] = PREFIXES,
) -> None:
    """Write in constant memory. A syntax without named graphs gets their union."""
    if syntax == ox.RdfFormat.TURTLE:
        _stream_turtle(stream, (c for chunks in graphs.values() for c in chunks), prefixes)
    elif syntax == ox.RdfFormat.N_TRIPLES:
        for chunks in graphs.values():
            stream.writelines(chunks)
    elif syntax == ox.RdfFormat.N_QUADS:
        stream.writelines(_nquads(graphs))
    elif syntax == ox.RdfFormat.TRIG:
        for name, chunks in graphs.items():
            stream.write(f"<{name}> {{\n".encode() if name else b"{\n")
            stream.writelines(chunks)
            stream.write(b"}\n")
    else:
        # One default graph, since most JSON-LD readers would otherwise show an empty document.
        triples = (t for chunks in graphs.values() for c in chunks for t in parse_lines(c))
        ox.serialize(triples, stream, syntax, prefixes=dict(prefixes))


def _nquads(graphs: Mapping[str | None, Chunks]) -> Iterator[bytes]:
    for name, chunks in graphs.items():
        ending = f" <{name}> .\n".encode() if name else b" .\n"
        for chunk in chunks:
            yield chunk.replace(b" .\n", ending)


def _stream_turtle(stream: IO[bytes], chunks: Chunks, prefixes: Mapping[str, str]) -> None:
    remaining = iter(chunks)

    def opening() -> Iterator[ox.Quad]:
        size = 0
        for chunk in remaining:
            yield from parse_lines(chunk)
            size += len(chunk)
            if size > _PREFIXED_BYTES:
                return

    ox.serialize(opening(), stream, ox.RdfFormat.TURTLE, prefixes=dict(prefixes))
    stream.writelines(remaining)


def parse_lines(chunk: bytes) -> Iterator[ox.Quad]:
    """Parse N-Triples that we wrote ourselves, and so need not validate."""
    return ox.parse(chunk, ox.RdfFormat.N_TRIPLES, lenient=True)


def to_rdflib(chunks: Chunks) -> "rdflib.Graph":
    """Return the triples as an rdflib graph with our prefixes bound."""
    import rdflib

    graph = rdflib.Graph()
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for chunk in chunks:
        graph.parse(io.BytesIO(chunk), format="nt")
    return graph
