import json
import random

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib

from midikg import InputError
from midikg.convert import write_rdf
from midikg.ontology import owl
from midikg.ontology.namespaces import PREFIXES, XSD
from midikg.steps import validating
from midikg.steps.validating import validate
from tests.commands import midikg
from tests.midi.smf import ODDITIES

pytestmark = pytest.mark.filterwarnings("ignore:Dataset:DeprecationWarning")

TUNE = "?piece mk:path 'tune.mid' ; mk:hasPart ?part"
# What to delete, what to insert, where; and a part of the rule that this breaks.
MISTAKES = [
    ("?piece midi:format ?x", "", f"{TUNE} ; midi:format ?x", "lacks midi:format"),
    ("", "?piece mk:noteCount 100000", TUNE, "more than 1 mk:noteCount"),
    ("", "?piece mk:composer 'Bach'", TUNE, "class mk:Value"),
    ("", "?piece field:mood 'sad'", TUNE, "not an mk:Value"),
    ("", "?piece mk:composer ?x", f"{TUNE} . ?x mk:field mk:genre ; a mk:Value", "another field"),
    ("", "?piece mk:compser 'Bach'", TUNE, "not defined"),
    ("", "?part mk:role 'melody'", TUNE, "mk:role must be one of"),
    ("", "?part mk:playedOn program:128", TUNE, "programs/"),
    ("", "piece:0 mk:genre ?x", "[] mk:genre ?x", "class midi:Piece"),
    ("", "?p owl:sameAs ?w", "?p mk:encodes ?w", "owl:sameAs"),
    ("?p mk:encodes ?w", "", "?p mk:encodes ?w", "does not encode"),
    ("?p mk:confidence ?x", "?p mk:confidence 1.5", "?p mk:confidence ?x", "at most 1"),
    ("?p mk:asserted true", "?p mk:asserted false", "?p mk:asserted true", "plain triple"),
    ("?p mk:asserted false", "?p mk:asserted true", "?p mk:asserted false", "plain triple"),
    ("?p prov:wasGeneratedBy ?x", "", "?p prov:wasGeneratedBy ?x", "lacks prov:wasGeneratedBy"),
    ("", "?d mk:verdict 'maybe'", "?d a mk:Decision", "mk:verdict must be"),
    ("?g mk:hasPitch ?x", "", "?g mk:hasPitch ?x", "lacks mk:hasPitch"),
    ("?e midi:velocity ?x", "?e midi:velocity 128", "?e midi:velocity ?x", "at most 127"),
    ("?e midi:tick ?x", "?e midi:tick 'x'^^xsd:integer", "?e midi:tick ?x", "xsd:integer"),
    ("?e midi:data ?x", "?e midi:data '[1, 256]'", "?e midi:data ?x", "midi:data must be"),
    ("?t midi:hasEvent ?e", "", "?t midi:hasEvent ?e", "lacks incoming midi:hasEvent"),
]


@pytest.fixture(scope="module")
def sample(quads):
    """The completed graph with fewer motifs and note groups, and the events of small files only."""
    store = ox.Store()
    store.extend(ox.Quad(*quad.triple) for quad in quads)
    for update in (
        """DELETE { ?piece ?has ?node . ?node ?p ?o } {
            VALUES ?has { mk:hasMotif mk:hasNoteGroup }
            ?piece ?has ?node . ?node ?p ?o FILTER (!STRENDS(STR(?node), '7')) }""",
        """DELETE { ?piece midi:hasTrack ?track . ?track ?p ?o . ?o ?q ?r } {
            ?piece mk:noteCount ?n ; midi:hasTrack ?track FILTER (?n > 3)
            ?track ?p ?o OPTIONAL { ?o midi:tick [] ; ?q ?r } }""",
    ):
        store.update(update.replace("} {", "} WHERE {", 1), prefixes=PREFIXES)
    return sorted((quad.triple for quad in store), key=str)


def written(triples, folder):
    ox.serialize(triples, folder / "graph.nt", ox.RdfFormat.N_TRIPLES)
    return folder / "graph.nt"


def test_a_project_with_every_layer_is_valid(completed):
    result = validate(completed.folder)

    assert (result.broken, result.not_checked) == ([], [])
    assert result.triples == sum(completed.info().layers.values())


