import json
from pathlib import Path

import pyshacl
import pytest
import rdflib
from rdflib import DCAT, DCTERMS, FOAF, RDF, SDO, SH, URIRef

from midikg import InputError, Project, validate
from midikg.linking.catalogues.opening import open_catalogue
from midikg.model.claims import Claim, Run
from midikg.ontology.namespaces import BASE, MK, PREFIXES
from tests.commands import midikg
from tests.midi.smf import meta, smf
from tests.songs import song

BACH = "http://data.doremus.org/artist/1"
SUITE = "Cello Suite no. 1 in G major, BWV 1007"
WORKS = f"""iri;title;composer;composer_iri;genre;key;casting
http://data.doremus.org/expression/1;{SUITE};Johann Sebastian Bach;{BACH};suite;G-Dur;violoncelle
http://example.org/270;Befiehl du deine Wege, BWV 270;Johann Sebastian Bach;{BACH};chorale;;
http://example.org/271;Befiehl du deine Wege, BWV 271;Johann Sebastian Bach;{BACH};chorale;;
"""
LABELS = """path;title;composer;artist;form
tune.mid;A Tune;Ann Author;The Tuners;waltz
copy.mid;;;Queen;
other.mid;Air;Anonymous;Bach, J.S.;
"""
NAMES = "BWV 1007", "BWV 1007 Cello Suite 1 - 2 Allemande", "Bach - Befiehl du deine Wege", "other"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("standard")
    files = {name: song("chant", name, bars=1) for name in (*NAMES, "guessed")}
    # A short file would be taken for one movement of the suite.
    files["BWV 1007"] = song("chant", "BWV 1007", bars=400)
    files |= {"tune": song("waltz", 99, bars=8), "copy": song("waltz", 99, bars=8, title="x")}
    (folder / "midi").mkdir()
    for name, data in files.items():
        (folder / "midi" / f"{name}.mid").write_bytes(data)
    (folder / "labels.csv").write_text(LABELS)
    (folder / "works.csv").write_text(WORKS)
    project = Project(folder / "music.kg", workers=1)
    project.add(folder / "midi", labels=folder / "labels.csv")
    project.link(folder / "works.csv")
    with project._editing() as edit:
        piece = edit.piece_named("guessed.mid")
        sure = Claim(piece, "composer", "Sure Guess", "predicted", 0.99)
        unsure = Claim(piece, "artist", "Mere Suggestion", "predicted", 0.6, asserted=False)
        edit.set_claims("test", [sure, unsure], Run("test", {}, 0, "0"))
    return project


def exported(project, path, **options):
    """Return an export without any triple that has a term of ours."""
    project.export(path, **options)
    graph = rdflib.Graph().parse(path)
    for triple in [it for it in graph if any(term.startswith(MK) for term in it[1:])]:
        graph.remove(triple)
    return graph


@pytest.fixture(scope="module")
def graph(project, tmp_path_factory):
    return exported(project, tmp_path_factory.mktemp("export") / "a.ttl")


def rows(graph, pattern):
    found = graph.query(f"SELECT ?a ?b {{ {pattern} }}", initNs=PREFIXES)
    return {tuple(map(str, row)) for row in found}


@pytest.mark.parametrize(
    ("composed", "performed"),
    [
        (
            "?w a schema:MusicComposition ; schema:name ?a ; schema:composer/schema:name ?b",
            "[] schema:recordingOf/schema:name ?a ; schema:byArtist/schema:name ?b",
        ),
        (
            "?w a mo:MusicalWork ; dcterms:title ?a ; mo:composed_in/mo:composer/foaf:name ?b",
            "[] mo:performance_of/dcterms:title ?a ; mo:performer/foaf:name ?b",
        ),
    ],
)
def test_either_vocabulary_finds_works_titles_and_people(graph, composed, performed):
    assert rows(graph, composed) == {(SUITE, "Johann Sebastian Bach"), ("A Tune", "Ann Author")}
    assert rows(graph, performed) == {
        ("A Tune", "The Tuners"),
        ("A Tune", "Queen"),
        ("Air", "Johann Sebastian Bach"),
    }


def test_versions_share_a_work_and_a_movement_is_part_of_one(graph):
    assert rows(graph, "[] rdfs:label ?a ; schema:encodesCreativeWork/schema:name ?b") == {
        ("tune", "A Tune"),
        ("copy", "A Tune"),
        ("other", "Air"),
        ("BWV 1007", SUITE),
    }
    whole = "[] rdfs:label ?a ; frbr:realizationOf/schema:isPartOf/mo:key ?b"
    assert rows(graph, whole) == {(NAMES[1], PREFIXES["keys"] + "GMajor")}
    assert ("A Tune", "waltz") in rows(graph, "[] schema:name ?a ; mo:genre/rdfs:label ?b")


def test_each_person_is_one_typed_resource_and_no_suggestion_is_among_them(graph):
    kinds = [
        (str(graph.value(it, FOAF.name)), *sorted(map(graph.qname, graph.objects(it, RDF.type))))
        for it in graph.subjects(RDF.type, FOAF.Agent)
    ]
    person = ("foaf:Agent", "foaf:Person", "mo:MusicArtist", "schema:Person")
    group = ("foaf:Agent", "foaf:Group", "mo:MusicArtist", "mo:MusicGroup", "schema:MusicGroup")

    assert sorted(kinds) == [
        ("Ann Author", *person),
        ("Johann Sebastian Bach", *person),
        ("Queen", "foaf:Agent", "mo:MusicArtist"),
        ("Sure Guess", *person),
        ("The Tuners", *group),
    ]
    assert not list(graph.subjects(SDO.sameAs, URIRef("http://example.org/270")))


