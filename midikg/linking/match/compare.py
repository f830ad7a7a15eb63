"""Comparing two works field by field.

Agreement adds weight, and `verdicts.ACCEPT` is reached only by fields that single a work out: a
code, or the composer with a name, or with a form and its number or key.
"""

from dataclasses import replace

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work
from midikg.linking.match.instruments import compare_scorings, is_usual
from midikg.linking.match.names import compare_titles
from midikg.linking.match.parts import compare_parts
from midikg.linking.match.vetoes import VERSION_WEIGHT, check_identity
from midikg.text.codes import OWNERS, Code
from midikg.text.lexicon import ENSEMBLE_FORMS, KEYBOARDS, MULTI_MOVEMENT, SACRED_TEXTS
from midikg.text.people import best_agreement

_KINDRED_FORMS = [
    {"suite", "partita", "overture"},
    {"concerto", "concertino", "concerto-grosso"},
    {"sonata", "sonatina"},
    {"serenade", "divertimento"},
    {"fugue", "fughetta"},
    {"symphony", "invention"},
    {"song", "aria"},
    {"chorale", "chorale-prelude", "prelude"},
    {"mass", "requiem"},
    {"cantata", "oratorio", "passion", "motet"},
]


def compare_works(source: Work, target: Work, position: int = 0) -> Comparison:
    """Weigh the evidence that the source is the target, or a movement of it."""
    result = Comparison(position)
    _compare_composers(source, target, result)
    if not result.vetoed:
        _compare_codes(source, target, result)
    if result.vetoed or (not result.agrees("catalogue") and _keys_conflict(source, target)):
        result.vetoed = True
        return result
    _compare_forms(source, target, result)
    compare_titles(source, target, result)
    _compare_numbers(source, target, result)
    if result.vetoed:
        return result
    _compare_scorings(source, target, result)
    _compare_years(source, target, result)
    compare_parts(source, target, result)
    _compare_keys(source, target, result)
    check_identity(source, target, result)
    return result


def _compare_composers(source: Work, target: Work, result: Comparison) -> None:
    verdict = best_agreement(source.people, target.people)
    if verdict != "agree" and set(source.record.composer_ids) & set(target.record.composer_ids):
        verdict = "agree"
    result.vetoed = verdict == "differ"
    result.add("composer", verdict, {"agree": 2.0, "partial": 1.0}.get(verdict, 0.0))


def _compare_codes(source: Work, target: Work, result: Comparison) -> None:
    if not source.codes or not target.codes:
        return
    known = result.agrees("composer")
    conflicts = []
    for catalogue in dict.fromkeys(code.catalogue for code in source.codes):
        pairs = [
            (one, other)
            for one in source.codes
            for other in target.codes
            if one.catalogue == catalogue == other.catalogue
        ]
        name = "opus" if catalogue == "op" else "catalogue"
        if not pairs or result.agrees(name):
            continue
        outcomes = {_compare_code(*pair) for pair in pairs}
        if "same" in outcomes:
            result.add(name, "agree", _code_weight(catalogue, known))
        elif outcomes & {"version", "within"}:
            result.add(name, "partial", VERSION_WEIGHT if "version" in outcomes else 0.0)
        elif not (catalogue == "k" and any(bool(a.letter) != bool(b.letter) for a, b in pairs)):
            conflicts.append(name)  # Köchel's editions give one work two numbers
    if conflicts and not result.agrees("catalogue"):
        result.vetoed = True
    elif "catalogue" in conflicts:
        result.question("the catalogue numbers conflict")


def _compare_code(one: Code, other: Code) -> str:
    if one.prefix != other.prefix:
        return "other"
    if one.last != other.last:
        overlap = max(one.number, other.number) <= min(c.last or c.number for c in (one, other))
        return "within" if overlap else "other"
    if one.number != other.number or (one.sub and other.sub and one.sub != other.sub):
        return "other"
    if one.letter and other.letter and one.letter != other.letter:
        return "other"
    return "same" if one.letter == other.letter else "version"


def _code_weight(catalogue: str, composer_agrees: bool) -> float:
    if catalogue == "op":
        return 4.0 if composer_agrees else 2.5
    if composer_agrees or catalogue in OWNERS:
        return 8.0
    return 4.0 if catalogue == "k" else 5.0  # Mozart and Scarlatti both wrote a Sonata K. 331


def _compare_forms(source: Work, target: Work, result: Comparison) -> None:
    left, right = set(source.forms or source.genres), set(target.forms or target.genres)
    if not left or not right:
        return
    stated = bool(source.forms and target.forms)
    if left == right or (not stated and left & right):
        is_name = bool(left & SACRED_TEXTS) and not (source.needs_name or target.needs_name)
        result.add("form", "agree", 4.0 if is_name and result.agrees("composer") else 1.0)
    elif left & right and (len(source.record.titles) > 1 or len(target.record.titles) > 1):
        result.add("form", "agree", 1.0)
    elif left & right or any(left & kin and right & kin for kin in _KINDRED_FORMS):
        result.add("form", "partial", -0.5 if stated else 0.0)
    elif stated and not (left | set(source.genres)) & (right | set(target.genres)):
        result.add("form", "differ", -0.5 if result.agrees("catalogue") else -3.0)
    elif not stated and left & MULTI_MOVEMENT and right & MULTI_MOVEMENT:
        result.add("form", "differ", -1.0)  # as an opera and the symphony drawn from it


