"""Values as a catalogue has them: whole, undecorated, and in ordinary letter case."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from midikg.io.contacts import CONTACT, has_contact
from midikg.text.folding import ROMAN, listed
from midikg.text.words import split_words, word_keys

MAX_VALUE_LENGTH = 120
_PAIRS = {"(": ")", "[": "]", '"': '"', "“": "”", "「": "」", "『": "』"}
_CAMEL = re.compile(r"(?<=[a-z])(?<!\bMc)(?<!\bMac)(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_ABBREVIATED = re.compile(r"(?:\b[A-Z]|\b(?:Jr|Sr|Bros|Inc|Ltd|Co))$")
# No language has so many such signs in a row, but text in a misjudged encoding does.
GARBLED = r"�|[\xa1-\xff‚ƒ„†‡ˆ‰‹›]{4}"
_NOT_A_VALUE = re.compile(
    rf"https?:|www\.|\w\.(?:com|net|org|midi?|kar|wrk)\b|[\\<>|]|{GARBLED}", re.IGNORECASE
)
_INITIALS = re.compile(r"(?!mrs?$|dr$|st$|jr$|pt$|nr$|nd$|rd$|th$)[b-df-hj-np-tv-xz]{2,4}")
_SMALL_WORDS = listed("a an and at by for from in of on or the to de del della di du da e y et en")
_PARTICLES = listed("and of the van von de der den del di da du y")
_CAPITALS = listed("bwv hwv rv kv usa dj mc tv ok bgm")


class Finding(NamedTuple):
    """A value for one field of one piece, the chance that it is right, and why."""

    piece: str
    field: str
    value: str
    confidence: float
    reasons: tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def title_key(title: str) -> str:
    """Return what the spellings of one title share.

    >>> title_key("The Long & Winding Road") == title_key("LONG AND WINDING ROAD")
    True
    """
    words = word_keys(title)
    return "".join([word for word in words if word not in ("the", "and")] or words)


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """Return what the spellings of one name share, in either order."""
    words = word_keys(name)
    return "".join(sorted([word for word in words if word not in ("the", "and")] or words))


def cut_out(line: str, start: int, end: int) -> str:
    """Return words of a line with the signs that belong to them, or "" if they are no value.

    >>> cut_out('** Help! (Live) **', 3, 13)
    'Help! (Live)'
    """
    value, before, after = line[start:end], line[:start].rstrip(), line[end:]
    if ending := re.match(r" ?[?!](?![?!]{2})", after):
        value, after = value + ending[0].strip(), after[ending.end() :]
    elif after[:1] in ("'", "’") and not re.search(r"(?:^|\s)['‘]", line[:end]):
        value += "'" * (after[1:2] not in ("s", "S", "'"))
    elif after[:1] == "." != after[1:2] and _ABBREVIATED.search(value) and len(value) > 1:
        value += "."
    if value.count("''") % 2:
        value += "''"
    for opening, closing in _PAIRS.items():
        lacking = value.count(opening) - value.count(closing)
        if opening == closing and value.count(opening) % 2:
            lacking = -1 if re.search(r'\S"(?:\W|$)', value) else 1
        if lacking > 0 and after.lstrip(" .").startswith(closing):
            value += closing
        elif lacking > 0:
            value = value[: value.rindex(opening)].rstrip(" -,:")
        elif lacking < 0:
            value = opening + value if before.endswith(opening) else value.replace(closing, "", 1)
    return tidied(value)


def tidied(value: str) -> str:
    """Even out spaces and signs. Return "" for what holds an address or a file's name."""
    if CONTACT in value or has_contact(value) or _NOT_A_VALUE.search(value):
        return ""
    value = unicodedata.normalize("NFKC", re.sub("[`´’]", "'", value)).replace("''", '"')
    if re.fullmatch(r"(?:\w {1,2}){3,}\w", value):  # S P A C E D  O U T
        value = re.sub(r" (?! )", "", value)
    value = " ".join(re.sub(r"[_*~=]|\.{4,}", " ", value).split())
    value = re.sub(r"-{2,}", "-", value).strip(" -,:;")
    return value if len(value) <= MAX_VALUE_LENGTH else ""


def as_title(value: str) -> str:
    """Part words that are run together, and mend a title that is all in one case.

    >>> as_title("DON'T CRY FOR ME (PART II)"), as_title("LayDownSally")
    ("Don't Cry for Me (Part II)", 'Lay Down Sally')
    """
    if re.fullmatch(r"(?:[A-Z][a-z']+|[IA]){2,}\d*", value) and not value.isupper():
        value = re.sub(r"(?<=[a-z])(?=\d)", " ", _CAMEL.sub(" ", value))
    return _recased(value, _SMALL_WORDS, keeps_last=True)


def cased_like(title: str, model: str) -> str:
    """Give a title the letter case of `model`, if that has its words and is not all in one case.

    >>> cased_like("Don't Ask Mcgee", "07 Dont ask McGee"), cased_like("Sos Blues", "sos blues")
    ("Don't ask McGee", 'Sos Blues')
    """
    own, others = split_words(title), split_words(model)
    keys = [word.key for word in own]
    for start in range(len(others) - len(own) + 1):
        run = others[start : start + len(own)]
        written = "".join(word.text for word in run)
        is_mixed = not written.isupper() and written[:1].isupper()
        if is_mixed and [word.key for word in run] == keys:
            letters = list(title)
            for word, other in zip(own, run, strict=True):
                if word.text.lower() == other.text.lower() and len(word.text) == len(other.text):
                    letters[word.start : word.end] = other.text
            return "".join(letters)
    return title


def as_name(value: str) -> str:
    """Mend a name that is all in one case. One short word may be initials, and is left.

    >>> [as_name(name) for name in ("PAUL MCCARTNEY", "ABBA", "j.s.bach", "the Kinks")]
    ['Paul McCartney', 'ABBA', 'J.S. Bach', 'The Kinks']
    """
    if value.isupper() and len(value) <= 4:
        return value
    value = value.upper() if value.removeprefix("The ").removeprefix("the ").isupper() else value
    value = re.sub(r"(?<=\b\w\.)(?=[^\W\d_]{3})", " ", _recased(value, _PARTICLES))
    value = re.sub(r"\b(Mc|O')[a-z](?=[a-z]{2})", lambda m: m[1] + m[0][-1].upper(), value)
    return re.sub(r"^the\b", "The", value)


def _recased(value: str, small: frozenset[str], *, keeps_last: bool = False) -> str:
    if not value.isupper() and not value.islower():
        return value[0].upper() + value[1:] if keeps_last and value else value

    def recase(found: re.Match[str]) -> str:
        word, before, after = found[0].lower(), value[: found.start()], value[found.end() :]
        if word in _CAPITALS or word in ROMAN or (value.isupper() and _INITIALS.fullmatch(word)):
            return word.upper()
        if before[-1:].isdigit() or before[-1:] == "'":
            return word
        is_inside = before[-1:] == " " and before.rstrip()[-1:] not in ":-(" and after[:1] == " "
        is_key = len(word) == 1 and before.lower().endswith(" in ")
        return word if word in small and is_inside and not is_key else word.capitalize()

    return _LETTERS.sub(recase, value)
