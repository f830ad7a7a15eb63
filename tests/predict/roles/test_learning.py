from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import accuracy_score, f1_score
from sklearn.neighbors import KNeighborsClassifier

from midikg.errors import InputError
from midikg.predict.roles import BASS, HARMONY, MELODY, MELODY_SOLO, ROLES, SOLO, learning
from midikg.predict.roles.evaluation import compare, evaluate
from midikg.predict.roles.examples import make_examples
from midikg.predict.roles.labels import UNLABELLED, read_labelled_files
from midikg.predict.roles.learning import Settings, assign_folds, cross_validate, train
from midikg.predict.roles.model import load_model, model_name, predict_roles, save_model
from midikg.predict.roles.paper import Neighbours, descriptor_columns, forward_selection
from midikg.predict.roles.perceptron import scaled_conjugate_gradient
from midikg.predict.roles.trees import fit_trees
from tests.predict.roles.bands import band, on_channel, score_of

UNSEEN = band(99)


@pytest.fixture(scope="module")
def notes_model(bands):
    return train(bands, Settings(notes_only=True))


@pytest.mark.parametrize("method", ["default", "mlp", "knn"])
def test_a_trained_model_names_new_parts_and_survives_saving(method, bands, notes_model, tmp_path):
    model = notes_model if method == "default" else train(bands, Settings(method))
    save_model(model, tmp_path / "mine.model")
    loaded, score = load_model(tmp_path / "mine.model"), score_of(*UNSEEN.values())
    assert [part.role for part in predict_roles(score, model)] == list(UNSEEN)
    assert predict_roles(score, loaded) == predict_roles(score, model)
    assert model_name(loaded) == model_name(model) != model_name()


def test_notes_only_ignores_programs_and_channels(notes_model):
    disguised = [on_channel(notes, 9) for notes in UNSEEN.values()]
    plain = notes_model.confidences(score_of(*UNSEEN.values(), programs={0: 33, 2: 73}))
    assert np.array_equal(notes_model.confidences(score_of(*disguised)), plain)


def test_the_order_of_the_table_changes_no_weight(bands, notes_model):
    assert model_name(train(bands[::-1], Settings(notes_only=True))) == model_name(notes_model)


def test_splicing_teaches_a_class_that_the_table_lacks(notes_model):
    lead = UNSEEN["melody"] + on_channel(UNSEEN["solo"], 0)
    score = score_of(lead, UNSEEN["harmony"], UNSEEN["bass"], UNSEEN["drums"])
    assert predict_roles(score, notes_model)[0].role == "melody+solo"


def test_a_splice_replaces_the_melody_and_the_solo(bands):
    whole, *_, spliced = make_examples(bands[0], seed=0)
    assert whole.roles.tolist() == bands[0].roles.tolist()
    assert spliced.roles[spliced.weights > 0].tolist() == [MELODY_SOLO]
    assert not {MELODY, SOLO} & set(spliced.roles)


def test_which_parts_are_labelled_changes_no_feature(bands):
    bare = replace(bands[0], roles=np.full(5, UNLABELLED))
    labelled, unlabelled = (make_examples(file, 0)[0].features for file in (bands[0], bare))
    assert np.array_equal(labelled.own, unlabelled.own)
    assert np.array_equal(labelled.relations, unlabelled.relations)


def test_each_fold_is_predicted_by_a_model_that_saw_none_of_its_groups(bands, monkeypatch):
    seen, fit = [], learning._fit

    def spy(files, *rest):
        seen.append({file.group for file in files})
        return fit(files, *rest)

    monkeypatch.setattr(learning, "_fit", spy)
    folds = assign_folds(bands, 3)
    cross_validate(bands, folds, Settings("knn"))
    assert seen == [{group for group in folds if folds[group] != fold} for fold in range(3)]


def test_shuffled_labels_score_near_chance_even_with_forward_selection(bands):
    chance = np.random.default_rng(0)
    shuffled = [replace(file, roles=chance.permutation(file.roles)) for file in bands]
    assert evaluate(bands, Settings("knn", "forward"), folds=2).accuracy > 0.9
    assert evaluate(shuffled, Settings("knn", "forward"), folds=2).accuracy < 0.4


