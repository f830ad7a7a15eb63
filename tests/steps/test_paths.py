"""Inputs that share paths, and removing files by their paths."""

import hashlib
import shutil
from pathlib import Path

import pytest

from midikg import InputError, Project
from midikg.model.resolver import values_of
from tests.songs import song


def md5(seed):
    return hashlib.md5(song(seed=seed, bars=2)).hexdigest()


def write(**seeds):
    """Write songs at paths, with _ for a slash."""
    for name, seed in seeds.items():
        path = Path(name.replace("_", "/") + ".mid")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(song(seed=seed, bars=2))


def table(name, *rows):
    Path(name).write_text("\n".join(["path,composer", *rows]))
    return name


def composers(project):
    return {
        p: v[0] for p, v in values_of(project.collection().facts.stated).get("composer", {}).items()
    }


def paths(project):
    return sorted(path for held in project.collection().paths.values() for path in held)


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(a_x=1, b_x=2)
    return Project("p.kg")


def test_different_files_at_one_path_go_by_their_inputs_names(new):
    write(a_same=3, b_same=3)

    report = new.add("a", "b", labels=table("t.csv", "x.mid,Bach", "b/x.mid,Byrd"))

    assert report.labels[0].unmatched == [
        "line 2: x.mid fits 2 different files; write a/x.mid or b/x.mid"
    ]
    assert composers(new) == {md5(2): "Byrd"}
    shown = sorted(str(row.path) for row in new.query("SELECT ?path { ?p mk:path ?path }"))
    assert shown == paths(new) == ["a/x.mid", "b/x.mid", "same.mid"]


@pytest.mark.parametrize("inputs", [("c/midi", "d/midi"), ("c/midi/x.mid", "d/midi/x.mid")])
def test_the_paths_given_out_name_one_file_each_though_the_inputs_have_one_name(new, inputs):
    write(c_midi_x=1, d_midi_x=2)
    new.add(*inputs)
    given = new.collection().paths

    new.add(labels=table("t.csv", f"{given[md5(1)][0]},Bach", f"{given[md5(2)][0]},Byrd"))

    assert composers(new) == {md5(1): "Bach", md5(2): "Byrd"}


def test_a_table_labels_the_input_that_it_comes_with(new):
    new.add("a", labels=table("a.csv", "x.mid,Bach"))
    new.add("b", labels=table("b.csv", "x.mid,Byrd"))

    assert composers(new) == {md5(1): "Bach", md5(2): "Byrd"}


def test_a_table_labels_the_input_that_it_lies_in(new):
    tables = [table("a/t.csv", "x.mid,Bach"), table("b/t.csv", "x.mid,Byrd")]

    new.add("a", "b", labels=tables)

    assert composers(new) == {md5(1): "Bach", md5(2): "Byrd"}


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a/other.csv", ["x.mid,Byrd"]),
        ("first.csv", ["x.mid,Byrd"]),
        ("both.csv", ["x.mid,Byrd", "x.mid,Tallis"]),
        ("all.csv", ["x.mid,Byrd", "y.mid,"]),
    ],
)
def test_a_row_is_refused_if_the_signs_disagree(new, name, rows):
    write(a_y=3)
    new.add("a", labels=table("first.csv", "x.mid,Bach"))

    [report] = new.add("b", labels=table(name, *rows)).labels

    assert "fits 2 different files" in report.unmatched[0]
    assert composers(new) == {md5(1): "Bach"}


def test_the_row_of_an_unreadable_file_does_not_label_its_namesake(new):
    write(a_y=3)
    Path("a/x.mid").write_text("not music")

    [first] = new.add("a", "b", labels=table("t.csv", "x.mid,Bach")).labels
    [later] = new.add(labels=table("a/t.csv", "x.mid,Bach")).labels

    assert "could not be read" in first.unmatched[0]
    assert "could not be read" in later.unmatched[0]
    assert not composers(new)


@pytest.mark.parametrize("place", ["renamed", "b/m"])
def test_a_folder_that_has_moved_is_built_as_if_it_had_stayed(new, place):
    write(**{f"m_{seed}": seed for seed in range(7)})
    new.add("m", labels=table("t.csv", "0.mid,Bach"))
    folder = Path("m").rename(place)
    (folder / "0.mid").write_bytes(song(seed=9, bars=2))
    (folder / "1.mid").rename(folder / "one.mid")
    (folder / "2.mid").unlink()

    report = new.build(folder, labels="t.csv")

    assert (report.added.changed, report.added.absent) == (["0.mid"], ["2.mid"])
    assert paths(new) == [f"{name}.mid" for name in (0, 2, 3, 4, 5, 6, "one")]
    assert composers(new) == {md5(9): "Bach"}


