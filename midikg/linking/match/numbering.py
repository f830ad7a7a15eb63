"""Comparing how two works are numbered: by code, by place in an opus, and in their series."""

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work
from midikg.linking.match.shelf import Shelf
from midikg.linking.match.teaching import highest_number, is_divided
from midikg.text.codes import OWNERS, Code
from midikg.text.people import compare_names

CODED = ("catalogue", "catalogue_alone", "opus", "opus_alone", "number_is_code", "in_range")
CATALOGUED = ("catalogue", "catalogue_alone")
NAMED = ("name", "name_close", "nickname", "own_name")
_MOST_MOVEMENTS = 7
_LONG_SERIES = 32  # sonatas or quartets; few who used opus numbers wrote more


def compare_codes(source: Work, target: Work, result: Comparison[Work]) -> None:
    """A conflict is a veto, unless a thematic catalogue number agrees."""
    if not source.codes or not target.codes:
        if source.codes:
            result.note("code_only_in_source")
        return
    outcomes: dict[str, set[str]] = {}
    for one in source.codes:
        for other in target.codes:
            if one.prefix == other.prefix or one.catalogue == other.catalogue:
                outcomes.setdefault(one.catalogue, set()).add(_compare_code(one, other))
    conflicts = set()
    for catalogue, found in outcomes.items():
        kind = "opus" if catalogue == "op" else "catalogue"
        if "same" in found:
            is_sure = result.has("composer") or (catalogue in OWNERS and catalogue != "kv")
            result.note(kind if is_sure else f"{kind}_alone")
        elif found - {"other"}:
            result.note(min(found - {"other"}))
        elif not _may_be_other_editions(catalogue, source, target):
            conflicts.add(kind)
    if not outcomes:
        prefixes = {code.catalogue for code in source.codes + target.codes}
        result.note("without_opus" if {"op", "woo"} <= prefixes else "other_catalogue")
    if conflicts and not result.has(*CATALOGUED):
        result.veto()
    elif "catalogue" in conflicts:
        result.note("catalogues_conflict")
    elif result.has(*CATALOGUED):
        result.features.pop("version", None)
    if result.has(*CODED) and "opus" in target.taught:
        result.note("code_taught")


def _compare_code(one: Code, other: Code) -> str:
    if one.prefix != other.prefix:
        return "other"
    if one.last != other.last:
        is_inside = other.number <= one.number and (one.last or one.number) <= other.last
        return "in_range" if is_inside else "other"
    if one.number != other.number or (one.sub and other.sub and one.sub != other.sub):
        return "other"
    if one.letter and other.letter and one.letter != other.letter:
        return "other"
    return "same" if one.letter == other.letter else "version"


def _may_be_other_editions(catalogue: str, source: Work, target: Work) -> bool:
    """Lesure numbered Debussy twice. Köchel's later editions give new numbers with a letter."""
    if catalogue != "k":
        return catalogue == "l" and compare_names(target.composer, "Debussy") == "agree"
    lettered = [any(c.letter for c in work.codes if c.prefix == "k") for work in (source, target)]
    return lettered[0] != lettered[1]


def compare_numbers(source: Work, target: Work, result: Comparison[Work], shelf: Shelf) -> None:
    """Compare books, counts and numbers. Codes, forms and names have been compared."""
    _compare_books(source, target, result)
    is_coded = result.has(*CODED)
    if source.letters != target.letters and not is_coded:
        is_told = bool(source.letters and target.letters)
        result.vetoed |= is_told and set(source.letters).isdisjoint(target.letters)
        result.note("series_place_unknown", not is_told and not result.has("key", "year"))
    if not source.numbers:
        if target.numbers and not is_coded:
            result.note("number_only_in_record")
    elif not set(source.numbers).isdisjoint(target.numbers):
        _note_number(source, target, result, shelf)
    elif not source.codes and _is_code(source, target):
        _note_number_as_code(source, target, result, shelf)
    elif target.places.intersection(source.numbers) and (is_coded or not source.codes):
        is_series = result.has("name") or target.is_long
        result.vetoed |= bool(target.numbers) and is_series and not is_coded
        result.note("place" if is_coded else "number_is_place")
        result.note("number_is_place_too", bool(target.numbers) and not is_coded)
    elif target.numbers:
        _different_numbers(source, target, result)
    elif not is_coded:
        _number_of_source_alone(source, target, result)


