import io
import os
import shutil

import owlready2
import pyoxigraph as ox
import pytest

from midikg.ontology.namespaces import MIDI, MK, PREFIXES
from midikg.ontology.owl import parse
from midikg.steps.ontology_files import write_ontology

needs_java = pytest.mark.skipif(
    not shutil.which("java") and not os.environ.get("CI"), reason="HermiT needs Java"
)


@pytest.fixture
def world(tmp_path):
    write_ontology(tmp_path / "midikg.owl")
    world = owlready2.World()
    world.get_ontology((tmp_path / "midikg.owl").as_uri()).load()
    return world


def reason(world, triples):
    data = io.BytesIO(ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES))
    world.get_ontology("http://example.org/data").load(fileobj=data, format="ntriples")
    owlready2.sync_reasoner_hermit(world, debug=0)


def test_owlready2_loads_the_ontology(world):
    assert world[PREFIXES["mo"] + "MusicalExpression"] in world[MIDI + "Piece"].ancestors()
    assert world[MK + "encodes"].range == [world[MK + "Work"]]
    assert len(world[MIDI + "Program"].instances()) == 128


@needs_java
def test_hermit_finds_a_completed_graph_consistent_with_the_ontology(world, quads):
    # midi2rdf gives a system-exclusive event a channel.
    theirs = parse(f"<http://example.org/e> a <{MIDI}SysexEvent> ; <{MIDI}channel> 0 .")

    reason(world, [quad.triple for quad in quads] + theirs)

    assert list(world.inconsistent_classes()) == []
    # No triple gives a work its class, so the reasoner must have read the data.
    assert world[MK + "Work"] in world["http://example.org/846"].is_a


@needs_java
@pytest.mark.parametrize(
    "mistake",
    [
        "piece:a mk:encodes <http://example.org/w> ; owl:sameAs <http://example.org/w> .",
        "<http://example.org/p> mk:confidence 0.5, 0.6 .",
    ],
)
def test_hermit_finds_mistakes(world, mistake):
    prefixes = "".join(f"@prefix {name}: <{address}> .\n" for name, address in PREFIXES.items())
    triples = [quad.triple for quad in ox.parse(prefixes + mistake, ox.RdfFormat.TURTLE)]

    with pytest.raises(owlready2.OwlReadyInconsistentOntologyError):
        reason(world, triples)
