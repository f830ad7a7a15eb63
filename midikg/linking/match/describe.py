"""Describing a record: all its titles and fields parsed into one comparable `Work`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

from midikg.linking.match.instruments import Scoring, is_sung, leading_instruments
from midikg.linking.records import Record
from midikg.text.codes import Code, Codes, parse_codes
from midikg.text.filenames import (
    as_path,
    composer_of_folder,
    opening_composer,
    parse_path,
    split_path,
)
from midikg.text.keys import KeyName, parse_key
from midikg.text.lexicon import MULTI_MOVEMENT, TERMS
from midikg.text.people import (
    SPELLINGS,
    Person,
    display_name,
    parse_people,
    sound,
)
from midikg.text.titles import Title, parse_title

T = TypeVar("T")
MAX_TITLES = 40
_YEAR = re.compile(r"(?<![\d.])(1\d{3}|20\d\d)(?:\d{4})?(?!\d)")
_cached_key = lru_cache(maxsize=1 << 10)(parse_key)
_cached_title = lru_cache(maxsize=1 << 12)(parse_title)


class Name(NamedTuple):
    """Words that may name a work: its title, a nickname, or the title of its collection."""

    words: tuple[str, ...]
    kind: Literal["title", "nickname", "collection"] = "title"


class Music(NamedTuple):
    """What the notes of a piece say. `instruments` are names in words, such as General MIDI's."""

    key: KeyName | None = None
    seconds: float = 0.0
    instruments: tuple[str, ...] = ()


class Account(NamedTuple):
    """One description of a source. `trust` is the probability that it is true."""

    record: Record
    music: Music | None = None
    trust: float = 1.0


@dataclass(slots=True)
class Work:
    """Everything that a record says, parsed. A field may hold several values, or none."""

    record: Record
    composer: str = ""
    people: tuple[Person, ...] = ()
    codes: tuple[Code, ...] = ()
    numbers: tuple[int, ...] = ()
    bare: bool = False  # the number has no "no.", so it may be an opus or a movement
    letters: str = ""  # the b of "Chemins IIb"
    book: int = 0
    keys: tuple[KeyName, ...] = ()
    forms: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()  # forms too, but cataloguers disagree about them
    names: tuple[Name, ...] = ()
    needs_name: bool = False  # no title of it goes without its name, as "English Suite" cannot
    scoring: Scoring = field(default_factory=dict)
    voices: int = 0
    sung: bool | None = None
    years: tuple[int, ...] = ()
    movement: tuple[str, ...] | None = None  # None for a whole work
    movement_number: int = 0
    count: int = 0
    is_collection: bool = False
    plural: bool = False
    excerpts: bool = False
    arranged: bool = False
    unaccompanied: bool = False
    is_file_name: bool = False
    in_fields: bool = False  # a file's name such as "makam--form--title--composer"
    from_folder: bool = False
    abbreviated: bool = False
    music: Music | None = None
    taught: tuple[str, ...] = ()  # the fields that other records of the catalogue filled

    @property
    def places(self) -> set[int]:
        """The 3 of "op. 10 no. 3"."""
        return {code.sub for code in self.codes if code.sub}

    @property
    def is_long(self) -> bool:
        """Whether its form is one in several movements."""
        return not MULTI_MOVEMENT.isdisjoint(self.forms or self.genres)

    @property
    def words(self) -> set[str]:
        return {word for name in self.names for word in name.words}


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
    """Parse a record. A source's title may also be a file's name, and open with the composer."""
    work = Work(record, composer_of(record))
    if is_source and not work.composer and record.titles:
        work.composer = opening_composer(record.titles[0])
    titles = [it for text in record.titles[:MAX_TITLES] for it in _parse(text, work, is_source)]
    coded: list[Title | Codes] = [*map(parse_codes, record.catalogue_numbers), *titles]
    if not work.composer:
        owner = next((item.owner for item in coded if item.owner), "")
        work.composer = (parent.composer if parent else "") or owner
    work.people = parse_people(work.composer)
    work.codes = titles[0].codes if len(coded) == len(titles) == 1 else _all_codes(coded)
    if len(work.codes) > 1:
        work.codes = _most_precise(work.codes)
    if titles:
        _add_titles(work, titles)
    _add_fields(work, record)
    if work.places and not _lists_several(work.codes) and (is_source or len(work.codes) == 1):
        # "12 Études op. 10 no. 3" is one of the twelve, but "2 Songs op. 10 no. 3" is not.
        work.is_collection &= 1 < work.count < max(work.places) and len(titles) == 1
    if len(titles) > 1 and not work.is_collection:  # a range is that of the set which it lists
        work.codes = tuple(code for code in work.codes if not code.last)
    if record.parent and not _stands_alone(work, parent):
        _make_movement(work, parent)
    return work


