"""Finding a catalogue's song titles among the words of a file."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz, process

from midikg.linking.records import Record
from midikg.model.texts import TextReading
from midikg.text.values import name_key
from midikg.text.words import split_words, word_keys

_MAX_TITLE_WORDS = 14
_MAX_NAMESAKES = 50  # that are kept of one title
_MAX_COMPLETIONS, _LEAST_BEGINNING = 4, 5
_NEIGHBOURS = 150  # titles on either side of one, in the alphabet, that it is compared with
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")
# What a first track's name has around the title: a serial number, a format, a file's ending.
_AROUND_A_NAME = re.compile(
    r"^\d{2,4}(?=[A-Za-z])|(?:\s+(?:GS|GM|XG)|\.\w{0,3})\s*$", re.IGNORECASE
)


@dataclass(slots=True)
class Sighting:
    """How one title appears in one file. `line` is its clearest appearance."""

    line: str = ""
    fills_line: bool = False
    stands_apart: bool = False  # signs or "by" part it from the rest of its line
    in_text: bool = False
    sung: int = 0
    opens_song: bool = False
    begun: float = 0.0  # the share of it that a name which was cut short has
    completions: int = 0
    is_respelled: bool = False


def _plain(word: str) -> str:
    return "" if word in ("the", "and") else word[:-1] if word.endswith("ing") else word


def song_key(title: str) -> str:
    """Return what the spellings of one title share.

    >>> song_key("The Livin' Daylights") == song_key("Living daylights")
    True
    """
    return "".join(map(_plain, word_keys(title)))


class SongTitles:
    """The records that have an artist, by their titles with and without brackets."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.songs: dict[str, dict[str, Record]] = defaultdict(dict)
        self._beginnings: set[str] = set()
        spelled: dict[str, str] = {}
        for record in records:
            for title in record.titles[:1] if record.artists else ():
                for form in dict.fromkeys([title, _ASIDE.sub(" ", title)]):
                    words = word_keys(form)
                    key = ""
                    for word in words[:_MAX_TITLE_WORDS]:
                        self._beginnings.add(key := key + _plain(word))
                    if key and len(self.songs[key]) < _MAX_NAMESAKES:
                        self.songs[key].setdefault(name_key(record.artists[0]), record)
                        spelled["".join(words)] = spelled[key] = key
        self.songs = dict(self.songs)
        self._spelled, self._in_order = spelled, sorted(spelled)
        self._in_line = lru_cache(maxsize=1 << 14)(self._read_line)

    def sightings(
        self, text: TextReading, lyrics: str, titles: Sequence[str]
    ) -> dict[str, Sighting]:
        """Return the titles that a file has, given what was read as its title."""
        found: dict[str, Sighting] = defaultdict(Sighting)
        for line in text.lines:
            for key, fills_line, stands_apart in self._in_line(line):
                it = found[key]
                if not it.in_text or (fills_line, stands_apart) > (it.fills_line, it.stands_apart):
                    it.line, it.fills_line, it.stands_apart = line, fills_line, stands_apart
                it.in_text = True
        for number, (line, count) in enumerate(Counter(lyrics.splitlines()).items()):
            for key, _, _ in self._runs(word_keys(line)):
                it = found[key]
                it.line, it.sung = it.line or line, it.sung + count
                it.opens_song |= number == 0
        for name in dict.fromkeys([text.name, *titles]):
            begun = "".join(word_keys(_AROUND_A_NAME.sub("", name)))
            completions = self._completions(begun)
            for key, share in completions.items():
                it = found[key]
                it.line, it.begun, it.completions = it.line or name, share, len(completions)
        for title in titles:
            if (key := song_key(title)) not in self.songs and (near := self._respelled(key)):
                found[near].line, found[near].is_respelled = found[near].line or title, True
        return found

    def _read_line(self, line: str) -> list[tuple[str, bool, bool]]:
        words = split_words(line)
        keys = [word.key for word in words]

        def is_edge(place: int) -> bool:
            if place in (0, len(words)) or keys[place] == "by":
                return True
            return line[words[place - 1].end : words[place].start] not in (" ", "'", "_")

        return [
            (key, stop - start == len(words), is_edge(start) and is_edge(stop))
            for key, start, stop in self._runs(keys)
        ]

    def _runs(self, words: Sequence[str]) -> Iterator[tuple[str, int, int]]:
        """Yield each run of words that is a title, unless a longer one holds it."""
        plain, reached = list(map(_plain, words)), 0
        for start in range(len(plain)):
            key, longest = "", None
            for stop in range(start, min(len(plain), start + _MAX_TITLE_WORDS)):
                key += plain[stop]
                if key and key not in self._beginnings:
                    break
                if plain[stop] and key in self.songs:
                    longest = key, start, stop + 1
            if longest and longest[2] > reached:
                reached = longest[2]
                yield longest

    def _completions(self, begun: str) -> dict[str, float]:
        start = bisect_left(self._in_order, begun)
        following = self._in_order[start : start + 2 * _MAX_COMPLETIONS + 1]
        shares = {self._spelled[t]: len(begun) / len(t) for t in following if t.startswith(begun)}
        return shares if len(begun) >= _LEAST_BEGINNING and len(shares) <= _MAX_COMPLETIONS else {}

    def _respelled(self, key: str) -> str | None:
        """Look for a slip among the titles that sort nearest."""
        middle = bisect_left(self._in_order, key)
        near = self._in_order[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]
        found = process.extractOne(key, near, scorer=fuzz.ratio, score_cutoff=85)
        return self._spelled[found[0]] if found else None
