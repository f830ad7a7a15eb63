import gzip
import json
import sys
from types import ModuleType

import pytest

from midikg.errors import InputError
from midikg.linking.catalogues import opening
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.jobs import match
from midikg.model.people import Musician
from midikg.ontology.namespaces import BASE, ECRM, MUS
from tests.manual.test_docs import blocks

COMMON = """
    @prefix efrbroo: <http://erlangen-crm.org/efrbroo/> . @prefix : <http://example.org/> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
PREFIXES = f"{COMMON} @prefix mus: <{MUS}> . @prefix ecrm: <{ECRM}> ."
VARIANTS = {
    "current": f"""{PREFIXES} @base <http://data.doremus.org/vocabulary/> .
        :work a efrbroo:F22_Self-Contained_Expression ; mus:U71_has_uniform_title "Die Fee" ;
            mus:U11_has_key <key/fxm> ; mus:U12_has_genre <iaml/genre/op> ;
            mus:U16_has_catalogue_statement [ mus:U40_has_catalogue_name <catalog/1> ;
                mus:U41_has_catalogue_number 12 ] ;
            mus:U13_has_casting [ mus:U23_has_casting_detail [
                mus:U2_foresees_use_of_medium_of_performance <iaml/mop/oun> ] ] .
        <catalog/1> <http://www.loc.gov/standards/mods/rdf/v1/#identifier> "AWV" .
        [] efrbroo:R17_created :work ; ecrm:P9_consists_of
            [ mus:U31_had_function <function/composer> ;
              ecrm:P14_carried_out_by [ rdfs:label "Author, Ann" ] ],
            [ mus:U31_had_function <function/librettist> ;
              ecrm:P14_carried_out_by [ rdfs:label "Pat Poet" ] ] .""",
    "2017": f"""{PREFIXES} @base <http://data.doremus.org/vocabulary/> .
        :work a efrbroo:F22_Self-Contained_Expression ; mus:U70_has_title "Die Fee" ;
            mus:U11_has_key [ ecrm:P1_is_identified_by "F-sharp minor" ] ;
            mus:U12_has_genre [ ecrm:P1_is_identified_by "opera" ] ;
            mus:U16_has_catalogue_statement [ ecrm:P3_has_note "AWV 12" ] ;
            mus:U13_has_casting [ mus:U23_has_casting_detail [
                mus:U2_foresees_use_of_medium_of_performance_of_type <iaml/mop/oun> ] ] .
        [] efrbroo:R17_created :work ; ecrm:P9_consists_of
            [ mus:U31_had_function_of_type "compositeur"@fr ;
              ecrm:P14_carried_out_by [ ecrm:P131_is_identified_by "Author, Ann" ] ] .""",
    "2016": f"""{COMMON} @prefix mus: <http://data.doremus.org/ontology/> .
        @prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> .
        :work a mus:Self_Contained_Expression ; crm:P102_has_title "Die Fee"@gergerger ;
            mus:U11_has_key "F-sharp minor" ;
            mus:U12_has_genre [ crm:P1_is_identified_by "opera" ] ;
            mus:U16_has_catalogue_statement [ crm:P3_has_note "AWV 12" ] ;
            mus:U13_has_casting "orchestra" .
        [] efrbroo:R17_created :work ; crm:P9_consists_of
            [ crm:U35_had_function_of_type "compositeur" ;
              crm:P14_carried_out_by [ crm:P131_is_identified_by "Author, Ann" ] ] .""",
}


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_doremus_variant_gives_the_same_record(tmp_path, variant):
    dump = tmp_path / "dump.ttl.gz"
    dump.write_bytes(gzip.compress(VARIANTS[variant].encode()))

    catalogue = open_catalogue(dump)

    (work,) = catalogue.records
    assert (catalogue.name, work.id) == ("dump.ttl.gz", "http://example.org/work")
    assert (work.titles, work.composers) == (("Die Fee",), ("Author, Ann",))
    assert (work.catalogue_numbers, work.keys) == (("AWV 12",), ("F-sharp minor",))
    assert (work.genres, work.casting) == (("opera",), ("orchestra",))


def test_a_folder_joins_a_dump_with_its_movements_and_vocabularies(tmp_path):
    write(tmp_path, "works.ttl", VARIANTS["current"].replace("<iaml/genre/op>", "<itema3/genre/7>"))
    write(
        tmp_path,
        "more.ttl",
        f"""{PREFIXES} <http://data.doremus.org/vocabulary/itema3/genre/7>
            <http://www.w3.org/2004/02/skos/core#prefLabel> "féerie"@fr, "fairy opera"@en .
        :work ecrm:P148_has_component :act . :act a efrbroo:F22_Self-Contained_Expression .""",
    )

    act, work = open_catalogue(tmp_path).records

    assert (act.parent, work.genres) == (work.id, ("fairy opera",))


@pytest.mark.parametrize(
    ("text", "iri"),
    [
        ("id,title\na b,Fee", f"{BASE}row/works/a%20b"),
        ("iri,title\nhttp://example.org/1,Fee", "http://example.org/1"),
        ("mbid,title\nabc,Fee", "https://musicbrainz.org/work/abc"),
        ("mbid,title,artist\nabc,Fee,Band", "https://musicbrainz.org/recording/abc"),
        ("title\nFee", f"{BASE}row/works/c-59631f395d3a43e95394"),
        ("id,title\n,Fee", f"{BASE}row/works/c-59631f395d3a43e95394"),
    ],
)
def test_a_row_is_identified_by_its_id_iri_or_mbid_else_by_its_content(tmp_path, text, iri):
    assert open_catalogue(write(tmp_path, "works.csv", text)).records[0].id == iri


@pytest.mark.parametrize(
    ("header", "is_used", "is_told"),
    [("Expression", True, False), ("permalink", True, True), ("youtube", False, True)],
)
def test_a_column_of_iris_is_used_or_named(tmp_path, caplog, header, is_used, is_told):
    path = write(tmp_path, "works.csv", f"title,{header}\nFee,http://example.org/1")

    (work,) = open_catalogue(path).records

    assert (work.id == "http://example.org/1", header in caplog.text) == (is_used, is_told)


def test_a_table_gives_the_iris_of_its_people(tmp_path):
    mbid = "0" * 8 + "-0000" * 3 + "-" + "0" * 12
    rows = [
        "title,composer,composer_uri,composer_mbid",
        f"Fee,Ann Author,http://example.org/ann,{mbid}",
        "Duo,Bo Bell|Cy Cole,http://example.org/bo|http://example.org/cy,",
    ]

    assert open_catalogue(write(tmp_path, "works.csv", "\n".join(rows))).people == [
        Musician(
            ("http://example.org/ann", f"https://musicbrainz.org/artist/{mbid}"), ("Ann Author",)
        ),
        Musician(("http://example.org/bo",), ("Bo Bell",)),
        Musician(("http://example.org/cy",), ("Cy Cole",)),
    ]


@pytest.mark.parametrize("has_vocabulary", [False, True])
def test_a_concept_has_one_english_name_with_or_without_its_vocabulary(tmp_path, has_vocabulary):
    media = ["<redomi/mop/clavecin>", "<iaml/mop/khp>", '"quintetteacordes"', "<redomi/mop/alto>"]
    details = ", ".join(f"[ mus:U2_foresees_use_of_medium_of_performance {it} ]" for it in media)
    more = f""":work mus:U13_has_casting [ mus:U23_has_casting_detail {details} ] ;
        mus:U12_has_genre <redomi/genre/opera>, <iaml/genre/zz> ."""
    labels = """<redomi/genre/opera> rdfs:label "Opéra" . <iaml/genre/zz> rdfs:label "other" .
        <iaml/mop/khp> rdfs:label "clavicembalo"@it ."""
    works = write(tmp_path, "works.ttl", VARIANTS["current"] + more + labels * has_vocabulary)

    (link,) = match(write(tmp_path, "mine.csv", "title,composer\nDie Fee,Ann Author"), works).links

    assert link.facts["genre"] == ("opera",)
    assert set(link.facts["casting"]) == {"harpsichord", "orchestra", "string quintet", "viola"}


def test_the_movements_of_radio_france_have_their_parents(corpora):
    records = open_catalogue(corpora / "linking/doremus-works/diabolo-2018.nt.gz").records
    parents = [record.parent for record in records if record.parent]
    assert len(parents) == 1112
    assert set(parents) <= {record.id for record in records}


def test_the_manuals_new_kind_of_catalogue_needs_one_module_and_one_line(tmp_path, monkeypatch):
    code = "\n".join(it for it in blocks("docs/extending.md", "python") if "json_list" in it)
    monkeypatch.setattr(opening, "FILE_KINDS", dict(opening.FILE_KINDS))
    monkeypatch.setitem(sys.modules, f"{opening.__package__}.json_list", kind := ModuleType("kind"))
    vars(kind).update(vars(opening), json=json)
    exec(code, vars(kind))
    works = [{"iri": "urn:work:1", "title": "Die Fee", "composer": "Ann Author"}]
    mine = write(tmp_path, "mine.csv", "title,composer\nDie Fee,Ann Author")

    (link,) = match(mine, write(tmp_path, "works.json", json.dumps(works))).links

    assert link.target == "urn:work:1"


def test_usual_column_names_need_no_mapping(tmp_path):
    text = "Title,Composer,BWV,Opus,Key\nPartita,Bach,825,1,B-Dur"

    (work,) = open_catalogue(write(tmp_path, "works.csv", text)).records

    assert (work.composers, work.keys) == (("Bach",), ("B-Dur",))
    assert set(work.catalogue_numbers) == {"bwv 825", "Op. 1"}


def test_a_mapping_names_the_columns_of_any_table(tmp_path):
    write(tmp_path, "werke.csv", "Nr,Werk,Untertitel,Komponist\n7,Fee,Fairy,Author")
    mapping = """source = "werke.csv"\nname = "Archive"\nnamespace = "http://example.org/w/"
        [fields]\nid = "Nr"\ntitle = ["Werk", "Untertitel"]\ncomposer = "Komponist" """

    catalogue = open_catalogue(write(tmp_path, "archive.toml", mapping))

    (work,) = catalogue.records
    assert (catalogue.name, work.id) == ("Archive", "http://example.org/w/7")
    assert (work.titles, work.composers) == (("Fee", "Fairy"), ("Author",))


def test_a_mapping_follows_property_paths_in_any_rdf(tmp_path):
    graph = ':w a :Work ; rdfs:label "Fee" . :ann :wrote :w ; rdfs:label "Ann Author" .'
    write(tmp_path, "works.ttl", COMMON + graph)
    mapping = """source = "works.ttl"\nclass = "ex:Work"\n[prefixes]\nex = "http://example.org/"
        [fields]\ntitle = "rdfs:label"\ncomposer = "^<http://example.org/wrote>/rdfs:label" """

    (work,) = open_catalogue(write(tmp_path, "works.toml", mapping)).records

    assert (work.titles, work.composers) == (("Fee",), ("Ann Author",))
    assert work.composer_ids == ("http://example.org/ann",)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "x,y\n1,2", "no title column"),
        ("a.ttl", COMMON + ":a :b :c .", "field mapping"),
        ("a.ttl", "this is not Turtle", "not valid"),
        ("a.pdf", "", "what kind of catalogue"),
        ("a.toml", "[[", "not a valid field mapping"),
        ("a.toml", 'source = "a.toml"', "must name a table"),
        ("a.toml", 'source = "gone.csv"', "does not exist"),
        ("a.toml", 'source = "t.csv"\n[fields]\ntitel = "x"', "no field 'titel'"),
        ("a.toml", 'source = "t.csv"\n[fields]\ntitle = 3', "must be text"),
        ("a.toml", 'source = "t.csv"\n[fields]\ntitle = "x"', "no column 'x'"),
        ("a.toml", 'source = "g.ttl"\n[fields]\ntitle = "zz:x"', "prefix 'zz'"),
        ("a.toml", 'source = "g.ttl"\n[fields]\ntitle = "a b"', "not a property path"),
    ],
)
def test_a_bad_catalogue_says_what_is_wrong(tmp_path, name, text, message):
    write(tmp_path, "t.csv", "title\nFee")
    write(tmp_path, "g.ttl", COMMON + ":a :b :c .")

    with pytest.raises(InputError, match=message):
        open_catalogue(write(tmp_path, name, text))
