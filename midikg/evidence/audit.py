"""Stated values that are probably wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from midikg.evidence.testimony import Dossier, Values
from midikg.evidence.weighing import Scales, WeighedValue
from midikg.model.claims import Claim, PieceId
from midikg.model.fields import PERSON_FIELDS, TEXT_FIELDS, TITLE
from midikg.text.folding import fold
from midikg.text.path_parts import is_famous
from midikg.text.words import word_keys

# The share of labels that are taken to be wrong before anything else is heard.
_WRONG_LABELS = 0.03
LEAST_SUSPECT = 0.05
_RAREST = 0.002
# One slip is allowed for so many letters, and two at most.
_LETTERS_PER_SLIP = 6
_NUMBERS = re.compile(r"\d+|\b[ivx]+\b")


class Doubt(NamedTuple):
    """`confidence` is the chance that `suggested` is right, and not the stated `value`."""

    piece: PieceId
    value: str
    suggested: str
    confidence: float
    reasons: tuple[str, ...]


def contradicted(dossier: Dossier, heard: Mapping[PieceId, Sequence[Claim]]) -> Iterator[Doubt]:
    """Yield the pieces whose other evidence speaks for another value than the stated one.

    `heard` also has what the music makes of each piece's own value, which no weight may learn from.
    """
    stated, key = dossier.stated, dossier.key
    # Where several values are the rule, a further one contradicts none.
    if dossier.field != TITLE and 10 * sum(len(it) > 1 for it in stated.values()) > len(stated):
        return
    weights = Scales(dossier).weights(_WRONG_LABELS)
    for piece, candidates in Scales(replace(dossier, heard=heard)).candidates(weights).items():
        if values := stated.get(piece):
            own = [it for it in candidates if any(_agree(dossier, it, value) for value in values)]
            rival = next((it for it in candidates if it not in own), None)
            if rival and (not own or rival.chance > own[0].chance):
                share, rivals_share = (
                    max(dossier.shares.get(key(it), 0), _RAREST) for it in (values[0], rival.value)
                )
                held = own[0].chance if own else (1 - rival.chance) * share
                # A slip writes each value as often as the labels have it.
                slip = _WRONG_LABELS * min(share, 1 - rivals_share + _RAREST)
                chance = slip * rival.chance / (slip * (1 - held) + (1 - _WRONG_LABELS) * held)
                yield Doubt(piece, "|".join(values), rival.value, chance, rival.reasons)


def _agree(dossier: Dossier, candidate: WeighedValue, value: str) -> bool:
    one, other = dossier.key(candidate.value), dossier.key(value)
    if dossier.field in PERSON_FIELDS and one != other:
        # Beside Leopold, "Mozart" is kept apart from "W.A. Mozart", which does not deny it.
        shorter, longer = sorted(map(word_keys, (one, other)), key=len)
        return len(shorter) == 1 and is_famous(shorter[0]) and shorter == longer[-1:]
    if dossier.field not in TEXT_FIELDS:
        return one == other
    return one in other or other in one or DamerauLevenshtein.normalized_distance(one, other) < 0.2


def misspelled(stated: Values) -> Iterator[Doubt]:
    """Yield the pieces whose value is within a slip or two of a commoner one."""
    counts = Counter(value for values in stated.values() for value in values)
    folded = {value: " ".join(re.findall(r"\w+", fold(value))) for value in counts}
    # Values that differ in a number are different things, such as two symphonies.
    blocks = defaultdict(list)
    for value, _ in counts.most_common():
        if len(folded[value]) > 3:
            blocks[folded[value][0], *_NUMBERS.findall(folded[value])].append(value)
    meant = {}
    for block in blocks.values():
        letters = [folded[value].replace(" ", "") for value in block]
        for place, value in enumerate(block):
            allowed = min((len(letters[place]) + 1) // _LETTERS_PER_SLIP, 2)
            scorer = DamerauLevenshtein.distance
            found = process.extractOne(
                letters[place], letters[:place], scorer=scorer, score_cutoff=allowed
            )
            if found and (other := block[found[2]]) not in meant:
                lead = counts[other] / (counts[other] + counts[value])
                meant[value] = other, 0.95 if not found[1] else 0.9 * lead ** (1 + found[1])
    for piece, values in stated.items():
        for value in filter(meant.__contains__, values):
            other, chance = meant[value]
            why = f"spelled almost like “{other}”, which {counts[other]:,} of the pieces have"
            yield Doubt(piece, value, other, chance, (why,))
