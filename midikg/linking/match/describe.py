"""Describing a record: all its titles and fields parsed into one comparable `Work`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

from midikg.linking.match.instruments import Scoring, is_sung, leading_instruments
from midikg.linking.records import Record
from midikg.text.codes import OWNERS, Code, Codes, parse_codes
from midikg.text.filenames import composer_of_folder, opening_composer, parse_path, split_path
from midikg.text.keys import Key, parse_key
from midikg.text.lexicon import MULTI_MOVEMENT, TERMS
from midikg.text.people import (
    SPELLINGS,
    Person,
    compare_names,
    display_name,
    parse_people,
    sound,
)
from midikg.text.titles import WELL_TEMPERED, Title, parse_title

T = TypeVar("T")
MAX_TITLES = 40
_YEAR = re.compile(r"(?<![\d.])(1\d{3}|20\d\d)(?:\d{4})?(?!\d)")
_cached_key = lru_cache(maxsize=1 << 10)(parse_key)
_cached_title = lru_cache(maxsize=1 << 12)(parse_title)


class Name(NamedTuple):
    """Words that may name a work. In a series, as "Hungarian Dance" is, they need a number."""

    words: tuple[str, ...]
    in_series: bool = False
    is_nickname: bool = False


@dataclass(slots=True)
class Work:
    """Everything that a record says, parsed. A field may hold several values, or none."""

    record: Record
    composer: str = ""
    people: tuple[Person, ...] = ()
    codes: tuple[Code, ...] = ()
    numbers: tuple[int, ...] = ()
    book: int = 0
    keys: tuple[Key, ...] = ()
    forms: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()  # forms too, but cataloguers disagree about them
    names: tuple[Name, ...] = ()
    needs_name: bool = False  # no title of it goes without its name, as "English Suite" cannot
    scoring: Scoring = field(default_factory=dict)
    sung: bool | None = None
    years: tuple[int, ...] = ()
    movement: tuple[str, ...] | None = None  # None for a whole work
    movement_number: int = 0
    count: int = 0
    is_collection: bool = False
    plural: bool = False
    arranged: bool = False
    unaccompanied: bool = False

    @property
    def sub_numbers(self) -> set[int]:
        return {code.sub for code in self.codes if code.sub}


def composer_of(record: Record) -> str:
    """Return the stated composers, else the one whom a folder or the title's opening names."""
    if record.composers:
        return "; ".join(record.composers)
    for title in record.titles[:MAX_TITLES]:
        if path := split_path(title):
            names = [*map(composer_of_folder, path.folders), opening_composer(path.stem)]
            if name := max(names, key=lambda name: len("".join(name.split()[:-1])) + bool(name)):
                return name
    return next((name for name in record.artists if composer_of_folder(name)), "")


def describe(record: Record, parent: Work | None = None, *, is_source: bool = False) -> Work:
    """Parse a record. A source's title is also searched for the composer."""
    work = Work(record, composer_of(record))
    if is_source and not work.composer and record.titles:
        work.composer = opening_composer(record.titles[0])
    titles = [title for text in record.titles[:MAX_TITLES] for title in _parse(text)]
    coded: list[Title | Codes] = [*map(parse_codes, record.catalogue_numbers), *titles]
    owner = next((item.owner for item in coded if item.owner), "")
    work.composer = work.composer or (parent.composer if parent else "") or owner
    work.people = parse_people(work.composer)
    work.codes = _unique(code for item in coded for code in item.codes)
    if len(work.codes) > 1:
        work.codes = _most_precise(work.codes)
    _add_titles(work, titles)
    _add_fields(work, record)
    if work.forms == ("cantata",) and work.numbers and not work.codes and _is_bach(work):
        work.codes = (Code("bwv", work.numbers[0]),)  # his cantatas go by their BWV numbers
    if record.parent and not _stands_alone(work, parent):
        _make_movement(work, parent)
    return work


def _parse(text: str) -> list[Title]:
    path = split_path(text)
    if path and path.stem.count("--") > 1:  # a name in fields, any of which may be the title
        return [parse_title(part) for part in path.stem.split("--") if part]
    return [parse_path(path) if path else parse_title(text)]


@lru_cache(maxsize=1 << 14)
def may_single_out(text: str) -> bool:
    """Whether a text has a code, or a form with a number or key. Most track names recur."""
    titles = _parse(text)
    has_form = any(title.forms for title in titles)
    return any(title.codes or (has_form and (title.number or title.key)) for title in titles)


def _is_bach(work: Work) -> bool:
    return compare_names(work.composer, OWNERS["bwv"]) == "agree"


