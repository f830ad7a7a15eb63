"""Text and names as sources of claims: spelled alike, and asserted as far as they are sure."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from midikg.model.fields import CALLINGS, PERSON_FIELDS
from midikg.model.texts import TextReading
from midikg.text.calibration import assertable
from midikg.text.credits import read_credits
from midikg.text.path_parts import gives_name
from midikg.text.spellings import one_spelling
from midikg.text.values import Finding, name_key

Source = TypeVar("Source")
_FOR_LINKING = ("title", *PERSON_FIELDS)


def read_texts(
    readings: Mapping[str, TextReading],
    paths: Mapping[str, Sequence[str]],
    stated: Sequence[Finding],
) -> list[Finding]:
    """Return what the text of each piece says, given the values that labels state."""
    known = {field: [*{it.value for it in stated if it.field == field}] for field in CALLINGS}
    found = read_credits(readings, paths, known)
    trust = _trust_in_years(found, stated)
    return [
        it._replace(confidence=it.confidence * trust) if it.field == "year" else it for it in found
    ]


def _trust_in_years(found: Sequence[Finding], stated: Sequence[Finding]) -> float:
    """A user's years may be those of the songs, where a notice has that of the file."""
    years = {it.piece: it.value for it in stated if it.field == "year"}
    agree = [
        it.value == years[it.piece] for it in found if it.field == "year" and it.piece in years
    ]
    return (sum(agree) + 0.5) / (len(agree) + 1) if years else 1.0


def asserted_findings(
    found: Mapping[Source, Sequence[Finding]], stated: Sequence[Finding], precision: float
) -> dict[Source, list[tuple[Finding, bool]]]:
    """Return each source's findings with whether they are sure enough to assert.

    A name that stands as a piece's composer or artist is not also its `creator`.
    """
    spelled = _respelled(found, stated)
    labelled = {(it.piece, it.field) for it in stated}
    weighed = {}
    for source, findings in spelled.items():
        open_ones = defaultdict(list)
        for it in findings:
            if (it.piece, it.field) not in labelled:
                open_ones[it.field].append(it.confidence)
        bars = {field: assertable(chances, precision) for field, chances in open_ones.items()}
        weighed[source] = [(it, it.confidence >= bars.get(it.field, precision)) for it in findings]
    sure = [*stated, *(it for pairs in weighed.values() for it, is_sure in pairs if is_sure)]
    placed = defaultdict[str, list[str]](list)
    for it in sure:
        placed[it.piece] += [it.value] * (it.field in CALLINGS)
    return {
        source: [
            (it, is_sure)
            for it, is_sure in pairs
            if it.field != "creator" or not any(gives_name(it.value, x) for x in placed[it.piece])
        ]
        for source, pairs in weighed.items()
    }


def _respelled(
    found: Mapping[Source, Sequence[Finding]], stated: Sequence[Finding]
) -> dict[Source, list[Finding]]:
    spellings: dict[str, dict[str, str]] = {}
    for fields in (PERSON_FIELDS, ("sequencer",)):
        names = (it.value for findings in found.values() for it in findings if it.field in fields)
        given = (it.value for it in stated if it.field in fields)
        spelled = one_spelling(names, given, joins_initials="sequencer" in fields)
        spellings |= dict.fromkeys(fields, spelled)
    return {
        source: [
            # Finer figures would change, and be stored anew, with every file that is added.
            Finding(piece, field, spellings.get(field, {}).get(value, value), round(p, 2), why)
            for piece, field, value, p, why in findings
        ]
        for source, findings in found.items()
    }


def likeliest(found: Iterable[Finding]) -> dict[str, dict[str, list[tuple[str, float]]]]:
    """Return, by piece and field, each title and creator once with its best confidence."""
    readings: dict[str, dict[str, list[tuple[str, float]]]] = defaultdict(dict)
    for it in sorted(found, key=lambda it: -it.confidence):
        if it.field in _FOR_LINKING:
            held = readings[it.piece].setdefault(it.field, [])
            if all(name_key(it.value) != name_key(value) for value, _ in held):
                held.append((it.value, it.confidence))
    return readings
