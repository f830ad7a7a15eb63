"""Compare two pieces: do they share a work, how are they related, and where do they match?"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from midikg.analysis.versions.evidence import Support, align_both, gather_support, model_inputs
from midikg.analysis.versions.fingerprint import Fingerprint
from midikg.analysis.versions.model import VersionModel, shipped_model
from midikg.analysis.versions.profile import Profile, guess
from midikg.analysis.versions.relations import describe, passage_of
from midikg.io.arrays import Array
from midikg.model.claims import PieceId
from midikg.model.versions import SLICES, Match, Relation

# Pairs with fewer votes are not worth aligning.
_FEWEST_VOTES = 20.0
_ALL_SLICES = 2**SLICES - 1


class Weighed(NamedTuple):
    supports: list[Support]
    evidence: Array


class Comparer:
    """Compares pieces by name. The result depends on the two pieces alone."""

    def __init__(
        self, fingerprints: Mapping[PieceId, Fingerprint], model: VersionModel | None = None
    ) -> None:
        self.fingerprints, self.model = fingerprints, model or shipped_model()
        self._profile = lru_cache(256)(lambda piece: Profile(fingerprints[piece]))

    def weigh(self, piece: PieceId, other: PieceId) -> Weighed | None:
        """Align two pieces and gather the evidence, unless there plainly is none."""
        one, two = self._profile(piece), self._profile(other)
        if not len(one.figures) or not len(two.figures):
            return None
        guessed = guess(one, two, self.model.rarity)
        if guessed.votes < _FEWEST_VOTES:
            return None
        sides = align_both(one, two, guessed)
        if not all(side.path.score for side in sides):
            return None
        supports = [gather_support(side, self.model.rarity) for side in sides]
        return Weighed(supports, model_inputs(supports, guessed))

    def match(self, piece: PieceId, other: PieceId, least: float = 0.0) -> Match | None:
        """Return the match, with the lesser piece first, if it has the `least` confidence."""
        piece, other = sorted((piece, other))
        one, two = self.fingerprints[piece], self.fingerprints[other]
        if (digest := one.outline["digest"][0]) and digest == two.outline["digest"][0]:
            passage = passage_of([*one.clock[[0, -1], 1], *two.clock[[0, -1], 1]])
            return Match(piece, other, Relation.SAME_NOTES, 1, 0, (passage,), *[_ALL_SLICES] * 2)
        if not (weighed := self.weigh(piece, other)):
            return None
        confidence = min(round(float(self.model.confidence(weighed.evidence)), 4), 0.9999)
        return (
            describe(piece, other, confidence, *weighed.supports) if confidence >= least else None
        )
