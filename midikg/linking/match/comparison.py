"""What one comparison found, and how the comparisons of one source become probabilities."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from midikg.linking.match.features import DOUBTS, FEATURES, Weights
from midikg.model.links import Evidence, Relation

WORTH_A_LOOK = 0.25  # the least probability of a candidate that goes to review
MAX_TO_REVIEW = 3
_NEGLIGIBLE = -7.0  # a rival with less weight changes no probability by a thousandth

Target = TypeVar("Target")


@dataclass(slots=True)
class Comparison(Generic[Target]):
    """The features that hold between a source and a target. Most have the value 1."""

    target: Target
    features: dict[str, float] = field(default_factory=dict)
    relation: Relation = "same"
    vetoed: bool = False
    basis: str = "name"
    twins: float = 0.0  # how many works that are not listed may be expected to fit just as well
    twins_kind: str = "twins"  # the row of the table whose weight corrects that estimate
    weight: float = 0.0
    twins_weight: float = 0.0

    def note(self, feature: str, value: float = 1.0) -> None:
        if value:
            self.features[feature] = value

    def has(self, *features: str) -> bool:
        """Say whether any of these features holds."""
        return not self.features.keys().isdisjoint(features)

    def veto(self) -> None:
        self.vetoed = True

    def weigh(self, weights: Weights) -> None:
        column = weights[self.basis]
        self.weight = sum([column[name] * value for name, value in self.features.items()])
        self.twins_weight = self.weight + column[self.twins_kind]


AreRivals = Callable[[Comparison[Target], Comparison[Target]], bool]


class Outcome(NamedTuple):
    """`rivalry` is the weight that other records take away by fitting too."""

    comparison: Comparison
    rivalry: float
    probability: float
    doubt: str

    def evidence(self, weights: Weights, show: Callable[[str], tuple[str, str]]) -> list[Evidence]:
        """Return each feature with its weight, the heaviest first. `show` gives the values."""
        found = []
        for name, value in self.comparison.features.items():
            feature = FEATURES[name]
            weight = round(weights[self.comparison.basis][name] * value, 2)
            if weight or feature.doubt or feature.verdict == "agree":
                sides = show(feature.field)
                found.append(
                    Evidence(feature.field, *sides, feature.verdict, weight, feature.meaning)
                )
        if weight := round(-self.rivalry, 2):
            meaning = "other works fit too" + ", listed or not" * bool(self.comparison.twins)
            found.append(Evidence("rivals", "", "", "differ", weight, meaning))
        return sorted(found, key=lambda item: -item.weight)


def rivals(
    one: Comparison[Target], found: Iterable[Comparison[Target]], are_rivals: AreRivals[Target]
) -> list[Comparison[Target]]:
    """Return the candidates that cannot be right if this one is."""
    return [other for other in found if other is not one and are_rivals(one, other)]


def outcomes(
    found: Sequence[Comparison[Target]], are_rivals: AreRivals[Target], trust: float = 1.0
) -> Iterator[Outcome]:
    """Yield the candidates with their probabilities, the weightiest first, until none is likely.

    A candidate's odds are set against those of no match, which are 1, and those of its rivals.
    `trust` is the probability that the source's description is true at all.
    """
    ranked = sorted((it for it in found if it.weight > _NEGLIGIBLE), key=lambda it: -it.weight)
    floor = math.log(WORTH_A_LOOK / (1 - WORTH_A_LOOK))
    for one in ranked:
        if one.weight < floor:
            return
        against = [math.exp(other.weight) for other in rivals(one, ranked, are_rivals)]
        rivalry = math.log1p(sum(against) + one.twins * math.exp(one.twins_weight))
        probability = trust / (1 + math.exp(rivalry - one.weight))
        doubts = [FEATURES[name].meaning for name in one.features if name in DOUBTS]
        yield Outcome(
            one, rivalry, min(probability, 0.5) if doubts else probability, "; ".join(doubts)
        )
        # Its rivals, and all that weigh less and have it as a rival, are unlikely too.
        if probability < WORTH_A_LOOK and len(against) >= 1 / WORTH_A_LOOK:
            return


def decide(found: Iterable[Outcome], precision: float) -> tuple[bool, list[Outcome]]:
    """Return True and the link to accept, or False and the few candidates that are worth a look.

    The record of the piece itself is preferred to that of a whole which holds it.
    """
    part, likely = None, []
    for outcome in found:
        if outcome.probability >= precision and not outcome.doubt:
            if outcome.comparison.relation == "same":
                return True, [outcome]
            part = part or outcome
        elif outcome.probability >= WORTH_A_LOOK:
            likely.append(outcome)
    if part:
        return True, [part]
    return False, sorted(likely, key=lambda outcome: -outcome.probability)[:MAX_TO_REVIEW]


def reason(outcome: Outcome) -> str:
    """Say why a candidate is left to review."""
    contested = outcome.rivalry > 1
    return outcome.doubt or ("another work fits as well" if contested else "too little agrees")
