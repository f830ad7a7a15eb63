"""Comparing two works field by field. Each finding is a row of `features.tsv`."""

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work
from midikg.linking.match.instruments import compare_scorings, is_usual, leaves_scoring_open
from midikg.linking.match.music import compare_music
from midikg.linking.match.names import compare_names, compare_own_names
from midikg.linking.match.numbering import (
    CATALOGUED,
    CODED,
    NAMED,
    compare_codes,
    compare_numbers,
    compare_places,
)
from midikg.linking.match.parts import compare_extents
from midikg.linking.match.shelf import Shelf
from midikg.linking.match.twins import weigh_twins
from midikg.text.keys import keys_conflict
from midikg.text.lexicon import KEYBOARDS, MULTI_MOVEMENT, kindred_forms
from midikg.text.people import best_agreement

_BASES = {
    "code": (*CATALOGUED, "opus", "opus_alone", "in_range", "version", "version_dated"),
    "name": (*NAMED, "collection", "name_within_record", "name_within_source", "name_opens"),
    "number": ("number", "number_of_piece", "number_is_place", "number_is_code"),
}


def compare_works(source: Work, target: Work, shelf: Shelf) -> Comparison[Work]:
    """Find what speaks for and against the source being the target, or a part of it."""
    result = compare_fields(source, target, shelf)
    if not result.vetoed:
        result.basis = next((it for it, found in _BASES.items() if result.has(*found)), "form")
        if result.basis == "form":
            _heed_small_differences(source, result)
        weigh_twins(source, target, result, shelf)
        if not result.has("composer", "catalogue"):
            _note_unconfirmed_composer(source, target, result)
        if source.music:
            compare_music(source.music, source, target, result)
    return result


def compare_fields(source: Work, target: Work, shelf: Shelf) -> Comparison[Work]:
    """Compare what the two say, and stop at the first veto."""
    result = Comparison(target, {"work": 1.0})
    for step in (compare_codes_and_composers, _compare_keys):
        step(source, target, result)
        if result.vetoed:
            return result
    _compare_years(source, target, result)
    if compare_own_names(source, target, result, shelf):
        result.features.pop("key_differs", None)
    else:
        _compare_forms(source, target, result)
        compare_names(source, target, result, shelf)
        compare_numbers(source, target, result, shelf)
        if result.vetoed:
            return result
        compare_places(source, target, result, shelf)
        compare_extents(source, target, result)
    _compare_scorings(source, target, result)
    _settle(source, target, result)
    return result


def _heed_small_differences(source: Work, result: Comparison[Work]) -> None:
    """With only a form in common, a year, a number or a word may be all that tells works apart."""
    if not result.has("key"):
        result.note("year_differs", result.features.pop("year_near", 0))
        is_sequel = result.has("number_only_in_source") and source.numbers[0] > 1
        result.note("series_place_unknown", is_sequel)
    result.note("subtitle_differs", result.has("name_overlaps") and not result.has("year"))


def compare_codes_and_composers(source: Work, target: Work, result: Comparison[Work]) -> None:
    verdict = best_agreement(source.people, target.people)
    if verdict == "agree" or not set(source.record.composer_ids).isdisjoint(
        target.record.composer_ids
    ):
        result.note("composer")
    elif verdict == "differ":
        return result.veto()
    elif verdict == "partial":
        result.note("composer_family")
    compare_codes(source, target, result)


def _note_unconfirmed_composer(source: Work, target: Work, result: Comparison[Work]) -> None:
    """Many wrote a "Sonata op. 2 no. 1" or a "Symphony no. 1 in C minor"; few wrote both in one."""
    if result.has("year", "details") or result.features.get("rare_words", 0) > 1.5:
        return
    specific = result.has("opus_alone", "catalogue_alone") + result.has(*NAMED) + result.has("key")
    specific += result.has("number", "number_of_piece")
    is_named = result.has(*CODED, *NAMED) or not (source.people or target.people)
    result.note("composer_unconfirmed", specific < 2 or not is_named)


def _compare_keys(source: Work, target: Work, result: Comparison[Work]) -> None:
    if not source.keys or not target.keys:
        return
    if keys_conflict(source.keys, target.keys):
        # A movement, or one work of a set, may well be in another key.
        result.vetoed = not (result.has(*CATALOGUED) or (result.has("opus") and source.places))
        result.note("key_differs")
        return
    # "In G" is mostly major.
    left, right = ({(k.pitch_class, k.mode or "major") for k in w.keys} for w in (source, target))
    result.note("key" if left & right else "key_without_mode")


