"""Which names are one person's or one group's. In doubt they stay apart.

Spellings are one if they differ only in case, accents, punctuation, word order, "the" and "and".
A shorter form of a name, such as "J. Field", joins a longer one only if it fits no other.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from operator import itemgetter
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from midikg.model.partitions import Forest
from midikg.text.composers import GIVEN_NAMES
from midikg.text.credited_names import CreditedName, parse_name, surname_key
from midikg.text.full_names import COMPOSERS
from midikg.text.people import PARTICLES, same_given, sound


class Identity(NamedTuple):
    """The names of one bearer share it. An "ambiguous" name fits several people."""

    name: str
    standing: Literal["well known", "ambiguous", ""] = ""


@dataclass(frozen=True, eq=False)
class _Composer:
    """`given` are sounds, of which the first few are `optional`."""

    given: tuple[str, ...]
    optional: int
    surnames: tuple[tuple[str, ...], ...]
    generation: int
    born: int
    owns_surname: bool

    @property
    def family(self) -> str:
        return surname_key(self.surnames[0][-1])

    def has_given(self, given: list[str]) -> bool:
        """Later given names may be missing, or added, as patronymics are."""
        return not given or any(
            all(map(_is_given, given, self.given[start:])) and len(given) > self.optional - start
            for start in range(self.optional + 1)
        )


# Any other remark, such as "(guitarist)", warns that the name alone means someone else.
_PLAIN_REMARKS = ("", "composer")
_TRANSLATED = {sound(name): names[0] for names in GIVEN_NAMES for name in names}


def _is_given(written: str, name: str) -> bool:
    """Say whether a given name is an initial, a translation or a close spelling of another."""
    if len(written) == 1:
        return same_given(written, name)
    one, other = (it.replace("c", "k") for it in (written, name))
    return _TRANSLATED.get(written) == _TRANSLATED.get(name, name) or fuzz.ratio(one, other) > 80


@cache
def _composers() -> dict[str, list[_Composer]]:
    """Return the well-known composers by the sound of their surname's last word."""
    found = defaultdict(list)
    for entry in map(str.strip, COMPOSERS.split(";")):
        given, surnames = entry[:-5].split(",")
        names = [parse_name(f"Any {surname}") for surname in surnames.split("/")]
        composer = _Composer(
            tuple(sound(parse_name(word.strip("*()")).words[0]) for word in given.split()),
            given.count("("),
            tuple(name.words[1:] for name in names),
            names[0].generation,
            int(entry[-4:]),
            not given.startswith("*"),
        )
        for last in {sound(surname[-1]) for surname in composer.surnames}:
            found[last].append(composer)
    return found


@lru_cache(maxsize=1 << 17)
def _composers_of(name: CreditedName) -> tuple[_Composer, ...]:
    """Return the well-known composers that a name fits, with the surname last or first."""
    if name.is_collective or name.remark not in _PLAIN_REMARKS:
        return ()
    words = [word for word in name.words if word not in PARTICLES]
    for turned in (words, words[1:] + words[:1]) if words else ():
        if found := tuple(filter(lambda it: _is_composer(name, turned, it), _kin(turned[-1]))):
            # A given name as it stands goes before a translation of it.
            exact = (it for it in found if it.given[0] == sound(turned[0]))
            return tuple(exact) or found
    return ()


def _kin(surname: str) -> list[_Composer]:
    return _composers().get(sound(surname), [])


def _is_composer(name: CreditedName, words: list[str], composer: _Composer) -> bool:
    if (
        name.generation not in (0, composer.generation)
        or abs((name.born or composer.born) - composer.born) > 5
    ):
        return False
    for surname in sorted(composer.surnames, key=len, reverse=True):
        given, last = words[: -len(surname)], words[-len(surname) :]
        # Without a whole given name the spelling must be closer: "Webber" is not Weber.
        respelt = sound if any(len(word) > 1 for word in given) else surname_key
        if list(map(respelt, last)) == list(map(respelt, surname)):
            return composer.has_given(list(map(sound, given)))
    return False


def _shelf(given: tuple[str, ...]) -> tuple[str, ...]:
    """Return where to look for the longer forms of these given names."""
    if all(len(word) > 1 for word in given):
        return given
    return given[:1] + tuple(word[0] for word in given[1:])


