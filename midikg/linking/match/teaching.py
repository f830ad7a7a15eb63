"""Letting a catalogue fill the gaps of one record from its other records of the same work."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import TypeVar, cast

from midikg.linking.match.describe import Work
from midikg.linking.match.instruments import compare_scorings, leaves_scoring_open
from midikg.linking.match.shelf import Shelf
from midikg.text.codes import Code
from midikg.text.folding import extended_jaccard
from midikg.text.keys import keys_conflict

Result = TypeVar("Result")
_FIELDS = {"numbers": "number", "keys": "key", "scoring": "scoring", "forms": "form"}


def _remembered(function: Callable[..., Result]) -> Callable[..., Result]:
    @wraps(function)
    def remember(shelf: Shelf, *arguments: object) -> Result:
        key = (function, *arguments)
        if key not in shelf.memo:
            shelf.memo[key] = function(shelf, *arguments)
        return cast(Result, shelf.memo[key])

    return remember


@_remembered
def with_code(shelf: Shelf, prefix: str, number: int) -> list[int]:
    """Return the records of one opus or catalogue number, whatever their place in it."""
    places = dict.fromkeys(shelf.by_code([Code(prefix, number)]))
    return [p for p in places if any(code[:2] == (prefix, number) for code in shelf.work(p).codes)]


@_remembered
def is_divided(shelf: Shelf, prefix: str, number: int) -> bool:
    """Say whether the catalogue shows that an opus holds several works."""
    works = map(shelf.work, with_code(shelf, prefix, number))
    return any(work.is_collection or (work.places and work.movement is None) for work in works)


@_remembered
def works_named(shelf: Shelf, words: tuple[str, ...], forms: tuple[str, ...]) -> int:
    """Return the most numbers that one catalogue gives to works with these words and forms."""
    places = min(map(shelf.holding, words), key=len)
    works = map(shelf.work, places)
    named = (it for it in works if it.forms == forms and it.words.issuperset(words))
    codes = {code[:2] for work in named for code in work.codes}
    return max(Counter(prefix for prefix, _ in codes).values(), default=0)


@_remembered
def taught(shelf: Shelf, place: int) -> Work:
    """Return a record with the codes, names, number, key and scoring that its like agree on."""
    work = shelf.work(place)
    if not work.people:
        return work
    codes = work.codes or _codes_of_namesakes(shelf, place)
    if not codes or codes[0].last or len(with_code(shelf, *codes[0][:2])) == len(work.codes[:1]):
        return work
    lesson = _lesson(shelf, work.people[0].surnames, codes[0]._replace(loose=False))
    if not lesson or work.is_collection != lesson.is_collection:
        return work
    learnt = {name: getattr(lesson, name) for name in _FIELDS if not getattr(work, name)}
    if work.needs_name or work.movement is not None:
        learnt.pop("forms", None)
    prefixes = {code.prefix for code in work.codes}
    new_codes = tuple(code for code in lesson.codes if code.prefix not in prefixes)
    new_names = tuple(name for name in lesson.names if name not in work.names)
    fields = [_FIELDS[name] for name in learnt if learnt[name]]
    fields += ["catalogue", "opus"] * (not work.codes) + ["title"] * bool(new_names)
    return replace(
        work,
        codes=work.codes + new_codes,
        names=work.names + new_names,
        book=work.book or lesson.book,
        count=work.count or lesson.count,
        taught=tuple(fields),
        **learnt,
    )


@_remembered
def _lesson(shelf: Shelf, surnames: frozenset[str], code: Code) -> Work | None:
    """Merge the records of one code. A field on which they disagree stays empty."""
    if code.prefix == "op" and not code.sub and is_divided(shelf, *code[:2]):
        is_wanted = lambda work: work.is_collection  # noqa: E731
    else:
        is_wanted = lambda work: not work.arranged  # noqa: E731
    works = [
        work
        for work in map(shelf.work, with_code(shelf, *code[:2]))
        if any(other[:4] == code[:4] for other in work.codes)
        and any(surnames & person.surnames for person in work.people)
        and is_wanted(work)
    ]
    if not works:
        return None
    whole = min(works, key=lambda work: work.movement is not None)
    agreed = {name: _agreed([getattr(work, name) for work in works]) for name in _FIELDS}
    codes = {it.prefix: it for work in reversed(works) for it in work.codes if not it.last}
    names = dict.fromkeys(name for work in works for name in work.names)
    book, count = (max(getattr(work, name) for work in works) for name in ("book", "count"))
    return replace(
        whole, codes=tuple(codes.values()), names=tuple(names), book=book, count=count, **agreed
    )


def _agreed(values: Sequence[Result]) -> Result:
    stated = [value for value in values if value] or values
    return stated[0] if all(value == stated[0] for value in stated) else type(stated[0])()


def _codes_of_namesakes(shelf: Shelf, place: int) -> tuple[Code, ...]:
    """Return the code of the one work that has this record's name, or its form and number."""
    work = shelf.work(place)
    if not (work.names or (work.forms and (work.numbers or work.count))):
        return ()
    others = [shelf.work(p) for p in sorted(shelf.by_title(work)) if p != place]
    codes = {other.codes[0][:4] for other in others if other.codes and _is_one_work(work, other)}
    return (Code(*codes.pop()),) if len(codes) == 1 else ()


