import re
from collections import Counter, defaultdict
from pathlib import Path

import pyoxigraph as ox
import pytest
import rdflib

from midikg import InputError
from midikg.kg.layers import BIG_LAYERS, LAYERS, SMALL_LAYERS
from midikg.mappings.general_midi import family_iri
from midikg.midi.names import FAMILY_NAMES
from midikg.ontology import owl
from midikg.ontology.layer_terms import layers_using
from midikg.ontology.namespaces import LAYER, MIDI, MK, OWL, PREFIXES, RDF, RDFS, XSD
from midikg.ontology.reference import reference_page
from midikg.steps.ontology_files import write_ontology
from tests.commands import midikg

BUILT_IN = (RDF, RDFS, OWL, XSD)


def select(store, query):
    return [tuple(term.value for term in row) for row in store.query(query, prefixes=PREFIXES)]


def iris(quad):
    return [term.value for term in quad.triple if isinstance(term, ox.NamedNode)]


def test_every_term_that_we_emit_is_defined(quads):
    emitted = {quad.predicate.value for quad in quads}
    emitted |= {quad.object.value for quad in quads if quad.predicate.value == RDF + "type"}
    emitted |= {
        address for quad in quads for address in iris(quad) if address.startswith((MK, MIDI))
    }

    defined = owl.defined_terms() | set(map(family_iri, FAMILY_NAMES))
    undefined = {term for term in emitted - defined if not term.startswith(BUILT_IN)}
    assert undefined == {PREFIXES["field"] + name for name in ("mood", "year")}


def test_the_test_project_uses_every_property_that_data_can_have(quads, ontology):
    used = {quad.predicate.value for quad in quads} | {quad.predicate.value for quad in ontology}
    defined = select(ontology, "SELECT ?p { ?p rdfs:domain [] }")

    assert {term for [term] in defined} - used == {MK + "metadata"}


def test_every_prefixed_name_in_the_source_is_defined():
    package = Path(owl.__file__).parents[1]
    names = {
        PREFIXES[prefix] + name
        for path in [*package.rglob("*.py"), owl.SHAPES]
        for prefix, name in re.findall(r"\b(mk|midi):([A-Za-z]+)\b", path.read_text("utf-8"))
    }

    # The names of an early midi2rdf are read but never written.
    read_only = {MIDI + "hasTracks", MIDI + "hasEvents"}
    assert names - owl.defined_terms() - read_only == {MK + "StringsFamily"}


def test_every_term_has_one_label_and_one_definition(ontology):
    terms = select(ontology, "SELECT DISTINCT ?term { ?term a [] FILTER isIRI(?term) }")
    described = select(ontology, "SELECT ?term { ?term rdfs:label [] ; rdfs:comment [] }")

    assert len(terms) > 400
    assert Counter(described) == Counter(terms)


def test_the_ontology_declares_each_term_in_its_axioms(ontology):
    query = """SELECT ?term {
        ?s rdfs:domain|rdfs:range|rdfs:subClassOf|rdfs:subPropertyOf|rdf:first|rdf:type ?term
        FILTER isIRI(?term) FILTER NOT EXISTS { ?term a [] } }"""

    assert [term for [term] in select(ontology, query) if not term.startswith(BUILT_IN)] == []


def test_no_property_has_both_resources_and_literals_as_values(quads, ontology):
    kinds = {
        OWL + "ObjectProperty": {ox.NamedNode},
        OWL + "DatatypeProperty": {ox.Literal},
    }
    seen = defaultdict(set)
    for quad in quads:
        seen[quad.predicate.value].add(type(quad.object))

    for term, kind in select(ontology, "SELECT ?term ?kind { ?term a ?kind }"):
        if kind in kinds and term in seen:
            assert seen[term] == kinds[kind], term


