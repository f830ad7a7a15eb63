"""Composers' names, across spellings, initials and word order."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from midikg.model.links import Agreement
from midikg.text.composers import FAMILIES, GIVEN_NAMES, WELL_KNOWN
from midikg.text.folding import WORD, fold, listed

PARTICLES = listed("van von de der den di da du del la le y dit sir")
GENERATIONS = dict.fromkeys(["ii", "jr", "junior", "sohn", "fils"], 2)
GENERATIONS |= dict.fromkeys(["sr", "senior", "vater", "pere"], 1)
_NOBODY = listed("anonymous anonyme anonym anonimo anon unknown traditional trad various")
_SEVERAL = re.compile(r"[/;|&+]| and | arr\.? ")
_DATES = re.compile(r"\(.*?\)|\d[\d?.\s-]*")
_GLUED_INITIALS = re.compile(r"\b([A-Z]{1,3})(?=[A-Z][a-z]{2}|\b(?![.']))")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"ph", "f"),
        (r"ff?$|w", "v"),
        (r"(?<=[aou])e", ""),
        (r"ou", "u"),
        (r"[yj]", "i"),
        (r"(.)\1+", r"\1"),
        (r"(?<=....)e$", ""),
    ]
]
_CYRILLIC = str.maketrans(
    dict(zip("абвгдезиклмнопрстуфыэ", "abvgdeziklmnoprstufye", strict=True))
    | {"ж": "zh", "х": "kh", "ц": "ts", "ч": "ch", "ш": "sh", "щ": "shch", "ю": "yu", "я": "ya"}
    | {"й": "i", "ь": "", "ъ": ""}
)
# What a name that begins with this letter may begin with once it is respelled.
_RESPELT_INITIALS = {"j": "i", "y": "i", "w": "v", "p": "f", "c": "kS", "k": "cS"}
_SLAVIC = re.compile(r"(?:ov|ev|ski|vi[a-z]{1,4}|in|urian)$")


class Person(NamedTuple):
    """A name as `sounds`: respelled words, in the order given names then surname."""

    sounds: tuple[str, ...]
    surnames: frozenset[str]
    generation: int = 0
    born: int = 0
    died: int = 0

    @property
    def life(self) -> tuple[int, int] | None:
        """With a given name, the dates identify a person however the surname is mangled."""
        return (self.born, self.died) if self.born else None


@lru_cache(maxsize=1 << 16)
def sound(word: str) -> str:
    """Respell a folded name so that its transliterations meet.

    >>> {sound(name) for name in ("tchaikovsky", "tschaikowski", "cajkovskij")}
    {'SaSovS'}
    """
    for pattern, replacement in _RESPELLINGS if len(word) > 1 else ():
        word = pattern.sub(replacement, word)
    if len(word) > 6 and _SLAVIC.search(word):
        return re.sub(r"(?:t?[cshkz]i?)+", "S", word).replace("i", "")
    return word


SPELLINGS = {sound(fold(name)): name for name in sorted(WELL_KNOWN)}
_FAMILIES = {sound(surname): given for surname, given in FAMILIES.items()}
_SAME_GIVEN = {sound(name): names[0] for names in GIVEN_NAMES for name in names}


@lru_cache(maxsize=1 << 16)
def parse_people(text: str) -> tuple[Person, ...]:
    """Read a field that names one person or several. "Anonymous" is nobody."""
    parts = _SEVERAL.split(text[:500])
    return tuple(person for part in parts if (person := _parse_person(part)))


def _parse_person(text: str) -> Person | None:
    life = re.match(r"\D*(\d{4})(?:\D+(\d{4}))?", text)
    born, died = (int(year or 0) for year in life.groups()) if life else (0, 0)
    name = _DATES.sub(" ", text).strip(" ,")
    generation = int(name.endswith(" I") and len(name.split()) > 2)
    name = name.removesuffix(" I") if generation else name
    if not name.isupper() or len(name.split()[0]) < 4:
        name = _GLUED_INITIALS.sub(_spread_initials, name)
    before, comma, after = in_latin(fold(name)).replace("'", "").partition(",")
    first, second = ([w for w in WORD.findall(t) if w not in PARTICLES] for t in (before, after))
    generation = max([generation, *(GENERATIONS.get(word, 0) for word in first + second)])
    first, second = ([sound(w) for w in t if w not in GENERATIONS] for t in (first, second))
    if not first or _NOBODY.intersection(WORD.findall(before)):
        return None
    if comma and second:
        given, surnames = second, first
    else:
        full = [word for word in first if len(word) > 1] or first
        known = [word for word in (full[-1], *full) if word in SPELLINGS]
        start = first.index(known[0] if known else full[-1])
        surnames = first[start:] if start else first[:1]
        given = first[:start] or first[1:]
    return Person((*given, *surnames), frozenset(surnames), generation, born, died)


def in_latin(folded: str) -> str:
    return folded if folded.isascii() else folded.translate(_CYRILLIC)


def is_nobody(name: str) -> bool:
    """Say whether a name is "Anonymous", "Various Artists" or the like."""
    words = WORD.findall(fold(name))
    return bool(words) and words[0] in _NOBODY and len(words) < 3


def _spread_initials(found: re.Match[str]) -> str:
    """ "CPE Bach" has three initials, but "Strauss II" has none."""
    word = found[1].lower()
    return found[1] if word in GENERATIONS or word in PARTICLES else " ".join(word) + " "


@lru_cache(maxsize=1 << 16)
def compare_people(left: Person, right: Person) -> Agreement:
    """Say whether two names agree, differ, or are "partial": they may be two of one family."""
    if left.life and left.life == right.life and same_given(left.sounds[0], right.sounds[0]):
        return "agree"
    shared = _shared_surnames(left, right)
    if not shared or (left.born and right.born and abs(left.born - right.born) > 8):
        return "differ"
    if left.generation and right.generation and left.generation != right.generation:
        return "differ"
    shorter, longer = sorted(
        ([w for w in p.sounds if w not in shared and w not in p.surnames] for p in (left, right)),
        key=len,
    )
    family = next((_FAMILIES[surname] for surname in shared if surname in _FAMILIES), None)
    if family is None:
        fits = not shorter or any(same_given(shorter[0], name) for name in longer)
        return "agree" if fits else "differ"
    if not _abbreviates(shorter, longer):
        return "differ"
    famous = [sound(name) for name in family.split()]
    if len(shorter) == len(longer) or (shorter and same_given(shorter[-1], longer[-1])):
        return "agree"
    return "agree" if famous and _abbreviates(longer, famous) else "partial"


def _shared_surnames(left: Person, right: Person) -> set[str]:
    if shared := set(left.surnames & right.surnames):
        return shared
    if len(left.sounds) > 1 and sorted(left.sounds) == sorted(right.sounds):
        return set(left.sounds)
    pairs = ((one, other) for one in left.surnames for other in right.surnames)
    return {surname for pair in pairs if _misspelt(*pair) for surname in pair}


def _misspelt(one: str, other: str) -> bool:
    both_known = one in SPELLINGS and other in SPELLINGS
    return not both_known and len(one) > 5 and fuzz.ratio(one, other) >= 88


def same_given(one: str, other: str) -> bool:
    if len(one) == 1 or len(other) == 1:
        initial, name = sorted((one, other), key=len)
        return name[0] in initial + _RESPELT_INITIALS.get(initial, "")
    return _SAME_GIVEN.get(one, one) == _SAME_GIVEN.get(other, other) or fuzz.ratio(one, other) > 72


def _abbreviates(shorter: list[str], longer: list[str]) -> bool:
    remaining = iter(longer)
    return all(any(same_given(name, other) for other in remaining) for name in shorter)


def compare_names(left: str, right: str) -> Agreement:
    """Compare two composer fields.

    >>> [compare_names("Bach, J.S.", name) for name in ("Jean-Sébastien Bach", "CPE Bach", "Bach")]
    ['agree', 'differ', 'agree']
    """
    return best_agreement(parse_people(left), parse_people(right))


def best_agreement(left: Iterable[Person], right: tuple[Person, ...]) -> Agreement:
    verdicts = {compare_people(one, other) for one in left for other in right}
    order: tuple[Agreement, ...] = ("agree", "partial", "differ")
    return next((verdict for verdict in order if verdict in verdicts), "missing")


@lru_cache(maxsize=1 << 14)
def display_name(name: str) -> str:
    """Turn a library's "HINDEMITH,Paul(1895-1963)" into "Paul Hindemith"."""
    surname, _, given = (part.strip(" ,") for part in re.sub(r"\(.*?\)", "", name).partition(","))
    if not given or _SEVERAL.search(name) or fold(given).strip(".") in GENERATIONS:
        return re.sub(r"\s*\([^()]*\d[^()]*\)", "", name).strip()
    given = re.sub(r"(?<=[a-zé])(?=[A-Z])", " ", given)
    return f"{given} {surname.title() if surname.isupper() else surname}"


class Directory:
    """Finds, among many people, those whom a name may stand for."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._by_word: dict[str, list[Person]] = defaultdict(list)
        self._by_life: dict[tuple[int, int] | None, list[Person]] = defaultdict(list)
        for person in people:
            self._by_life[person.life].append(person)
            for word in person.surnames:
                self._by_word[word].append(person)
        self._surnames = list(self._by_word)

    def find(self, person: Person) -> list[Person]:
        words = set(person.sounds)
        for surname in person.surnames.difference(self._by_word):
            near = process.extract(surname, self._surnames, scorer=fuzz.ratio, score_cutoff=88)
            words.update(match[0] for match in near)
        found = {other for word in sorted(words) for other in self._by_word.get(word, ())}
        found.update(self._by_life.get(person.life, ()) if person.life else ())
        return [other for other in found if compare_people(person, other) != "differ"]
