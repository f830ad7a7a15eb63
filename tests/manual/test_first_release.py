"""What the manual of 0.1.0 showed keeps working."""

import shutil

import pytest
import typer

from midikg import Project
from midikg.cli.main import app

OPTIONS = {
    "add": "--labels --strict --encoding --workers --scheduler",
    "build": "--labels --catalogue --target --group --precision --closed --seed --strict "
    "--encoding --workers --scheduler",
    "compare": "--target --group --seed --workers --format",
    "complete": "--target --group --method --precision --closed --seed --model --workers "
    "--scheduler",
    "demo": "--workers",
    "embed": "--output -o --edges --method --variant --include --exclude --dimensions --walks "
    "--walk-length --window --epochs --negatives --p --q --learning-rate --seed "
    "--workers",
    "evaluate": "--target --group --folds --method --variant --inputs --unseen --precision "
    "--closed --seed --report --workers --format",
    "explain": "--target --format",
    "export": "--output -o --layer --base --shards --workers --scheduler",
    "info": "--format",
    "inspect": "--format --strict --encoding",
    "link": "--catalogue --method --output -o --review --reference --refresh",
    "load": "",
    "match": "--output -o --review --decisions --reference --method --cache --refresh",
    "ontology": "--output -o --shapes",
    "predictions": "--target --format",
    "publish": "--layer --base --force",
    "query": "--format",
    "remove": "",
    "roles": "--format --model --threshold --extract --output -o --descriptors --raw --train "
    "--evaluate --method --descriptor-set --notes-only --group --folds --seed",
    "save-model": "--output -o",
    "serve": "--port --host --base --review --timeout --memory --allow-origin",
    "similar": "--count -n --format",
    "to-midi": "--output -o --piece",
    "to-rdf": "--output -o --strict --encoding",
    "unlink": "",
    "unload": "",
    "validate": "--examples --workers --format",
}
METHODS = """
add apply_model build collection compare complete decide embed embed_with evaluate explain export
import_review_table info layers link link_counts links load predictions publish query remove
review_queue save_model score_links similar stale stream_query to_mido to_rdflib undo unlink unload
vectors write_edge_list write_review_table
"""


@pytest.fixture(autouse=True)
def workplace(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(built / "midi/waltz/0.mid", "song.mid")


def test_commands_options_and_methods():
    commands = typer.main.get_command(app).commands

    for name, options in OPTIONS.items():
        assert set(options.split()) <= {o for it in commands[name].params for o in it.opts}, name
    assert set(METHODS.split()) <= set(dir(Project))


def test_single_files():
    from midikg import convert
    from midikg.steps.validating import validate

    convert.write_rdf("song.mid", "song.ttl")

    assert validate("song.ttl").conforms
    assert convert.to_midi(convert.to_rdf("song.mid")).tracks
    assert list(convert.to_midi_files("song.ttl").values()) == [convert.to_midi_bytes("song.ttl")]
    assert convert.inspect("song.mid").notes == len(convert.load("song.mid").notes)


def test_matching(tmp_path):
    from midikg.linking.jobs import match

    for name in ("mine.csv", "works.csv"):
        (tmp_path / name).write_text('title,composer\n"Toccata and Fugue, BWV 565",J. S. Bach\n')

    result = match("mine.csv", "works.csv")

    [link] = (*result.links, *result.candidates)
    assert all((link.source_label, link.target, link.explanation))
    assert not (result.unmatched or result.scores)


def test_embedding(tmp_path):
    from midikg.embed.settings import LinkSettings, Settings
    from midikg.embed.sources import embed

    (tmp_path / "people.ttl").write_text("<a:ann> a <a:Person> ; <a:knows> <a:bo>, <a:cy> .")

    vectors = embed("people.ttl", Settings(dimensions=64), exclude=["rdf:type"]).vectors

    assert vectors.neighbours(5).keys() == {"a:ann", "a:bo", "a:cy"}
    assert LinkSettings("TransE").model == "TransE"


def test_roles():
    """The tests of the roles call these in the ways that the manual shows."""
    from midikg.convert import load
    from midikg.predict.roles import descriptors, evaluation, extraction, labels, learning, model

    score = load("song.mid")
    parts = model.predict_roles(score)

    assert list(parts.to_frame()) == ["track", "channel", "role", "confidence", "asserted"]
    assert extraction.extract_role(score, "melody").startswith(b"MThd")
    assert descriptors.describe_parts(score).shape == (len(parts), len(descriptors.DESCRIPTORS))
    assert learning.Settings(method="knn").method == "knn"
    others = evaluation.evaluate, evaluation.evaluate_model, labels.read_labelled_files
    assert all(map(callable, (*others, learning.train, model.load_model, model.save_model)))