def _compare_books(source: Work, target: Work, result: Comparison[Work]) -> None:
    if source.is_collection and target.is_collection and source.count and target.count:
        result.note("count" if source.count == target.count else "count_differs")
    elif source.count and source.count == target.count:
        result.note("count")
    elif target.count and target.is_collection and not (source.plural or source.numbers):
        result.note("count_only_in_record", not result.has(*CODED))
    if source.book and target.book:
        result.note("book" if source.book == target.book else "book_differs")
        result.vetoed |= source.book != target.book and not result.has(*CATALOGUED)
    elif len(source.record.titles) > 1 and result.has(*NAMED) and not target.book:
        return  # the book is that of the set which it lists among its titles
    elif not result.has(*CODED, "year") and None in (source.movement, target.movement):
        is_whole_cycle = source.book and result.has(*NAMED) and not (target.keys or target.numbers)
        if is_whole_cycle:
            result.relation = "part"
            result.note("book_of_record")
        elif source.book or target.book:
            result.note("book_on_one_side")


def _note_number(source: Work, target: Work, result: Comparison[Work], shelf: Shelf) -> None:
    if result.has(*CODED, *NAMED, "collection"):
        result.note("number")
    elif result.has("form", "genre"):
        result.note("number" if target.is_long else "number_of_piece")
        result.note("number_rare", shelf.number_rarity(source.numbers[0]))
        result.note("number_bare", source.bare)
        result.note("number_in_opus", not target.places.isdisjoint(target.numbers))
    else:
        result.note("number_alone")


def _is_code(source: Work, target: Work) -> bool:
    """In "Polonaises 53" the number is the opus, and Bach's cantatas go by their BWV numbers."""
    return any(
        code.number in source.numbers
        and not code.last
        and (source.bare or (code.prefix not in ("op", "woo") and not target.numbers))
        for code in target.codes
    )


def _note_number_as_code(
    source: Work, target: Work, result: Comparison[Work], shelf: Shelf
) -> None:
    number = source.numbers[0]
    highest = max((highest_number(shelf, form) for form in target.forms), default=0)
    is_low_opus = target.is_long and number <= _LONG_SERIES and target.codes[0].prefix == "op"
    result.note("number_is_code")
    result.note("number_rare", shelf.number_rarity(number))
    result.note("number_may_count", number <= highest + 3 or is_low_opus)
    if source.movement_number in target.places:
        result.note("place_is_movement")
    elif target.places:
        result.vetoed |= bool(source.movement_number)
        result.note("place_unknown")


def _may_count_movements(source: Work, target: Work, result: Comparison[Work]) -> bool:
    """The 1 of "Pathetique 1" and of "Sonata op. 111, no. 1" is a movement."""
    if source.movement is not None or source.numbers[0] > _MOST_MOVEMENTS or not target.is_long:
        return False
    is_whole_opus = result.has("opus") and not target.places and not source.places
    return is_whole_opus or (source.bare and result.has("nickname", *CATALOGUED))


def _different_numbers(source: Work, target: Work, result: Comparison[Work]) -> None:
    if source.places.intersection(target.numbers) and result.has(*CODED):
        return  # one counts within the opus, the other through all works
    if _may_count_movements(source, target, result):
        result.note("number_is_movement")
    elif result.has(*CATALOGUED) or (result.has("opus") and source.places and target.places):
        is_sure = result.has("key", "year", "nickname") or not result.has("form", "genre")
        result.note("numbered_otherwise" if is_sure else "number_differs")
    else:
        result.veto()


