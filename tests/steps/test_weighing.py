"""Text, names, versions and music joined, and the audit."""

import csv
import io
import shutil

import pytest

from midikg import Project
from tests.analysis.versions.arranging import near_copy, tune
from tests.commands import midikg
from tests.songs import song
from tests.steps.test_table import rows_of
from tests.worded import karaoke


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    (folder / "midi").mkdir()
    files = {f"x{n}.mid": tune(n) for n in range(4)} | {"y.mid": near_copy(tune(0), 1)}
    for name, data in files.items():
        (folder / "midi" / name).write_bytes(data)
    (folder / "labels.csv").write_text(
        'path,title,composer,sequencer\nx0.mid,"Prelude in C major, BWV 846",Bach,Peter Quill\n'
    )
    (folder / "works.csv").write_text(
        'iri,title,composer\nurn:work:846,"Prelude in C major, BWV 846",Johann Sebastian Bach\n'
    )
    Project(folder / "a.kg", workers=1).build(folder / "midi", labels=folder / "labels.csv")
    return folder


@pytest.fixture
def versions(archive, tmp_path):
    return Project(shutil.copytree(archive / "a.kg", tmp_path / "a.kg"), workers=1)


def test_a_nameless_version_gets_the_facts_of_the_work_and_not_of_the_file(versions, archive):
    row = rows_of(versions)["y.mid"]
    assert (row["composer"], row["composer_source"], row["sequencer"]) == ("Bach", "version", None)
    assert row["title"] == "Prelude in C major, BWV 846"
    assert row["version_group"] == rows_of(versions)["x0.mid"]["version_group"] is not None
    assert versions.link(archive / "works.csv").accepted == 2
    assert rows_of(versions)["y.mid"]["encodes"] == "urn:work:846"


def test_what_was_passed_on_goes_with_its_source(versions, archive):
    versions.link(archive / "works.csv")
    versions.remove("x0.mid")
    row = rows_of(versions)["y.mid"]
    assert (row["composer"], row["title"], row["encodes"]) == (None, None, None)


def test_the_music_alone_is_used_until_all_evidence_is_asked_for(versions, archive):
    for options, composer in (
        ({"evidence": "music"}, None),
        ({}, None),
        ({"evidence": "all"}, "Bach"),
    ):
        versions.build(archive / "midi", **options)
        assert rows_of(versions)["y.mid"]["composer"] == composer


def test_the_audit_finds_versions_that_disagree(versions, tmp_path):
    (tmp_path / "more.csv").write_text("path,composer\ny.mid,Byrd\nx1.mid,Byrd\n")
    versions.add(labels=tmp_path / "more.csv")
    found = {(it.path, it.value, it.suggested) for it in versions.audit()}
    assert found == {("x0.mid", "Bach", "Byrd"), ("y.mid", "Byrd", "Bach")}


def test_the_audit_puts_a_wrong_label_and_a_slip_first(project, tmp_path):
    assert not project.audit("genre")
    (tmp_path / "fix.csv").write_text("path,genre\nwaltz/9.mid,Blues\nmarch/9.mid,Marhc\n")
    project.add(labels=tmp_path / "fix.csv")
    header, *rows = csv.reader(
        io.StringIO(midikg("audit", project.folder, "--format", "csv").stdout)
    )
    assert header == ["path", "field", "value", "suggested", "confidence"]
    assert sorted(row[:4] for row in rows) == [
        ["march/9.mid", "genre", "Marhc", "March"],
        ["waltz/9.mid", "genre", "Blues", "Waltz"],
    ]


def test_evaluation_hides_a_label_from_every_source(versions, tmp_path):
    rows = ["x0.mid,Bach,1", "y.mid,Bach,2", "x1.mid,Byrd,1", "x2.mid,Sor,2", "x3.mid,Byrd,2"]
    (tmp_path / "more.csv").write_text("\n".join(["path,composer,fold", *rows]))
    versions.add(labels=tmp_path / "more.csv")
    joined, alone = (
        versions.evaluate("composer", folds="fold", evidence=it).to_dict()
        for it in ("all", "music")
    )
    assert (joined["coverage"], joined["asserted_precision"], alone["coverage"]) == (0.4, 1, 0)


def test_a_value_that_no_label_has_any_longer_is_not_heard(project, built, tmp_path):
    labels = (built / "labels.csv").read_text()
    (own := tmp_path / "own.csv").write_text(labels.replace(",Waltz,", ",Ländler,"))
    project.build(built / "midi", labels=own)
    assert rows_of(project)["waltz/0.mid"]["genre"] == "Ländler"
    own.write_text(labels.replace(",Waltz,", ",,"))

    project.add(labels=own)

    project.export(tmp_path / "all.nt")
    assert "Ländler" not in (tmp_path / "all.nt").read_text()


def test_a_value_that_was_kept_beside_an_accepted_one_outlasts_a_build(project, built):
    project.decide("waltz/0.mid", "genre", "Dance", "accepted", others="keep")

    project.build(built / "midi", labels=built / "labels.csv")

    assert rows_of(project)["waltz/0.mid"]["genre"] == "Dance|Waltz"


def test_a_rejected_reading_is_not_passed_on(tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/a.mid").write_bytes(karaoke("Paper Lanterns", "Mira Voss"))
    (tmp_path / "m/b.mid").write_bytes(song("blues", 0, bars=4))
    project = Project(tmp_path / "p.kg", workers=1)
    project.build(tmp_path / "m")
    assert rows_of(project)["b.mid"]["title"] == "Paper Lanterns"

    project.decide("a.mid", "title", "Paper Lanterns", "rejected")
    project.build(tmp_path / "m")

    assert rows_of(project)["b.mid"]["title"] is None


def test_an_accepted_link_does_not_quote_the_version_that_it_came_from(versions, archive):
    versions.link(archive / "works.csv")
    versions.decide("y.mid", "", "urn:work:846", "accepted")

    [decision] = versions.collection().decision_log

    assert (decision.link.reason, decision.link.source_label) == ("", "")


def test_rejected_links_do_not_bear_out_a_layout_of_paths(tmp_path):
    titles = "Harbour Lights Suite", "Green Valley Morning", "Winter Orchard Dance"
    (tmp_path / "m/Quillfeather").mkdir(parents=True)
    for seed, title in enumerate(titles):
        (tmp_path / f"m/Quillfeather/{title}.mid").write_bytes(song("chant", seed))
    works = (f"Peter Quillfeather,{title}" for title in titles)
    (tmp_path / "w.csv").write_text("\n".join(["composer,title", *works]))
    project = Project(tmp_path / "p.kg", workers=1)
    project.build(tmp_path / "m", catalogues=tmp_path / "w.csv")
    links = project.collection().facts.links
    for link in links:
        project.decide(link.source, "", link.target, "rejected")

    project.build(tmp_path / "m", catalogues=tmp_path / "w.csv")

    assert len(links) == 3
    assert not any(row["title"] for row in rows_of(project).values())
