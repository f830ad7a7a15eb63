"""Deciding the relation: telling a work from its movements, and from its collection."""

import math

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work
from midikg.linking.match.numbering import CATALOGUED, CODED, NAMED
from midikg.text.folding import extended_jaccard
from midikg.text.lexicon import ENSEMBLE_FORMS, TERMS, is_section

_USUAL_SET = 6  # works
_DERIVED_FORMS = frozenset(["suite", "overture", "variations", "fantasia"])
_INSTRUMENTAL_FORMS = ENSEMBLE_FORMS | {"symphony", "sonata", "concerto", "rhapsody", "waltz"}
_EXCERPT_FORMS = frozenset(["overture", "march", "chorus", "aria"])


def compare_extents(source: Work, target: Work, result: Comparison[Work]) -> None:
    """Set the relation, or raise a doubt or a veto, where the two are of different extent."""
    if target.excerpts and not source.excerpts:
        result.note("excerpts")
    if target.movement is not None:
        _against_movement(source, target, result)
    elif source.is_collection and not target.is_collection:
        is_member = target.places or target.numbers or target.keys or result.has("in_range")
        result.vetoed |= bool(is_member) and not result.has("number", "place", "key")
        result.note("source_is_set", not (target.plural or result.has(*NAMED)))
    elif result.has("in_range") and not result.has(*CATALOGUED):
        _make_part(result, "member")
    elif target.is_collection and _is_member(source, target, result):
        if source.numbers and target.count and not result.has(*CODED):
            result.note("member_numbered", math.log(target.count))
        _make_part(
            result, "member" if result.has(*CODED, *NAMED, "collection") else "member_unnamed"
        )
    elif result.has("place_in_record") or _lists_its_cycle(source, target, result):
        if source.numbers and not result.has(*CODED):
            result.note("member_numbered", math.log(_USUAL_SET))
        _make_part(result, "member")
    elif source.movement is not None and not result.has("place_is_movement"):
        _make_part(result, "movement_of" if _has_movements(target) else "movement_of_piece")
    elif result.has("number_is_movement") or _ends_in_movement(source, target, result):
        result.relation = "part"
    elif _names_a_part(source, target, result) or _is_excerpt(source, target, result):
        _make_part(result, "section_of")
    elif _names_a_part(target, source, result) or (
        len(target.record.titles) == 1 and _lists_its_cycle(target, source, result)
    ):
        result.note("record_is_section")
    elif source.from_folder and target.is_long:
        result.note("only_folder")
    if result.has(*NAMED) and not result.has(*CODED) and target.movement is None:
        _check_derivation(source, target, result)


def _make_part(result: Comparison[Work], feature: str) -> None:
    result.relation = "part"
    result.note(feature)
    if feature == "section_of":
        _explain(result, "form_overlaps", "form_differs", "nickname_differs")


def _explain(result: Comparison[Work], *differences: str) -> None:
    """A part need not have the form or the name of its whole."""
    for feature in differences:
        result.features.pop(feature, None)


def _ends_in_movement(source: Work, target: Work, result: Comparison[Work]) -> bool:
    """Where the record has no opus to compare, the 1 of "Sonata 21 op 53 1" is a movement."""
    is_loose = any(code.loose for code in source.codes)
    return is_loose and target.is_long and not target.codes and result.has("number")


def _has_movements(work: Work) -> bool:
    return work.is_long or work.needs_name or len(work.forms) != 1 or work.forms == ("variations",)


def _is_member(source: Work, target: Work, result: Comparison[Work]) -> bool:
    """Say whether the source is less than the whole collection."""
    if source.is_collection:
        is_fewer = 0 < source.count < target.count and result.has(*CODED)
        if is_fewer:
            del result.features["count_differs"]
        return is_fewer
    if result.has("count", "number") and not source.places:
        return source.movement is not None
    if source.places or (source.numbers and not result.has("number_is_code")):
        return True
    is_one = source.forms and not source.plural and (target.plural or not target.forms)
    return bool(is_one or (source.keys and not target.keys) or source.movement is not None)


def _lists_its_cycle(source: Work, target: Work, result: Comparison[Work]) -> bool:
    """A piece that is titled "Set: Piece" is a part of the record "Set"."""
    is_whole = not (target.numbers or target.places or target.keys)
    names_it = any(name.kind == "collection" for name in source.names)
    own = not any(name.kind == "collection" for name in target.names)
    return result.has("collection") and is_whole and names_it and own


