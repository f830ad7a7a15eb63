"""The ways of predicting a target, as cross-validation calls them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple, Protocol

import numpy as np

from midikg.analysis.packed_edges import PackedGraph
from midikg.embed.settings import FactorSettings, Settings
from midikg.io.arrays import Array
from midikg.model.options import LearningOptions
from midikg.predict.calibration import ranked
from midikg.predict.classifier import TargetModel, train
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.features import Features
from midikg.predict.kernel import Inputs
from midikg.predict.opinions import Guess, OpinionTable, Reliability, calibrate, ranks_considered
from midikg.predict.targets import Labels, Targets

Groups = Mapping[str, str]


class Method(Protocol):
    """Predicts the `test` pieces from the labels of others. It is called once for each fold."""

    def __call__(
        self, labels: Labels, test: Sequence[str], *, groups: Groups, unseen: bool
    ) -> list[Guess]: ...


class ValueScores(NamedTuple):
    """Each value's score for some labelled pieces that were `held_out`, and for the test pieces."""

    held_out: Targets
    rehearsed: Array
    test: Array


class Scorer(Protocol):
    """A classifier other than the default, whose scores `ScoredMethod` turns into guesses."""

    @property
    def name(self) -> str: ...

    @property
    def parameters(self) -> dict[str, Any]: ...

    def __call__(
        self, targets: Targets, test: Sequence[str], *, groups: Groups, unseen: bool, seed: int
    ) -> ValueScores: ...


@dataclass
class DefaultMethod:
    """What `build` does. `features` spare the embedding, if the whole graph already has one."""

    graph: PackedGraph = field(repr=False)
    options: LearningOptions = field(default_factory=LearningOptions)
    inputs: Inputs = "both"
    settings: FactorSettings | Settings | None = None
    workers: int | None = None
    features: Features | None = None
    _embedding: Lock = field(default_factory=Lock, repr=False)

    def model(
        self, labels: Labels, test: Sequence[str], *, groups: Groups, unseen: bool
    ) -> TargetModel:
        features = self._embed(set(test)) if unseen else self._whole()
        return train(
            features, labels, test, groups=groups, options=self.options, inputs=self.inputs
        )

    def _whole(self) -> Features:
        with self._embedding:
            self.features = self.features or self._embed(set())
        return self.features

    def _embed(self, hidden: set[str]) -> Features:
        seen = {piece: edges for piece, edges in self.graph.items() if piece not in hidden}
        made = PieceEmbedding.fit(seen, self.settings, seed=self.options.seed, workers=self.workers)
        return made.features(self.graph)

    def __call__(
        self, labels: Labels, test: Sequence[str], *, groups: Groups, unseen: bool
    ) -> list[Guess]:
        return list(self.model(labels, test, groups=groups, unseen=unseen).guesses(test))


@dataclass
class ScoredMethod:
    """Calibrates a scorer. The `default` method, which reads the edges, tests for strangers."""

    scorer: Scorer
    default: DefaultMethod
    record: Reliability | None = None

    def __call__(
        self, labels: Labels, test: Sequence[str], *, groups: Groups, unseen: bool
    ) -> list[Guess]:
        targets, options = Targets.of(labels), self.default.options
        if not test:
            return []
        found = self.scorer(targets, test, groups=groups, unseen=unseen, seed=options.seed)
        width, everyone = ranks_considered(found.held_out), np.ones(len(found.rehearsed), np.bool_)
        calibration, self.record = calibrate(
            found.held_out, *ranked(found.rehearsed, width), everyone, options.precision
        )
        guard = self.default.model(labels, test, groups=groups, unseen=unseen)
        judged = guard.table.take(np.array([guard.rows[piece] for piece in test]))
        columns, scores = ranked(found.test, width)
        confidences = calibration.confidences(scores)
        table = OpinionTable(judged.pieces, columns, scores, confidences, *judged[-2:])
        opinions = (table.opinion(row, targets.values) for row in range(len(test)))
        return [guess for opinion in opinions for guess in opinion.guesses(calibration)]
