"""Text as words, with keys by which their spellings compare."""

import re
from functools import lru_cache
from typing import NamedTuple

from midikg.text.folding import fold

_MAX_LINE_WORDS = 40
# The s of "Ravel's" is a word of its own, so that the name can be read without it.
_WORD = re.compile(r"[^\W_]+(?:['’`´](?![sS]\b)[^\W_]+)*")
_APOSTROPHES = str.maketrans("", "", "'´ \u0301")


class Word(NamedTuple):
    """`key` is the word without case, accents or apostrophes; `start` and `end` index its line."""

    text: str
    key: str
    start: int
    end: int


@lru_cache(maxsize=1 << 14)
def split_words(text: str) -> tuple[Word, ...]:
    """Return the first words of a line.

    >>> [word.key for word in split_words("Don't Stop_(Café mix)")]
    ['dont', 'stop', 'cafe', 'mix']
    """
    found = list(_WORD.finditer(text))[:_MAX_LINE_WORDS]
    return tuple(Word(match[0], word_key(match[0]), *match.span()) for match in found)


def word_key(word: str) -> str:
    return fold(word).translate(_APOSTROPHES)


def word_keys(text: str) -> list[str]:
    """Return the keys of all the words of a text, however long."""
    if text.isascii() and "`" not in text:
        return [word.replace("'", "") for word in _WORD.findall(text.lower())]
    return list(map(word_key, _WORD.findall(text)))
