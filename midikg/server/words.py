"""Finding pieces by their words, whatever the case, accents and punctuation."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from midikg.text.folding import fold

# A run of digits is a word of its own, so that "op9" has the number 9 and "op19" has not.
_WORD = re.compile(r"\d+|[^\W\d_]+")
_AS_WRITTEN = re.compile(r"(\d+|(?:[^\W\d_]|['’\u0300-\u036f])+)")
_MOST_WORDS = 20


@lru_cache(maxsize=1 << 16)
def plain(text: str) -> str:
    """Return the words of a text as they are compared.

    >>> plain("Dvořák’s “Humoresque”, Op.07")
    'dvoraks humoresque op 7'
    """
    words = _WORD.findall(fold(text).replace("'", "").casefold())
    return " ".join([word.lstrip("0") or "0" for word in words])


class Words(NamedTuple):
    """All the words of a piece: its title's up to `title_end`, then its values' and its paths'."""

    text: str
    title_end: int
    facts_end: int

    @classmethod
    def of(cls, title: str, facts: Iterable[str], others: str) -> "Words":
        first = spaced([title])
        second = first + spaced(facts)
        return cls(second + others, len(first), len(second))


def spaced(texts: Iterable[str]) -> str:
    """Return plain texts in a row, with a space around each word and none that spans two."""
    return "".join([f" {plain(text)} |" for text in texts])


def _sought(word: str) -> str:
    """A number must be whole. Names run words together, but "op" is not what "Chopin" means."""
    if word.isdecimal():
        return f" {word} "
    return f" {word}" if word.isascii() and len(word) < 3 else word


class Query:
    """Every word must be there."""

    def __init__(self, typed: str) -> None:
        words = plain(typed).split()[:_MOST_WORDS]
        self._needed = list(map(_sought, dict.fromkeys(words)))
        # Words that stand together, as "op 9" does, say more than each alone.
        self._wanted = [f" {it} " for it in (*words, *map(" ".join, pairwise(words)))]

    def ranked(self, pieces: Sequence[str], words: Mapping[str, Words]) -> list[str]:
        for needed in self._needed:
            pieces = [piece for piece in pieces if needed in words[piece].text]

        def rank(piece: str) -> float:
            text, title_end, facts_end = words[piece]
            score = 0
            for wanted in self._wanted:
                if (at := text.find(wanted)) >= 0:
                    score += 4 if at < title_end else 3 if at < facts_end else 2
            # Of two titles that fit, the shorter has less that was not asked for.
            return title_end / 1000 - score

        return sorted(pieces, key=rank) if self._needed else list(pieces)

    def fits(self, text: str) -> bool:
        return bool(self._needed) and len(self.found_in(text)) == len(self._needed)

    def found_in(self, text: str) -> set[str]:
        held = f" {plain(text)} "
        return {needed for needed in self._needed if needed in held}

    def marked(self, text: str) -> Iterator[tuple[str, bool]]:
        """Yield a text in stretches, each with whether it was asked for."""
        for stretch in filter(None, _AS_WRITTEN.split(text)):
            yield stretch, bool(self.found_in(stretch))
