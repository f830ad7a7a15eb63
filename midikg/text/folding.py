"""Folding text so that spellings compare, and the Extended Jaccard measure on its tokens."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Indel

MAX_TITLE_LENGTH = 500  # characters that are read of a title or a name
SOFT_MATCH = 0.8

_LETTERS = {"ß": "ss", "ø": "o", "ł": "l", "ı": "i", "đ": "d", "œ": "oe", "æ": "ae", "þ": "th"}
_SIGNS = {"♭": " flat ", "♯": " sharp ", "°": "o ", "–": "-", "—": "-", "‐": "-", "ʹ": "", "ʺ": ""}
_QUOTES = dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’`", "'")
# Marks that writers leave out at will: Latin, Greek and Cyrillic accents, Hebrew and Arabic vowels.
_OPTIONAL = [*range(0x300, 0x370), *range(0x591, 0x5BE), 0x5C1, 0x5C2, *range(0x64B, 0x660)]
_ACCENTS = dict.fromkeys(map(chr, _OPTIONAL), "")
_PLAIN = str.maketrans(_LETTERS | _SIGNS | _QUOTES | _ACCENTS)
# The vowel signs of the scripts of South and South-East Asia are no letters to `re`.
LETTER = r"(?:[^\W\d_]|[\u0900-\u0963\u0971-\u0e4e\u0e80-\u0ecd\u102b-\u103e\u17b6-\u17d3])"
WORD = re.compile(rf"(?:[^\W_]+|{LETTER})+")
_ROMAN_DIGITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = {
    tens + units: 10 * ten + unit
    for ten, tens in enumerate(("", "x", "xx", "xxx", "xl"))
    for unit, units in enumerate(_ROMAN_DIGITS)
    if ten or unit
}


def fold(text: str) -> str:
    """Return lower case without accents, with one kind of quote and of dash.

    A mark that makes another letter stays, as in Japanese ガ and Russian й.

    >>> fold("Präludium „Für Elise“"), fold("ガラス")
    ('praludium "fur elise"', 'ガラス')
    """
    text = text[:MAX_TITLE_LENGTH]
    if not text.isprintable():
        text = " ".join(text.split())
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text).lower().replace("и\u0306", "й")
    return unicodedata.normalize("NFC", apart.translate(_PLAIN))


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


def abbreviates(short: str, word: str) -> bool:
    """Say whether `short` is the word's first letter and some of its others, in their order.

    >>> abbreviates("chpn", "chopin"), abbreviates("chno", "chopin")
    (True, False)
    """
    letters = iter(word)
    return short[:1] == word[:1] and all(letter in letters for letter in short)


def drops_vowels(short: str, word: str) -> bool:
    """Say whether `short` is the word without some vowels or doubled letters, as "mazrka" is."""
    return len(short) > 3 and abbreviates(short, word) and _skeleton(short) == _skeleton(word)


def _skeleton(word: str) -> str:
    return re.sub(r"[aeiou]|(.)(?=\1)", "", word)


def extended_jaccard(
    left: Sequence[str], right: Sequence[str], weigh: Callable[[str], float] = lambda token: 1.0
) -> float:
    """Return shared tokens over all tokens, where a near match counts by its similarity.

    >>> round(extended_jaccard(["goldberg", "variations"], ["goldberg", "variationen"]), 2)
    0.93
    """
    shared, only_left, only_right = overlap(left, right, weigh)
    return shared / (shared + only_left + only_right) if shared else 0.0


def overlap(
    left: Sequence[str], right: Sequence[str], weigh: Callable[[str], float]
) -> tuple[float, float, float]:
    """Return the weight of the tokens on both sides, on the left alone and on the right alone."""
    shared = only_left = 0.0
    unmatched = sorted(set(right).difference(left))
    for token in sorted(set(left)):
        if token in right:
            shared += weigh(token)
            continue
        near = [(token_similarity(token, other), other) for other in unmatched]
        similarity, partner = max(near, default=(0.0, token))
        weight = weigh(partner if similarity else token)
        shared += weight * similarity
        only_left += weight * (1 - similarity)
        if similarity:
            unmatched.remove(partner)
    return shared, only_left, sum(map(weigh, unmatched))