def test_an_export_of_the_stated_layer_rests_on_nothing_else(project, tmp_path):
    project.load("standard")
    project.export(tmp_path / "a.nt", layers="stated")
    project.unload("standard")

    text = (tmp_path / "a.nt").read_text()
    assert '<https://schema.org/name> "A Tune"' in text
    assert not [it for it in ("Guess", "doremus", "Sebastian", "BWV") if it in text]
    assert len(set(text.splitlines())) == text.count("\n")


def test_every_schema_org_property_has_a_subject_and_a_value_of_its_kinds(graph):
    terms = rdflib.Graph().parse(Path(pyshacl.__file__).with_name("assets") / "schema.ttl")
    thing = URIRef("http://schema.org/Thing")
    thing_and_below = set(terms.transitive_subjects(rdflib.RDFS.subClassOf, thing))

    def kinds(node):
        theirs = (URIRef(it.replace("https:", "http:")) for it in graph.objects(node, RDF.type))
        known = (it for it in theirs if it in thing_and_below)
        return {up for it in known for up in terms.transitive_objects(it, rdflib.RDFS.subClassOf)}

    for subject, predicate, value in graph:
        if predicate.startswith(str(SDO)):
            path = URIRef(predicate.replace("https:", "http:"))
            shapes = [s for it in kinds(subject) | {thing} for s in terms.objects(it, SH.property)]
            [shape, *_] = (it for it in shapes if terms.value(it, SH.path) == path)
            choices = [shape, *terms.items(terms.value(shape, SH["or"]))]
            classes = {terms.value(it, SH["class"]) for it in choices}
            assert not kinds(value) or predicate == SDO.sameAs or kinds(value) & classes


def test_what_a_files_text_says_is_published_and_its_lyrics_only_when_named(tmp_path):
    texts = meta(2, b"Copyright 1997 Ann Author") + meta(1, b"Sequenced by Bob Keyes")
    verse = "Paper lanterns on the water drifting slowly out to sea and far away from you and me"
    sung = "".join(meta(5, word.encode() + b" ") + "00 903c40 60 803c00" for word in verse.split())
    (tmp_path / "a.mid").write_bytes(smf(texts + sung))
    (tmp_path / "labels.csv").write_text("path,title,creator\na.mid,Lanterns,Mira Voss")
    project = Project(tmp_path / "a.kg", workers=1)
    project.add(tmp_path / "a.mid", labels=tmp_path / "labels.csv")

    plain = exported(project, tmp_path / "a.ttl")
    named = exported(project, tmp_path / "b.ttl", layers=project.layers())

    credits = "[] schema:creator/schema:name ?a ; schema:contributor/schema:name ?b"
    assert rows(plain, credits) == {("Bob Keyes", "Mira Voss")}
    notice = "[] schema:copyrightNotice ?a ; schema:temporal ?b"
    assert rows(plain, notice) == {("Copyright 1997 Ann Author", "1997")}
    assert "drifting" not in (tmp_path / "a.ttl").read_text()
    [(title, words)] = rows(named, "[] schema:name ?a ; schema:lyrics/schema:text ?b")
    assert (title, words.split()) == ("Lanterns", verse.split())
    assert validate(tmp_path / "b.ttl").conforms


def test_the_doremus_model_reads_back_as_a_catalogue(project, tmp_path):
    project.export(path := tmp_path / "a.ttl", doremus=True)

    suite = next(it for it in open_catalogue(path).records if SUITE in it.titles)

    assert (suite.composers, suite.keys) == (("Bach, J.S.",), ("G major",))
    assert (suite.genres, suite.casting) == (("suite",), ("cello",))
    assert suite.id in {it.parent for it in open_catalogue(path).records}
    assert validate(path).conforms


def test_the_store_has_the_standard_terms_once_they_are_loaded(project, caplog):
    query = "ASK { ?work schema:composer [ a foaf:Person ] }"
    assert not project.query(query)
    assert "load PROJECT standard" in caplog.text
    project.load("standard")
    assert project.query(query)
    project.unload("standard")
    assert not project.query(query)


def test_a_dataset_is_described_once_and_for_good(tmp_path):
    (tmp_path / "a.mid").write_bytes(song(bars=1))
    folder = tmp_path / "a.kg"
    build = "build", folder, tmp_path / "a.mid", "--workers", "1"
    midikg(*build, "--title", 'Our "files"', "--license", "CC BY 4.0")
    midikg(*build, "--base", "https://example.org/music")
    shown = midikg("dataset", folder, "--publisher", "Us <https://us.example/>", "--format", "json")

    graph = exported(Project(folder), tmp_path / "a.ttl")

    assert json.loads(shown.stdout)["base"] == "https://example.org/music/"
    dataset = URIRef("https://example.org/music/dataset")
    assert {rdflib.VOID.Dataset, DCAT.Dataset} == set(graph.objects(dataset, RDF.type))
    assert str(graph.value(dataset, DCTERMS.title)) == 'Our "files"'
    assert graph.value(dataset, DCTERMS.license).endswith("/licenses/by/4.0/")
    assert str(graph.value(graph.value(dataset, DCTERMS.publisher), FOAF.name)) == "Us"
    Project(folder).dataset(title="", base="")
    plain = exported(Project(folder), tmp_path / "b.ttl")
    assert str(plain.value(URIRef(BASE + "dataset"), DCTERMS.title)) == "a"


@pytest.mark.parametrize(
    "mistake", [{"licence": "free"}, {"base": "not an iri"}, {"publisher": "Us <http://a b>"}]
)
def test_a_mistake_in_the_description_stops_a_build_before_it_starts(tmp_path, mistake):
    with pytest.raises(InputError, match=next(iter(mistake))):
        Project(tmp_path / "a.kg").build(tmp_path, **mistake)
    assert not (tmp_path / "a.kg").exists()
