"""The name of a composer or an artist, taken apart so that its spellings can be compared."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from midikg.text.folding import fold, listed
from midikg.text.people import GENERATIONS, PARTICLES, in_latin, sound

_LIFE = re.compile(
    r"[(\[]\s*(?:ca?\.? ?|b\. ?|\*)?(\d{4})[^()\[\]]{0,16}[)\]]|,? (\d{4}) ?[-–][\d.? ]*$"
)
_REMARK = re.compile(r"\(([^()]*)\)")
_LAST_ARTICLE = re.compile(r"(?i)(.*?)(?:, *(the|les|los|die)| \((the)\))$")
_GLUED_INITIALS = re.compile(
    r"^[A-Z]{2,3}(?= ?[A-Z][a-z])|(?<=[a-z] )[A-Z]{2,3}$|(?<=, )[A-Z]{2,3}$"
)
_GLUED_WORDS = re.compile(r"(?<=[a-z]{4})(?=[A-Z][a-z])")
_WORD = re.compile(r"[&/+;|]|[^\s.,:;/&+|()\[\]\"_*-]+")
_CONSONANTS = re.compile(r"(?!jr|sr|ft|vs)[b-df-hj-np-tv-xz]{2,3}")
_JOINERS = listed("& / + ; | and n et und feat ft featuring with vs")
_GROUP_WORDS = listed("""
    band orchestra orchestre orchester ensemble duo trio quartet quintet sextet choir chorus singers
    brothers sisters boys girls group project family consort""")
_SLAVIC = re.compile(r"(?:[oe][vw]|[oe]ff|sk[iy][ijy]?|vi[a-z]{1,4})$")


class CreditedName(NamedTuple):
    """`words` are folded, with the given names first and without "the" and "and".

    A name that `is_collective` is a group's or several people's, and so has no surname.
    """

    words: tuple[str, ...]
    is_collective: bool = False
    generation: int = 0
    born: int = 0
    remark: str = ""

    @property
    def given(self) -> tuple[str, ...]:
        """Particles come and go, unless they are all there is: "Van Morrison"."""
        return tuple(word for word in self.words[:-1] if word not in PARTICLES) or self.words[:-1]

    @property
    def surname(self) -> str:
        return surname_key(self.words[-1])

    @property
    def keys(self) -> tuple[str, str]:
        """Names that share a key differ only in spacing, or in the order of their words."""
        runs = groupby(self.words, lambda word: len(word) == 1)
        words = [w for short, run in runs for w in (["".join(run) + "."] if short else run)]
        if len(words) == 1 or any(word[0].isdigit() for word in words):
            words = [".".join(self.words) if self.words[0].isdigit() else "".join(self.words)]
        rest = f" {self.generation} {self.born} {self.remark}"
        return "".join(words).rstrip(".") + rest, " ".join(sorted(words)) + rest


@lru_cache(maxsize=1 << 16)
def surname_key(word: str) -> str:
    """Händel is Haendel, and Slavic names are transliterated at will. Smith is not Smyth."""
    return (
        sound(word) if len(word) > 6 and _SLAVIC.search(word) else re.sub("(?<=[aou])e", "", word)
    )


@lru_cache(maxsize=1 << 17)
def parse_name(text: str) -> CreditedName:
    """Take a name apart.

    >>> name = parse_name("STRAUSS, Johann, Jr. (1825-1899)")
    >>> name.words, name.generation, name.born
    (('johann', 'strauss'), 2, 1825)
    """
    plain, born, remarks = text[:300].strip(), 0, []
    if article := _LAST_ARTICLE.fullmatch(plain):
        plain = f"{article[2] or article[3]} {article[1]}"
    if life := _LIFE.search(plain):
        plain, born = plain.replace(life[0], " ").strip(), int(life[1] or life[2])
    if "(" in plain:
        plain, remarks = _REMARK.sub(" ", plain).strip(), _words(" ".join(_REMARK.findall(plain)))
    generation = int(plain.endswith(" I") and len(plain.split()) > 2)
    plain = _GLUED_INITIALS.sub(lambda found: _spread(found[0]), plain[: -2 * generation or None])
    parts = [_words(part) for part in _GLUED_WORDS.sub(" ", plain).split(",")]
    if not generation and sum(map(len, parts)) > 1:
        for words in (*parts, remarks):
            if words and words[-1] in GENERATIONS and (words is not parts[0] or len(words) > 1):
                generation = GENERATIONS[words.pop()]
    parts = [words for words in parts if words]
    words = [word for part in parts for word in part]
    is_collective = len(parts) > 2 or _is_collective(words)
    if not is_collective:
        words = _given_first(parts, plain)
    kept = [word for word in words if word != "the" and (word not in _JOINERS or not is_collective)]
    return CreditedName(
        tuple(kept or [text.casefold()]), is_collective, generation, born, " ".join(remarks)
    )


def _words(text: str) -> list[str]:
    words = _WORD.findall(in_latin(fold(text)).replace("'", "").rstrip("!"))
    return [it for word in words for it in (word if _CONSONANTS.fullmatch(word) else [word])]


def _spread(initials: str) -> str:
    return initials if initials.lower() in GENERATIONS else " ".join(initials) + " "


def _is_collective(words: list[str]) -> bool:
    # An "n" among initials is one of them.
    joiners = (word for word in words[1:-1] if word != "n" or len(words[0]) > 1)
    return (
        "the" in words
        or not _JOINERS.isdisjoint(joiners)
        or not _GROUP_WORDS.isdisjoint(words[1:])
        or any(character.isdigit() for word in words for character in word)
    )


def _given_first(parts: list[list[str]], text: str) -> list[str]:
    """Turn round "Bach, Johann", "Bach J.S." and "BACH Johann"."""
    if len(parts) != 1:
        return [word for part in reversed(parts) for word in part]
    [words], first = parts, text.split()[0]
    is_marked = first.isupper() and not text.isupper() and first.isalpha() and len(first) > 3
    if is_marked or (len(words[0]) > 1 and all(len(word) == 1 for word in words[1:])):
        return words[1:] + words[:1]
    return words


def is_group(text: str) -> bool:
    """Say whether a name shows that it is a group's. "The Weeknd" and "Queen" do not."""
    words = _words(text.replace(",", " "))
    is_plural = "the" in words and parse_name(text).words[-1].endswith("s")
    return is_plural or not _GROUP_WORDS.isdisjoint(words[1:])


def is_inverted(text: str) -> bool:
    """Say whether a name is a surname, a comma and given names. Two people have a word more."""
    surname, comma, given = text.partition(",")
    return bool(comma and given.strip()) and len(surname.split()) == 1
