"""Comparing two works field by field.

Agreement adds weight, and `verdicts.ACCEPT` is reached only by fields that single a work out: a
code, or the composer with a name, or with a form and its number or key.
"""

from collections.abc import Sequence
from dataclasses import replace

from midikg.linking.codes import OWNERS, Code
from midikg.linking.describe import Name, Work
from midikg.linking.doubts import VERSION_WEIGHT, check_identity
from midikg.linking.lexicon import ENSEMBLE_FORMS, MULTI_MOVEMENT, SACRED_TEXTS
from midikg.linking.parts import compare_parts, names_the_movement
from midikg.linking.people import best_verdict
from midikg.linking.scoring import compare_scorings, is_usual
from midikg.linking.text import WORD, extended_jaccard, fold
from midikg.linking.verdicts import Comparison

SAME_NAME = 0.8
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
_SCORED_FORMS = frozenset(["sonata", "concerto", "suite", "partita"]) | ENSEMBLE_FORMS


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
    _compare_names(source, target, result)
    _compare_numbers(source, target, result)
    if result.vetoed:
        return result
    _compare_scorings(source, target, result)
    _compare_years(source, target, result)
    _compare_details(source, target, result)
    compare_parts(source, target, result)
    _compare_keys(source, target, result)
    check_identity(source, target, result)
    return result


def _compare_composers(source: Work, target: Work, result: Comparison) -> None:
    verdict = best_verdict(source.people, target.people)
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
        inside = one.number <= (other.last or other.number) and other.number <= (
            one.last or one.number
        )
        return "within" if inside else "other"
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


def name_similarity(left: Sequence[str], right: Sequence[str]) -> float:
    """Return Extended Jaccard, but let a first line be cut short and words be run together."""
    if left == right or "".join(left) == "".join(right):
        return 1.0
    similarity = extended_jaccard(left, right)
    length = min(len(left), len(right))
    if length > 1 and 0 < similarity < SAME_NAME:
        if extended_jaccard(left[:length], right[:length]) > 0.9:
            return max(similarity, SAME_NAME if length > 2 else 0.7)
    return similarity


def _compare_names(source: Work, target: Work, result: Comparison) -> None:
    if names_the_movement(source, target):
        result.add("title", "agree", 4.4)
        result.add("movement", "agree", 2.0)
        return
    if not source.names or not target.names:
        if source.needs_name or target.needs_name:
            booked = source.book and source.book == target.book
            result.add("title", "missing", 0.0 if result.is_coded or booked else -1.5)
        return
    similarity, one, other = max(
        (name_similarity(one.words, other.words), one, other)
        for one in source.names
        for other in target.names
    )
    if similarity >= SAME_NAME:
        length = min(len(one.words), len(other.words), 3)
        bonus = 0.0 if result.agrees("composer") else length - 1.0
        bonus += 0.75 * result.agrees("form")  # the cantata rather than the hymn of the same name
        result.add("title", "agree", 4.0 + bonus + 2.0 * (similarity - SAME_NAME))
        _check_series(source, target, one, other, result)
        if not (one.is_nickname or other.is_nickname):
            _compare_subtitles(source, target, result)
    elif similarity >= 0.3:
        result.add("title", "partial", round(5.0 * similarity - 1.5, 2))
    elif result.agrees("catalogue"):
        result.add("title", "differ", -0.5)
    else:
        both_need = source.needs_name and target.needs_name
        result.add("title", "differ", -2.5 if both_need and not result.agrees("opus") else -1.0)


def _compare_subtitles(source: Work, target: Work, result: Comparison) -> None:
    """Two sacred songs share the words "Sacred Song", and only their first lines tell them apart."""
    if result.is_coded or len(source.record.titles) > 1 or len(target.record.titles) > 1:
        return
    left, right = ([n.words for n in work.names if n.is_nickname] for work in (source, target))
    if left and right and not (source.numbers and target.numbers):
        if name_similarity(left[0], right[0]) < SAME_NAME:
            result.add("subtitle", "differ", -2.5)


def _check_series(source: Work, target: Work, one: Name, other: Name, result: Comparison) -> None:
    if not (one.in_series or other.in_series) or result.agrees("catalogue"):
        return
    told_apart = (source.numbers and (target.numbers or _subs(target))) or (
        source.keys and target.keys
    )
    if source.numbers or target.numbers or source.keys or target.keys:
        if not told_apart and not result.agrees("opus"):
            result.question("the name is that of a series")
    elif source.book != target.book:
        result.question("only one side says which book")
    elif (
        not source.book
        and one.in_series
        and other.in_series
        and len(one.words) < max(len(n.words) for n in source.names)
    ):
        result.question("only the collection's name agrees")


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
        numbers = _subs(target)  # "Hungarian Dance no. 5" is WoO 1 no. 5
    if not source.numbers or not numbers:
        return
    if numbers.intersection(source.numbers):
        counts_the_same = result.agrees("form") or result.agrees("title")
        result.add("number", "agree", 3.0 if counts_the_same else 1.0)
    elif _subs(source) & set(target.numbers) or _subs(target) & set(source.numbers):
        result.add("number", "partial")  # one counts within the opus, the other through all works
    elif not result.agrees("catalogue"):
        result.vetoed = True
    else:
        result.add("number", "differ", -1.0)
        if result.agrees("form"):
            result.question("the catalogue number agrees, but the number does not")


def _subs(work: Work) -> set[int]:
    return {code.sub for code in work.codes if code.sub}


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
        penalty = -0.5 if result.agrees("catalogue") else -1.5 if result.agrees("title") else -4.0
        weights = {
            "agree": 1.0,
            "partial": 0.0 if result.is_named else -1.0,
            "differ": penalty,
            "missing": 0.0,
        }
        result.add("scoring", verdict, weights[verdict])
    elif not _SCORED_FORMS.isdisjoint(source.forms) and not result.is_named:
        if not is_usual(source.scoring or target.scoring, in_ensemble=in_ensemble):
            result.add("scoring", "missing", -0.5)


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


def _compare_details(source: Work, target: Work, result: Comparison) -> None:
    """A file name in several fields may repeat the target's genre and notes beside its title."""
    if len(source.names) < 3 or result.fields.get("title", ("", 0.0))[1] < 2.0:
        return
    fields = {"".join(name.words) for name in source.names}
    details = target.record.genres + target.record.notes
    if shared := sum("".join(WORD.findall(fold(text))) in fields for text in details):
        result.add("details", "agree", 1.5 * shared)


def conflicts(one: Work, other: Work) -> bool:
    """Say whether two accounts of one piece disagree in composer, code, number or key."""
    result = compare_works(one, replace(other, movement=None))
    return result.vetoed or any(
        result.fields.get(f, ("",))[0] == "differ" for f in ("number", "key")
    )
