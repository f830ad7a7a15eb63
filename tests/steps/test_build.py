import csv
import hashlib
import io
import json
import shutil
import zipfile

import mido
import numpy as np
import pyoxigraph as ox
import pytest

from midikg import InputError, Project, ProjectError
from midikg.embed.settings import Settings
from midikg.model.resolver import values_of
from tests.songs import STYLES, song

PREDICTED_GENRES = """SELECT ?path ?label ?confidence ?parameters ?seed ?version {
    ?piece mk:path ?path ; mk:prediction ?p .
    ?p mk:field mk:genre ; mk:value/rdfs:label ?label ; mk:confidence ?confidence ;
       prov:wasGeneratedBy [ a prov:Activity ; mk:model ?model ; mk:parameters ?parameters ;
           mk:seed ?seed ; prov:wasAssociatedWith/mk:softwareVersion ?version ] }"""


def stored(project):
    return {tuple(row) for row in project.query("SELECT ?s ?p ?o { ?s ?p ?o }")}


def test_withheld_genres_are_predicted_with_provenance(project):
    predictions = project.predictions()

    assert {p.path for p in predictions} == {f"{s}/{n}.mid" for s in STYLES for n in range(3)}
    assert all(p.value == p.path.split("/")[0].title() for p in predictions)
    rows = list(project.query(PREDICTED_GENRES))
    assert {(str(r.path), str(r.label)) for r in rows} == {(p.path, p.value) for p in predictions}
    assert json.loads(rows[0].parameters)["precision"] == 0.95


def test_only_asserted_predictions_are_plain_triples(project):
    plain = project.query(
        "SELECT ?path { GRAPH layer:predicted { ?x mk:genre ?g } ?x mk:path ?path }"
    )

    asserted = {p.path for p in project.predictions() if p.asserted}
    assert asserted
    assert {str(row.path) for row in plain} == asserted


def test_columns_that_cannot_be_learned_are_passed_over_with_a_reason(project, tmp_path):
    rows = [f"{style}/{n}.mid,{style}{n},same" for style in STYLES for n in range(8)]
    (tmp_path / "more.csv").write_text("\n".join(["path,shelf,owner", *rows]))
    project.add(labels=tmp_path / "more.csv")

    report = project.complete()

    assert [target.target for target in report.targets] == ["genre"]
    assert "no gaps" in report.passed_over["title"]
    assert "seldom recur" in report.passed_over["shelf"]
    assert "one value" in report.passed_over["owner"]


def test_a_rerun_replaces_predictions_and_leaves_stated_facts_alone(project):
    stated = set(project.to_rdflib("stated"))

    report = project.complete("Genre", seed=7)

    assert report.targets[0].labelled == 13 * len(STYLES)
    assert set(project.to_rdflib("stated")) == stated
    rows = list(project.query(PREDICTED_GENRES))
    assert len(rows) == 3 * len(STYLES)
    assert {int(row.seed) for row in rows} == {7}


def test_names_folders_and_labels_change_no_vector(built, tmp_path):
    (tmp_path / "flat").mkdir()
    for number, file in enumerate(sorted((built / "midi").rglob("*.mid"), reverse=True)):
        shutil.copy(file, tmp_path / "flat" / f"{number}.MID")
    renamed = Project(tmp_path / "renamed.kg")

    renamed.build(tmp_path / "flat")

    original = Project(built / "music.kg").vectors()
    assert list(renamed.vectors().names) == list(original.names)
    assert np.array_equal(renamed.vectors().values, original.values)


def test_embedded_text_and_labels_change_no_edge(tmp_path):
    def edges(name, title, genre):
        data = song("blues", title=title)
        (tmp_path / f"{name}.mid").write_bytes(data)
        (tmp_path / f"{name}.csv").write_text(f"path,genre\n{name}.mid,{genre}\n")
        project = Project(tmp_path / f"{name}.kg")
        project.add(tmp_path / f"{name}.mid", labels=tmp_path / f"{name}.csv")
        return [array.tolist() for array in project.collection().edges[md5(data)]]

    assert edges("a", "Moanin'", "jazz") == edges("b", "Requiem", "mass")


def test_every_learned_edge_is_in_the_export(project, tmp_path):
    matrix = project.matrix()
    edges = zip(*matrix.counts.nonzero(), strict=True)
    walked = {(matrix.pieces[row], matrix.nodes[column]) for row, column in edges}

    project.export(tmp_path / "out.nt", layers=["core", "notes", "motifs"])

    exported = {(t.subject.value, t.object.value) for t in ox.parse(path=tmp_path / "out.nt")}
    assert len(walked) > 1000
    assert walked <= exported


def md5(data):
    return hashlib.md5(data).hexdigest()


