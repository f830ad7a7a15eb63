"""Folding text so that spellings compare, and the Extended Jaccard measure on its tokens."""

import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Indel

MAX_TITLE_LENGTH = 500  # characters that are read of a title or a name
SOFT_MATCH = 0.8

_LETTERS = {"ß": "ss", "ø": "o", "ł": "l", "ı": "i", "đ": "d", "œ": "oe", "æ": "ae", "þ": "th"}
_SIGNS = {"♭": " flat ", "♯": " sharp ", "°": "o ", "–": "-", "—": "-", "‐": "-", "ʹ": "", "ʺ": ""}
_QUOTES = dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’`", "'")
_ACCENTS = dict.fromkeys(map(chr, range(0x300, 0x370)), "")
_PLAIN = str.maketrans(_LETTERS | _SIGNS | _QUOTES | _ACCENTS)
WORD = re.compile(r"[^\W_]+")
_ROMAN_DIGITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = {
    tens + units: 10 * ten + unit
    for ten, tens in enumerate(("", "x", "xx", "xxx", "xl"))
    for unit, units in enumerate(_ROMAN_DIGITS)
    if ten or unit
}


def fold(text: str) -> str:
    """Return lower case without accents, with one kind of quote and of dash.

    >>> fold("Präludium „Für Elise“")
    'praludium "fur elise"'
    """
    text = text[:MAX_TITLE_LENGTH]
    if not text.isprintable():
        text = " ".join(text.split())
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text).lower().translate(_PLAIN)


def listed(words: str) -> frozenset[str]:
    """Return the set of words in a table that is written as running text."""
    return frozenset(words.split())


def numeral(token: str) -> int:
    """Return the value of an Arabic or Roman numeral, or 0."""
    return int(token) if token.isdecimal() else ROMAN.get(token, 0)


def token_similarity(left: str, right: str) -> float:
    """Return 1 for equal tokens, less for a respelling, else 0. Short words must be equal."""
    if left == right:
        return 1.0
    if len(left) < 4 or len(right) < 4 or left[0].isdigit():
        return 0.0
    return Indel.normalized_similarity(left, right, score_cutoff=SOFT_MATCH)


def extended_jaccard(left: Sequence[str], right: Sequence[str]) -> float:
    """Return shared tokens over all tokens, where a near match counts by its similarity.

    >>> round(extended_jaccard(["goldberg", "variations"], ["goldberg", "variationen"]), 2)
    0.93
    """
    unmatched = set(right)
    others = set(left) - unmatched
    pairs = len(set(left)) - len(others)
    shared = float(pairs)
    total = len(others) + len(unmatched)
    unmatched.difference_update(left)
    for token in sorted(others) if unmatched else ():
        similarity, partner = max((token_similarity(token, other), other) for other in unmatched)
        if similarity:
            shared += similarity
            total -= 1
            unmatched.remove(partner)
            if not unmatched:
                break
    return shared / total if total else 0.0
