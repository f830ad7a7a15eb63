"""The lines of a file's text that may name it or its makers, each with where it stands."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from midikg.io.contacts import CONTACT, mask_contacts
from midikg.midi import events
from midikg.midi.score import Score
from midikg.text.lyrics import Texts, is_chord, split_texts

MAX_LINES = 64
MAX_LINE_LENGTH = 240
_MAX_EVENTS = 1000
_LATE_MARKERS = 3
_OPENING_LYRICS, _CLOSING_LYRICS = 5, 2

Kind = Literal["name", "text", "copyright", "marker", "instrument", "heading", "lyric"]
_KINDS: dict[int, Kind] = {
    events.TRACK_NAME: "name",
    events.COPYRIGHT: "copyright",
    events.MARKER: "marker",
    events.INSTRUMENT_NAME: "instrument",
}
_SPACES = re.compile(r" {3,}")
_CONTROLS = dict.fromkeys([*range(10), 11, 12, *range(14, 32), *range(127, 161)], " ")


class Line(NamedTuple):
    """A `heading` is a karaoke file's "@T" line. `plays` says that the line's track has notes."""

    text: str
    kind: Kind
    track: int
    plays: bool
    is_late: bool  # it comes after the music has begun


def read_lines(score: Score) -> list[Line]:
    """Return each line once, in file order, and then the first and last lines of the lyrics."""
    first_note = int(score.notes.onset_tick[0]) if len(score.notes) else 0
    texts = split_texts(score)
    lines: dict[tuple[str, Kind], Line] = {}
    for line in _plain_lines(score, texts, first_note):
        lines.setdefault((line.text, line.kind), line)
    kept = list(lines.values())
    if len(kept) > MAX_LINES:  # credits stand on silent tracks
        chosen = set(sorted(kept, key=lambda line: line.plays or line.is_late)[:MAX_LINES])
        kept = [line for line in kept if line in chosen]
    sung = {
        text: Line(text, "lyric", 0, False, phrase.ticks[-1] > first_note)
        for phrases in texts.sung[:2]
        for phrase in phrases[:_OPENING_LYRICS] + phrases[_OPENING_LYRICS:][-_CLOSING_LYRICS:]
        for text in _tidied(phrase.text)
    }
    return kept + list(sung.values())


def _plain_lines(score: Score, texts: Texts, first_note: int) -> Iterator[Line]:
    playing = {part.track for part in score.parts}
    markers = 0
    for meta in texts.plain[:_MAX_EVENTS]:
        kind, payload = _KINDS.get(meta.type, "text"), meta.payload[: MAX_LINES * 64]
        is_late = meta.tick > first_note
        if (kind != "name" and is_chord(payload)) or meta.type > events.MARKER + 1:
            continue
        if kind == "marker" and is_late and (markers := markers + 1) > _LATE_MARKERS:
            continue
        if kind == "text" and payload.startswith((b"@T", b"@I")):
            kind, payload = "heading" if payload.startswith(b"@T") else kind, payload[2:]
        elif kind == "text" and payload.startswith((b"@L", b"@V", b"@K")):
            continue
        for text in _tidied(score.text(payload)):
            yield Line(text, kind, meta.track, meta.track in playing, is_late)


def _tidied(text: str) -> Iterator[str]:
    """Split at line ends. Two spaces are kept, since they often part a title from a name."""
    for line in [text] if text.isprintable() else text.translate(_CONTROLS).splitlines():
        if any(map(str.isalnum, line)):
            line = line.strip()
            line = (_SPACES.sub("  ", line) if "   " in line else line)[: 2 * MAX_LINE_LENGTH]
            yield mask_contacts(line, CONTACT)[:MAX_LINE_LENGTH]
