"""The words of a song, from lyric events and from karaoke files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from midikg.io.contacts import has_contact
from midikg.midi import events
from midikg.midi.clock import seconds_at
from midikg.midi.meta import Meta
from midikg.midi.score import Score
from midikg.model.texts import Lyrics

MAX_SYLLABLES = 20_000  # that are read of one track
_LEAST_ONSETS = 4
_PAUSE_BEATS = 2  # where a file marks no lines, a rest this long ends one
_VERSE_BEATS = 12
_LONG_LINE = 48
_CARRIERS = (events.LYRIC, events.TEXT, events.MARKER)
_OPENERS = (b"/", b"\\")
_BREAK = re.compile(r"(^[/\\<]+|[\r\n]+|\\[rn])")
_CHORD = re.compile(
    rb"\s*[A-H][#b]? *(?:m|[Mm](?:aj|in)|dim|[Aa]ug|sus|add|[M\d#b()+_ -]|th)*"
    rb"(?:/[A-H][#b]?)?[\s\0]*"
)
_UNSPOKEN = str.maketrans(dict.fromkeys([*range(10), 11, 12, *range(14, 32), 127], "") | {95: " "})


class Syllable(NamedTuple):
    """What is sung at one time. `text` ends or begins with a space where a word does."""

    start_s: float
    text: str


@dataclass(frozen=True, slots=True)
class LyricLine:
    """One line of a song, with the time of each syllable in seconds from the file's start."""

    text: str
    syllables: tuple[Syllable, ...]
    opens_verse: bool

    @property
    def start_s(self) -> float:
        return self.syllables[0].start_s


class Phrase(NamedTuple):
    """A line as the file has it, which may still be a heading or a credit."""

    ticks: list[int]
    syllables: list[str]
    opens_verse: bool

    @property
    def text(self) -> str:
        return " ".join("".join(self.syllables).split())


class Texts(NamedTuple):
    """A file's text events: those that stand alone, and each track's syllables as lines."""

    plain: list[Meta]
    sung: list[list[Phrase]]


# Both the lyrics and the credits are read from this.
_SPLIT: WeakKeyDictionary[Score, Texts] = WeakKeyDictionary()


def read_lyrics(score: Score) -> Lyrics:
    """Return the lyrics as one readable text.

    Of several tracks with words, the fullest is read. Notices before the first note, and lines
    with an address or a telephone number, are left out.
    """
    lines = ("\n" * phrase.opens_verse + phrase.text for phrase in _song(score))
    return Lyrics("\n".join(lines).strip())


def timed_lyrics(score: Score) -> list[LyricLine]:
    """Return the lines of `read_lyrics`, with the time in seconds of each line and syllable."""
    song = _song(score)
    ticks = np.array([tick for phrase in song for tick in phrase.ticks])
    times = iter(seconds_at(score, ticks).tolist())
    return [
        LyricLine(p.text, tuple(Syllable(next(times), text) for text in p.syllables), p.opens_verse)
        for p in song
    ]


def split_texts(score: Score) -> Texts:
    """Tell the events that carry syllables from the rest, and join the syllables into lines."""
    if score in _SPLIT:
        return _SPLIT[score]
    tracks: dict[tuple[int, int], list[Meta]] = defaultdict(list)
    for meta in score.metas:
        if events.TEXT <= meta.type <= events.LAST_TEXT_TYPE:
            tracks[meta.type, meta.track].append(meta)
    texts = Texts([], [])
    for (kind, _), metas in tracks.items():
        if kind in _CARRIERS and _is_sung(kind, metas):
            texts.plain.extend(meta for meta in metas if meta.payload.startswith(b"@"))
            texts.sung.append(_phrases(score, metas[:MAX_SYLLABLES]))
        else:
            texts.plain.extend(metas)
    texts.plain.sort(key=lambda meta: meta.event)
    _SPLIT[score] = texts
    return texts


def is_chord(payload: bytes) -> bool:
    """Tell a chord's name. Some players mark one with a percent sign."""
    return payload.startswith(b"%") or (len(payload) < 30 and bool(_CHORD.fullmatch(payload)))


def _is_sung(kind: int, metas: Sequence[Meta]) -> bool:
    sample = metas[:100]
    if kind != events.LYRIC:
        marks = sum(m.payload.startswith(_OPENERS) or m.payload == b"\r" for m in sample)
        is_syllabic = len(sample) > 60 and sum(len(m.payload) for m in sample) < 6 * len(sample)
        if len({m.tick for m in sample}) < _LEAST_ONSETS or (marks < 2 and not is_syllabic):
            return False
        if marks < 2 and sum(m.payload.strip().isalpha() for m in sample) < 0.6 * len(sample):
            return False
    return sum(bool(_CHORD.fullmatch(m.payload[:30])) for m in sample) < 0.6 * len(sample)


