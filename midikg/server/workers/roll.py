"""The worker that draws piano rolls, as SVG.

Notes are put on a fixed grid, so the drawing has a bounded size however many there are.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from midikg.io.arrays import Array
from midikg.midi.names import note_name
from midikg.midi.notes import Notes
from midikg.midi.score import read
from midikg.server.palette import ROLE_COLOURS, clock
from midikg.server.workers.child import Reply, answer_requests

COLUMNS = 3600
_SHORTEST = 4
_FEWEST_ROWS = 36
# A row for each drum sound would crowd out the pitches.
_DRUM_ROWS = 8
# Percentages of the picture.
_TOP, _HEIGHT, _LEFT, _WIDTH = 2, 90, 2.5, 97.5
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800)


def answer(body: bytes, *, roles: Sequence[str]) -> Reply:
    """Draw a MIDI file, given a key of `ROLE_COLOURS` for each of its parts."""
    notes = read(body).notes
    return Reply(draw(notes, roles).encode(), "image/svg+xml")


def draw(notes: Notes, roles: Sequence[str]) -> str:
    seconds = max(float(notes.end_s.max(initial=0)), 1.0)
    rows, top_pitch, pitch_rows = _rows(notes)
    height = max(pitch_rows, int(rows.max(initial=0)) + 1)
    first = np.minimum(notes.onset_s / seconds * COLUMNS, COLUMNS - 1).astype(np.int64)
    # A gap before the next note keeps repeated notes apart.
    last = np.maximum((notes.end_s / seconds * COLUMNS).astype(np.int64) - 1, first + _SHORTEST)
    last = np.minimum(last, COLUMNS)
    grid, names = np.full((height, COLUMNS), -1, np.int8), list(ROLE_COLOURS)
    colours = np.array([names.index(role) for role in roles], np.int8)[notes.part]
    for colour in np.unique(colours)[::-1]:
        own = colours == colour
        starts, ends = (
            np.bincount(rows[own] * (COLUMNS + 1) + edge[own], minlength=height * (COLUMNS + 1))
            for edge in (first, last)
        )
        grid[(starts - ends).reshape(height, -1).cumsum(axis=1)[:, :-1] > 0] = colour
    paths = (
        f'<path stroke="{ROLE_COLOURS[names[colour]]}" d="{_runs(grid == colour)}"/>'
        for colour in np.unique(colours)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="100%" fill="#7d8590" '
        'font-family="system-ui,sans-serif" font-size="11">'
        f'<svg x="{_LEFT}%" y="{_TOP}%" width="{_WIDTH}%" height="{_HEIGHT}%" '
        f'viewBox="0 -0.5 {COLUMNS} {height}" '
        f'preserveAspectRatio="none" stroke-width="0.9">{"".join(paths)}</svg>'
        f"{''.join(_axes(seconds, top_pitch, pitch_rows, height))}</svg>"
    )


def _rows(notes: Notes) -> tuple[Array, int, int]:
    """Return each note's row from the top, the top pitch, and the rows above the drums."""
    drums, pitch = notes.is_drum, notes.pitch.astype(np.int64)
    low, high = (60, 60) if drums.all() else (int(pitch[~drums].min()), int(pitch[~drums].max()))
    margin = max(2, (_FEWEST_ROWS - high + low) // 2)
    top, pitch_rows = high + margin, high - low + 1 + 2 * margin
    rows = top - pitch
    sounds, ranks = np.unique(pitch[drums], return_inverse=True)
    lanes = min(len(sounds), _DRUM_ROWS)
    rows[drums] = pitch_rows + lanes - ranks * lanes // max(len(sounds), 1)
    return rows, top, pitch_rows


def _runs(filled: Array) -> str:
    rows, columns = np.nonzero(np.diff(filled, axis=1, prepend=False, append=False))
    runs = zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True)
    return "".join(f"M{start} {row}H{stop}" for row, start, stop in runs)


def _axes(seconds: float, top_pitch: int, pitch_rows: int, height: int) -> Iterator[str]:
    rule = 'stroke="#7d8590" stroke-opacity="0.2"'
    for row in range(top_pitch % 12, pitch_rows, 12):
        y = f"{_TOP + _HEIGHT * (row + 1) / height:.2f}%"
        yield f'<line x2="100%" y1="{y}" y2="{y}" {rule}/>'
        yield f'<text y="{y}" dy="-3">{note_name(top_pitch - row)}</text>'
    step = next((tick for tick in _TICK_SECONDS if seconds / tick <= 7), int(seconds / 7))
    for second in range(0, int(seconds * 0.93) + 1, step):
        x = f"{_LEFT + _WIDTH * second / seconds:.2f}%"
        yield f'<line x1="{x}" x2="{x}" y2="100%" {rule}/>'
        yield f'<text x="{x}" dx="4" y="100%" dy="-5">{clock(second)}</text>'


if __name__ == "__main__":
    answer_requests(answer)
