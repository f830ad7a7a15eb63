import json

import pytest
from sklearn.metrics import accuracy_score, f1_score

from benchmarks.tasks import load_task
from midikg.analysis.content import ContentGraph
from midikg.predict.classifier import Prediction, TooFewLabelsError
from midikg.predict.evaluate import evaluate
from midikg.predict.space import Space
from tests.predict.pieces import lift, rearranged
from tests.songs import song


def guess(graph, labels, test, **options):
    """Name one of two styles by the piece's hash."""
    return [Prediction(piece, "waltz" if piece < "8" else "blues", 0.6, False) for piece in test]


def test_figures_match_scikit_learn(styled):
    result = evaluate(*styled, method=guess)

    figures = json.loads(json.dumps(result.to_dict()))
    pairs = [o.truth[0] for o in result.outcomes], [o.best.value for o in result.outcomes]
    assert figures["accuracy"] == pytest.approx(accuracy_score(*pairs))
    assert figures["macro_f1"] == pytest.approx(f1_score(*pairs, average="macro"))
    assert figures["calibration_error"] == pytest.approx(0.6 - figures["accuracy"])
    assert sum(cell["pieces"] for cell in figures["confusion"]) == 70
    assert [fold["pieces"] for fold in figures["folds"]] == [14] * 5


def test_groups_stay_in_one_fold(styled):
    versions = lift(*(rearranged(song("blues", 500), semitones) for semitones in range(5)))
    labels = styled[1] | dict.fromkeys(versions.pieces, ("blues",))
    groups = dict.fromkeys(styled[0].pieces[:6], "one artist") | dict.fromkeys(versions.pieces, "a")

    result = evaluate(
        ContentGraph.concat([styled[0], versions]), labels, groups=groups, method=guess
    )

    folds = {outcome.piece: outcome.fold for outcome in result.outcomes}
    assert len({folds[piece] for piece in versions.pieces}) == 1
    assert len({folds[piece] for piece in styled[0].pieces[:6]}) == 1


@pytest.mark.parametrize("unseen", [False, True])
def test_unseen_pieces_take_no_part_in_the_embedding(styled, monkeypatch, unseen):
    graph, labels = styled
    folds = {piece: "ab"[row % 2] for row, piece in enumerate(graph.pieces)}
    fit, embedded = Space.fit, []

    def watched(graph, **options):
        embedded.append({folds[piece] for piece in graph.pieces})
        return fit(graph, **options)

    monkeypatch.setattr(Space, "fit", watched)

    result = evaluate(graph, labels, folds=folds, unseen=unseen)

    assert embedded == ([{"b"}, {"a"}] if unseen else [{"a", "b"}])
    assert result.accuracy == 1


def test_one_group_cannot_be_cross_validated(styled):
    with pytest.raises(TooFewLabelsError, match="one fold"):
        evaluate(*styled, groups=dict.fromkeys(styled[1], "all"))


def test_real_genres_are_told_apart(corpora):
    task = load_task(corpora, "genre8-genre")

    graph = lift(*task.files.values())
    result = evaluate(graph, task.labels, groups=task.groups, folds=task.folds)

    assert result.accuracy > 0.6
