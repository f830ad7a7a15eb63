"""Who plays: instruments from a casting, and how two scorings compare."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from midikg.text.lexicon import ENSEMBLE_FORMS, KEYBOARDS
from midikg.text.people import Agreement
from midikg.text.titles import parse_title

Scoring = Mapping[str, int]
_BOWED = frozenset(["violin", "viola", "cello", "double-bass"])
_SUNG_FORMS = frozenset(["opera", "oratorio", "cantata", "mass", "motet", "madrigal", "passion"])
_PLAYED_FORMS = frozenset(["symphony", "sonata", "concerto", "suite", "overture"])
_SCORED_FORMS = frozenset(["sonata", "concerto", "suite", "partita"])
_WINDS = frozenset(["flute", "oboe", "clarinet", "bassoon", "horn"])
_CHOIR = re.compile(r"(?i)\b(?:ch(?:oi|oeu|œu|o|ö)r(?:us|s|e)?|coro|satb|vocal)\b")


@lru_cache(maxsize=1 << 14)
def _instruments(casting: str) -> tuple[str, ...]:
    choir = ("choir",) if _CHOIR.search(casting) else ()
    # A colon or a quote would make part of the list a movement or a nickname.
    return (*parse_title(re.sub(r"[^\w]+", " ", casting)).instruments, *choir)


def instruments_of(casting: Iterable[str]) -> list[str]:
    """Return the instruments that a casting names, in English and in its order."""
    return list(dict.fromkeys(name for text in casting for name in _instruments(text)))


def leading_instruments(casting: tuple[str, ...]) -> Scoring:
    """Return what a title would mention: the soloists, or all of a small ensemble."""
    names = instruments_of(casting)
    if len(names) > 5 or "orchestra" in names:
        soloists = instruments_of(text for text in casting if text.startswith("solo "))
        # "Piano et orchestre (2 flûtes, ...)" names its soloist first.
        summary = next((each for each in map(_instruments, casting) if "orchestra" in each), ())
        before = summary[: summary.index("orchestra")] if summary else ()
        names = [*(soloists or (before if len(before) < 4 else ())), "orchestra"]
    return dict.fromkeys(names, 0)


def is_sung(forms: tuple[str, ...], casting: tuple[str, ...]) -> bool | None:
    """Say whether a work has voices, or None if neither its form nor its casting tells."""
    names = instruments_of(casting) if casting else []
    if "voice" in names or "choir" in names or not _SUNG_FORMS.isdisjoint(forms):
        return True
    return False if names or not _PLAYED_FORMS.isdisjoint(forms) else None


def _essence(scoring: Scoring, in_ensemble: bool) -> set[str]:
    """Leave out the accompaniment, which titles mention or not as they please."""
    names = {"keyboard" if name in KEYBOARDS else name for name in scoring} - {"continuo"}
    if len(names & _WINDS) > 2:
        names = names - _WINDS | {"winds"}
    if in_ensemble:
        if len(names & _BOWED) > 1:
            names = names - _BOWED | {"strings"}
        return names - {"strings"} or names
    names = names - {"orchestra", "strings", "choir"} or names & {"orchestra", "strings"}
    return names - {"keyboard"} or names


def compare_scorings(left: Scoring, right: Scoring, forms: tuple[str, ...]) -> Agreement:
    """Tell a piano trio from a string trio, and a concerto for one violin from one for two."""
    in_ensemble = not ENSEMBLE_FORMS.isdisjoint(forms)
    one, other = _essence(left, in_ensemble), _essence(right, in_ensemble)
    if not one or not other:
        return "missing"
    if one == other:
        counts = [
            [count for name, count in sorted(scoring.items()) if name in one or name in KEYBOARDS]
            for scoring in (left, right)
        ]
        alone = not in_ensemble and len(counts[0]) == len(counts[1]) == 1
        return "differ" if alone and 0 < min(counts)[0] < max(counts)[0] else "agree"
    if one | other == {"keyboard", "four-hands"} and not all([*left.values(), *right.values()]):
        return "partial"  # a casting counts instruments, and seldom hands
    if {"orchestra", "strings"} & (one | other) and not in_ensemble:
        if "orchestra" not in one | other:
            return "partial"
        # Counts come from titles. A casting's "orchestra" may have dropped its soloist.
        return "differ" if all([*left.values(), *right.values()]) and not one & other else "missing"
    if len(one & other) > 2 and len(one ^ other) == 1:
        return "agree"
    return "partial" if one & other else "differ"


def leaves_scoring_open(forms: tuple[str, ...]) -> bool:
    """Say whether works of this form are numbered apart for each instrument."""
    return not (ENSEMBLE_FORMS.isdisjoint(forms) and _SCORED_FORMS.isdisjoint(forms))


def is_usual(scoring: Scoring, forms: tuple[str, ...]) -> bool:
    """Say whether a title may leave the scoring out: a sonata is for keyboard unless it says."""
    if "symphony" in forms:
        return "orchestra" in scoring or not any(scoring.values())
    in_ensemble = not ENSEMBLE_FORMS.isdisjoint(forms)
    return not leaves_scoring_open(forms) or _essence(scoring, in_ensemble) <= {
        "keyboard",
        "strings",
        "orchestra",
    }
