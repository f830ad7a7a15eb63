"""Cross-validation of a way of predicting a target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from midikg import progress
from midikg.analysis.content import ContentGraph
from midikg.embed.settings import Settings
from midikg.errors import InputError
from midikg.predict.calibration import Prediction
from midikg.predict.classifier import Inputs, train
from midikg.predict.features import Features
from midikg.predict.metrics import Evaluation, Outcome
from midikg.predict.space import SETTINGS, Space
from midikg.predict.targets import Labels, Targets, TooFewLabelsError, deal_folds, value_counts

__all__ = ["DefaultMethod", "Evaluation", "Method", "Outcome", "evaluate"]


class Method(Protocol):
    """Predicts the `test` pieces from the labels of others. It is called once for each fold."""

    def __call__(
        self,
        graph: ContentGraph,
        labels: Labels,
        test: Sequence[str],
        *,
        groups: Mapping[str, str],
        unseen: bool,
        seed: int,
    ) -> list[Prediction]: ...


@dataclass
class DefaultMethod:
    """What `build` does. One instance serves one graph, whose embedding it keeps between folds.

    `space` spares the embedding if the whole graph already has one with these `settings`.
    """

    inputs: Inputs = "both"
    precision: float = 0.95
    closed: bool = False
    workers: int | None = None
    settings: Settings = SETTINGS
    space: Space | None = None
    _features: Features | None = field(default=None, repr=False)

    def __call__(
        self,
        graph: ContentGraph,
        labels: Labels,
        test: Sequence[str],
        *,
        groups: Mapping[str, str],
        unseen: bool,
        seed: int,
    ) -> list[Prediction]:
        if unseen or self._features is None:
            seen = graph.take(sorted(set(graph.pieces) - set(test))) if unseen else graph
            space = self.space
            if unseen or space is None:
                space = Space.fit(seen, seed=seed, workers=self.workers, settings=self.settings)
            self._features = space.features(graph.take([*labels, *test]))
        model = train(
            self._features,
            labels,
            groups=groups,
            precision=self.precision,
            closed=self.closed,
            seed=seed,
            inputs=self.inputs,
        )
        return model.predict(self._features.take(test))


def evaluate(
    graph: ContentGraph,
    labels: Labels,
    *,
    groups: Mapping[str, str] | None = None,
    folds: int | Mapping[str, str] = 5,
    method: Method | None = None,
    unseen: bool = False,
    seed: int = 0,
) -> Evaluation:
    """Predict each labelled piece from the other folds.

    `folds` is a number of folds to make, keeping each of `groups` and each song's versions whole,
    or each piece's own fold; a piece without one is only trained on. With `unseen`, test pieces
    take no part in the vocabulary, weights, embedding or calibration.
    """
    labels = {piece: tuple(labels[piece]) for piece in sorted(graph.pieces) if labels.get(piece)}
    targets, groups = Targets.of(labels), groups or {}
    if isinstance(folds, int):
        folds = _make_folds(targets, groups, folds, seed)
    names = sorted({folds.get(piece, "") for piece in labels} - {""}, key=lambda n: (len(n), n))
    if len(names) < 2:
        raise TooFewLabelsError(
            "the labelled pieces all fall in one fold; give a column with more groups or folds"
        )
    method = method or DefaultMethod()
    outcomes: list[Outcome] = []
    with progress.step("Evaluating", len(names)) as advance:
        for name in names:
            test = [piece for piece in labels if folds.get(piece) == name]
            known = {piece: values for piece, values in labels.items() if folds.get(piece) != name}
            counts = value_counts(known)
            found: dict[str, list[Prediction]] = {piece: [] for piece in test}
            if len(counts) > 1:
                predictions = method(graph, known, test, groups=groups, unseen=unseen, seed=seed)
            else:
                predictions = [Prediction(piece, next(iter(counts)), 0.5, False) for piece in test]
            for prediction in predictions:
                found[prediction.piece].append(prediction)
            majority = counts.most_common(1)[0][0]
            outcomes += (
                Outcome(p, name, tuple(labels[p]), tuple(found[p]), majority) for p in test
            )
            advance(1)
    return Evaluation(tuple(outcomes), unseen, targets.multi_valued)


def _make_folds(
    targets: Targets, groups: Mapping[str, str], count: int, seed: int
) -> dict[str, str]:
    if count < 2:
        raise InputError(f"cross-validation needs at least 2 folds, got {count}")
    merged = targets.group_numbers(groups)
    folds = deal_folds(merged, np.argmax(targets.truth, axis=1), count, seed)
    return dict(zip(targets.pieces, map(str, folds.tolist()), strict=True))
