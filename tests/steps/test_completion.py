"""What a whole project asserts, suggests and says about its own accuracy."""

import shutil

import pytest

from midikg import Project
from midikg.cli.summaries import print_completion
from midikg.predict import classifier

KNOWN, STRANGE = ("waltz", "blues", "march"), ("chant", "etude")


def table(folder, styles, numbers):
    rows = [f"{style}/{number}.mid,{style}" for style in styles for number in numbers]
    (folder / "kinds.csv").write_text("\n".join(["path,kind", *rows]))
    return folder / "kinds.csv"


def asserted_styles(project):
    return {it.path.split("/")[0] for it in project.predictions("kind") if it.asserted}


def test_strangers_are_not_asserted_and_the_report_does_not_vouch_for_them(
    project, tmp_path, capsys
):
    project.add(labels=table(tmp_path, KNOWN, range(3, 16)))

    print_completion(report := project.complete("kind"))

    [target] = report.targets
    assert set() < asserted_styles(project) <= set(KNOWN)
    assert (target.accuracy, target.expected_accuracy) == (1, pytest.approx(9 / 41, abs=0.1))
    assert "100%" not in (said := capsys.readouterr().out) and "unlike" in said
    assert len([item for item in project.review_queue() if item.field == "kind"]) < 9


def test_strangers_are_not_asserted_when_added_later_or_by_a_saved_model(built, tmp_path):
    folder = tmp_path / "midi"
    for style in KNOWN:
        shutil.copytree(built / "midi" / style, folder / style)
    project, other = Project(tmp_path / "p.kg"), Project(tmp_path / "other.kg")
    project.build(folder, labels=table(tmp_path, KNOWN, range(16)), targets="kind")
    project.save_model(tmp_path / "model")

    for it in (project, other):
        it.add(built / "midi")
    other.apply_model(tmp_path / "model")

    assert len(project.predictions("kind")) >= 32 and not asserted_styles(project)
    assert asserted_styles(other) == set(KNOWN)
    saved = (tmp_path / "model").read_bytes()
    assert not any(piece.encode() in saved for piece in project.collection().paths)


def test_two_examples_suggest_nothing_but_a_named_target_lists_its_best_values(project, tmp_path):
    project.add(labels=table(tmp_path, KNOWN[:2], [3]))

    assert "kind" in project.complete().passed_over
    project.complete("kind")

    assert len(project.predictions("kind")) == 78
    assert not [item for item in project.review_queue() if item.field == "kind"]


def test_a_model_is_learned_again_only_if_what_it_is_made_of_has_changed(
    project, tmp_path, monkeypatch
):
    learned, learn = [], classifier.learn_kernel
    monkeypatch.setattr(classifier, "learn_kernel", lambda *it: learned.append(1) or learn(*it))

    project.complete("genre")
    assert not learned

    (tmp_path / "one.csv").write_text("path,genre\nwaltz/5.mid,Blues\n")
    project.add(labels=tmp_path / "one.csv")
    project.complete("genre")
    assert len(learned) == 1
