import gzip

import pyoxigraph as ox
import pytest
import rdflib

from midikg import InputError, Project, ProjectError, to_midi_bytes
from midikg.kg.syntax import read_rdf
from midikg.ontology.namespaces import BASE, LAYER, MK, VOID
from tests.servers import oxigraph_server
from tests.songs import song


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "a.mid").write_bytes(song(bars=2))
    (tmp_path / "labels.csv").write_text(f"path,title,mood\na.mid,see <{BASE}x> .,calm\n")
    project = Project(tmp_path / "p.kg")
    project.add(tmp_path / "a.mid", labels=tmp_path / "labels.csv")
    return project


def test_every_query_form_gives_rdflib_objects(tiny):
    [row] = tiny.query(
        "SELECT ?n ?none { ?p a midi:Piece ; mk:noteCount ?n OPTIONAL { ?p mk:genre ?none } }"
    )

    assert (row.n, row.none) == (rdflib.Literal(18), None)
    assert tiny.query("ASK { ?p field:mood/rdfs:label 'calm' }").askAnswer
    assert len(tiny.query("CONSTRUCT WHERE { ?p mk:hasPart ?part }").graph) == 3
    assert (None, rdflib.URIRef(MK + "path"), None) in tiny.query(
        "DESCRIBE ?p { ?p a midi:Piece }"
    ).graph


def test_from_names_the_dataset(tiny):
    assert tiny.query("ASK FROM layer:core { ?p mk:path ?x }").askAnswer
    assert not tiny.query("ASK from layer:stated { ?p mk:path ?x }").askAnswer
    assert tiny.query("ASK { ?from mk:path ?x FILTER(?x != 'FROM') } # FROM").askAnswer


@pytest.mark.parametrize(
    ("query", "layer"),
    [
        ("SELECT * { ?p mk:hasNoteGroup ?g }", "notes"),
        (f"PREFIX x: <{MK}has> SELECT * {{ ?p x:Motif ?g.}}", "motifs"),
        (f"BASE <{MK[:-1]}> SELECT * {{ ?g a <#Motif> }}", "motifs"),
        ("SELECT * { ?e a midi:NoteOnEvent. }", "events"),
        ("SELECT * { GRAPH layer:events { ?s ?p ?o } }", "events"),
    ],
)
def test_a_query_on_an_unloaded_layer_names_the_command(tiny, query, layer):
    with pytest.raises(ProjectError, match=f"midikg load .*p.kg {layer}"):
        tiny.query(query)

    tiny.load(layer)
    assert len(tiny.query(query)) > 0
    tiny.unload(layer)
    assert not tiny.query(f"ASK {{ GRAPH ?g {{ ?s ?p ?o }} FILTER STRENDS(STR(?g), '{layer}') }}")


def test_a_term_in_a_string_or_comment_needs_no_layer(tiny):
    assert (
        len(tiny.query("SELECT * { ?p mk:path ?x FILTER(?x != 'mk:hasMotif') } # midi:tick")) == 1
    )


def test_a_loaded_layer_follows_added_and_removed_pieces(tiny, tmp_path):
    pieces = "SELECT DISTINCT ?p { ?p mk:hasNoteGroup ?g }"
    (tmp_path / "b.mid").write_bytes(song("blues", bars=2))
    tiny.load("notes")

    tiny.add(tmp_path / "b.mid")
    assert len(tiny.query(pieces)) == 2
    assert tiny.info().layers["notes"] == len(tiny.to_rdflib("notes"))
    tiny.remove("a.mid", "b.mid")
    assert len(tiny.query(pieces)) == 0


def test_a_syntax_error_gives_its_position(tiny):
    with pytest.raises(InputError, match=r"not valid SPARQL.* 2:\d+"):
        tiny.query("SELECT *\n{ ?s ?p }")
    with pytest.raises(InputError, match="the prefix wd: is not declared"):
        tiny.query("SELECT * { _:piece mk:path ?path ; wd:P86 ?composer }")


