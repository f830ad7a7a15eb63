import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from midikg.errors import InputError
from midikg.predict import training
from midikg.predict.classifier import TargetModel, TooFewLabelsError, train, unlearnable
from midikg.predict.explain import explain
from midikg.predict.space import Space
from tests.predict.pieces import lift, played
from tests.songs import STYLES, song


@pytest.fixture(scope="module")
def model(styled, features):
    return train(features, styled[1], closed=True)


@pytest.fixture(scope="module")
def new(space):
    """One piece of each style that the space has not seen."""
    return space.features(lift(*(song(style, 1000) for style in STYLES)))


def test_new_pieces_get_their_style(model, new):
    predictions = model.predict(new)

    assert [prediction.value for prediction in predictions] == list(STYLES)
    assert sum(prediction.asserted for prediction in predictions) >= 4


@pytest.mark.parametrize("inputs", ["vector", "edges"])
def test_each_input_works_alone(styled, features, new, inputs):
    model = train(features, styled[1], inputs=inputs)

    assert [prediction.value for prediction in model.predict(new)] == list(STYLES)
    assert ("node2vec" in model.summary["heaviest_families"]) == (inputs == "vector")


def test_the_order_of_pieces_changes_no_vector_and_no_prediction(styled, space, model, new):
    graph, labels = styled
    graph = graph.take(reversed(graph.pieces))

    again = Space.fit(graph, workers=1)
    retrained = train(again.features(graph), dict(reversed(labels.items())), closed=True)

    assert np.array_equal(again.vectors, space.vectors)
    assert retrained.predict(new) == model.predict(new)


def test_stored_vectors_are_those_of_the_features_past_the_walked_sample(styled, monkeypatch):
    monkeypatch.setattr("midikg.predict.space.MAX_WALKED_PIECES", 30)
    space = Space.fit(styled[0], workers=1)

    assert np.allclose(
        space.features(styled[0].take(space.pieces)).vectors, space.vectors, atol=1e-5
    )


