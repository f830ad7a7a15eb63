import shutil

import pytest

from midikg import InputError, Project
from tests.commands import midikg
from tests.worded import ARTISTS, TITLES, karaoke, worded

CONTACTS = ("peter@example.org", "12 Elm Street", "555-010-4477")
SILENT = "The Tin Roofs/Half Past Seven.mid"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    files = {
        f"{ARTISTS[n % 6]}/{title}.kar": karaoke(title, ARTISTS[n % 6], seed=n)
        for n, title in enumerate(TITLES)
    }
    files[SILENT] = worded(seed=20)
    files["misc/willow.mid"] = worded(
        f"Sequenced by Peter Quill {CONTACTS[0]}",
        CONTACTS[1],
        title=f"Under the Willow ({CONTACTS[0]})",
        notice=f"(c) 1997 Quill Music, {CONTACTS[2]}",
        seed=21,
    )
    for path, data in files.items():
        (folder / "midi" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "midi" / path).write_bytes(data)
    (folder / "songs.csv").write_text("id,artist,title\nurn:song:1,Ida Frost,Under the Willow\n")
    Project(folder / "a.kg", workers=1).add(folder / "midi")
    return folder


@pytest.fixture
def project(archive, tmp_path):
    return Project(shutil.copytree(archive / "a.kg", tmp_path / "a.kg"), workers=1)


def facts_of(project, path):
    collection = project.collection()
    piece, cells = collection.piece_named(path), collection.facts.asserted
    return {
        field: (claim.value, claim.source)
        for field in ("title", "artist", "composer", "sequencer", "rights", "year")
        for claim in cells.get(field, {}).get(piece, ())
    }


def test_text_and_names_become_facts_with_no_labels(project):
    assert facts_of(project, "willow.mid") == {
        "title": ("Under the Willow", "text"),
        "sequencer": ("Peter Quill", "text"),
        "rights": ("(c) 1997 Quill Music", "text"),
        "year": ("1997", "text"),
    }
    assert facts_of(project, SILENT) == {
        "title": ("Half Past Seven", "name"),
        "artist": ("The Tin Roofs", "name"),
    }
    query = """SELECT ?reason { ?piece mk:sequencer/rdfs:label "Peter Quill" ;
        mk:prediction [ mk:field mk:sequencer ; mk:source "text" ; mk:reason ?reason ] }"""
    assert [str(row.reason) for row in project.query(query)] == [
        "the file says “Sequenced by Peter Quill […]”"
    ]


def test_no_address_or_lyric_is_exported_unless_asked_for(project, archive, tmp_path):
    project.link(archive / "songs.csv")
    project.export(tmp_path / "a.nt")
    project.export(tmp_path / "lyrics.nt", layers="lyrics")

    exported = (tmp_path / "a.nt").read_text("utf-8")
    assert "urn:song:1" in exported
    assert [text for text in (*CONTACTS, "Drifting away", "on the bay") if text in exported] == []
    assert "Drifting away" in (tmp_path / "lyrics.nt").read_text("utf-8")
    assert len(project.query('SELECT * { ?p mk:lyrics ?l FILTER CONTAINS(?l, "the bay") }')) == 12


def test_lyrics_are_found_across_lines_and_despite_a_slip(project):
    [exact] = project.search(lyrics="LANTERNS, on the", count=1)
    [near] = project.search(lyrics="driftin away", count=1)

    assert (exact.score, exact.start_s, exact.match) == (1, 0.5, "Paper lanterns / on the bay")
    assert 0.88 <= near.score < 1
    assert "Drifting away" in near.match
    assert list(project.search(lyrics="ant")) == []
    assert "Paper lanterns" in midikg("search", project.folder, "--lyrics", "paper").stdout


def test_a_name_is_withdrawn_with_the_files_that_bore_it_out(project):
    project.remove(*ARTISTS)

    assert facts_of(project, SILENT) == {}


def test_a_pattern_states_labels_and_a_later_one_replaces_them(project):
    project.add(pattern="{composer}/{title}")
    [report] = project.add(pattern=["misc/{work}", "{artist}/{title}"]).labels

    assert facts_of(project, SILENT) == {
        "title": ("Half Past Seven", "stated"),
        "artist": ("The Tin Roofs", "stated"),
    }
    assert facts_of(project, "willow.mid")["title"] == ("Under the Willow", "text")
    assert (report.rows, list(report.unmatched)) == (14, [])


def test_a_pattern_that_fits_no_path_changes_nothing(project):
    before = project.info()

    with pytest.raises(InputError, match="no path fits"):
        project.add(pattern="{artist} - {title}")
    assert project.info() == before


def test_the_command_takes_a_pattern_and_a_table_overrules_it(archive, tmp_path):
    (tmp_path / "labels.csv").write_text("path,title\nHalf Past Seven.mid,Half Past Eight\n")
    given = "--pattern", "{artist}/{title}", "--labels", tmp_path / "labels.csv"

    midikg("add", tmp_path / "b.kg", archive / "midi" / "The Tin Roofs", *given)
    assert facts_of(Project(tmp_path / "b.kg"), "Half Past Seven.mid") == {
        "title": ("Half Past Eight", "stated"),
        "artist": ("The Tin Roofs", "stated"),
    }