def _compare_numbers(source: Work, target: Work, result: Comparison) -> None:
    if source.count and target.count and source.movement is None:
        same = source.count == target.count
        if same or (source.is_collection and target.is_collection):
            result.add("count", "agree" if same else "differ", 1.0 if same else -2.0)
    if source.book and target.book:
        same = source.book == target.book
        result.add("book", "agree" if same else "differ", 1.0 if same else 0.0)
        result.vetoed = not same and not result.agrees("catalogue")
    elif source.book and not result.agrees("catalogue") and not result.agrees("title"):
        result.add("book", "missing", -1.5)
    numbers = set(target.numbers)
    if not numbers and not source.codes and MULTI_MOVEMENT.isdisjoint(target.forms):
        numbers = target.sub_numbers  # "Hungarian Dance no. 5" is WoO 1 no. 5
    if not source.numbers or not numbers:
        return
    if numbers.intersection(source.numbers):
        counts_the_same = result.agrees("form") or result.agrees("title")
        result.add("number", "agree", 3.0 if counts_the_same else 1.0)
    elif source.sub_numbers & set(target.numbers) or target.sub_numbers & set(source.numbers):
        result.add("number", "partial")  # one counts within the opus, the other through all works
    elif not result.agrees("catalogue"):
        result.vetoed = True
    else:
        result.add("number", "differ", -1.0)
        if result.agrees("form"):
            result.question("the catalogue number agrees, but the number does not")


def _keys_conflict(source: Work, target: Work) -> bool:
    return bool(source.keys and target.keys) and not any(
        one.pitch_class == other.pitch_class and {one.mode, other.mode} != {"major", "minor"}
        for one in source.keys
        for other in target.keys
    )


def _compare_keys(source: Work, target: Work, result: Comparison) -> None:
    if not source.keys or not target.keys:
        return
    if _keys_conflict(source, target):
        result.add("key", "differ", -1.0)
        if result.relation == "same":  # a movement may well be in another key
            result.question("the catalogue number agrees, but the key does not")
        return
    # "In G" is mostly major.
    left, right = ({(k.pitch_class, k.mode or "major") for k in w.keys} for w in (source, target))
    if not left & right:
        result.add("key", "partial", 1.0)
    elif result.agrees("form") and not result.agrees("number"):
        result.add("key", "agree", 3.0)
    else:
        result.add("key", "agree", 2.0)


def _compare_scorings(source: Work, target: Work, result: Comparison) -> None:
    in_ensemble = not ENSEMBLE_FORMS.isdisjoint(source.forms + target.forms)
    if {source.sung, target.sung} == {True, False} and not (
        result.is_coded or result.agrees("form")
    ):
        result.add("voices", "differ", -2.0)
    if source.scoring and target.scoring:
        verdict = compare_scorings(source.scoring, target.scoring, in_ensemble=in_ensemble)
        if _is_accompanied(source, target) or _is_accompanied(target, source):
            verdict = "differ"
        penalty = -0.5 if result.agrees("catalogue") else -1.5 if result.agrees("title") else -4.0
        weights = {"agree": 1.0, "partial": 0.0 if result.is_named else -1.0, "differ": penalty}
        result.add("scoring", verdict, weights.get(verdict, 0.0))
    elif not result.is_named and not is_usual(source.scoring or target.scoring, source.forms):
        result.add("scoring", "missing", -0.5)


def _is_accompanied(work: Work, solo: Work) -> bool:
    """A sonata for violin and harpsichord is not one for solo violin."""
    has_keyboard = not KEYBOARDS.isdisjoint(work.scoring) and len(work.scoring) > 1
    return has_keyboard and solo.unaccompanied and len(solo.scoring) == 1


def _compare_years(source: Work, target: Work, result: Comparison) -> None:
    if not source.years or not target.years:
        return
    gap = max(source.years[0], target.years[0]) - min(source.years[1], target.years[1])
    span = max(source.years[1] - source.years[0], target.years[1] - target.years[0])
    if span > 40:
        return
    if gap <= 0 and span <= 12:
        result.add("date", "agree", 2.0)
    elif gap <= 4:
        result.add("date", "partial", 0.5)
    else:
        result.add("date", "differ", -1.0 if result.is_named or result.agrees("number") else -3.0)


def conflicts(one: Work, other: Work) -> bool:
    """Say whether two accounts of one piece disagree in composer, code, number or key."""
    result = compare_works(one, replace(other, movement=None))
    return result.vetoed or result.differs("number") or result.differs("key")