def _compare_forms(source: Work, target: Work, result: Comparison[Work]) -> None:
    left, right = set(source.forms or source.genres), set(target.forms or target.genres)
    if not left or not right:
        return
    stated = bool(source.forms and target.forms)
    has_other_titles = len(source.record.titles) > 1 or len(target.record.titles) > 1
    if left == right or (left & right and (has_other_titles or not stated)):
        result.note("form" if stated else "genre")
    elif left & right or any(right.intersection(kindred_forms(form)) for form in left):
        result.note("form_overlaps")
    elif stated and not (left | set(source.genres)) & (right | set(target.genres)):
        result.note("form_differs")
    elif not stated and left & MULTI_MOVEMENT and right & MULTI_MOVEMENT:
        result.note("genre_differs")  # as an opera and the symphony drawn from it


def _compare_scorings(source: Work, target: Work, result: Comparison[Work]) -> None:
    is_coded = result.has(*CODED)
    if {source.sung, target.sung} == {True, False} and not result.has(*CODED, "form", "genre"):
        result.note("voices_differ")
    if 0 < source.voices != target.voices > 0 and not is_coded:
        result.note("scoring_differs")
    elif source.scoring and target.scoring:
        verdict = compare_scorings(source.scoring, target.scoring, source.forms + target.forms)
        if (
            verdict == "differ"
            or _is_accompanied(source, target)
            or _is_accompanied(target, source)
        ):
            is_named = is_coded or result.has(*NAMED)
            result.note("scoring_differs_named" if is_named else "scoring_differs")
        elif verdict != "missing":
            result.note("scoring" if verdict == "agree" else "scoring_overlaps")
    elif not is_coded and not result.has(*NAMED) and leaves_scoring_open(source.forms):
        if not is_usual(target.scoring, source.forms):
            result.note("scoring_only_in_record")
        elif source.scoring:
            is_odd = not is_usual(source.scoring, source.forms)
            result.note("scoring_unusual_in_source" if is_odd else "scoring_only_in_source")
    elif not is_coded and source.forms == ("symphony",):
        result.note(
            "scoring_only_in_record", not is_usual(source.scoring or target.scoring, source.forms)
        )


def _is_accompanied(work: Work, solo: Work) -> bool:
    """A sonata for violin and harpsichord is not one for solo violin."""
    has_keyboard = not KEYBOARDS.isdisjoint(work.scoring) and len(work.scoring) > 1
    return has_keyboard and solo.unaccompanied and len(solo.scoring) == 1


def _compare_years(source: Work, target: Work, result: Comparison[Work]) -> None:
    if not source.years or not target.years:
        return
    gap = max(source.years[0], target.years[0]) - min(source.years[1], target.years[1])
    span = max(source.years[1] - source.years[0], target.years[1] - target.years[0])
    if span > 40:
        return
    if gap <= 0:
        result.note("year" if span <= 12 else "year_in_span")
    else:
        differs = "year_differs_coded" if result.has(*CODED) else "year_differs"
        # Libraries date by the sketches or by the premiere, but a title's year is exact.
        is_dated = source.record.dates or target.record.dates
        result.note("year_near" if is_dated and gap <= (2 if span else 1) else differs)


def _settle(source: Work, target: Work, result: Comparison[Work]) -> None:
    """Weigh again what other findings explain."""
    found = result.features
    if result.relation == "part" and result.has("key_differs"):
        del found["key_differs"]
    if result.has("name_only_in_record") and result.has("scoring_unusual_in_source"):
        result.note("out_of_series")  # a cello suite and a French Suite
    if result.has("version") and result.has("year") and result.has(*NAMED):
        found["version_dated"] = found.pop("version")
    if target.arranged and not source.arranged and not result.has("year", *CATALOGUED):
        result.note("arrangement")


def conflicts(one: Work, other: Work) -> bool:
    """Say whether two accounts of one piece disagree in composer, code, number or key."""
    result = Comparison(other)
    compare_codes_and_composers(one, other, result)
    is_numbered = one.numbers and other.numbers and not (one.bare or other.bare)
    return (
        result.vetoed
        or keys_conflict(one.keys, other.keys)
        or bool(is_numbered and set(one.numbers).isdisjoint(other.numbers))
    )
