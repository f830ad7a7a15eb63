"""A piece of a class that the labels never name is not given one that they do."""

from statistics import fmean

import pytest

from benchmarks.mixes import Mix, only
from benchmarks.strangers import guesses
from benchmarks.tasks import load_task, packed
from midikg.model.options import LearningOptions
from midikg.predict.classifier import train
from midikg.predict.methods import DefaultMethod, ScoredMethod, ValueScores


def split(labels, known):
    """Label eleven pieces of each known style; their rest, and all others, are unlabelled."""
    labelled = {p: v for n, (p, v) in enumerate(labels.items()) if v[0] in known and n % 14 > 2}
    blank = [p for p, v in labels.items() if v[0] in known and p not in labelled]
    return labelled, blank, [piece for piece, values in labels.items() if values[0] not in known]


def share_asserted(made, pieces):
    asserted = {guess.piece for guess in made if guess.asserted}
    return fmean(piece in asserted for piece in pieces)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("known", [("waltz", "march"), ("waltz", "blues", "chant", "etude")])
def test_strangers_are_not_asserted_and_known_pieces_are(styled, features, known, several):
    labels, blank, strangers = split(styled[1], known)
    if several:
        labels = {piece: (style, f"{style}-like") for piece, (style,) in labels.items()}

    model = train(features, labels, blank + strangers)

    made = list(model.guesses(blank + strangers))
    assert share_asserted(made, strangers) == 0
    assert share_asserted(made, blank) >= 0.5
    assert fmean(guess.confidence for guess in model.guesses(strangers)) < 0.2


def test_a_stranger_that_is_added_alone_is_not_asserted(styled, features):
    labels, blank, strangers = split(styled[1], ("waltz", "blues", "march"))
    model, pieces = train(features, labels), [*blank[::2], *strangers[::5]]

    made = [guess for p in pieces for guess in model.asked_about([p], features).guesses([p])]

    assert share_asserted(made, strangers[::5]) == 0
    assert share_asserted(made, blank[::2]) > 0.5


class Sure:
    """A scorer that is right about every labelled piece, and as sure of all others."""

    def __call__(self, targets, test, **options):
        truth = targets.truth.toarray()
        return ValueScores(targets, truth, truth[[0] * len(test)])


@pytest.mark.parametrize("closed", [False, True])
def test_other_methods_are_tested_for_strangers_unless_the_labels_are_closed(
    styled, features, closed
):
    labels, _, strangers = split(styled[1], ("waltz", "blues", "march"))
    default = DefaultMethod(styled[0], LearningOptions(closed=closed), features=features)

    made = ScoredMethod(Sure(), default)(labels, strangers, groups={}, unseen=False)

    assert share_asserted(made, strangers) == closed


def test_neighbours_of_three_labelled_composers_are_not_given_their_names(corpora):
    task, mix = load_task(corpora, "classical-composer"), Mix({}, {})
    for name in ("Bach", "Chopin", "Sor"):
        mix.labels.update(list(only(task, [name]).labels.items())[::2][:30])
    for name in ("Handel", "Schumann", "Giuliani", "Debussy"):
        mix.answers.update(dict.fromkeys(list(only(task, [name]).labels)[::3][:15], ()))

    made = guesses(packed({p: task.files[p] for p in mix.labels | mix.answers}), task, mix, 0)

    assert share_asserted(made, mix.answers) <= 0.1
    assert fmean(guess.confidence for guess in made) < 0.35
