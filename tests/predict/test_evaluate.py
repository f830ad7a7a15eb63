import json

import pytest
from sklearn.metrics import accuracy_score, f1_score

from benchmarks.tasks import load_task, packed
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.evaluate import cross_validate
from midikg.predict.methods import DefaultMethod
from midikg.predict.opinions import Guess
from midikg.predict.targets import TooFewLabelsError


def guess(labels, test, **options):
    """Name one of two styles by the piece's hash."""
    return [Guess(piece, "waltz" if piece < "8" else "blues", 0.6, False) for piece in test]


def test_figures_match_scikit_learn(styled):
    result = cross_validate(styled[1], guess)

    figures = json.loads(json.dumps(result.to_dict()))
    pairs = [o.truth[0] for o in result.outcomes], [o.best.value for o in result.outcomes]
    assert figures["accuracy"] == pytest.approx(accuracy_score(*pairs))
    assert figures["macro_f1"] == pytest.approx(f1_score(*pairs, average="macro"))
    assert figures["calibration_error"] == pytest.approx(0.6 - figures["accuracy"])
    assert sum(cell["pieces"] for cell in figures["confusion"]) == 70
    assert [fold["pieces"] for fold in figures["folds"]] == [14] * 5


def test_a_group_stays_in_one_fold(styled):
    groups = dict.fromkeys(list(styled[1])[:6], "one artist")

    result = cross_validate(styled[1], guess, groups=groups)

    assert len({outcome.fold for outcome in result.outcomes if outcome.piece in groups}) == 1


@pytest.mark.parametrize("unseen", [False, True])
def test_unseen_pieces_take_no_part_in_the_embedding(styled, monkeypatch, unseen):
    graph, labels = styled
    folds = {piece: "ab"[row % 2] for row, piece in enumerate(graph)}
    fit, embedded = PieceEmbedding.fit, []

    def watched(graph, settings, **options):
        embedded.append({folds[piece] for piece in graph})
        return fit(graph, settings, **options)

    monkeypatch.setattr(PieceEmbedding, "fit", watched)

    result = cross_validate(labels, DefaultMethod(graph), folds=folds, unseen=unseen)

    assert sorted(embedded, key=min) == ([{"a"}, {"b"}] if unseen else [{"a", "b"}])
    assert result.accuracy == 1


def test_one_group_cannot_be_cross_validated(styled):
    with pytest.raises(TooFewLabelsError, match="one fold"):
        cross_validate(styled[1], guess, groups=dict.fromkeys(styled[1], "all"))


def test_real_genres_are_told_apart(corpora):
    task = load_task(corpora, "genre8-genre")

    method = DefaultMethod(packed(task.files))
    result = cross_validate(task.labels, method, groups=task.groups, folds=task.folds)

    assert result.accuracy > 0.6