def _number_of_source_alone(source: Work, target: Work, result: Comparison[Work]) -> None:
    if target.is_collection:
        result.vetoed |= 0 < target.count < source.numbers[0]
    elif target.plural and result.has(*NAMED) and not (target.keys or target.places):
        result.note("place_in_record")
    elif target.places and not source.codes and not result.has("key", "nickname"):
        result.veto()
    elif source.bare and result.has(*NAMED) and source.is_file_name and source.numbers[0] < 60:
        result.note("number_is_movement")
    elif target.movement_number not in source.numbers:
        is_placed = result.has("key", "nicknames") or is_placed_by_year(source, result)
        in_series = source.needs_name and result.has(*NAMED) and not is_placed
        result.note("series_place_unknown" if in_series else "number_only_in_source")


def is_placed_by_year(numbered: Work, result: Comparison[Work]) -> bool:
    """The first of a series often goes without its number. A sequel may be of the same year."""
    is_sequel = min(numbered.numbers, default=0) > 1 and len(numbered.record.titles) == 1
    return result.has("year") and (not is_sequel or bool(numbered.record.numbers))


def compare_places(source: Work, target: Work, result: Comparison[Work], shelf: Shelf) -> None:
    """Decide which work of an opus each side is, where their opus agrees."""
    pairs = [(a, b) for a in source.codes for b in target.codes if a[:2] == b[:2]]
    if source.places and not target.codes and _may_be_the_opus(target, result):
        result.note("place_unknown")
    if not pairs or result.has("place"):
        return
    if any(one.sub and other.sub for one, other in pairs):
        result.note("place")
        return
    if any(one.prefix != "op" and not one.sub and not other.sub for one, other in pairs):
        if source.numbers and not target.numbers and not target.is_collection:
            is_whole = source.is_long and not target.is_long
            result.note("number_is_movement", not (result.has("form", "genre", "key") or is_whole))
        return
    one, other = max(pairs, key=lambda pair: pair[0].sub + pair[1].sub)
    is_known = result.has("number", "key", "nickname") or (
        result.has("year") and result.has(*NAMED)
    )
    if one.sub:
        _place_of_source_alone(one, target, result, shelf)
    elif other.sub and other.sub == source.movement_number and not target.is_long:
        result.note("place_is_movement")
    elif other.sub and not is_known:
        result.vetoed |= bool(source.numbers and not target.numbers)
        is_own_name = result.has(*NAMED) and not (target.forms or source.plural)
        result.note("place_unknown", not is_own_name or is_divided_by_name(target))
    elif not other.sub and not is_known and not (source.is_collection or target.is_collection):
        is_set = (source.plural and target.plural) or result.has("year")
        result.note("place_unknown", not is_set and is_divided(shelf, *one[:2]))
        if source.numbers and not target.numbers:
            result.note("number_is_movement" if target.needs_name else "place_only_in_source")


def _may_be_the_opus(target: Work, result: Comparison[Work]) -> bool:
    """The name of "Kinderszenen op. 15 no. 5" is that of all thirteen pieces."""
    is_placed = result.has("key", "number", "nicknames") or target.movement is not None
    if is_placed or target.is_collection or target.plural or not result.has("name"):
        return False
    return any(word.endswith("s") for word in target.words)


def is_divided_by_name(work: Work) -> bool:
    """Say whether a name looks like that of a whole opus, as "Moments musicaux" does."""
    return any(name.words[0].endswith("s") for name in work.names[:1])


def _place_of_source_alone(
    code: Code, target: Work, result: Comparison[Work], shelf: Shelf
) -> None:
    if code.sub in target.numbers or code.sub in target.places:
        result.note("place")
    elif target.places and not target.is_long:
        result.veto()  # it has another place under its other code
    elif target.is_collection or target.movement is not None:
        return
    elif code.loose and target.is_long and not target.plural and not is_divided(shelf, *code[:2]):
        result.note("number_is_movement")
    elif result.has("number") or (result.has("key", "nickname") and not code.loose):
        result.note("place_only_in_source", not result.has("number"))
    elif not (target.keys or target.numbers) and (target.plural or target.needs_name):
        result.note("place_in_record")
    elif (code.loose or code.prefix != "op") and not is_divided(shelf, *code[:2]):
        result.note("number_is_movement")
    else:
        result.note("place_unknown")