def _parse(text: str, work: Work, is_source: bool) -> list[Title]:
    path = as_path(text) if is_source else split_path(text)
    if not path:
        return [parse_title(text)]
    if path.stem.count("--") > 1:  # a name in fields, any of which may be the title
        work.in_fields = True
        return [parse_title(part) for part in path.stem.split("--") if part]
    work.is_file_name = True
    return [parse_path(path, work.composer)]


def _all_codes(coded: list[Title | Codes]) -> tuple[Code, ...]:
    return _unique(code for item in coded for code in item.codes)


def _unique(values: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _most_precise(codes: tuple[Code, ...]) -> tuple[Code, ...]:
    """Drop "Op. 10" beside "Op. 10 no. 3"."""
    precise = {code[:3] for code in codes if code.sub}
    return tuple(code for code in codes if code.sub or code[:3] not in precise)


def _add_titles(work: Work, titles: list[Title]) -> None:
    wholes = [title for title in titles if title.movement is None]
    if not wholes:
        work.movement = _unique(word for title in titles for word in title.movement or ())
        work.movement_number = titles[0].movement_number
    titles = wholes or titles
    first = titles[0]
    work.bare, work.excerpts, work.from_folder = first.bare, first.excerpts, first.from_folder
    work.plural = work.needs_name = True
    for title in titles:
        if title.name:
            title.name = _without_composer(title.name, work.people)
        elif not title.forms and not title.codes and len(work.record.titles) == 1:
            title.name = list(title.instruments)  # they are all that the title consists of
        _add_title(work, title)
    if len(titles) > 1:
        for name in ("forms", "numbers", "keys", "names"):
            setattr(work, name, _unique(getattr(work, name)))
    work.is_collection = work.movement is None and _is_collection(titles)


def _add_title(work: Work, title: Title) -> None:
    work.forms += tuple(title.forms)
    if title.number:
        work.numbers += (title.number,)
    work.letters += title.letter
    if title.key:
        work.keys += (title.key,)
    if title.year:
        work.years = (title.year, title.year)
    if title.name or title.nickname or title.collection:
        work.names += _names(title)
    work.book, work.count = work.book or title.book, work.count or title.count
    work.scoring, work.voices = work.scoring or title.instruments, work.voices or title.voices
    work.unaccompanied |= title.unaccompanied
    work.arranged |= title.arranged
    work.plural &= title.plural
    work.needs_name &= bool(title.name)


def _without_composer(words: list[str], people: tuple[Person, ...]) -> list[str]:
    starts = {surname[0] for person in people for surname in person.surnames}
    likely = [word for word in words[:3] if word[0] in starts or word[0] in "cjkptwy"]
    if not any(sound(word) in person.surnames for word in likely for person in people):
        return words
    own = {word for person in people for word in person.sounds}
    return [word for word in words if sound(word) not in own]


def _names(title: Title) -> tuple[Name, ...]:
    names = [Name(tuple(title.name)), Name(tuple(title.nickname), "nickname")]
    if title.second_nickname:
        cut = title.second_nickname
        names += [
            Name(tuple(it), "nickname") for it in (title.nickname[:cut], title.nickname[cut:])
        ]
    if title.name and title.nickname:
        names.append(Name((*title.name, *title.nickname)))
    if title.collection and title.collection != title.name:
        names.append(Name(tuple(title.collection), "collection"))
    return tuple(name for name in names if name.words)


def _lists_several(codes: tuple[Code, ...]) -> bool:
    plain = {code._replace(letter="", loose=False) for code in codes}
    return len(plain) > len({code.prefix for code in codes})


def _is_set(title: Title) -> bool:
    """Libraries give one sonata the title "Sonatas", but then put its opus in another field."""
    is_one = title.number or title.key or (len(title.codes) == 1 and title.codes[0].sub)
    return title.is_set or (
        title.plural and (bool(title.codes and not is_one) or _lists_several(title.codes))
    )


def _is_collection(titles: list[Title]) -> bool:
    """A piece may list its set among its titles, beside a number, key or name of its own."""
    sets = [title for title in titles if _is_set(title)]
    others = [title for title in titles if title not in sets] if sets else []
    return bool(sets) and not any(
        title.number or title.key or (title.name and not title.plural) for title in others
    )


def _add_fields(work: Work, record: Record) -> None:
    for text in () if record.album else record.numbers:  # on an album it numbers the track
        bare = text.removesuffix(".0").strip('°." ')
        title = _cached_title(f"no. {bare}" if bare.isalnum() else text)
        title = _cached_title(text) if not title.number else title
        work.numbers = _unique([*work.numbers, *filter(None, [title.number])])
        work.book, work.bare = work.book or title.book, False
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
    return bool((work.forms and work.is_long) or own_codes or (work.numbers and work.keys))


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
        work.is_collection = False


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
