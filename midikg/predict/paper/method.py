"""The paper's pipeline as a method to evaluate or to complete with."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from midikg.analysis.content import ContentGraph
from midikg.embed.settings import Settings
from midikg.embed.vectors import Vectors
from midikg.errors import require
from midikg.predict.calibration import Prediction
from midikg.predict.held_out import calibrated
from midikg.predict.paper.embedding import PAPER_SETTINGS, embed_paper, neighbour_means
from midikg.predict.paper.network import held_out_scores, network_scores
from midikg.predict.paper.variants import Variant
from midikg.predict.targets import Labels, Targets, deal_folds

_CALIBRATION_FOLDS = 5


@dataclass
class PaperMethod:
    """One instance serves one graph, whose embedding it keeps between folds.

    `lifted` is the graph to walk if the variant `needs_lifting`. With `unseen`, each fold is
    embedded without its test pieces, which then get the mean of their neighbours' vectors:
    the paper's complete cross-validation.
    """

    variant: Variant = field(default_factory=Variant)
    lifted: ContentGraph | None = None
    settings: Settings = PAPER_SETTINGS
    precision: float = 0.95
    workers: int | None = None
    _vectors: Vectors | None = field(default=None, repr=False)

    name = "MIDI2vec: node2vec and a feed-forward network"

    def __post_init__(self) -> None:
        require("torch", extra="torch")  # now, and not after minutes of embedding

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self.settings) | asdict(self.variant) | {"precision": self.precision}

    def vectors(self, graph: ContentGraph, seed: int) -> Vectors:
        """Return the vectors of all the graph's pieces, named by MD5."""
        if self._vectors is None:
            self._vectors = self._embed(graph, graph.pieces, seed).take(graph.pieces)
        return self._vectors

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
        targets = Targets.of(labels)
        if not test:
            return []
        if unseen:
            vectors = self._embed(graph, sorted(set(graph.pieces) - set(test)), seed)
            # Confidence is learned on means too, as that is what the test pieces will be.
            rehearsed, asked = (
                neighbour_means(vectors, self._walked(graph, pieces), self.variant.kinds)
                for pieces in (targets.pieces, test)
            )
        else:
            vectors = self.vectors(graph, seed)
            rehearsed, asked = None, vectors.take(test).values
        known, truth = vectors.take(targets.pieces).values, targets.truth
        numbers = targets.group_numbers(groups)
        folds = deal_folds(numbers, truth.argmax(axis=1), _CALIBRATION_FOLDS, seed)
        held_out = held_out_scores(known, truth, folds, queries=rehearsed, seed=seed)
        scores = network_scores(known, truth, asked, seed=seed)
        return calibrated(graph, targets, held_out, test, scores, self.precision)

    def _walked(self, graph: ContentGraph, pieces: Sequence[str]) -> ContentGraph:
        return (graph if self.lifted is None else self.lifted).take(pieces)

    def _embed(self, graph: ContentGraph, pieces: Sequence[str], seed: int) -> Vectors:
        walked, kinds = self._walked(graph, pieces), self.variant.kinds
        return embed_paper(walked, kinds, self.settings, seed=seed, workers=self.workers)