@pytest.mark.parametrize(("other", "seed"), [("d/midi", 2), ("d/copy", 1)])
def test_removing_an_added_input_leaves_the_files_that_another_has_too(new, other, seed):
    write(c_midi_x=1, c_midi_same=3, d_midi_x=seed, d_midi_same=3)
    Path("d/midi").rename(other)
    new.add("c/midi")
    new.add(other)

    new.remove(other)

    assert new.collection().paths == {md5(1): ["x.mid"], md5(3): ["same.mid"]}


@pytest.mark.parametrize("typed", [".", "../x.mid", "{}/b/a/x.mid"])
def test_a_place_outside_the_inputs_removes_nothing(new, typed, tmp_path):
    write(b_a_x=3)
    new.add("a")

    with pytest.raises(InputError, match="not a piece"):
        new.remove(typed.format(tmp_path))


def test_a_deleted_file_is_listed_by_a_path_that_removes_it(new):
    write(a_y=3)
    new.add("a", "b")
    Path("a/x.mid").unlink()

    assert new.remove(*new.build("a").added.absent) == ["a/x.mid"]


@pytest.fixture
def twins(new):
    write(m_one_x=3, m_one_y=4, m_two_x=3, m_oneself=5)
    new.add("m", "a", labels=table("t.csv", "one/x.mid,Bach"))
    return new


def test_a_piece_keeps_its_other_paths_and_its_labels(twins):
    assert twins.remove("one/x.mid") == ["one/x.mid"]

    assert twins.collection().paths[md5(3)] == ["two/x.mid"]
    assert composers(twins) == {md5(3): "Bach"}
    twins.remove("TWO/x.mid")
    assert not composers(twins)


@pytest.mark.parametrize(
    ("typed", "gone"),
    [
        ("one", ["one/x.mid", "one/y.mid"]),
        ("m/one/", ["one/x.mid", "one/y.mid"]),
        ("a", ["x.mid"]),
        ("m/two/x.mid", ["two/x.mid"]),
        (md5(3), ["one/x.mid", "two/x.mid"]),
    ],
)
@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_folder_an_input_or_a_whole_piece_is_removed(twins, typed, gone, elsewhere, monkeypatch):
    before = paths(twins)
    monkeypatch.chdir("b" if elsewhere else ".")

    assert twins.remove(typed) == gone
    assert paths(twins) == [path for path in before if path not in gone]


def test_a_folder_that_is_gone_from_disk_is_removed_by_its_full_path(twins):
    shutil.rmtree("m/one")

    assert twins.remove(Path("m/one").absolute()) == ["one/x.mid", "one/y.mid"]


@pytest.mark.parametrize(
    ("typed", "cause"), [("copy.mid", "several paths"), ("", "empty"), ("../one", "not a piece")]
)
def test_a_doubtful_name_removes_nothing(twins, typed, cause):
    write(copy=3)
    before = paths(twins)

    with pytest.raises(InputError, match=cause):
        twins.remove("oneself.mid", typed)
    assert paths(twins) == before


def test_the_store_follows_a_removal_in_every_layer(new, monkeypatch):
    write(**{f"m_{seed}": seed for seed in range(11)})
    Path("m/odd.mid").write_bytes(song("blues", bars=2))
    new.add("m")
    new.load("notes", "motifs", "events")
    monkeypatch.setattr("midikg.kg.indexing._whole_layer", None)  # which a rebuild would call

    new.remove("odd.mid")

    monkeypatch.undo()
    stored = [tuple(row) for row in new.query("SELECT ?s ?p ?o { ?s ?p ?o }")]
    assert set(stored) == set(new.to_rdflib())
    assert sum(new.info().layers.values()) == len(stored)


@pytest.mark.parametrize("was_embedded", [True, False])
def test_nothing_of_a_removed_piece_is_on_disk_after_embed(project, tmp_path, was_embedded):
    def traces():
        files = [path for path in Path(project.folder).rglob("*") if path.is_file()]
        return [
            p for p in files if any(mark in p.read_bytes() for mark in (secret, md5(7).encode()))
        ]

    secret = b"Zq8xKw3vJp5mYt1n"
    (tmp_path / f"{secret.decode()}.mid").write_bytes(song(seed=7, bars=2))
    project.add(tmp_path / f"{secret.decode()}.mid")
    if was_embedded:
        project.embed()
    project.remove(md5(7))
    assert traces()

    project.embed()

    assert not traces()