def test_no_property_of_a_work_or_an_event_is_put_on_a_piece(quads, ontology):
    parents = {term for [term] in select(ontology, "SELECT ?p { [] rdfs:subPropertyOf ?p }")}
    foreign = tuple(PREFIXES[prefix] for prefix in ("mo", "mus", "ecrm", "efrbroo"))

    used = {q.predicate.value for q in quads if q.subject.value.startswith(PREFIXES["piece"])}

    # These two have expressions in their domains.
    allowed = {PREFIXES["mo"] + "genre", PREFIXES["ecrm"] + "P165_incorporates"}
    assert {p for p in parents | used if p.startswith(foreign)} == allowed


def test_notes_and_programs_have_names_and_families(ontology):
    notes = dict(
        select(ontology, "SELECT ?n ?name { [] a midi:Note ; midi:pitch ?n ; rdfs:label ?name }")
    )
    query = """SELECT ?n ?name ?family {
        [] mk:programNumber ?n ; rdfs:label ?name ; mk:programFamily/rdfs:label ?family }"""
    programs = {number: names for number, *names in select(ontology, query)}

    assert (len(notes), notes["60"], notes["69"]) == (128, "C4", "A4")
    assert (len(programs), programs["40"]) == (128, ["Violin", "Strings"])
    assert set(Counter(family for _, family in programs.values()).values()) == {8}


def test_a_graph_and_the_ontology_give_a_thing_the_same_label(quads, ontology):
    labels = dict(select(ontology, "SELECT ?term ?label { ?term rdfs:label ?label }"))
    shared = [q for q in quads if q.predicate.value == RDFS + "label" and q.subject.value in labels]

    assert len(shared) > 6
    assert all(quad.object.value == labels[quad.subject.value] for quad in shared)


def test_no_triple_is_in_two_layers(completed):
    counts = "SELECT ?layer (COUNT(*) AS ?n) { GRAPH ?layer { ?s ?p ?o } } GROUP BY ?layer"
    twice = "SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } } GROUP BY ?s ?p ?o HAVING (COUNT(?g) > 1)"

    assert {str(row.layer) for row in completed.query(counts)} == {LAYER + name for name in LAYERS}
    assert list(completed.query(twice)) == []


def test_a_query_is_told_exactly_which_big_layers_use_an_iri(quads):
    layers = defaultdict(set)
    for quad in quads:
        if isinstance(quad.graph_name, ox.NamedNode):
            for address in (*iris(quad), quad.graph_name.value):
                layers[address].add(quad.graph_name.value.removeprefix(LAYER))

    for address, found in layers.items():
        told = set(layers_using(address))
        if found & set(SMALL_LAYERS):
            assert not told, address
        elif address.startswith(PREFIXES["note"]):
            assert told == {"notes", "events"}
        elif not address.startswith(PREFIXES["program"]):
            assert told == found <= set(BIG_LAYERS), address


def test_the_reference_page_is_current():
    page = (Path(__file__).parents[2] / "docs" / "ontology.md").read_text("utf-8")

    assert page == reference_page(), "run: midikg ontology -o docs/ontology.md"
    assert "```mermaid" in page
    named = (owl.short(ox.NamedNode(term)) for term in owl.defined_terms() - {MK.rstrip("#")})
    assert [name for name in named if f"\n| `{name}`" not in page] == []


@pytest.mark.parametrize("name", ["midikg.ttl", "midikg.owl", "midikg.nt", "midikg.jsonld"])
def test_rdflib_reads_the_ontology_in_every_syntax(name, ontology, tmp_path):
    write_ontology(tmp_path / name)

    assert len(rdflib.Graph().parse(tmp_path / name)) == len(ontology)


def test_the_command_writes_the_shapes(tmp_path):
    midikg("ontology", "--shapes", "-o", tmp_path / "shapes.ttl")

    assert (None, rdflib.RDF.type, rdflib.SH.NodeShape) in rdflib.Graph().parse(
        tmp_path / "shapes.ttl"
    )
    with pytest.raises(InputError, match="RDF syntax"):
        write_ontology(tmp_path / "midikg.txt")