def _song(score: Score) -> list[Phrase]:
    if not (texts := split_texts(score)).sung:
        return []
    # Words may be shown a little before they are sung, but not all at once.
    first_note = int(score.notes.onset_tick[0]) if len(score.notes) else 0
    tracks = [
        [p for p in phrases if p.ticks[-1] > first_note or p.ticks[-1] > p.ticks[0] >= first_note]
        for phrases in texts.sung
    ]
    fullest = max(tracks, key=_fullness)
    onsets = {tick for phrase in fullest[:20] for tick in phrase.ticks}
    opening = "".join(phrase.text for phrase in fullest[:20])
    # Some programs keep their own codes in lyric events.
    if len(onsets) < _LEAST_ONSETS or sum(map(str.isdigit, opening)) > len(opening) / 8:
        return []
    return [p for p in fullest if any(map(str.isalpha, text := p.text)) and not has_contact(text)]


def _fullness(phrases: Sequence[Phrase]) -> int:
    return sum(len(syllable) for phrase in phrases for syllable in phrase.syllables)


def _phrases(score: Score, metas: Sequence[Meta]) -> list[Phrase]:
    metas = [meta for meta in metas if not meta.payload.startswith((b"@", b"%"))]
    # One syllable is too short to tell its encoding by.
    encoding = score.text_encoding(b"".join(meta.payload for meta in metas))
    written = [meta.payload.decode(encoding, "replace").translate(_UNSPOKEN) for meta in metas]
    phrases = [Phrase([], [], False)]
    for meta, text in zip(metas, _spaced(written), strict=True):
        for place, piece in enumerate([text] if text.strip(" ").isalpha() else _BREAK.split(text)):
            last = phrases[-1]
            if place % 2 and last.ticks:
                phrases.append(Phrase([], [], piece == "\\" or piece.count("\n") > 1))
            elif place % 2:
                phrases[-1] = last._replace(opens_verse=last.opens_verse or piece in "\n\\")
            elif piece and (last.ticks or not piece.isspace()):
                last.ticks.append(meta.tick)
                last.syllables.append(piece)
    return [line for p in phrases if p.ticks for line in _wrapped(p, score.ticks_per_beat)]


def _spaced(written: list[str]) -> list[str]:
    """Make spaces the one sign of a word's end, where a file uses hyphens or nothing at all."""
    words = [text for text in written if not text.isspace() and text]
    spaces = sum(" " in text for text in written)
    is_latin = sum(text < "\u2e80" for text in words) > len(words) / 2
    if written.count("\n") > 2 * written.count("\r") > 0:  # here it only ends a syllable
        written = ["" if text == "\n" else text for text in written]
    end = " " if spaces < len(words) / 5 and is_latin else ""
    hyphens = [text.endswith(("-", "- ")) for text in written]
    dropped = "- " if sum(hyphens) > len(words) / 20 else " "  # a few are the words' own
    return [
        text.rstrip(dropped) if has_hyphen else text + end * (text[-1:] > " ")
        for text, has_hyphen in zip(written, hyphens, strict=True)
    ]


def _wrapped(phrase: Phrase, ticks_per_beat: float) -> Iterator[Phrase]:
    """Break a line that is too long to be one, at rests and before capitals."""
    ticks, syllables, opens_verse = phrase
    start = length = 0
    if _fullness([phrase]) > 2 * _LONG_LINE:
        for index, (before, after) in enumerate(pairwise(syllables), start=1):
            length += len(before)
            beats = (ticks[index] - ticks[index - 1]) / ticks_per_beat
            is_new = after.lstrip()[:2].istitle() and after.strip() != "I"
            is_ended = before.rstrip().endswith(tuple(".!?,;:"))
            # A capital counts for less, as German has one on every noun.
            signs = (
                (beats >= _PAUSE_BEATS) + 0.5 * is_new + 1.3 * is_ended + 2 * length / _LONG_LINE
            )
            in_word = before[-1] != " " != after[0] and after < "\u2e80"
            if (signs >= 2.4 or beats >= _VERSE_BEATS) and not in_word:
                yield Phrase(ticks[start:index], syllables[start:index], opens_verse)
                start, length, opens_verse = index, 0, beats >= _VERSE_BEATS
    yield Phrase(ticks[start:], syllables[start:], opens_verse)
