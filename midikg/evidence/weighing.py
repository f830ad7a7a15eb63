"""One confidence for each value that some evidence speaks for.

Each channel multiplies a value's odds by its own, or if it speaks for another value, by the chance
that it is wrong. The project's labels then correct the weight of each channel: a labelled piece is
judged as if it had no label, with its labelled versions and relatives in view.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from midikg.evidence.testimony import COPY, MUSIC, READ, VERSION, Dossier, Testimony
from midikg.io.arrays import Array
from midikg.model.claims import Claim, PieceId
from midikg.model.fields import TEXT_FIELDS, TITLE
from midikg.text.calibration import assertable

# For each channel: that it speaks for the value, how surely, and how surely for another. Each has
# its weight before any label is heard, and the spread within which labels may move that.
_PRIOR, _SPREAD = (0.0, 1.0, 1.0), (1.5, 0.3, 0.4)
# What another field shares says little until labels show that it does.
_RELATED_PRIOR = (-1.5, 1.0, 0.5)
# Channels seldom err alike, unless the value is a common one.
_AGREEMENT_PRIOR, _AGREEMENT_SPREAD, _RAREST = 0.5, 0.25, 0.02
_LEAST, _TELLING, _SUREST = 0.0001, 0.15, 0.998
_LEAST_KEPT, _MOST_KEPT = 0.1, 3


class WeighedValue(NamedTuple):
    """A value, the chance that it is right, and what speaks for it, the surest first."""

    value: str
    chance: float
    support: Sequence[Testimony]

    @property
    def reasons(self) -> tuple[str, ...]:
        telling = (it for at, it in enumerate(self.support) if not at or it.chance >= _TELLING)
        return tuple(dict.fromkeys(reason for it in telling for reason in it.reasons))


@dataclass(frozen=True)
class Scales:
    dossier: Dossier

    def candidates(self, weights: Array) -> dict[PieceId, list[WeighedValue]]:
        """Return the values of every piece, labelled or not, the likeliest first."""
        rows, evidence = self._rows
        chances, found = np.minimum(_chances(evidence, weights), _SUREST), defaultdict(list)
        for (piece, support), chance in zip(rows, chances.tolist(), strict=True):
            spelled = next((it for it in support if it.channel == READ), support[0])
            found[piece].append(WeighedValue(spelled.value, chance, support))
        return {
            piece: sorted(it, key=lambda c: (-c.chance, c.value)) for piece, it in found.items()
        }

    @cached_property
    def _rows(self) -> tuple[list[tuple[PieceId, list[Testimony]]], Array]:
        rows, numbers = [], array("f")
        for piece, said in self.dossier.testimonies.items():
            for support, signs in self._signs(said):
                rows.append((piece, support))
                numbers.extend(signs)
        return rows, np.array(numbers).reshape(len(rows), 3 * len(self._channels) + 1)

    @cached_property
    def _channels(self) -> dict[str, int]:
        names = (READ, COPY, VERSION, MUSIC, *self.dossier.related)
        return {name: 3 * place for place, name in enumerate(names)}

    def _signs(self, said: Sequence[Testimony]) -> Iterator[tuple[list[Testimony], list[float]]]:
        by_value: dict[str, dict[str, Testimony]] = defaultdict(dict)
        surest: dict[str, float] = {}
        # Text and names are one channel, since each is judged by the other.
        for it in sorted(said, key=lambda it: -it.chance):
            by_value[self.dossier.key(it.value)].setdefault(it.channel, it)
            surest.setdefault(it.channel, it.chance)
        for key, support in by_value.items():
            signs = [0.0] * (3 * len(self._channels) + 1)
            for channel, chance in surest.items():
                place = self._channels[channel]
                if own := support.get(channel):
                    signs[place : place + 2] = 1, _log_odds(own.chance)
                else:
                    signs[place + 2] = math.log(1 - min(chance, _SUREST))
            if len(support) > 1:
                rarity = -math.log(max(self.dossier.shares.get(key, 0), _RAREST))
                signs[-1] = (len(support) - 1) * rarity
            yield list(support.values()), signs

    def weights(self, wrong_labels: float = 0.0) -> Array:
        """Return the likeliest weights, given the prior ones and labels of which some are wrong."""
        dossier, related, (rows, evidence) = self.dossier, len(self.dossier.related), self._rows
        prior = np.array([*_PRIOR * 4, *_RELATED_PRIOR * related, _AGREEMENT_PRIOR])
        stiffness = np.array([*_SPREAD * (4 + related), _AGREEMENT_SPREAD]) ** -2
        # A user's titles may be worded otherwise than the files', with neither being wrong.
        stated = {} if dossier.field in TEXT_FIELDS else dossier.stated
        tested = [at for at, (piece, _) in enumerate(rows) if piece in stated]
        said = [(rows[at][0], rows[at][1][0].value) for at in tested]
        right = np.array([value in stated[piece] for piece, value in said])
        shares = np.array([dossier.shares.get(value, 0) for _, value in said])
        # Pieces that vouch for each other are one observation, or little more.
        worth = np.array([max(1, *(it.shared_by for it in rows[at][1])) for at in tested]) ** -0.75
        evidence, weights = evidence[tested].astype(float), prior
        for _ in range(25 if tested else 0):
            chances = _chances(evidence, weights)
            if_so = chances * np.where(right, 1 - wrong_labels, wrong_labels)
            if_not = (1 - chances) * np.where(right, wrong_labels * shares, 1)
            slope = evidence.T @ (worth * (chances - if_so / (if_so + if_not))) + stiffness * (
                weights - prior
            )
            curvature = (evidence.T * (worth * chances * (1 - chances))) @ evidence
            step = np.linalg.solve(curvature + np.diag(stiffness), slope)
            weights = weights - step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-4:
                break
        return weights


def _chances(evidence: Array, weights: Array) -> Array:
    return 1 / (1 + np.exp(-(evidence @ weights).clip(-30, 30)))


def _log_odds(chance: float) -> float:
    chance = min(max(chance, _LEAST), _SUREST)
    return math.log(chance / (1 - chance))


def weigh(
    dossier: Dossier, precision: float, rejected: Mapping[PieceId, Collection[str]]
) -> list[Claim]:
    """Return the claims on the pieces that have no known value, asserted as far as is promised."""
    only_read = dossier.shares.keys() - {it for values in dossier.known.values() for it in values}
    claims, joined = list[Claim](), {}
    scales = Scales(dossier)
    for piece, candidates in scales.candidates(scales.weights()).items():
        if piece in dossier.known:
            continue
        heard = dossier.heard.get(piece, ())
        is_music_alone = all(it.channel == MUSIC for it in dossier.testimonies[piece])
        if is_music_alone and heard[0].value not in only_read:
            # The classifier has kept its own promise, with its test for strangers.
            claims += (it for at, it in enumerate(heard) if not at or it.confidence >= 0.5)
        else:
            joined[piece] = candidates

    def is_open(piece: PieceId, it: WeighedValue) -> bool:
        if all(said.channel == MUSIC for said in it.support):
            return any(claim.asserted and claim.value == it.value for claim in dossier.heard[piece])
        return it.value not in rejected.get(piece, ())

    best = [_rounded(it[0].chance) for piece, it in joined.items() if is_open(piece, it[0])]
    bar = assertable(best, precision)
    for piece, candidates in joined.items():
        first = candidates[0]
        for rank, it in enumerate(candidates):
            lead, chance = it.support[0], _rounded(it.chance)
            # Two values are both asserted only where one source names both, as it does co-writers.
            may_stand = not rank or (dossier.field != TITLE and _is_beside(it, first))
            is_sure = chance >= bar and is_open(piece, it) and may_stand
            if is_sure or not rank or (chance >= _LEAST_KEPT and rank < _MOST_KEPT):
                about = piece, dossier.field, it.value, lead.source, chance
                claims.append(Claim(*about, is_sure, lead.origin, it.reasons))
    return claims


def _rounded(chance: float) -> float:
    """Finer figures would change, and be stored anew, with every file that is added."""
    return min(round(chance, 2), _SUREST)


def _is_beside(candidate: WeighedValue, first: WeighedValue) -> bool:
    return candidate.support[0].source == first.support[0].source
