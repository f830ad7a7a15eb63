"""The running account of one comparison: weights, doubts and a veto."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations

from midikg.model.links import Relation
from midikg.text.people import Agreement

ACCEPT = 6.0  # the least total weight of an accepted link
REVIEW = 3.5  # and of one that is worth a look
MARGIN = 1.5  # by how much the best candidate must lead any other work
MAX_TO_REVIEW = 3
_MAX_CLOSE = 8


@dataclass(slots=True)
class Comparison:
    """A doubt keeps a link from being accepted whatever its weight; a veto drops it."""

    target: int
    fields: dict[str, tuple[Agreement, float]] = field(default_factory=dict)
    weight: float = 0.0
    relation: Relation = "same"
    doubt: str = ""
    vetoed: bool = False
    is_generic: bool = False  # a twin by the same composer would fit as well

    def add(self, name: str, verdict: Agreement, weight: float = 0.0) -> None:
        """Record how a field compares, in place of anything said of it before."""
        self.weight += weight - self.fields.get(name, (verdict, 0.0))[1]
        self.fields[name] = (verdict, weight)

    def differs(self, name: str) -> bool:
        return name in self.fields and self.fields[name][0] == "differ"

    def agrees(self, name: str) -> bool:
        return name in self.fields and self.fields[name][0] == "agree"

    def question(self, doubt: str) -> None:
        self.doubt = self.doubt or doubt

    @property
    def is_coded(self) -> bool:
        return self.agrees("catalogue") or self.agrees("opus")

    @property
    def is_named(self) -> bool:
        return self.is_coded or self.agrees("title")

    @property
    def is_acceptable(self) -> bool:
        return self.weight >= ACCEPT and not self.doubt

    @property
    def score(self) -> float:
        """The weight, squeezed into [0, 1]."""
        return round(1 / (1 + math.exp((REVIEW - self.weight) / 2)), 3)


def decide(
    found: Iterable[Comparison], are_rivals: Callable[[Comparison, Comparison], bool]
) -> tuple[bool, list[Comparison]]:
    """Return True and the one clear winner, or False and the best few, each with its doubt."""
    ranked = sorted(found, key=lambda result: (-result.weight, bool(result.doubt), result.target))
    if not ranked:
        return False, []
    best = ranked[0]
    close = [other for other in ranked if other.weight > best.weight - MARGIN]
    contested = any(are_rivals(*pair) for pair in combinations(close[:_MAX_CLOSE], 2))
    if best.is_acceptable and not contested:
        return True, [best]
    shown = [
        result for result in ranked[:MAX_TO_REVIEW] if result.weight > best.weight - 2 * MARGIN
    ]
    reason = "another record fits as well" if contested else "too little agrees"
    return False, [replace(result, doubt=result.doubt or reason) for result in shown]
