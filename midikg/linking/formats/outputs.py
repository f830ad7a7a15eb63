"""Accepted links, written in the format that a file's name stands for."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.kg.syntax import is_rdf, write_rdf
from midikg.linking.formats.alignment import ALIGNMENT_SUFFIXES, write_alignment
from midikg.linking.formats.sssom import (
    SEMAPV,
    SSSOM,
    UNSPECIFIED_LICENCE,
    justification,
    mapping_set_iri,
    predicate,
    write_sssom,
)
from midikg.model.links import Link
from midikg.ontology.namespaces import PREFIXES, XSD
from midikg.ontology.terms import describe, iri, line, literal, minted, term


def output_format(path: str | os.PathLike[str]) -> str:
    """Return "sssom", "alignment" or "rdf". Call it early, to fail before the work is done."""
    name = Path(path).name.lower().removesuffix(".gz")
    if name.endswith(".tsv"):
        return "sssom"
    if name.endswith(ALIGNMENT_SUFFIXES):
        return "alignment"
    if is_rdf(name):
        return "rdf"
    raise InputError(
        f"cannot tell the format of {path}; end its name in .sssom.tsv, .ttl (Turtle) "
        "or .rdf (Alignment)"
    )


def write_links(path: str | os.PathLike[str], links: Iterable[Link]) -> None:
    """Write the accepted ones among `links`, whose sources and targets are IRIs."""
    accepted = [link for link in links if link.status == "accepted"]
    form = output_format(path)
    if form == "rdf":
        write_rdf(path, {None: _triples(accepted)}, PREFIXES | {"sssom": SSSOM, "semapv": SEMAPV})
        return
    with writing(path) as stream:
        if form == "alignment":
            write_alignment(stream, accepted)
        else:
            text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
            write_sssom(text, accepted)
            text.detach()


def _triples(links: Sequence[Link]) -> Iterator[bytes]:
    """Each link is a plain triple, and an axiom that annotates it as SSSOM does in RDF."""
    mapping_set = iri(mapping_set_iri(links))
    about = ("rdf:type", iri(SSSOM + "MappingSet")), ("dcterms:license", iri(UNSPECIFIED_LICENCE))
    yield "".join(describe(mapping_set, *about)).encode()
    for link in links:
        source, relation, target = iri(link.source), iri(predicate(link)), iri(link.target)
        axiom = iri(minted("mapping", link.source, link.target))
        lines = [
            line(source, relation, target),
            line(mapping_set, iri(SSSOM + "mappings"), axiom),
            *describe(
                axiom,
                ("rdf:type", term("owl:Axiom")),
                ("owl:annotatedSource", source),
                ("owl:annotatedProperty", relation),
                ("owl:annotatedTarget", target),
                ("rdfs:comment", literal(link.explanation)),
            ),
            line(axiom, iri(SSSOM + "confidence"), literal(f"{link.score:.4f}", XSD + "double")),
            line(axiom, iri(SSSOM + "mapping_justification"), iri(justification(link))),
        ]
        yield "".join(lines).encode()