def test_identical_files_are_one_piece_and_a_bad_file_stops_nothing(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("a.mid", song())
        archive.writestr("copy/B.KAR", song())
        archive.writestr("page.mid", "<html>not found</html>")
    project = Project(tmp_path / "p.kg")

    report = project.build(tmp_path / "set.zip")

    assert project.collection().paths == {md5(song()): ["a.mid", "copy/B.KAR"]}
    assert list(report.added.skipped) == ["page.mid"]
    assert "MIDI" in report.added.skipped["page.mid"]


def test_an_unchanged_build_writes_nothing_and_a_changed_table_is_noticed(built, tmp_path):
    labels = shutil.copy(built / "labels.csv", tmp_path)
    project = Project(tmp_path / "p.kg")
    first = project.build(built / "midi", labels=labels)
    state = project.collection().state.name

    again = project.build(built / "midi", labels=labels)

    assert again.unchanged
    assert again.completed == first.completed
    assert project.collection().state.name == state
    with (tmp_path / "labels.csv").open("a") as table:
        table.write("waltz/0.mid,Waltz,\n")
    assert project.build(built / "midi", labels=labels).completed.targets[0].predicted == 14


def test_a_new_file_is_predicted_without_retraining(project):
    space = project.collection().manifest.embedding.file
    file = mido.MidiFile(file=io.BytesIO(song("march", 99)))
    file.filename = "new.mid"

    report = project.add(file)

    assert report.completed.targets[0].predicted == 1
    assert [p.value for p in project.predictions() if p.path == "new.mid"] == ["March"]
    assert project.collection().manifest.embedding.file == space
    assert all(n.path.startswith("march/") for n in project.similar("new.mid", 3))
    assert len(project.vectors().names) == 81
    assert project.to_mido("new.mid").tracks[1][1].note == file.tracks[1][1].note


def test_the_store_agrees_with_the_export_after_every_kind_of_change(project, tmp_path):
    (tmp_path / "new.mid").write_bytes(song("chant", 50))
    (tmp_path / "fix.csv").write_text("path,genre\nblues/0.mid,Jazz\nblues/5.mid,Jazz\n")
    changes = [
        lambda: project.add(tmp_path / "new.mid"),
        lambda: project.add(labels=tmp_path / "fix.csv"),
        lambda: project.decide("waltz/0.mid", "genre", "Ländler", "accepted"),
        lambda: project.complete("genre"),
        lambda: project.remove("etude/1.mid"),
    ]
    for change in changes:
        before = stored(project)
        change()
        assert stored(project) != before
        assert stored(project) == set(project.to_rdflib())
        assert sum(project.info().layers.values()) == len(stored(project))


def test_a_removed_piece_leaves_nothing_and_makes_results_stale(project):
    piece = project.collection().piece_named("waltz/7.mid")
    assert not project.stale()

    assert project.remove("waltz/7.mid") == ["waltz/7.mid"]

    assert not [triple for triple in stored(project) if piece in "".join(triple)]
    assert "waltz/7.mid" not in {n.path for n in project.similar("waltz/8.mid", 80)}
    assert len(project.stale()) == 2
    project.embed()
    project.complete()
    assert not project.stale()


def test_build_lets_an_edited_file_replace_itself_and_add_keeps_both(tmp_path):
    folder = tmp_path / "midi"
    folder.mkdir()
    (folder / "a.mid").write_bytes(song(seed=1))
    (folder / "b.mid").write_bytes(song(seed=2))
    (tmp_path / "labels.csv").write_text("path,composer\na.mid,Byrd\n")
    project = Project(tmp_path / "p.kg")
    project.build(folder, labels=tmp_path / "labels.csv")
    (folder / "a.mid").write_bytes(song(seed=3))
    (folder / "b.mid").rename(folder / "c.mid")

    assert project.build(folder).added.changed == ["a.mid"]

    assert project.collection().paths == {
        md5(song(seed=3)): ["a.mid"],
        md5(song(seed=2)): ["c.mid"],
    }
    assert values_of(project.collection().facts.stated) == {
        "composer": {md5(song(seed=3)): ("Byrd",)}
    }
    (folder / "a.mid").write_bytes(song(seed=4))
    assert project.add(folder).pieces == 3


def test_a_saved_model_predicts_in_another_project(project, tmp_path):
    (tmp_path / "x.mid").write_bytes(song("etude", 70))
    other = Project(tmp_path / "other.kg")
    other.add(tmp_path / "x.mid")

    assert project.save_model(tmp_path / "genre.model") == ["genre"]
    other.apply_model(tmp_path / "genre.model")

    assert [(p.target, p.value) for p in other.predictions()] == [("genre", "Etude")]
    with pytest.raises(InputError, match="not a file from"):
        other.apply_model(tmp_path / "x.mid")


def test_explain_names_labelled_neighbours_and_reasons(project):
    [why] = project.explain("chant/0.mid")

    assert (why.target, why.value, why.known) == ("genre", "Chant", ())
    assert why.neighbours[0].values == ("Chant",)
    assert all(reason.label and reason.weight > 0 for reason in why.reasons)


def test_the_papers_vectors_and_test_are_in_the_api(project, tmp_path, monkeypatch):
    stored = project.collection().state.name
    brief = Settings(dimensions=8, walks=2)
    monkeypatch.setattr("midikg.predict.paper.significance.REPEATS", 1)

    made = project.embed_with(brief, variant="programs")
    compared = project.compare("tempo", "tempo", target="genre")

    assert list(made.vectors.names) == list(project.vectors().names)
    assert made.vectors.values.shape == (80, 8)
    assert compared.first == compared.second > 0
    edges = project.write_edge_list(tmp_path / "a.edgelist")
    assert edges == len((tmp_path / "a.edgelist").read_text().splitlines())
    assert project.collection().state.name == stored
    with pytest.raises(InputError, match="not of PyKEEN's"):
        project.embed_with("TransE", variant="notes")


def test_info_reads_no_table(project, monkeypatch):
    project.remove("waltz/7.mid")
    notes = sum(piece.note_count for piece in project.collection().pieces.values())
    monkeypatch.setattr("midikg.storage.state.State.read", None)

    info = Project(project.folder).info()

    assert (info.pieces, info.notes, info.fields[0].stated) == (79, notes, 64)


def test_a_mistake_is_refused_before_a_folder_is_made(built, tmp_path):
    project = Project(tmp_path / "p.kg")
    with pytest.raises(InputError, match="no labels have a column 'mood'; there are genre, title"):
        project.build(built / "midi", labels=built / "labels.csv", targets="mood")
    with pytest.raises(InputError, match=r"works\.tsv"):
        project.build(built / "midi", catalogues="works.tsv")
    with pytest.raises(ProjectError, match="not a midikg project"):
        project.info()
    assert not (tmp_path / "p.kg").exists()


@pytest.mark.parametrize("method", ["build", "add"])
def test_a_first_attempt_that_fails_leaves_no_folder(tmp_path, method):
    (tmp_path / "junk.mid").write_text("not music")
    (tmp_path / "empty").mkdir()

    for folder in ("deep/p.kg", "empty"):
        with pytest.raises(InputError, match="no readable MIDI"):
            getattr(Project(tmp_path / folder), method)(tmp_path / "junk.mid")

    assert sorted(path.name for path in tmp_path.rglob("*")) == ["empty", "junk.mid"]


def test_an_interrupted_first_build_keeps_only_the_answers_of_services(tmp_path, monkeypatch):
    def fetch_then_stop(edit, *_):
        (edit.state.folder / "cache").mkdir()
        (edit.state.folder / "cache" / "answer").write_text("slowly fetched")
        raise KeyboardInterrupt

    monkeypatch.setattr("midikg.steps.linking.link", fetch_then_stop)
    (tmp_path / "a.mid").write_bytes(song())
    project = Project(tmp_path / "p.kg")

    with pytest.raises(KeyboardInterrupt):
        project.build(tmp_path / "a.mid", catalogues="http://127.0.0.1/never-asked")

    with pytest.raises(ProjectError, match="not a midikg project"):
        project.info()
    assert project.add(tmp_path / "a.mid").pieces == 1
    assert (tmp_path / "p.kg" / "cache" / "answer").exists()


def test_linked_composers_become_labels_on_real_files(corpora, tmp_path):
    with (corpora / "classical" / "labels.csv").open(encoding="utf-8") as table:
        rows = [r for r in csv.DictReader(table) if r["composer"] in ("Bach", "Chopin")][::5]
    blanked = {row["path"] for row in rows[::3]}
    with (tmp_path / "labels.csv").open("w", encoding="utf-8", newline="") as table:
        writer = csv.writer(table)
        writer.writerow(["path", "composer"])
        for row in rows:
            (tmp_path / "midi" / row["path"]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(corpora / "classical" / row["path"], tmp_path / "midi" / row["path"])
            writer.writerow([row["path"], "" if row["path"] in blanked else row["composer"]])
    project = Project(tmp_path / "p.kg")

    report = project.build(
        tmp_path / "midi",
        labels=tmp_path / "labels.csv",
        catalogues=corpora / "linking" / "musicbrainz-works" / "bach-bwv.tsv",
        targets="composer",
        evidence="music",
    )

    linked = values_of(project.collection().facts.linked)["composer"]
    assert set(linked.values()) == {("Bach",)}
    assert report.completed.targets[0].labelled == len(rows) - len(blanked) + len(linked)
    assert all(link.source_label.startswith("Bach/") for link in project.links())
    right = [p.path.startswith(p.value) for p in project.predictions()]
    assert sum(right) > len(right) / 2