def test_the_scores_agree_with_scikit_learn(bands):
    chance = np.random.default_rng(0)
    confidences = [np.eye(6)[file.roles] * 0.4 + chance.random((5, 6)) * 0.6 for file in bands]
    truth = np.concatenate([file.roles for file in bands])
    predicted = np.vstack(confidences).argmax(axis=1)
    result = compare(bands, confidences)
    assert result.accuracy == accuracy_score(truth, predicted) < 1
    assert result.macro_f1 == pytest.approx(
        f1_score(truth, predicted, labels=np.unique(truth), average="macro")
    )
    assert result.confusion["bass"]["solo"] == np.sum((truth == BASS) & (predicted == SOLO))


def test_an_unlabelled_part_can_outrank_the_melody(bands):
    file = replace(bands[0], roles=np.array([MELODY, UNLABELLED, HARMONY, BASS, BASS]))
    confidences = np.eye(6)[[MELODY, MELODY, HARMONY, BASS, BASS]] * [[0.8], [0.9], [1], [1], [1]]
    result = compare([file], [confidences])
    assert (result.parts, result.accuracy, result.melody_first) == (4, 1, 0)


@pytest.mark.parametrize("present", [(0, 1, 3, 5), (1, 4)])
def test_trees_learn_as_well_as_scikit_learns(present):
    rows = np.random.default_rng(0).standard_normal((3000, 20), np.float32)
    labels = np.take(present, (rows[:, 0] + rows[:, 1] ** 2 / 2).astype(int), mode="wrap")
    booster = HistGradientBoostingClassifier(
        max_depth=4, max_features=0.1, max_bins=32, l2_regularization=3, random_state=0
    )
    theirs = booster.fit(rows[:2000], labels[:2000]).score(rows[2000:], labels[2000:])
    trees = fit_trees(rows[:2000], labels[:2000], classes=len(ROLES), seed=0)
    ours = trees.probabilities(rows[2000:])
    assert np.mean(ours.argmax(axis=1) == labels[2000:]) > max(theirs - 0.03, 0.7)
    assert ours[:, present].sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_neighbours_vote_as_in_scikit_learn():
    chance = np.random.default_rng(0)
    rows, labels, queries = chance.random((200, 4)), np.arange(200) % 6, chance.random((30, 4))
    theirs = KNeighborsClassifier(7).fit(rows, labels).predict_proba(queries)
    ours = Neighbours(rows, labels, np.array([7])).probabilities(queries)
    assert ours == pytest.approx(theirs, abs=1e-4)


def test_scaled_conjugate_gradient_finds_the_floor_of_rosenbrocks_valley():
    from scipy.optimize import rosen, rosen_der

    steps = scaled_conjugate_gradient(lambda w: (rosen(w), rosen_der(w)), np.array([-1.2, 1.0]))
    *_, last = islice(steps, 300)
    assert last == pytest.approx([1, 1], abs=1e-3)


def test_forward_selection_adds_the_best_until_nothing_helps():
    worth = [0.1, 0.5, 0.0, -0.2, 0.3]
    chosen = forward_selection(lambda columns: sum(worth[c] for c in columns), list(range(5)))
    assert chosen == [0, 1, 4]


def test_descriptor_sets_are_numbered_from_one():
    assert descriptor_columns("TI+p") == list(range(9))
    assert descriptor_columns("24, 37") == [23, 36]
    assert descriptor_columns("published-mlp") == [0, 1, 3, 4, 6, 7, 8, 14, 17, 23, 30, 33]
    with pytest.raises(InputError, match="not a descriptor set"):
        descriptor_columns("38")


def test_too_few_labels_are_refused(bands):
    with pytest.raises(InputError, match="cannot make 5 folds from 2 groups"):
        evaluate(bands[:4])
    with pytest.raises(InputError, match="two roles"):
        train([replace(file, roles=np.full(5, BASS)) for file in bands])


def test_the_default_model_beats_the_papers_on_real_jazz(corpora):
    files = read_labelled_files(corpora / "roles-jazz" / "roles.csv")
    ours = evaluate(files, Settings(notes_only=True), folds=2)
    papers = evaluate(files, Settings("mlp"), folds=2)
    assert ours.accuracy > papers.accuracy > 0.85