@pytest.mark.parametrize("name", ["music.ttl", "music.trig.gz"])
def test_a_rebased_export_is_valid(completed, tmp_path, name):
    completed.export(tmp_path / name, base="https://music.example/kg#")

    assert validate(tmp_path / name).conforms


def test_the_events_of_every_damaged_file_are_valid(tmp_path):
    write_rdf([data for data, *_ in ODDITIES.values()], tmp_path / "odd.ttl")

    assert validate(tmp_path / "odd.ttl").broken == []


@pytest.mark.parametrize(("old", "new", "where", "rule"), MISTAKES)
def test_a_mistake_is_found(sample, tmp_path, old, new, where, rule):
    store = ox.Store()
    store.extend(ox.Quad(*triple) for triple in sample)
    one = f"SELECT * {{ {where} }} LIMIT 1"
    store.update(
        f"DELETE {{ {old} }} INSERT {{ {new} }} WHERE {{ {{ {one} }} }}", prefixes=PREFIXES
    )
    if "hasPitch" in old:
        store.update(f"DELETE WHERE {{ {old} }}", prefixes=PREFIXES)

    result = validate(written((quad.triple for quad in store), tmp_path), workers=1)

    assert any(rule in broken.rule for broken in result.broken), result.broken


def test_pyshacl_finds_the_same_nodes_at_fault(sample, tmp_path):
    """The graph is damaged at random, in a few triples of every property."""
    chance, triples, by_property = random.Random(0), set(sample), {}
    for triple in sample:
        by_property.setdefault(triple.predicate, []).append(triple)
    wrong = [
        *map(ox.Literal, ("text", -9000, 70000, True)),
        ox.Literal("0.5", datatype=ox.NamedNode(XSD + "decimal")),
        *(chance.choice(sample).subject for _ in range(3)),
    ]
    for held in by_property.values():
        for triple in chance.choices(held, k=2):
            action = chance.choice(("delete", "add", "replace"))
            if action != "add":
                triples.discard(triple)
            if action != "delete":
                triples.add(ox.Triple(triple.subject, triple.predicate, chance.choice(wrong)))
    path = written(triples, tmp_path)

    result = validate(path, examples=10_000)
    _, report, _ = pyshacl.validate(str(path), shacl_graph=str(owl.SHAPES))

    ours = {example.node for broken in result.broken for example in broken.examples}
    theirs = {
        f'"{node}"' if isinstance(node, rdflib.Literal) and not node.datatype else node.n3()
        for node in report.objects(None, rdflib.SH.focusNode)
    }
    assert len(result.broken) > 80
    assert ours == theirs


def test_the_shapes_are_well_formed_and_pyshacl_accepts_our_graph(sample, tmp_path):
    path = written(sample, tmp_path)

    conforms, _, text = pyshacl.validate(str(path), shacl_graph=str(owl.SHAPES), meta_shacl=True)

    assert conforms, text


def test_a_file_too_large_for_memory_is_checked_whole(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(validating, "_TRIPLES_IN_MEMORY", 100)

    result = validate(written(sample, tmp_path))

    assert (result.conforms, result.triples) == (True, len(sample))


def test_the_command_fails_on_violations_and_names_them(built, tmp_path):
    (tmp_path / "bad.ttl").write_text(f"<http://example.org/a> a <{PREFIXES['midi']}Piece> .")

    valid = midikg("validate", built / "music.kg")
    text = midikg("validate", tmp_path / "bad.ttl", succeeds=False).stdout
    report = midikg("validate", tmp_path / "bad.ttl", "--format", "json", succeeds=False).stdout

    assert valid.stdout.startswith("Valid")
    assert "not checked: notes, motifs, chords, events" in valid.stderr
    assert "Piece: lacks midi:format (1)\n  <http://example.org/a>" in text
    assert json.loads(report)["conforms"] is False


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to validate"),
        ("<a> <b> <c> .", "nothing to validate"),
        ("<a", "not valid Turtle"),
    ],
)
def test_a_file_that_is_not_our_graph_never_passes(tmp_path, text, message):
    (tmp_path / "other.ttl").write_text(text)

    with pytest.raises(InputError, match=message):
        validate(tmp_path / "other.ttl")