def _is_one_work(work: Work, other: Work) -> bool:
    if (
        (work.forms and other.forms and work.forms != other.forms)
        or (work.numbers and other.numbers != work.numbers)
        or (work.is_collection != other.is_collection or other.arranged)
        or (work.count and work.count != other.count)
        or keys_conflict(work.keys, other.keys)
        or work.people[0].surnames.isdisjoint(s for it in other.people for s in it.surnames)
    ):
        return False
    if work.scoring and compare_scorings(work.scoring, other.scoring, work.forms) == "differ":
        return False
    own = [name.words for name in work.names if name.kind != "collection"]
    if any(
        extended_jaccard(words, name.words) > 0.9
        for words in own
        for name in other.names
        if name.kind != "collection"
    ):
        in_series = other.needs_name and other.numbers and not work.numbers
        return not in_series and (bool(other.forms) == bool(work.forms) or not other.needs_name)
    if work.needs_name or other.needs_name or not (work.forms and other.forms):
        return False
    is_settled = bool(work.keys and other.keys) or not leaves_scoring_open(work.forms)
    return work.count > 8 or (bool(work.numbers) and is_settled and not other.places)


@_remembered
def series(shelf: Shelf, form: str) -> dict[tuple[int, int], bool]:
    """Return, for each number and opus of a form, whether it is surely of the longest series.

    Within one series the numbers rise with the opus: sonata no. 8 cannot be both op. 13 and op. 30.
    """
    pairs = sorted({pair for place in shelf.holding(form) if (pair := rung(shelf.work(place)))})
    before = _longest_rises(pairs)
    after = _longest_rises([(-number, -opus) for number, opus in reversed(pairs)])[::-1]
    longest = max(before, default=0)
    steps = [
        one if one + other - 1 == longest else 0 for one, other in zip(before, after, strict=True)
    ]
    is_sure = [bool(step) and steps.count(step) == 1 for step in steps]
    return dict(zip(pairs, is_sure, strict=True))


@_remembered
def highest_number(shelf: Shelf, form: str) -> int:
    """Return the highest number that the catalogue gives a work of this form."""
    works = map(shelf.work, shelf.holding(form))
    return max((number for it in works if form in it.forms for number in it.numbers), default=0)


@_remembered
def largest_set(shelf: Shelf, form: str) -> int:
    """Return the most works of this form that the catalogue shows in one opus, or 0."""
    works = [it for it in map(shelf.work, shelf.holding(form)) if form in it.forms]
    sizes = [max(it.count, *it.places, 2) for it in works if it.places or it.is_collection]
    return max(sizes, default=0)


def rung(work: Work) -> tuple[int, int] | None:
    """Return a work's number with its opus and place, as a point of its series."""
    if len(work.forms) != 1 or not (work.numbers and work.codes) or work.needs_name:
        return None
    code = min(work.codes, key=lambda code: code.prefix != "op")
    return work.numbers[0], code.number


def _longest_rises(pairs: list[tuple[int, int]]) -> list[int]:
    """Return the length of the longest series that ends in each of the sorted pairs."""
    ends: list[int] = []
    lengths = [0] * len(pairs)
    # Equal numbers are taken by falling opus, so that no series holds two of them.
    for index in sorted(range(len(pairs)), key=lambda i: (pairs[i][0], -pairs[i][1])):
        opus = pairs[index][1]
        step = bisect_left(ends, opus + 1)
        ends[step : step + 1] = [opus]
        lengths[index] = step + 1
    return lengths
