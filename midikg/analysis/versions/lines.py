"""Single-voiced lines through the notes: each part's top, and the outer voices of the whole."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from midikg.analysis.versions.fingerprint import LINE, NO_PART
from midikg.io.arrays import Array
from midikg.midi.scanner import kernel
from midikg.model.pieces import PartRole

_CHORD_S = 0.04
_SHORTEST_LINE = 4
# A note this many semitones beneath one that is held accompanies it. A melody may overlap itself.
_BENEATH, _BENEATH_MELODY = 3, 12
_LONGEST_HOLD_S = 2.0


class Pitched(NamedTuple):
    """The notes that are not drums, in order of onset."""

    onset_s: Array
    end_s: Array
    pitch: Array
    velocity: Array
    program: Array
    part: Array


def trace_lines(notes: Pitched, roles: Sequence[PartRole]) -> tuple[Array, Array]:
    """Return a `LINE` record for each line, and the indices of their notes end to end.

    The outer voices stand in for a melody or a bass that no part has, and they make a score with a
    track for each hand comparable with its performance.
    """
    melody = [part.confidence * ("melody" in part.role) for part in roles]
    bass = [part.confidence * (part.role == "bass") for part in roles]
    beneath = [_BENEATH_MELODY if chance and len(roles) > 1 else _BENEATH for chance in melody]
    heights = notes.pitch.astype(np.int16)
    tops = _highest(notes, heights, notes.part, beneath)
    tops = tops[np.argsort(notes.part[tops].astype(np.uint16), kind="stable")]
    stops = np.bincount(notes.part[tops], minlength=len(roles)).cumsum().tolist()
    found: list[tuple[Any, ...]] = [
        (tops[first:stop], part.track, part.channel, *chances)
        for first, stop, part, *chances in zip(
            [0, *stops], stops, roles, melody, bass, strict=False
        )
    ]
    one_instrument, together = not np.ptp(notes.program), np.zeros_like(notes.part)
    for sign, chances in ((1, melody), (-1, bass)):
        if one_instrument or max(chances) < 0.5:
            outer = _highest(notes, sign * heights, together, [_BENEATH])
            found.append((outer, NO_PART, NO_PART, 0.2 * (sign > 0), 0.2 * (sign < 0)))
    # Of lines that double each other, the likeliest melody stays.
    distinct: dict[bytes, int] = {}
    for at in sorted(range(len(found)), key=lambda at: (found[at][1] == NO_PART, -found[at][3])):
        if len(found[at][0]) >= _SHORTEST_LINE:
            line = heights[found[at][0]]
            distinct.setdefault((line - line[0] // 12 * 12).tobytes(), at)
    kept = [found[at] for at in sorted(distinct.values())]
    records = np.array([(len(line), *rest) for line, *rest in kept], LINE)
    return records, np.concatenate([tops[:0], *(line for line, *_ in kept)])


def _highest(notes: Pitched, heights: Array, lines: Array, beneath: list[int]) -> Array:
    kept, latest = np.zeros(len(heights), np.bool_), np.full(len(beneath), -1)
    chord_s = np.zeros(len(beneath))
    _mark(notes.onset_s, notes.end_s, heights, lines, np.array(beneath), latest, chord_s, kept)
    return np.flatnonzero(kept)


@kernel
def _mark(
    onset_s: Array,
    end_s: Array,
    heights: Array,
    lines: Array,
    beneath: Array,
    latest: Array,
    chord_s: Array,
    kept: Array,
) -> None:
    for note in range(len(heights)):
        line, now = lines[note], onset_s[note]
        last = latest[line]
        if last >= 0:
            drop = heights[last] - heights[note]
            if now - chord_s[line] < _CHORD_S:
                if drop < 0:
                    kept[last], kept[note], latest[line] = False, True, note
                continue
            held = end_s[last] > now + max(0.05, min(0.6 * (end_s[note] - now), 0.25))
            if held and drop >= beneath[line] and now - onset_s[last] < _LONGEST_HOLD_S:
                continue
        kept[note], latest[line], chord_s[line] = True, note, now
