import random
from dataclasses import replace
from statistics import fmean

import pytest

from midikg.model.options import LearningOptions
from midikg.predict import classifier, judging, neighbourhoods
from midikg.predict.classifier import TargetModel, train
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.targets import TooFewLabelsError, unlearnable
from tests.predict.pieces import packed, played
from tests.songs import STYLES, song

CLOSED = LearningOptions(closed=True)


@pytest.fixture(scope="module")
def model(styled, features, new):
    return train(features, styled[1], list(new))


def test_new_pieces_get_their_style(model, new):
    guesses = list(model.guesses(new))

    assert [guess.value for guess in guesses] == list(STYLES)
    assert sum(guess.asserted for guess in guesses) >= 4


@pytest.mark.parametrize("inputs", ["vector", "edges"])
def test_each_input_works_alone(styled, features, new, inputs):
    model = train(features, styled[1], list(new), inputs=inputs)

    assert [guess.value for guess in model.guesses(new)] == list(STYLES)
    assert any(model.kernel.weights[:-2]) == (inputs == "edges")


def test_the_order_of_pieces_changes_no_prediction(styled, features, model, new):
    again = train(features, dict(reversed(styled[1].items())), list(reversed(new)))

    assert list(again.guesses(new)) == list(model.guesses(new))


def test_a_stored_model_gives_later_pieces_the_same_opinions(
    styled, features, model, new, tmp_path
):
    train(features, styled[1], options=CLOSED).save(tmp_path / "model")

    later = TargetModel.load(tmp_path / "model").asked_about(list(new), features)

    for piece in [*new, *styled[1]]:
        ours, theirs = (it.opinion(piece).candidates[0] for it in (later, model))
        assert (ours.value, ours.score) == (theirs.value, pytest.approx(theirs.score, abs=1e-3))


def test_a_wrong_label_gets_the_held_out_opinion_and_the_lowest_score(styled, features):
    wrong = next(iter(styled[1]))

    model = train(features, styled[1] | {wrong: ("march",)})

    opinion = model.opinion(wrong)
    assert (opinion.candidates[0].value, opinion.stated[0].value) == ("waltz", "march")
    assert opinion.stated[0].confidence < 0.1 < 0.8 < opinion.candidates[0].confidence
    assert min(styled[1], key=lambda piece: model.opinion(piece).stated[0].score) == wrong


def test_a_removed_piece_leaves_neither_its_hash_nor_its_value(styled, features, new, tmp_path):
    gone = next(iter(styled[1]))
    model = train(features, styled[1] | {gone: ("secret",)})

    model.without({gone}).save(tmp_path / "model")

    assert b"secret" not in (stored := (tmp_path / "model").read_bytes())
    assert gone.encode() not in stored
    left = TargetModel.load(tmp_path / "model").asked_about(list(new), features)
    assert [guess.value for guess in left.guesses(new)] == list(STYLES)
    assert all(left.opinion(p).stated == model.opinion(p).stated for p in list(styled[1])[1:])


@pytest.mark.parametrize("step", [7, 35])
def test_too_few_labels_assert_nothing_and_say_so(styled, features, step):
    labels = dict(list(styled[1].items())[::step])
    others = [piece for piece in styled[1] if piece not in labels]

    model = train(features, labels, others)

    assert [guess.asserted for guess in model.guesses(others)] == [False] * len(others)
    assert "too few" in model.record.note


def test_random_labels_assert_nothing(styled, features):
    chance = random.Random(1)

    record = train(features, {piece: (chance.choice("ab"),) for piece in styled[1]}).record

    assert (record.coverage, record.beats_baseline) == (0, False)


def test_groups_are_held_out_whole(styled, features):
    labels = styled[1]

    record = train(features, labels, groups={p: values[0] for p, values in labels.items()}).record

    assert record.accuracy < 0.1
    assert not record.coverage


def test_a_multi_valued_target_gives_several_values(styled, features, new):
    pace = {"waltz": "quick", "etude": "quick", "blues": "slow", "chant": "slow"}
    labels = {p: (s, pace[s]) if s in pace else (s,) for p, (s,) in styled[1].items()}

    model = train(features, labels, list(new))

    found = [{guess.value for guess in model.guesses([piece])} for piece in new]
    assert found == [{style, pace.get(style, style)} for style in STYLES]


def test_a_rejected_value_gives_way_to_a_suggestion(model, new):
    waltz = next(iter(new))

    [guess] = model.guesses([waltz], {waltz: {"waltz"}})

    assert guess.value != "waltz" and not guess.asserted