@pytest.mark.parametrize("name", ["a.ttl", "a.trig", "a.nt.gz", "a.nq", "a.jsonld", "a.rdf"])
def test_every_syntax_holds_the_same_triples_and_their_void(tiny, tmp_path, name):
    counts = tiny.export(tmp_path / name)
    tiny.load("standard")

    quads = list(read_rdf(tmp_path / name))
    void = {q.triple for q in quads if q.subject.value.startswith((BASE + "dataset", LAYER))}
    with tiny.stream_query("CONSTRUCT WHERE { ?s ?p ?o }") as stored:
        assert {q.triple for q in quads} - void == set(stored)
    total = ox.Literal(sum(counts.values()))
    assert ox.Triple(ox.NamedNode(BASE + "dataset"), ox.NamedNode(VOID + "triples"), total) in void
    assert any(q.graph_name == ox.NamedNode(LAYER + "stated") for q in quads) == (
        name in ("a.trig", "a.nq")
    )


def test_a_long_turtle_file_is_still_one_valid_document(project, tmp_path):
    counts = project.export(tmp_path / "big.ttl", layers=["core", "notes", "motifs"])

    assert (tmp_path / "big.ttl").stat().st_size > 5 << 20
    assert sum(
        1
        for q in read_rdf(tmp_path / "big.ttl")
        if "/layer/" not in q.subject.value and "/dataset" not in q.subject.value
    ) == sum(counts.values())


def test_base_moves_our_iris_and_leaves_pieces_and_text(tiny, tmp_path):
    tiny.export(tmp_path / "out.trig.gz", base="https://example.org/music")

    dataset = rdflib.Dataset().parse(
        data=gzip.decompress((tmp_path / "out.trig.gz").read_bytes()), format="trig"
    )
    terms = {term for quad in dataset.quads() for term in quad}
    assert not [t for t in terms if isinstance(t, rdflib.URIRef) and t.startswith(BASE)]
    assert rdflib.URIRef("https://example.org/music/value/mood/calm") in terms
    assert rdflib.Literal(f"see <{BASE}x> .") in terms
    assert any(str(term).startswith("http://purl.org/midi-ld/piece/") for term in terms)
    with pytest.raises(InputError, match="absolute IRI"):
        tiny.export(tmp_path / "out.nt", base="not an iri")


def test_the_file_comes_back_from_an_export_of_core_and_events(tiny, tmp_path):
    tiny.export(tmp_path / "out.ttl", layers=["core", "events"])

    assert to_midi_bytes(tmp_path / "out.ttl") == song(bars=2)


def test_shards_hold_what_one_file_holds(project, tmp_path):
    project.export(tmp_path / "one.nq", layers=["stated", "notes"])
    project.export(tmp_path / "many.nq.gz", layers=["stated", "notes"], shards=True)

    shards = sorted((tmp_path / "many.nq.gz-shards").iterdir())
    named = [
        {quad for path in paths for quad in read_rdf(path) if quad.graph_name != ox.DefaultGraph()}
        for paths in (shards, [tmp_path / "one.nq"])
    ]
    assert len(shards) > 2
    assert named[0] == named[1]


def test_publish_sends_the_layers_once(tiny, tmp_path):
    (tmp_path / "server").mkdir()
    with oxigraph_server(tmp_path / "server") as store:
        first = tiny.publish(store.graph_store_url, layers=["core", "notes"], base="http://e.org/")
        again = tiny.publish(store.graph_store_url, layers=["core", "notes"], base="http://e.org/")

        tiny.dataset(licence="CC0", base="http://e.org/")
        tiny.load("standard")
        described = tiny.publish(store.graph_store_url, layers=["core", "notes"])

        assert store.count("http://e.org/layer/core") == tiny.info().layers["core"]
        assert store.count("http://e.org/dataset") == described[2].triples > 10
    sent = [graph.triples_sent > 0 for graph in first + again + described]
    assert sent == [True, True, False, False, False, False, True]
