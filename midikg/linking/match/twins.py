"""How likely it is that the composer has another work, not listed, that would fit just as well."""

import math

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work
from midikg.linking.match.instruments import is_usual, leaves_scoring_open
from midikg.linking.match.numbering import CODED, NAMED, is_placed_by_year
from midikg.linking.match.shelf import Shelf
from midikg.linking.match.teaching import largest_set, rung, series
from midikg.text.composers import PROLIFIC
from midikg.text.lexicon import SACRED_TEXTS
from midikg.text.people import sound

_PROLIFIC = {sound(name.lower()): set(forms.split()) for name, forms in PROLIFIC.items()}
_UNLISTED = 0.7  # the share of works taken to be missing where no catalogue numbers tell
_COMMON_KEYS = 12
_ONE_SERIES = 10  # few composers wrote more works of one form for a second instrument


def weigh_twins(source: Work, target: Work, result: Comparison[Work], shelf: Shelf) -> None:
    """Note how much the agreeing fields say for this composer, where no code settles the work."""
    if result.has(*CODED):
        return
    forms = target.forms or target.genres
    is_thematic = any(code.prefix not in ("op", "woo") for code in target.codes)
    unlisted = 1 - shelf.share_listed if is_thematic and len(target.people) else _UNLISTED
    if result.has("nickname_of_work"):
        result.twins_kind = "twins_of_nickname"
    elif unlisted > 0.5:
        result.twins_kind = "twins_of_selection"
    if result.has("number", "number_of_piece", "number_is_place"):
        is_by_series = result.basis == "number" and result.has("composer")
        if is_by_series and not result.has("key", "scoring", "number_is_place"):
            _weigh_series(source, target, result, shelf)
        is_open = result.basis == "number" and not result.has("key", "long_series", "one_series")
        result.note("several_series", is_open and target.is_long and _is_prolific(target, forms))
    elif result.has(*NAMED, "collection", "name_within_record", "name_within_source", "name_opens"):
        form = forms[0] if result.has("form", "genre") else ""
        is_one_of_set = bool(target.keys or target.plural) and not (
            source.numbers or target.is_long
        )
        is_member = bool(forms) and result.has("member") and not result.has("book")
        result.note("several_series", is_member and _is_prolific(target, forms))
        is_epithet = result.has("name") and result.has("form") and len(target.words) < 3
        result.note("name_of_kind", is_epithet and is_one_of_set and not result.has("key", "year"))
        if not (result.has("book") and result.has("key")):
            _expect_twins(shelf.share_of_twins(form, named=True), unlisted, result)
        is_one_of_many = target.needs_name and (target.numbers or target.places or target.book)
        if (is_one_of_many and _names_the_series(target)) or not result.has(*NAMED):
            is_placed = result.has("key", "book", "nicknames", "number_is_movement", "member")
            is_placed |= is_placed_by_year(target, result)
            result.note("series_place_unknown", bool(is_one_of_many) and not is_placed)
    elif forms and result.has("form", "genre") and not result.has("member_unnamed"):
        _weigh_form(target, result, shelf, unlisted)
    if not result.has("year") and any(
        it.letter and it.prefix not in ("op", "k") for it in target.codes
    ):
        result.twins += unlisted  # BWV 815a is a version of BWV 815


def _expect_twins(share: float, unlisted: float, result: Comparison[Work]) -> None:
    """Works that are not listed have namesakes as often as the listed ones do."""
    if not result.has("year"):
        result.twins = share * min(unlisted / (1.001 - unlisted), 1.0)


def _names_the_series(work: Work) -> bool:
    """ "Hungarian Dance no. 5" bears the name of all, but "Träumerei, op. 15 no. 7" its own."""
    name = work.names[0].words
    return bool(work.numbers or work.book or work.forms) or name[0].endswith("s")


def _weigh_series(source: Work, target: Work, result: Comparison[Work], shelf: Shelf) -> None:
    """A sonata no. 3 may be the third for piano or for cello, and an étude no. 3 of any opus."""
    number = source.numbers[0]
    if result.has("number_in_opus") or not target.forms:
        return
    if not target.is_long:
        if number <= largest_set(shelf, target.forms[0]):
            result.twins += _UNLISTED
        else:
            result.note("numbered_through", bool(target.codes))
    elif not leaves_scoring_open(target.forms):
        result.note("one_series")
    elif source.needs_name or not is_usual(target.scoring, target.forms):
        return
    elif number > _ONE_SERIES:
        _note_long_series(result)
    elif is_usual(source.scoring, target.forms) and (point := rung(target)):
        rungs = series(shelf, target.forms[0])
        if not rungs.get(point, True):
            result.note("out_of_series")
        elif any(is_sure and it[0] > _ONE_SERIES for it, is_sure in rungs.items()):
            _note_long_series(result)
        else:
            result.note("rising_series", len(rungs) > 1 and all(rungs.values()))


def _note_long_series(result: Comparison[Work]) -> None:
    """The longest series is for the usual instruments, so its records need not name them."""
    result.note("long_series")
    result.features.pop("scoring_only_in_source", None)


def _weigh_form(target: Work, result: Comparison[Work], shelf: Shelf, unlisted: float) -> None:
    forms = target.forms or target.genres
    listed = min(len(shelf.holding(form)) for form in forms)
    many = max(listed, *target.numbers, *target.places, 1)
    result.note("many_of_form", math.log(many) * unlisted)
    twins = shelf.share_of_twins(forms[0], named=False)
    _expect_twins(twins / 2 if result.has("scoring") else twins, unlisted, result)
    if not result.has("year"):  # keys begin to repeat after a few works
        result.twins += (
            max(max(target.numbers, default=0) - _ONE_SERIES, 0) / _COMMON_KEYS * unlisted
        )
    if forms == ("concerto",) and result.has("scoring") and not is_usual(target.scoring, forms):
        forms = ("solo-concerto",)
    if _is_prolific(target, forms):
        result.note("prolific", unlisted)
        if not result.has("year"):  # even a complete catalogue skips a few numbers
            missing = listed * max(unlisted - 0.08, 0) / (1.001 - unlisted)
            result.twins = max(result.twins, min(missing / _COMMON_KEYS, 1.0))
    elif not SACRED_TEXTS.isdisjoint(forms) and not target.needs_name:
        result.note("set_once")
    elif not (target.numbers or target.places or target.needs_name):
        is_stated = bool(target.codes or target.keys or target.years or target.scoring)
        is_specific = result.has("key", "year", "scoring") or len(target.forms) > 1
        result.note("only_one", is_stated and is_specific and not target.plural)
        result.note("only_form", not is_stated and not target.count)


def _is_prolific(work: Work, forms: tuple[str, ...]) -> bool:
    surnames = (surname for person in work.people for surname in person.surnames)
    return any(_PROLIFIC.get(name, set()).issuperset(forms) for name in surnames)