def _is_excerpt(source: Work, target: Work, result: Comparison[Work]) -> bool:
    """Under the code of a long work, another name marks a part of it."""
    if not result.has(*CATALOGUED) or result.has("form", "genre", *NAMED, "name_overlaps"):
        return False
    is_terse = len(source.record.titles) == 1 and not source.years
    return is_terse and not source.forms and source.needs_name and target.is_long


def _names_a_part(part: Work, whole: Work, result: Comparison[Work]) -> bool:
    """An "Air, BWV 1068" is a part of the suite, and a "Fugue" of the "Prelude and Fugue"."""
    if not part.forms or part.is_long or result.has("year"):
        return False
    if set(part.forms) < set(whole.forms) and not whole.is_long:
        if result.has("name") and result.has("number", "number_is_place"):
            return False  # the other form is a word of its nickname
        return len(part.record.titles) == len(whole.record.titles) == 1
    if not result.has(*CODED) or not set(part.forms).isdisjoint(whole.forms + whole.genres):
        return False
    is_long = whole.is_long or (not whole.forms and whole.needs_name)
    sections = all(is_section(form) or form == "overture" for form in part.forms)
    return is_long and sections and not (result.has(*NAMED) and part.forms != ("overture",))


def _check_derivation(source: Work, target: Work, result: Comparison[Work]) -> None:
    """The name agrees, but "Carmen" is not the "Carmen Suite"."""
    added = set(source.forms if source.needs_name and not target.forms else ()) - set(target.genres)
    is_dated = result.has("year")
    if added & _EXCERPT_FORMS and not is_dated:
        _make_part(result, "section_of")
    elif added & (_DERIVED_FORMS | _INSTRUMENTAL_FORMS):
        result.note("form_on_one_side" if is_dated else "source_derived")
    elif target.needs_name and not source.forms and target.forms:
        is_derived = _DERIVED_FORMS.intersection(target.forms).difference(source.genres)
        result.note("record_derived" if is_derived and not is_dated else "form_on_one_side")


def _against_movement(source: Work, target: Work, result: Comparison[Work]) -> None:
    counted = source.numbers if not target.numbers or result.has("number_is_movement") else ()
    number = source.movement_number or min(source.places - target.places or counted, default=0)
    if source.movement is None and number in target.numbers:
        number = 0
    words = _movement_words(source, target)
    similarity = _movement_similarity(words, target.movement or ())
    numbered = bool(number and target.movement_number)
    is_tempo = all(word in TERMS and TERMS[word].kind == "tempo" for word in words)
    name = "movement_tempo" if is_tempo else "movement_name"
    if numbered and number != target.movement_number:
        result.veto()
    elif numbered and (similarity or not words or not target.movement):
        result.note("movement_number")
        result.note(name, bool(similarity))
    elif similarity >= 0.5:
        result.note(name)
        is_common = similarity < 1 or "allegro" in words
        result.note("movement_unlike", 1 - similarity)
        result.note("movement_unconfirmed", bool(number) and is_tempo and is_common)
    elif numbered:
        result.note("movement_named_otherwise")
    elif source.movement is None and not (number or target.movement_number or target.record.parent):
        result.note("record_is_section")
    else:
        result.veto()
    if result.has(name):
        _explain(result, "name_only_in_source", "form_differs", "form_overlaps")


def _movement_words(source: Work, target: Work) -> tuple[str, ...]:
    """Return the source's movement, or else whatever of its title the target's work lacks."""
    longest = max((name.words for name in source.names), key=len, default=())
    words = (*source.forms, *longest) if source.movement is None else source.movement
    of_work = target.words.union(target.forms)
    if source.movement is not None:
        of_work.difference_update(target.movement or ())
    return tuple(word for word in words if word not in of_work)


def _movement_similarity(left: tuple[str, ...], right: tuple[str, ...]) -> float:
    """ "Allegro" is a fair short form of "Allegro con brio", so a common opening counts."""
    length = min(len(left), len(right))
    opening = 0.6 * extended_jaccard(left[:length], right[:length])
    is_within = length > 1 and (set(left) <= set(right) or set(right) <= set(left))
    return round(max(extended_jaccard(left, right), opening, 0.7 * is_within), 2)
