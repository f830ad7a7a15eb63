"""RDF syntaxes: reading any of them, and streaming N-Triples chunks out in any of them."""

import codecs
import gzip
import io
import logging
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast
from xml.parsers import expat

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.ontology.namespaces import PREFIXES
from midikg.ontology.terms import ends_in_xml_name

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
_FORBIDDEN_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))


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


def read_rdf(
    path: str | os.PathLike[str], *, lenient: bool = False, skip_faults: bool = False
) -> Iterator[ox.Quad]:
    """Stream the quads of a file. Oxigraph's parsers fetch nothing remote.

    `lenient` lets through the invalid IRIs and language tags that real dumps have. `skip_faults`
    passes over malformed lines of N-Triples or N-Quads with a warning, unless they are the most.
    """
    syntax = syntax_of(path)
    opener: Any = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as stream:
            if syntax == ox.RdfFormat.RDF_XML and not lenient:
                # Oxigraph accepts names and characters that XML forbids and other readers refuse.
                expat.ParserCreate(namespace_separator="\n").ParseFile(stream)
                stream.seek(0)
            # Windows editors write a byte order mark, which the parsers refuse.
            if stream.peek(3).startswith(codecs.BOM_UTF8):
                stream.read(3)
            if skip_faults and syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS):
                yield from _sound_lines(stream, syntax, lenient, path)
            else:
                # The base keeps the user's own folders out of any relative IRI.
                yield from ox.parse(stream, syntax, base_iri="file:///document", lenient=lenient)
    except (SyntaxError, expat.ExpatError) as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"{path} is not valid {syntax.name}: {cause}") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error


def _sound_lines(
    stream: IO[bytes], syntax: ox.RdfFormat, lenient: bool, path: str | os.PathLike[str]
) -> Iterator[ox.Quad]:
    """Parse by blocks, and a faulty block by lines: an open quotation mark would swallow many."""
    count, sound, faulty = 0, 0, []
    while lines := stream.readlines(2**18):
        try:
            quads = list(ox.parse(b"".join(lines), syntax, lenient=lenient))
        except SyntaxError:
            quads = []
            for number, line in enumerate(lines, start=count + 1):
                try:
                    quads += list(ox.parse(line, syntax, lenient=lenient))
                except SyntaxError:
                    faulty.append(number)
        count, sound = count + len(lines), sound + len(quads)
        if faulty and len(faulty) >= sound:
            raise SyntaxError(f"most lines are malformed, from line {faulty[0]} on")
        yield from quads
    if faulty:
        message = "%s: left out the malformed lines (%d, the first is line %d)"
        logging.getLogger("midikg").warning(message, path, len(faulty), faulty[0])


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
        stream.writelines(as_nquads(graphs))
    elif syntax == ox.RdfFormat.TRIG:
        for name, chunks in graphs.items():
            stream.write(f"<{name}> {{\n".encode() if name else b"{\n")
            stream.writelines(chunks)
            stream.write(b"}\n")
    else:
        # One default graph, since most JSON-LD readers would otherwise show an empty document.
        triples = (t for chunks in graphs.values() for c in chunks for t in parse_lines(c))
        serialize(triples, stream, syntax, prefixes)


def serialize(
    triples: Iterable[Any],
    stream: IO[bytes],
    syntax: ox.RdfFormat,
    prefixes: Mapping[str, str] = PREFIXES,
) -> None:
    """Write triples so that other parsers read the same, or refuse what a syntax cannot hold."""
    # A field's name may end in a dot, which rdflib cannot read after a prefix.
    usable = {prefix: address for prefix, address in prefixes.items() if prefix != "field"}
    if syntax == ox.RdfFormat.RDF_XML:
        triples, stream = map(_fit_for_xml, triples), cast(IO[bytes], XmlStream(stream))
    ox.serialize(triples, stream, syntax, prefixes=usable)


def _fit_for_xml(triple: Any) -> Any:
    if not ends_in_xml_name(triple.predicate.value):
        raise InputError(f"RDF/XML cannot hold the property {triple.predicate}; use another syntax")
    return triple


class XmlStream:
    """Passes on Oxigraph's XML, in which carriage returns and control characters are bare."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.flush = stream.flush

    def write(self, data: bytes) -> int:
        if len(data.translate(None, _FORBIDDEN_IN_XML)) < len(data):
            raise InputError("XML cannot hold the control characters in this text; use JSON")
        # A reader would take a bare carriage return for a line feed.
        self._stream.write(data.replace(b"\r", b"&#13;"))
        return len(data)


def as_nquads(graphs: Mapping[str | None, Chunks]) -> Iterator[bytes]:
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

    serialize(opening(), stream, ox.RdfFormat.TURTLE, prefixes)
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
