"""Building again after the files, the labels or the options have changed."""

import shlex

import mido
import pytest

from midikg import InputError, Project
from midikg.model.resolver import values_of
from tests.commands import midikg
from tests.songs import STYLES, song


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "midi").mkdir()
    (tmp_path / "midi" / "a.mid").write_bytes(song(seed=1))
    (tmp_path / "midi" / "b.mid").write_bytes(song(seed=2))
    (tmp_path / "labels.csv").write_text("path,composer,year\na.mid,Byrd,1600\nb.mid,,\n")
    return tmp_path / "midi"


def stated(project):
    collection = project.collection()
    return {
        (collection.paths[piece][0], *values)
        for pieces in values_of(collection.facts.stated).values()
        for piece, values in pieces.items()
    }


def test_a_project_within_its_midi_folder_does_not_read_itself(folder):
    project = Project(folder / "music.kg")
    project.build(folder)

    assert project.build(folder).unchanged
    assert sorted(project.collection().paths.values()) == [["a.mid"], ["b.mid"]]


def test_an_edit_that_was_first_added_still_inherits_the_labels(folder, tmp_path):
    project = Project(tmp_path / "p.kg")
    project.build(folder, labels=tmp_path / "labels.csv")
    (folder / "a.mid").write_bytes(song(seed=3))
    (tmp_path / "fix.csv").write_text("path,year\nmidi/a.mid,1611\n")
    project.add(folder, labels=tmp_path / "fix.csv")

    assert project.build(folder).pieces == 2

    assert stated(project) == {("a.mid", "Byrd"), ("a.mid", "1611")}


def test_an_edit_keeps_the_stated_roles_of_the_parts_that_remain(folder, tmp_path):
    (tmp_path / "roles.csv").write_text("path,track,channel,role\na.mid,1,0,solo\na.mid,3,2,bass\n")
    project = Project(tmp_path / "p.kg")
    project.build(folder, labels=tmp_path / "roles.csv")
    edited = mido.MidiFile(folder / "a.mid")
    edited.tracks.pop()
    edited.save(folder / "a.mid")

    project.build(folder)

    assert [role.value for role in project.collection().facts.roles] == ["solo"]


def test_a_piece_moved_over_another_inherits_nothing(folder, tmp_path):
    project = Project(tmp_path / "p.kg")
    project.build(folder, labels=tmp_path / "labels.csv")
    (folder / "b.mid").replace(folder / "a.mid")

    assert project.build(folder).pieces == 1
    assert not stated(project)


def test_deleted_files_and_shared_paths_are_reported(folder, tmp_path):
    project = Project(tmp_path / "p.kg")
    first = project.build(folder).added
    (folder / "b.mid").unlink()
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "a.mid").write_bytes(song(seed=3))

    added = project.build(folder, tmp_path / "more").added

    assert not (first.absent or first.shared)
    assert (added.absent, added.shared) == (["b.mid"], ["midi/a.mid", "more/a.mid"])


def test_another_encoding_mends_the_titles_of_known_files(folder, tmp_path):
    (folder / "a.mid").write_bytes(song(title="Этюд".encode("koi8-r").decode("latin-1")))
    project = Project(tmp_path / "p.kg")
    project.build(folder, labels=tmp_path / "labels.csv", encoding="latin-1")

    report = project.build(folder, encoding="koi8-r")

    titles = project.query("SELECT ?title { ?piece mk:embeddedTitle ?title }")
    assert [str(row.title) for row in titles] == ["Этюд"]
    assert (report.added.new_pieces, len(project.collection().pieces)) == (0, 2)
    assert ("a.mid", "Byrd") in stated(project)


def test_a_named_target_keeps_its_model_when_all_are_completed(project):
    project.remove(*(f"{style}/{n}.mid" for style in STYLES for n in range(3)))
    assert project.complete().passed_over["genre"] == "it has no gaps"
    project.complete("genre")

    assert [target.target for target in project.complete().targets] == ["genre"]


def test_new_pieces_that_no_model_serves_are_pointed_out(project, tmp_path):
    project.remove(*(f"{style}/{n}.mid" for style in STYLES for n in range(3)))
    project.complete()
    (tmp_path / "new.mid").write_bytes(song("march", 99))

    assert list(project.add(tmp_path / "new.mid").completed.passed_over) == ["genre"]


def test_a_stale_model_is_shown_wherever_it_is_used_with_the_command_that_renews_it(
    project, tmp_path
):
    project.complete("genre", group="title", precision=0.9)
    (tmp_path / "fix.csv").write_text("path,title\nwaltz/8.mid,waltz no. 9\n")
    project.add(labels=tmp_path / "fix.csv")

    [reason] = project.stale()

    assert reason in midikg("query", project.folder, "ASK {}").stderr
    assert reason in midikg("export", project.folder, "-o", tmp_path / "out.nt").stderr
    _, name, *arguments = shlex.split(reason.split("`")[1])
    assert arguments == ["--target", "genre"]
    assert "Stale" not in midikg(name, project.folder, *arguments).stderr
    options = project.collection().manifest.models["genre"].options
    assert (options.group, options.precision) == ("title", 0.9)


def test_options_that_a_method_would_ignore_are_refused(project):
    with pytest.raises(InputError, match="--inputs"):
        project.evaluate("genre", method="paper", inputs="edges")


def test_a_named_target_that_cannot_be_learned_fails_the_command(folder, tmp_path):
    Project(tmp_path / "p.kg").build(folder, labels=tmp_path / "labels.csv")

    done = midikg("complete", tmp_path / "p.kg", "--target", "composer", succeeds=False)

    assert "two different values" in done.stdout