def test_a_piece_without_notes_gets_a_suggestion_only(styled, embedding):
    silent = packed(played([]))

    model = train(embedding.features(styled[0] | silent), styled[1], list(silent), options=CLOSED)

    [guess] = model.guesses(silent)
    assert guess.value in STYLES and not guess.asserted
    assert guess.confidence < 0.7


def test_a_collection_that_shares_no_motif_can_still_be_trained():
    graph = packed(song("waltz"), played([]), played([(0, 1, 60, 1, 0)]))
    one, other, third = graph

    model = train(PieceEmbedding.fit(graph).features(graph), {one: ("a",), other: ("b",)}, [third])

    assert not any(guess.asserted for guess in model.guesses(graph))


def test_every_label_counts_in_a_collection_of_many_neighbourhoods(
    styled, features, new, monkeypatch
):
    monkeypatch.setattr(neighbourhoods, "MAX_LABELLED", 20)
    monkeypatch.setattr(judging, "MAX_UNLABELLED", 1)
    sizes = []
    watched = replace(features, graph=Watched(features.graph))
    solve = judging.Panel.solve
    monkeypatch.setattr(
        judging.Panel, "solve", lambda it: sizes.append(it.truth.shape) or solve(it)
    )

    model = train(watched, styled[1], list(new))

    assert {rows for rows, _ in sizes} == {20}
    assert watched.graph.read == {*styled[1], *new}
    assert fmean(model.opinion(piece).stated[0].score for piece in styled[1]) > 0.7
    assert [guess.value for guess in model.guesses(new)] == list(STYLES)


def test_a_changed_label_solves_only_its_neighbourhoods_again(
    styled, features, new, monkeypatch, tmp_path
):
    monkeypatch.setattr(neighbourhoods, "MAX_LABELLED", 12)
    # As in a large collection, whose sample for the kernel lacks most pieces.
    monkeypatch.setattr(classifier, "learn_kernel", lambda first, *_: first)
    labels, solves, solve = dict(styled[1]), [], judging.Panel.solve
    last = max(labels)
    train(features, labels | {last: ("odd",)}, list(new)).save(tmp_path / "model")
    one, other = [piece for piece in sorted(labels) if labels[piece] == labels[last]][-2:]
    labels[one] = ("odd",)
    afresh = train(features, labels, list(new))
    monkeypatch.setattr(judging.Panel, "solve", lambda it: solves.append(it) or solve(it))

    again = train(features, labels, list(new), earlier=TargetModel.load(tmp_path / "model").solved)

    assert other == last
    assert 0 < len(solves) < len(afresh.solved.names)
    assert [again.opinion(it) for it in again.rows] == [afresh.opinion(it) for it in afresh.rows]


class Watched(dict):
    def __init__(self, graph):
        super().__init__(graph)
        self.read = set()

    def __getitem__(self, piece):
        self.read.add(piece)
        return super().__getitem__(piece)


def test_there_can_be_more_values_than_a_neighbourhood_has_pieces(styled, embedding, monkeypatch):
    monkeypatch.setattr(neighbourhoods, "MAX_LABELLED", 20)
    copies = {f"copy {number}": edges for number, edges in enumerate(styled[0].values())}
    labels = {piece: (f"song {number}",) for number, piece in enumerate(styled[0])}

    model = train(embedding.features(styled[0] | copies), labels, list(copies))

    named = [guess.value for guess in model.guesses(copies)]
    assert fmean(value == f"song {number}" for number, value in enumerate(named)) > 0.9


@pytest.mark.parametrize(
    ("field", "values", "reason"),
    [
        ("name", map(str, range(30)), "seldom recur"),
        ("number", "123" * 10, "identifiers"),
        ("source", ["Op. 10", "Op. 28", "BWV 846"] * 10, "identifiers"),
        ("genre", "ab" * 4, "only 8 pieces"),
        ("genre", "a" * 30, "only one value"),
    ],
)
def test_columns_that_cannot_be_learned_say_why(field, values, reason):
    assert reason in unlearnable(field, {str(n): (value,) for n, value in enumerate(values)})


def test_years_and_grades_are_no_identifiers():
    for values in (["1984", "1999"], ["Grade 1", "Grade 2"]):
        assert unlearnable("kind", {str(n): (it,) for n, it in enumerate(values * 9)}) is None


def test_one_value_cannot_be_learned(styled, features):
    with pytest.raises(TooFewLabelsError, match="two different values"):
        train(features, dict.fromkeys(styled[1], ("same",)))