def _shortens(short: CreditedName, long: CreditedName) -> bool:
    """Only initials may stop early: John Adams is not John Luther Adams."""
    if short.generation != long.generation or short.remark not in ("", long.remark):
        return False
    if short.born not in (0, long.born) or len(short.given) > len(long.given):
        return False
    if len(short.given) < len(long.given) and len("".join(short.given)) > len(short.given):
        return False
    return all(
        one in (other, other[0]) for one, other in zip(short.given, long.given, strict=False)
    )


class _Family:
    """The bearers of one surname. Names come to it from the fullest to the shortest."""

    def __init__(self, composers: Container[CreditedName]) -> None:
        self._composers = composers
        self._present: set[_Composer] = set()
        self._others: dict[tuple[str, ...], list[CreditedName]] = defaultdict(list)

    def bearers(self, name: CreditedName) -> list[_Composer | CreditedName]:
        """Return whom a name may stand for; if it fits nobody, it is a new person's."""
        fitting = _composers_of(name)
        known = [it for it in fitting if it.owns_surname or it in self._present]
        near = self._others.get(_shelf(name.given), ())
        others = list(islice((it for it in near if _shortens(name, it)), 2))
        found: list[_Composer | CreditedName] = [
            *(known or (fitting if name.given else ())),
            *others,
        ]
        self._present.update(it for it in found if isinstance(it, _Composer))
        if found == others and not any(self._may_join(name, it) for it in others):
            self._add(name)
            return [name]
        return found

    def _may_join(self, short: CreditedName, long: CreditedName) -> bool:
        """Artists go by initials and surnames of their own: R. Kelly is not Roberta Kelly."""
        is_composer = short in self._composers and (bool(short.given) or long in self._composers)
        is_plain = long.remark in (short.remark, *_PLAIN_REMARKS)
        return is_plain and (short.given == long.given or is_composer)

    def _add(self, name: CreditedName) -> None:
        given, initials = name.given, tuple(word[0] for word in name.given)
        shelves = {initials[:length] for length in range(len(given) + 1)}
        for shelf in shelves | {given, given[:1] + initials[1:]}:
            self._others[shelf].append(name)


def family_of(name: CreditedName) -> str:
    known = _composers_of(name)
    return known[0].family if known else name.surname


def _fullness(name: CreditedName) -> tuple[object, ...]:
    return (
        -len("".join(name.given)),
        -sum(map(bool, (name.born, name.generation, name.remark))),
        name,
    )


def _bearers(
    names: Iterable[CreditedName], composers: Container[CreditedName]
) -> Iterator[tuple[CreditedName, list[_Composer | CreditedName]]]:
    families: dict[str, _Family] = {}
    for name in sorted((name for name in names if not name.is_collective), key=_fullness):
        if (surname := family_of(name)) not in families:
            families[surname] = _Family(composers)
        yield name, families[surname].bearers(name)


def identities(texts: Iterable[str], composers: Iterable[str] = ()) -> dict[str, Identity]:
    """Return the identity of each name. Only those among `composers` are ever cut short.

    A well-known composer counts as present, so "Bach" never joins "C.P.E. Bach".

    >>> found = identities(["J.S. Bach", "Bach, Johann Sebastian", "Bach", "J.C. Bach"])
    >>> [identity.name for identity in found.values()]
    ['J.S. Bach', 'J.S. Bach', 'Bach', 'J.C. Bach']
    """
    names = {text: parse_name(text) for text in texts}
    keys, same = {name: name.keys for name in names.values()}, Forest()
    standings: dict[CreditedName, Literal["well known", "ambiguous"]] = {}
    for own in keys.values():
        same.join(*own)
    for name, (bearer, *others) in _bearers(keys, set(map(parse_name, composers))):
        if others:
            standings[name] = "ambiguous"
        elif isinstance(bearer, _Composer):
            same.join(keys[name][0], repr(bearer))
            standings[name] = "well known"
        else:
            same.join(keys[name][0], keys[bearer][0])
    standing = {same.root(keys[n][0]): it for n, it in sorted(standings.items(), key=itemgetter(1))}
    found: dict[str, Identity] = {}
    return {
        text: found.setdefault(root, Identity(text, standing.get(root, "")))
        for text, name in names.items()
        for root in [same.root(keys[name][0])]
    }
