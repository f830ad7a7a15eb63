"""Namesakes stay apart, and what is withdrawn leaves no trace."""

import gzip
import shutil
import zipfile
from pathlib import Path

import pytest

from midikg import Project
from tests.songs import song
from tests.steps.test_paths import composers, md5, paths, table, write

SECRET = "Zq8xKw3vJp5mYt1nXy"


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_table_clears_nothing_that_its_namesake_said():
    write(first_a=1, first_b=2, second_c=3)
    project = Project("p.kg")
    project.add("first", labels=table("first/labels.csv", "a.mid,Bach", "b.mid,Byrd"))
    [report] = project.add(labels=table("second/labels.csv", "a.mid,", "b.mid,Tallis")).labels
    assert composers(project) == {md5(1): "Bach", md5(2): "Tallis"}
    assert report.overruled == ["composer of b.mid: 'Tallis' replaces 'Byrd' from labels.csv"]


def test_a_table_that_moves_with_the_project_is_still_itself():
    write(here_m_a=1)
    Project("here/p.kg").add("here/m", labels=table("here/labels.csv", "a.mid,Bach"))
    shutil.copytree("here", "there")
    project = Project("there/p.kg")
    assert project.add(labels=table("there/labels.csv", "a.mid,")).labels[0].cleared == 1


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_folder_that_overlaps_an_earlier_one_is_not_taken_for_it(is_deleted):
    write(one_a=1, one_b=2, one_intro=3)
    project = Project("p.kg")
    project.build("one", labels=table("t.csv", "intro.mid,Palestrina"))
    if is_deleted:
        shutil.rmtree("one")
    write(two_a=1, two_b=2, two_intro=4)
    project.build("two")
    assert paths(project) == ["a.mid", "b.mid", "one/intro.mid", "two/intro.mid"]
    assert composers(project) == {md5(3): "Palestrina"}


@pytest.mark.parametrize(
    "typed", ["sub/a.mid", "SUB\\A.MID", "m/sub/a.mid", "a.mid", "C:\\Users\\me\\m\\sub\\a.mid"]
)
def test_a_row_means_the_file_whose_path_ends_as_it_does(typed):
    write(m_sub_a=1, m_b=2)
    project = Project("p.kg")
    project.add("m", labels=table("t.csv", f"{typed},Bach", "other/b.mid,Byrd"))
    assert composers(project) == {md5(1): "Bach"}


def test_a_row_means_first_the_file_that_it_leads_to():
    write(m_a=1, m_sub_a=2)
    project = Project("p.kg")
    project.add("m", labels=table("m/sub/t.csv", "a.mid,Bach"))
    assert composers(project) == {md5(2): "Bach"}


def traces(*places):
    def content(path):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return b"".join(map(archive.read, archive.namelist()))
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    files = [path for top in map(Path, places) for path in (top, *top.rglob("*")) if path.is_file()]
    return [path for path in files if SECRET.lower().encode() in content(path).lower()]


@pytest.fixture
def labelled(built):
    """A copy of the collection, and a way to label it with further rows."""
    shutil.copytree(built / "midi", "midi")
    rows = (built / "labels.csv").read_text().splitlines()

    def label(*more):
        paths = {row.split(",")[0] for row in more}
        kept = [row for row in rows if row.split(",")[0] not in paths]
        Path("labels.csv").write_text("\n".join([*kept, *more]))
        return "labels.csv"

    return label


def test_an_emptied_cell_leaves_no_trace(labelled):
    Path("works.csv").write_text('title,composer\n"Prelude in C major, BWV 846",Bach')
    project = Project("p.kg")
    secret = labelled(f"waltz/5.mid,{SECRET},Prelude BWV 846 {SECRET}")
    project.build("midi", labels=secret, catalogues="works.csv", targets="genre")
    assert traces("p.kg")
    project.add(labels=labelled("waltz/5.mid,,"))
    project.save_model("model")
    project.export("all.nt")
    assert not traces("model", "all.nt")
    project.build("midi", labels="labels.csv")
    assert not traces("p.kg")


@pytest.mark.parametrize("has_twin", [False, True])
def test_a_removed_path_or_piece_leaves_no_trace(labelled, has_twin):
    path = Path("midi", f"{SECRET}.mid")
    path.write_bytes(song("waltz", 5 if has_twin else 99))
    project = Project("p.kg")
    rows = [] if has_twin else [f"{path.name},{SECRET},"]
    project.build("midi", labels=labelled(*rows), targets="genre")
    project.remove(path.name)
    path.unlink()
    project.save_model("model")
    assert not traces("model")
    project.build("midi", labels="labels.csv")
    assert not traces("p.kg")


def test_an_unmatched_path_is_reported_and_not_kept(labelled):
    project = Project("p.kg")
    report = project.build("midi", labels=labelled(f"/home/{SECRET}/a.mid,Waltz,"))
    assert SECRET in report.labels[0].unmatched[0]
    assert not traces("p.kg")
    assert project.build("midi", labels="labels.csv").labels[0].unmatched == ["line 82"]


def test_a_target_keeps_its_precision_until_another_is_given(project):
    project.complete("genre", precision=0.999)
    for again in ((), ("genre",)):
        assert project.complete(*again).targets[0].asserted == 0
    assert project.complete("genre", precision=0.9).targets[0].asserted > 0
