"""How far to trust one place in a collection's paths, such as what stands before " - ".

Each value in such a *slot* has one vote: whether the text or the labels of its files agree with it.
A slot lies within wider ones, from all paths of its kind down to those of one folder.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# The share of a slot's values that mean the field. Mostly it is all of them, or none.
_SHARES = np.linspace(0, 1, 21)
_PRIOR = np.array([0.35, *[0.3 / 19] * 19, 0.35])
_DEVIATES = 0.03  # the chance that a slot does not follow the wider one that holds it
# How often the text may agree with a value that is right, since files shorten titles and name
# other people too; and how often it agrees with one that is wrong.
_AGREEMENTS, _ACCIDENT = np.array([0.75, 0.82, 0.89, 0.96]), 0.01
_RATES = _SHARES[:, None] * _AGREEMENTS + (1 - _SHARES[:, None]) * _ACCIDENT
# Past this many, more votes only measure how a collection differs from those rates.
_MOST_VOTES = 60

Slot = tuple[object, ...]
Floats = NDArray[np.float64]


class Votes(NamedTuple):
    """A value is `listed` if it is a well-known composer, or agrees with a catalogue."""

    values: int = 0
    listed: int = 0
    agreed: int = 0
    differed: int = 0
    had_other_composers: int = 0
    artists: int = 0
    composers: int = 0

    @property
    def heard(self) -> int:
        """A song's writers do not speak against its artist."""
        against = self.had_other_composers * (self.composers >= self.artists)
        return self.agreed + self.differed + against


class Slots:
    def __init__(self, votes: Iterable[tuple[Slot, Votes]]) -> None:
        self.votes: dict[Slot, Votes] = defaultdict(Votes)
        for slot, vote in votes:
            self.votes[slot] = Votes(*map(add, self.votes[slot], vote))
        for slot, vote in list(self.votes.items()):
            for wider in (slot[:depth] for depth in range(1, len(slot))):
                self.votes[wider] = Votes(*map(add, self.votes[wider], vote))
        self._beliefs: dict[tuple[Slot, bool], tuple[Floats, float]] = {}

    def share(self, slot: Slot, *, by_lists: bool) -> float:
        """Return the share of a slot's values that can be expected to be right."""
        widest = self.votes[slot[:1]]
        shares = [self._belief(slot, False)[1]] if widest.heard or not by_lists else []
        # Lists only ever confirm, so the share that they confirm is a floor.
        shares += [self._belief(slot, True)[1]] if by_lists and widest.listed else []
        return max(shares, default=0.0)

    def nearest_with_callings(self, slot: Slot) -> Votes:
        """Return the votes of the narrowest slot around this one that has a few named callings."""
        around = (self.votes[slot[:depth]] for depth in range(len(slot), 0, -1))
        return next((it for it in around if it.artists + it.composers > 4), self.votes[slot[:1]])

    def _belief(self, slot: Slot, by_lists: bool) -> tuple[Floats, float]:
        """Return the chance of each share, and their mean."""
        if not slot:
            return _PRIOR, 0.5
        if (slot, by_lists) not in self._beliefs:
            own, (belief, mean) = self.votes[slot], self._belief(slot[:-1], by_lists)
            agreed, heard = (own.listed, own.values) if by_lists else (own.agreed, own.heard)
            if heard and (len(slot) == 1 or own.values < self.votes[slot[:-1]].values):
                belief = ((1 - _DEVIATES) * belief + _DEVIATES * _PRIOR) * _likelihood(
                    agreed, heard
                )
                belief = belief / belief.sum()
                mean = float(belief @ _SHARES)
            self._beliefs[slot, by_lists] = belief, mean
        return self._beliefs[slot, by_lists]


@lru_cache(maxsize=1 << 12)
def _likelihood(agreed: int, heard: int) -> Floats:
    logs = agreed * np.log(_RATES) + (heard - agreed) * np.log(1 - _RATES)
    logs *= min(1, _MOST_VOTES / heard)
    return np.exp(logs - logs.max()).mean(axis=1)
