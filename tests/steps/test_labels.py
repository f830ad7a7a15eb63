import os
import unicodedata

import openpyxl
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg import InputError, Project
from midikg.io.controls import without_controls
from midikg.mappings.iris import field_iri, value_iri
from midikg.model.resolver import values_of
from midikg.ontology.terms import iri, line, literal
from midikg.predict.groups import groups_for
from tests.songs import song

ROWS = [["path", "composer", "tags"], ["é/a.mid", "Fauré", "slow|calm"], ["b.mid", "Bach", ""]]


@pytest.fixture
def small(tmp_path):
    (tmp_path / "midi" / "é").mkdir(parents=True)
    for name, seed in (("é/a.mid", 1), ("b.mid", 2), ("c.mid", 3), ("twin.mid", 3)):
        (tmp_path / "midi" / name).write_bytes(song(seed=seed))
    project = Project(tmp_path / "p.kg")
    project.add(tmp_path / "midi")
    return project


def label(project, tmp_path, text, name="labels.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return project.add(labels=tmp_path / name).labels[0]


def values(project, field="composer"):
    collection = project.collection()
    return {
        collection.paths[p][0]: v
        for p, v in values_of(collection.facts.stated).get(field, {}).items()
    }


def text(separator=","):
    return "".join(separator.join(row) + "\r\n" for row in ROWS)


@pytest.mark.parametrize(
    "saved",
    [
        text(";").encode("utf-8-sig"),
        text("\t").encode("utf-16"),
        text().encode("cp1252"),
        (
            "My collection\n\n" + text().replace("path,composer", " Path , COMPOSER") + ",,\n"
        ).encode(),
        unicodedata.normalize("NFD", text().replace("é/", ".\\é\\")).encode(),
        text().replace("Bach,", " Bach , n/a").replace("b.mid", "midi/B.MID").encode(),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_values(small, tmp_path, saved):
    report = label(small, tmp_path, saved)

    assert not report.unmatched
    assert values(small) == {"é/a.mid": ("Fauré",), "b.mid": ("Bach",)}
    assert values(small, "tags") == {"é/a.mid": ("calm", "slow")}


def test_a_workbook_gives_the_same_graph(small, tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(tmp_path / "labels.xlsx")
    small.add(labels=tmp_path / "labels.xlsx")
    from_workbook = set(small.to_rdflib("stated"))

    label(small, tmp_path, text())

    assert from_workbook == set(small.to_rdflib("stated")) != set()


def test_spellings_of_one_value_are_one_class(small, tmp_path):
    label(small, tmp_path, "path,composer\né/a.mid,bach\nb.mid,BACH \nc.mid,Bach\n")

    assert set(values(small).values()) == {("Bach",)}
    assert len(small.query("SELECT DISTINCT ?c { ?p mk:composer ?c }")) == 1


def test_a_whole_number_is_one_class_with_or_without_a_point(small, tmp_path):
    label(small, tmp_path, "path,level\né/a.mid,1.0\nb.mid,1\nc.mid,1.05\n")

    assert len(set(values(small, "level").values())) == 2


def test_rows_that_disagree_are_reported_kept_and_not_learned_from(small, tmp_path):
    report = label(
        small, tmp_path, "path,composer\nc.mid,Bach\ntwin.mid,Handel\nb.mid,Byrd\nx.mid,Liszt\n"
    )

    assert report.conflicts == ["composer of one piece: line 2 says 'Bach', line 3 says 'Handel'"]
    assert report.unmatched == ["line 5: x.mid matches no file"]
    assert values(small)["c.mid"] == ("Bach", "Handel")
    assert list(small.collection().facts.training("composer").values()) == [("Byrd",)]


def test_an_empty_cell_clears_only_what_the_same_table_said(small, tmp_path):
    label(small, tmp_path, "path,composer\nb.mid,Bach\nc.mid,Byrd\n")

    label(small, tmp_path, "path,composer\nb.mid,\nc.mid,Tallis\n", "other.csv")
    assert values(small) == {"b.mid": ("Bach",), "c.mid": ("Tallis",)}
    assert label(small, tmp_path, "path,composer\nb.mid,\n").cleared == 1
    assert values(small) == {"c.mid": ("Tallis",)}


def test_a_path_that_fits_two_files_is_not_guessed(small, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "b.mid").write_bytes(song(seed=9))
    small.add(tmp_path / "more")

    report = label(small, tmp_path, "path,composer\nb.mid,Bach\nmore/b.mid,Byrd\n")

    assert "fits 2 different files" in report.unmatched[0]
    assert list(values(small).values()) == [("Byrd",)]


def test_a_table_without_paths_is_refused(small, tmp_path):
    with pytest.raises(InputError, match="no `path` column"):
        label(small, tmp_path, "name,composer\nb.mid,Bach\n")


def test_a_stated_role_beats_the_predicted_one(small, tmp_path):
    report = label(small, tmp_path, "path,track,channel,role\nb.mid,3,2,Solo\nb.mid,8,2,bass\n")

    assert "no notes on track 8" in report.unmatched[0]
    roles = small.query(
        "SELECT ?role { ?p mk:path 'b.mid' ; "
        "mk:hasPart [ mk:trackIndex 3 ; mk:role/rdfs:label ?role ] }"
    )
    assert [str(row.role) for row in roles] == ["solo"]


def test_awkward_file_names_export_as_valid_rdf(tmp_path):
    (tmp_path / "midi").mkdir()
    names = [
        'a "b" #1 100%.mid',
        "two\nlines.mid",
        "月光.mid",
        os.fsdecode(b"caf\xe9.mid"),
        "<a> .mid",
    ]
    for seed, name in enumerate(names):
        (tmp_path / "midi" / name).write_bytes(song(seed=seed))
    project = Project(tmp_path / "p.kg")
    project.add(tmp_path / "midi")

    project.export(tmp_path / "out.nq")

    quads = list(ox.parse(path=tmp_path / "out.nq"))
    paths = {quad.object.value for quad in quads if quad.predicate.value.endswith("#path")}
    assert len(paths) == len(names)
    assert set(names) - paths == {os.fsdecode(b"caf\xe9.mid")}
    assert str(tmp_path) not in (tmp_path / "out.nq").read_text()


@given(st.text(min_size=1), st.text())
def test_any_text_makes_a_valid_triple_and_stays_text(field, value):
    triple = line(iri(value_iri(field, value)), iri(field_iri(field)), literal(value))

    [parsed] = ox.parse(triple, ox.RdfFormat.N_TRIPLES)

    assert parsed.object.value == without_controls(value)
    assert len(triple.encode().splitlines()) == 1


def test_an_unknown_among_several_values_is_no_value(small, tmp_path):
    label(small, tmp_path, "path,tags\nb.mid,slow|?| n/a\nc.mid,?|?\né/a.mid,'?\n")

    assert values(small, "tags") == {"b.mid": ("slow",), "é/a.mid": ("?",)}


def test_the_row_of_a_missing_file_does_not_label_its_namesake(small, tmp_path):
    report = label(small, tmp_path, "path,composer\na.mid,Bach\né/a.mid,\n")

    assert (report.unmatched, values(small)) == (["line 2: a.mid matches no file"], {})
    label(small, tmp_path, "path,composer\na.mid,Bach\n")
    assert values(small) == {"é/a.mid": ("Bach",)}


@pytest.mark.parametrize("second", ["other.csv", "more/labels.csv"])
def test_tables_that_disagree_are_reported_and_blank_nothing_of_each_other(small, tmp_path, second):
    (tmp_path / "more").mkdir()
    (tmp_path / "labels.csv").write_text("path,composer\nb.mid,Bach\nc.mid,Byrd\n")
    (tmp_path / second).write_text("path,composer\nb.mid,Handel\nc.mid,\n")

    for _ in range(2):
        first, later = small.add(labels=[tmp_path / "labels.csv", tmp_path / second]).labels

        assert later.overruled == ["composer of b.mid: 'Handel' replaces 'Bach' from labels.csv"]
        assert not (first.overruled or first.kept or later.kept)
        assert values(small) == {"b.mid": ("Handel",), "c.mid": ("Byrd",)}


def test_values_that_outlive_their_row_or_an_empty_cell_are_reported(small, tmp_path):
    label(small, tmp_path, "path,composer\nb.mid,Bach\nc.mid,Byrd\n")

    assert label(small, tmp_path, "path,composer\nb.mid,Bach\n").kept == {"labels.csv": 1}
    assert label(small, tmp_path, "path,composer\nb.mid,\n", "new.csv").kept == {"labels.csv": 1}


def test_columns_that_a_table_of_roles_cannot_use_are_named(small, tmp_path, caplog):
    label(small, tmp_path, "path,track,channel,role,composer\nb.mid,3,2,bass,Bach\n")

    assert "composer left out" in caplog.text


def test_pieces_that_share_any_value_are_one_group(small, tmp_path):
    rows = "é/a.mid,x,Ann|Bob\nb.mid,y,Bob\nc.mid,x,Cy\n"
    label(small, tmp_path, "path,genre,band\n" + rows)
    collection = small.collection()

    def groups(column):
        found = groups_for(collection, "genre", column)
        return [found[collection.piece_named(path)] for path in ("é/a.mid", "b.mid", "c.mid")]

    first, second, third = groups("band")
    assert first == second != third
    assert len(set(groups("genre"))) == 3


def test_a_decomposed_file_name_takes_its_label_and_is_given_back_as_on_disk(small, tmp_path):
    name = unicodedata.normalize("NFD", "Stücke.mid")
    (tmp_path / "midi" / name).write_bytes(song(seed=8))
    small.add(tmp_path / "midi")

    label(small, tmp_path, "path,composer\nStücke.mid,Schumann\n")

    assert values(small) == {name: ("Schumann",)}
