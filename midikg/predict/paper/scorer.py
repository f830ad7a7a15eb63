"""The paper's pipeline as a method to evaluate or to complete with."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from midikg.analysis.content import ContentGraph
from midikg.embed.settings import Settings
from midikg.embed.vectors import Vectors
from midikg.errors import require
from midikg.predict.methods import Groups, ValueScores
from midikg.predict.paper.embedding import PAPER_SETTINGS, embed_paper, neighbour_means
from midikg.predict.paper.network import held_out_scores, network_scores
from midikg.predict.paper.variants import Variant
from midikg.predict.targets import Targets, deal_folds, group_numbers

_CALIBRATION_FOLDS = 5


@dataclass
class PaperScorer:
    """Scores the pieces of `graph`, which the `variant` has lifted, and keeps their embedding.

    With `unseen`, each fold is embedded without its test pieces, which then get the mean of their
    neighbours' vectors: the paper's complete cross-validation.
    """

    graph: ContentGraph
    variant: Variant = field(default_factory=Variant)
    settings: Settings = PAPER_SETTINGS
    workers: int | None = None
    _vectors: Vectors | None = field(default=None, repr=False)

    name = "MIDI2vec: node2vec and a feed-forward network"

    def __post_init__(self) -> None:
        require("torch", extra="torch")  # now, and not after minutes of embedding

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self.settings) | asdict(self.variant)

    def vectors(self, seed: int) -> Vectors:
        """Return the vectors of all the graph's pieces, named by MD5."""
        if self._vectors is None:
            self._vectors = self._embed(self.graph.pieces, seed).take(self.graph.pieces)
        return self._vectors

    def __call__(
        self, targets: Targets, test: Sequence[str], *, groups: Groups, unseen: bool, seed: int
    ) -> ValueScores:
        if unseen:
            vectors = self._embed(sorted(set(self.graph.pieces) - set(test)), seed)
            # Confidence is learned on means too, as that is what the test pieces will be.
            rehearsed, asked = (
                neighbour_means(vectors, self.graph.take(pieces), self.variant.kinds)
                for pieces in (targets.pieces, test)
            )
        else:
            vectors = self.vectors(seed)
            rehearsed, asked = None, vectors.take(test).values
        known, truth = vectors.take(targets.pieces).values, targets.truth.toarray()
        numbers = group_numbers(targets.pieces, groups)
        folds = deal_folds(numbers, targets.classes, _CALIBRATION_FOLDS, seed)
        held_out = held_out_scores(known, truth, folds, queries=rehearsed, seed=seed)
        return ValueScores(targets, held_out, network_scores(known, truth, asked, seed=seed))

    def _embed(self, pieces: Sequence[str], seed: int) -> Vectors:
        walked, kinds = self.graph.take(pieces), self.variant.kinds
        return embed_paper(walked, kinds, self.settings, seed=seed, workers=self.workers)
