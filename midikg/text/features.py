"""Each word of a file's lines as the numbered features that the tagger reads.

Features are hashed, so the model holds no list of words or names.
"""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from midikg.text.lines import Line
from midikg.text.words import split_words, word_key

PLACE_ROWS = 1 << 11
WORD_FEATURES = 12
MAX_WORDS = 400  # that are read of one file
_REPEATS = re.compile(r"(.)\1\1+")


def readable(lines: Sequence[Line]) -> list[Line]:
    """Return as many of the first lines as have `MAX_WORDS` words."""
    kept, count = [], 0
    for line in lines:
        if (words := len(split_words(line.text))) and (count := count + words) <= MAX_WORDS:
            kept.append(line)
    return kept


@lru_cache(maxsize=1 << 15)
def word_features(word: str) -> tuple[int, ...]:
    """Return the hashes of a word itself, its ends, its shape and some trigrams, and then zeros."""
    key = word_key(word) if word.isalpha() else re.sub(r"\d", "0", word_key(word))
    marked = f"<{key}>"
    names = ["w" + key, "p" + key[:3], "q" + key[:5], "s" + key[-3:], "h" + _shape(word)]
    names.append(f"n{min(len(word), 14)}{word.isupper()}")
    names += [marked[start : start + 3] for start in range(1, len(marked) - 3)]
    hashes = [_hash(name) for name in names[:WORD_FEATURES]]
    return (*hashes, *[0] * (WORD_FEATURES - len(hashes)))


@lru_cache(maxsize=1 << 14)
def gap_features(text: str) -> tuple[tuple[int, int, int], ...]:
    """Return, for each word, the rows for the signs before and after it, and for being enclosed."""
    words = split_words(text)
    edges = [0, *(edge for word in words for edge in (word.start, word.end)), len(text)]
    gaps = [text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
    gaps = [_REPEATS.sub(r"\1\1\1", gap) if len(gap) > 3 else gap for gap in gaps]
    gaps[0], gaps[-1] = "^" + gaps[0], gaps[-1] + "$"
    signs = [gap if gap.isspace() else gap.replace(" ", "")[:3] + gap[-1:] for gap in gaps]
    rows, quotes, brackets = [], 0, 0
    for gap, before, after in zip(gaps, signs, signs[1:], strict=False):
        quotes += gap.count('"') + gap.count("''")
        brackets += gap.count("(") + gap.count("[") - gap.count(")") - gap.count("]")
        rows.append(
            (_place("b" + before), _place("a" + after), _place(f"i{quotes % 2}{brackets > 0}"))
        )
    return tuple(rows)


def line_features(lines: Sequence[Line]) -> list[tuple[int, ...]]:
    """Return the rows for where each line stands, how long it is, and whether others repeat it."""
    keys = [[word.key for word in split_words(line.text)] for line in lines]
    lines_with = Counter(key for words in keys for key in set(words))
    lengths = [len(line.text) for line in lines if line.kind == "name"]
    # Some sequencers cut every name to one length.
    limit = max(lengths, default=0)
    cut = min(lengths.count(limit), 3)
    rows, kinds = [], Counter[str]()
    for index, (line, words) in enumerate(zip(lines, keys, strict=True)):
        rank = min(kinds[line.kind], 3)
        kinds[line.kind] += 1
        text, kind, track, plays, is_late = line
        features = (
            (kind, plays, is_late, track if track < 2 else 2),
            (kind, rank, index > 0 and lines[index - 1].track == track),
            ("length", min(len(text), 33)),
            ("words", min(len(words), 12), text.isupper(), text.islower()),
            ("cut", cut * (len(text) >= limit), limit <= 10),
            ("again", min(3, *map(lines_with.__getitem__, words)), 1 + (len(words) > 1)),
        )
        rows.append(tuple(map(_place, features)))
    return rows


def _shape(word: str) -> str:
    classes = "".join(
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.islower() else "x" for c in word
    )
    return "".join(kind * min(len(list(run)), 2) for kind, run in groupby(classes))[:8]


@lru_cache(maxsize=1 << 12)
def _place(feature: object) -> int:
    return _hash(repr(feature)) % PLACE_ROWS


def _hash(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace")) >> 1
