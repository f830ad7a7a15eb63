"""The ontology and the shapes, written out."""

import os
from pathlib import Path

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.io.atomic import writing
from midikg.io.outputs import check_outputs
from midikg.kg.syntax import syntax_of
from midikg.mappings.general_midi import general_midi_lines
from midikg.ontology import owl
from midikg.ontology.namespaces import PREFIXES
from midikg.ontology.reference import reference_page


def ontology_turtle() -> str:
    """Return the whole ontology, with its notes, programs and families."""
    triples = owl.parse("".join(general_midi_lines()))
    prefixes = {name: PREFIXES[name] for name in ("midi", "mk", "note", "owl", "program", "rdfs")}
    individuals = ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=prefixes) or b""
    return f"{owl.SOURCE.read_text('utf-8')}\n{individuals.decode()}"


def write_ontology(path: str | os.PathLike[str], *, shapes: bool = False) -> None:
    """Write in the RDF syntax of the file's extension, or for .md, the reference page."""
    check_outputs([path])
    if Path(path).suffix.lower() == ".md":
        if shapes:
            raise InputError("the shapes have no reference page; end the name in .ttl")
        data = reference_page().encode()
    else:
        syntax = syntax_of(path)
        turtle = owl.SHAPES.read_text("utf-8") if shapes else ontology_turtle()
        data = turtle.encode()
        if syntax != ox.RdfFormat.TURTLE:
            data = ox.serialize(owl.parse(turtle), format=syntax, prefixes=PREFIXES) or b""
    with writing(path) as stream:
        stream.write(data)