def _unique(values: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _most_precise(codes: tuple[Code, ...]) -> tuple[Code, ...]:
    """Drop "Op. 10" beside "Op. 10 no. 3"."""
    precise = {code[:3] for code in codes if code.sub}
    return tuple(code for code in codes if code.sub or code[:3] not in precise)


def _add_titles(work: Work, titles: list[Title]) -> None:
    if not titles:
        return
    wholes = [title for title in titles if title.movement is None]
    if not wholes:
        work.movement = _unique(word for title in titles for word in title.movement or ())
        work.movement_number = titles[0].movement_number
    titles = wholes or titles
    work.forms = _unique(form for title in titles for form in title.forms)
    work.numbers = _unique(title.number for title in titles if title.number)
    work.keys = _unique(title.key for title in titles if title.key)
    work.book = max(title.book for title in titles)
    work.scoring = next((title.instruments for title in titles if title.instruments), work.scoring)
    work.count = max(title.count for title in titles)
    work.unaccompanied = any(title.unaccompanied for title in titles)
    work.arranged = any(title.arranged for title in titles)
    work.plural = all(title.plural for title in titles)
    for title in titles:
        if title.name:
            title.name = _without_composer(title.name, work.people)
        elif not title.forms and not title.codes and len(work.record.titles) == 1:
            title.name = list(title.instruments)  # they are all that the title consists of
    work.names = _unique(name for title in titles for name in _names(title))
    work.needs_name = all(title.name for title in titles)
    work.is_collection = _is_collection(titles)


def _without_composer(words: list[str], people: tuple[Person, ...]) -> list[str]:
    if not any(sound(word) in person.surnames for word in words[:3] for person in people):
        return words
    own = {word for person in people for word in person.sounds}
    return [word for word in words if sound(word) not in own]


def _names(title: Title) -> list[Name]:
    in_series = bool(title.number or WELL_TEMPERED in title.name or (title.book and _is_set(title)))
    names = [Name(tuple(title.name), in_series), Name(tuple(title.nickname), is_nickname=True)]
    if title.name and title.nickname:
        names.append(Name((*title.name, *title.nickname)))
    if title.collection:
        names += [Name(tuple(title.collection), True), Name((*title.collection, *title.name), True)]
    return [name for name in names if name.words]


def _is_set(title: Title) -> bool:
    is_volume = bool(title.book or WELL_TEMPERED in title.name) and (
        title.plural or not title.forms
    )
    is_counted = title.count > 1 and title.forms != ["variations"]
    return is_volume or is_counted or any(code.last for code in title.codes)


def _is_collection(titles: list[Title]) -> bool:
    """A piece may list its set among its titles, beside a number, key or name of its own."""
    sets = [title for title in titles if _is_set(title)]
    return bool(sets) and not any(
        title.number or title.key or (title.name and not title.plural and title not in sets)
        for title in titles
    )


def _add_fields(work: Work, record: Record) -> None:
    for text in () if record.album else record.numbers:  # on an album it numbers the track
        bare = text.removesuffix(".0").strip('°." ')
        title = _cached_title(f"no. {bare}" if bare.isalnum() else text)
        title = _cached_title(text) if not title.number else title
        work.numbers = _unique([*work.numbers, *filter(None, [title.number])])
        work.book = work.book or title.book
    if record.keys:
        work.keys = _unique([*filter(None, map(_cached_key, record.keys)), *work.keys])
    if record.genres:
        work.genres = _unique(form for text in record.genres for form in _cached_title(text).forms)
    if record.casting and not work.scoring:
        work.scoring = leading_instruments(record.casting)
    work.sung = is_sung(work.forms + work.genres, record.casting)
    if record.dates and (years := [int(year) for year in _YEAR.findall(" ".join(record.dates))]):
        work.years = (min(years), max(years))
    if record.movement:
        label = parse_title(f"work: {record.movement}")
        words = label.movement if label.movement is not None else label.forms + label.name[1:]
        work.movement, work.movement_number = tuple(words), label.movement_number
    elif work.movement is None and _is_only_a_movement(work):
        work.movement, work.forms = work.forms, ()


def _is_only_a_movement(work: Work) -> bool:
    """A "Crucifixus" whose genre is the Mass, or an "Allegro" whose genre is the symphony."""
    return (
        bool(work.forms and not work.names and MULTI_MOVEMENT.intersection(work.genres))
        and bool(work.codes)
        and all(TERMS[form].kind == "tempo" for form in work.forms)
    )


def _stands_alone(work: Work, parent: Work | None) -> bool:
    """The parent of a sonata, or of a piece with a code of its own, is a collection."""
    if work.movement is not None:
        return False
    own_codes = set(work.codes).difference(parent.codes if parent else work.codes)
    if parent and not work.book:
        work.book = parent.book
    is_long = not MULTI_MOVEMENT.isdisjoint(work.forms)
    return is_long or bool(own_codes or (work.numbers and work.keys))


def _make_movement(work: Work, parent: Work | None) -> None:
    """Describe a component by its parent, and its own title as the movement."""
    if work.movement is None:
        words = max((name.words for name in work.names), key=len, default=())
        work.movement = (*work.forms, *words)
        work.movement_number = next(iter(work.numbers), 0)
        work.forms, work.names, work.numbers, work.keys, work.needs_name = (), (), (), (), False
    if parent and not (work.forms or work.names):
        work.forms, work.names, work.needs_name = parent.forms, parent.names, parent.needs_name
        work.numbers, work.keys, work.book = parent.numbers, parent.keys, parent.book
    if parent:
        work.codes, work.scoring = work.codes or parent.codes, work.scoring or parent.scoring


class SearchTerms(NamedTuple):
    """What to ask a remote catalogue for, to find the candidates of one record."""

    surnames: tuple[str, ...]
    artists: tuple[str, ...]
    title: str


def search_terms(record: Record) -> SearchTerms:
    """Return the composers' surnames, the artists and the plain title of a record."""
    work = describe(record, is_source=True)
    surnames = {surname for person in work.people for surname in person.surnames}
    written = [
        word
        for name in work.composer.split("; ")
        for word in re.findall(r"[^\W\d_]+", display_name(name))
        if any(surnames.intersection(person.sounds) for person in parse_people(word.title()))
    ]
    known = [SPELLINGS[surname] for surname in sorted(surnames) if surname in SPELLINGS]
    title = next(iter(record.titles), "")
    path = split_path(title)
    folder = path.folders[:1] if path and not surnames else ()
    return SearchTerms(
        _unique(written + known), record.artists or folder, path.stem if path else title
    )
