"""Links in the Alignment format, which OAEI references and link-discovery tools use."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from midikg.errors import InputError
from midikg.model.links import Link
from midikg.ontology.namespaces import BASE, RDF, XSD

ALIGNMENT = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
ALIGNMENT_SUFFIXES = (".rdf", ".xml")


def write_alignment(stream: BinaryIO, links: Sequence[Link]) -> None:
    """Write one cell per link: `=` for the same work, `<` for a part of it."""
    root = Element("rdf:RDF", {"xmlns": ALIGNMENT, "xmlns:rdf": RDF})
    alignment = SubElement(root, "Alignment")
    for name, text in (("xml", "yes"), ("level", "0"), ("type", "**")):
        SubElement(alignment, name).text = text
    for tag, side in (("onto1", "source"), ("onto2", "target")):
        name = _namespace([getattr(link, side) for link in links]) or f"{BASE}links/{side}"
        ontology = SubElement(SubElement(alignment, tag), "Ontology", {"rdf:about": name})
        SubElement(ontology, "location").text = name
    for link in links:
        cell = SubElement(SubElement(alignment, "map"), "Cell")
        SubElement(cell, "entity1", {"rdf:resource": link.source})
        SubElement(cell, "entity2", {"rdf:resource": link.target})
        SubElement(cell, "measure", {"rdf:datatype": XSD + "float"}).text = f"{link.score:.4f}"
        SubElement(cell, "relation").text = "=" if link.relation == "same" else "<"
    ElementTree.indent(root)
    stream.write(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")


def _namespace(iris: list[str]) -> str:
    """Return the namespace that all these IRIs lie in, which stands for their "ontology"."""
    shared = os.path.commonprefix(iris)  # noqa: RUF071
    found = re.match(r"\w+://[^/]+/(?:.*[/#])?|urn:.+:", shared)
    return found[0] if found else ""


def read_alignment(path: Path) -> list[tuple[str, str]]:
    """Return the pairs of every cell, but for those that say "incompatible"."""
    # Read as XML: published alignments vary their namespace and are not all valid RDF.
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not an alignment in XML: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    pairs = []
    for number, cell in enumerate(root.iterfind(".//{*}Cell"), start=1):
        ends = (cell.find("{*}entity1"), cell.find("{*}entity2"))
        source, target = (end is not None and end.get(f"{{{RDF}}}resource") for end in ends)
        if not source or not target:
            raise InputError(f"{path}: cell {number} lacks the rdf:resource of an entity")
        if cell.findtext("{*}relation", "=").strip() != "%":
            pairs.append((source, target))
    return pairs
