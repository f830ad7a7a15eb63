"""Cross-validation of a way of predicting a target."""

from collections.abc import Mapping

from midikg import progress
from midikg.errors import InputError
from midikg.io.threads import in_threads
from midikg.predict.methods import Groups, Method, ScoredMethod
from midikg.predict.metrics import CrossValidation, FoldOutcome
from midikg.predict.opinions import Guess
from midikg.predict.targets import (
    Labels,
    Targets,
    TooFewLabelsError,
    deal_folds,
    group_numbers,
    value_counts,
)


def cross_validate(
    labels: Labels,
    method: Method,
    *,
    groups: Mapping[str, str] | None = None,
    folds: int | Mapping[str, str] = 5,
    unseen: bool = False,
    seed: int = 0,
) -> CrossValidation:
    """Predict each labelled piece from the other folds.

    `folds` is a number of folds to make, keeping each of `groups` whole, or each piece's own fold;
    a piece without one is only trained on. With `unseen`, the embedding too lacks the test pieces.
    """
    labels = {piece: tuple(labels[piece]) for piece in sorted(labels) if labels[piece]}
    targets, groups = Targets.of(labels), groups or {}
    fold_of = _make_folds(targets, groups, folds, seed) if isinstance(folds, int) else folds
    names = sorted({fold_of.get(piece, "") for piece in labels} - {""}, key=lambda n: (len(n), n))
    if len(names) < 2:
        raise TooFewLabelsError(
            "the labelled pieces all fall in one fold; give a column with more groups or folds"
        )
    outcomes: dict[str, list[FoldOutcome]] = {}
    with progress.step("Evaluating", len(names)) as advance:

        def predict(name: str) -> None:
            outcomes[name] = _predict_fold(labels, method, groups, fold_of, name, unseen=unseen)
            advance(1)

        # The paper's method and PyKEEN use every core by themselves.
        if isinstance(method, ScoredMethod):
            for name in names:
                predict(name)
        else:
            in_threads(predict, names)
    ordered = (outcome for name in names for outcome in outcomes[name])
    return CrossValidation(tuple(ordered), unseen, targets.multi_valued)


def _predict_fold(
    labels: Labels, method: Method, groups: Groups, folds: Groups, name: str, *, unseen: bool
) -> list[FoldOutcome]:
    test = [piece for piece in labels if folds.get(piece) == name]
    known = {piece: values for piece, values in labels.items() if folds.get(piece) != name}
    counts, found = value_counts(known), {piece: list[Guess]() for piece in test}
    majority = counts.most_common(1)[0][0]
    if len(counts) > 1:
        guesses = method(known, test, groups=groups, unseen=unseen)
    else:
        guesses = [Guess(piece, majority, 0.5, False) for piece in test]
    for guess in guesses:
        found[guess.piece].append(guess)
    return [FoldOutcome(p, name, tuple(labels[p]), tuple(found[p]), majority) for p in test]


def _make_folds(targets: Targets, groups: Groups, count: int, seed: int) -> dict[str, str]:
    if count < 2:
        raise InputError(f"cross-validation needs at least 2 folds, got {count}")
    folds = deal_folds(group_numbers(targets.pieces, groups), targets.classes, count, seed)
    return dict(zip(targets.pieces, map(str, folds.tolist()), strict=True))
