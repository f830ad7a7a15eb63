"""The files that the text models learn from, with their labels.

`labels.txt` has a row for each file: the start of its MD5, then for each value the initial of its
role, its number of words and a hash of them. A capital initial marks another acceptable answer.
So it holds nobody's words. Lakh's titles and artists
come from its paths, and the rest is model-labelled. No file of a reporting part has a row.
"""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import midikg
from midikg.midi.score import read
from midikg.text.features import readable
from midikg.text.lines import Line, read_lines
from midikg.text.lyrics import read_lyrics
from midikg.text.reading import tune_of
from midikg.text.values import name_key
from midikg.text.words import split_words

LABELS = Path(__file__).with_name("labels.txt")
CORPORA = ("lakh", "roles-pop", "classical", "genre8", "roles-jazz", "web-archive")
INITIALS = {"t": "title", "w": "work", "c": "composer", "a": "artist", "s": "sequencer"}


class Fragment(NamedTuple):
    """A stretch of a line. It `continues` a value that began on the line before."""

    text: str
    role: str = "nothing"
    continues: bool = False


class Row(NamedTuple):
    line: Line
    fragments: list[Fragment]


@dataclass(frozen=True)
class Example:
    md5: str
    path: str
    rows: list[Row]
    lyrics: str
    tune: int
    alternatives: frozenset[str]

    @property
    def lines(self) -> list[Line]:
        return [row.line for row in self.rows]

    def also_accepts(self, group: str, value: str) -> bool:
        return f"{group[0].upper()}{_hashed(name_key(value))}" in self.alternatives

    def values(self, *roles: str) -> list[str]:
        found: list[str] = []
        for fragment in (fragment for row in self.rows for fragment in row.fragments):
            if fragment.role in roles:
                found.append(
                    f"{found.pop()} {fragment.text}" if fragment.continues else fragment.text
                )
        return found


def read_examples(data: Path) -> Iterator[Example]:
    labels = {md5: values for md5, *values in map(str.split, LABELS.read_text().splitlines())}
    for path in (path for corpus in CORPORA for path in sorted((data / corpus).rglob("*.*"))):
        content = path.read_bytes() if path.is_file() else b""
        md5 = hashlib.md5(content, usedforsecurity=False).hexdigest()
        if (values := labels.pop(md5[:10], None)) is None:
            continue
        try:
            score = read(content)
        except midikg.InputError:
            continue
        alternatives = frozenset(value for value in values if value[0].isupper())
        rows = _labelled(readable(read_lines(score)), [v for v in values if v[0].islower()])
        name = path.relative_to(data).as_posix()
        yield Example(md5, name, rows, read_lyrics(score).text, tune_of(score), alternatives)


def _hashed(words: str) -> str:
    return f"{zlib.crc32(words.encode()) & 0xFFFFFF:06x}"


def _labelled(lines: Sequence[Line], values: Sequence[str]) -> list[Row]:
    """Find each value wherever it stands, the longest first."""
    words = [(row, word) for row, line in enumerate(lines) for word in split_words(line.text)]
    marks: list[tuple[str, int] | None] = [None] * len(words)
    parsed = [(INITIALS[value[0]], *value[1:].split(":")) for value in values]
    for role, count, digest in sorted(parsed, key=lambda value: -int(value[1])):
        for start in range(len(words) - int(count) + 1):
            span = slice(start, start + int(count))
            keys = " ".join(word.key for _, word in words[span])
            line = lines[words[start][0]]
            is_sung = line.kind == "lyric" and line.is_late and role == "title"
            is_found = _hashed(keys) == digest
            if is_found and not is_sung and not any(marks[span]):
                marks[span] = [(role, start)] * int(count)
    rows = [Row(line, []) for line in lines]
    done = [0] * len(lines)
    for index, ((row, word), mark) in enumerate(zip(words, marks, strict=True)):
        if mark:
            text, fragments = lines[row].text, rows[row].fragments
            if mark[1] < index and fragments:
                fragments[-1] = fragments[-1]._replace(
                    text=fragments[-1].text + text[done[row] : word.end]
                )
            else:
                fragments.append(Fragment(text[done[row] : word.start]))
                fragments.append(Fragment(word.text, mark[0], mark[1] < index))
            done[row] = word.end
    for (line, fragments), end in zip(rows, done, strict=True):
        fragments.append(Fragment(line.text[end:]))
    return rows