def test_stored_files_predict_without_numba_or_scikit_learn(space, model, new, tmp_path):
    for name, stored in {"space": space, "model": model, "graph": new.graph}.items():
        stored.save(tmp_path / name)
    script = """
import json, sys
from midikg.analysis.content import ContentGraph
from midikg.predict.classifier import TargetModel
from midikg.predict.space import Space
made = TargetModel.load("model").predict(Space.load("space").features(ContentGraph.load("graph")))
print(json.dumps([[p.confidence for p in made], list({"numba", "sklearn"} & set(sys.modules))]))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)

    assert json.loads(output) == [[p.confidence for p in model.predict(new)], []]
    assert TargetModel.load(tmp_path / "model").summary == model.summary


def test_a_model_refuses_the_features_of_another_space(styled, model):
    few = styled[0].take(styled[0].pieces[:5])

    with pytest.raises(InputError, match="another embedding"):
        model.predict(Space.fit(few, workers=1).features(few))


def test_a_class_that_the_labels_never_name_is_not_asserted(styled, features):
    labels = {piece: values for piece, values in styled[1].items() if values != ("march",)}

    model = train(features, labels)

    strangers = features.take([piece for piece in features.pieces if piece not in labels])
    assert sum(prediction.asserted for prediction in model.predict(strangers)) <= 1
    assert model.summary["coverage"] > 0.8


def test_below_four_classes_the_precision_alone_decides(styled, features, model):
    labels = {piece: values for piece, values in styled[1].items() if values[0] < "f"}

    assert not train(features, labels).summary["abstains_on_unknown_classes"]
    assert not model.summary["abstains_on_unknown_classes"]


@pytest.mark.parametrize("step", [7, 35])
def test_too_few_labels_assert_nothing_and_say_so(styled, features, step):
    model = train(features, dict(list(styled[1].items())[::step]))

    predictions = model.predict(features)
    assert len(predictions) == len(features.pieces)
    assert not any(prediction.asserted for prediction in predictions)
    assert "too few" in model.summary["note"]


def test_random_labels_assert_nothing(features):
    chance = random.Random(1)

    summary = train(features, {piece: (chance.choice("ab"),) for piece in features.pieces}).summary

    assert (summary["threshold"], summary["beats_baseline"]) == (None, False)


def test_groups_are_held_out_whole(styled, features):
    labels = styled[1]

    summary = train(features, labels, groups={p: values[0] for p, values in labels.items()}).summary

    assert summary["accuracy"] < 0.1
    assert summary["threshold"] is None


def test_a_multi_valued_target_gives_several_values(styled, features, new):
    pace = {"waltz": "quick", "etude": "quick", "blues": "slow", "chant": "slow"}
    labels = {p: (s, pace[s]) if s in pace else (s,) for p, (s,) in styled[1].items()}

    predictions = train(features, labels).predict(new)

    found = [{p.value for p in predictions if p.piece == piece} for piece in new.pieces]
    assert found == [{style, pace.get(style, style)} for style in STYLES]


def test_a_rejected_value_gives_way_to_a_suggestion(model, new):
    best = model.predict(new, exclude={new.pieces[0]: {"waltz"}})[0]

    assert best.piece == new.pieces[0]
    assert best.value != "waltz" and not best.asserted


def test_a_piece_without_notes_gets_a_suggestion_only(model, space):
    [prediction] = model.predict(space.features(lift(played([]))))

    assert prediction.value in STYLES and not prediction.asserted
    assert prediction.confidence < 0.7


def test_a_collection_that_shares_no_node_can_still_be_trained():
    graph = lift(song("waltz"), played([]))
    features = Space.fit(graph, workers=1).features(graph)

    model = train(features, {graph.pieces[0]: ("a",), graph.pieces[1]: ("b",)})

    assert [prediction.asserted for prediction in model.predict(features)] == [False, False]


def test_more_labels_than_landmarks_still_learn(styled, features, new, monkeypatch):
    monkeypatch.setattr(training, "MAX_LANDMARKS", 25)

    model = train(features, styled[1])

    assert (len(model.landmarks), model.summary["labelled"]) == (25, 70)
    assert model.summary["accuracy"] > 0.9
    assert [prediction.value for prediction in model.predict(new)] == list(STYLES)


def test_a_large_collection_is_described_in_batches_with_the_same_result(
    styled, space, monkeypatch
):
    graph, labels = styled
    monkeypatch.setattr(training, "MAX_LANDMARKS", 25)
    monkeypatch.setattr(training.weighting, "MAX_PIECES", 25)
    expected = train(space.features(graph), labels).predict(space.features(graph))
    for name in ("features.MAX_KEPT", "features.BATCH", "training.BATCH"):
        monkeypatch.setattr(f"midikg.predict.{name}", 30)
    whole, sizes = space.features(graph), []
    watched = replace(whole, describe=lambda part: sizes.append(len(part)) or whole.describe(part))

    found = train(watched, labels).predict(watched)

    assert max(sizes) <= 30 < len(graph)
    assert [p.value for p in found] == [p.value for p in expected]
    assert [p.confidence for p in found] == pytest.approx(
        [p.confidence for p in expected], abs=0.01
    )


def test_columns_that_cannot_be_learned_say_why(styled, features):
    assert "seldom recur" in unlearnable({piece: (piece,) for piece in features.pieces})
    assert unlearnable(styled[1]) is None
    with pytest.raises(TooFewLabelsError, match="two different values"):
        train(features, dict.fromkeys(features.pieces, ("same",)))
    with pytest.raises(InputError, match="between 0 and 1"):
        train(features, styled[1], precision=95)


def test_an_explanation_names_near_pieces_and_musical_reasons(styled, model, new):
    found = explain(model, new, new.pieces[0])

    assert {styled[1][piece] for piece, _ in found.neighbours} == {("waltz",)}
    assert any("3/4" in reason.label or "Flute" in reason.label for reason in found.reasons)
    assert all(reason.weight > 0 for reason in found.reasons)
    with pytest.raises(InputError, match="does not know"):
        explain(model, new, new.pieces[0], value="polka")
