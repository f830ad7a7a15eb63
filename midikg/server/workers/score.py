"""The worker that reads MIDI files: for the player, and to describe a track or an event."""

import re
from typing import Any

import msgspec
import numpy as np

from midikg.io.arrays import Array
from midikg.mappings.events import event_triples
from midikg.midi.events import CONTROL
from midikg.midi.score import Score, read
from midikg.server.workers.child import Reply, answer_requests
from midikg.text.lyrics import timed_lyrics

_VOLUME, _PAN, _EXPRESSION, _PEDAL = 7, 10, 11, 64
# A pedal that is never lifted would leave every note ringing.
_LONGEST_RING_S = 6


def answer(
    body: bytes, *, encoding: str | None, job: str, known: Any = None, subject: str = ""
) -> Reply:
    score = read(body, encoding=encoding)
    if job == "triples":
        about = re.compile(b"^" + re.escape(f"<{subject}> ".encode()) + b".*\n", re.MULTILINE)
        return Reply(b"".join(b"".join(about.findall(chunk)) for chunk in event_triples(score)))
    lines = timed_lyrics(score)
    known["lanes"]["lines"] = [(line.start_s, line.text) for line in lines]
    known["lanes"]["syllables"] = [
        (it.start_s, it.text + "  " * (it is line.syllables[-1]))
        for line in lines
        for it in line.syllables
    ]
    return Reply(msgspec.json.encode(known | music_of(score)), "application/json")


def music_of(score: Score) -> dict[str, Any]:
    """Return the notes as columns, with times in milliseconds. A note `rings` on with the pedal."""
    notes = score.notes
    middles = (notes.onset_tick + notes.end_tick) // 2
    gain = (notes.velocity / 127) ** 1.6
    for control, default in ((_VOLUME, 100), (_EXPRESSION, 127)):
        # A swell may start from nothing, so a note is as loud as it has become by its middle.
        levels = (_setting(score, control, at, default) for at in (notes.onset_tick, middles))
        gain = gain * (np.maximum(*levels) / 127) ** 2
    columns = {
        "start": notes.onset_s * 1000,
        "end": notes.end_s * 1000,
        "rings": _release(score) * 1000,
        "pitch": notes.pitch,
        "gain": gain * 1000,
        "pan": _setting(score, _PAN, notes.onset_tick, 64),
        "program": np.where(notes.is_drum, -1, notes.program.astype(int)),
        "part": notes.part,
    }
    return {
        "seconds": float(notes.end_s.max(initial=0)),
        "notes": {name: np.rint(it).astype(np.int64).tolist() for name, it in columns.items()},
    }


def _changes(score: Score, control: int, channel: int) -> tuple[Array, Array]:
    events = score.file.events
    own = events[(events["status"] == CONTROL | channel) & (events["data1"] == control)]
    own = own[own["tick"].argsort(kind="stable")]
    return own["tick"], own["data2"]


def _setting(score: Score, control: int, ticks: Array, default: int) -> Array:
    """Return the value that a controller of each note's channel has at each note's tick."""
    channels, found = score.notes.channel, np.full(len(ticks), default)
    for channel in np.unique(channels).tolist():
        (when, values), own = _changes(score, control, channel), channels == channel
        found[own] = np.append(default, values)[np.searchsorted(when, ticks[own], side="right")]
    return found


def _release(score: Score) -> Array:
    notes = score.notes
    ticks = notes.end_tick.copy()
    is_held = (_setting(score, _PEDAL, ticks - 1, 0) >= 64) & ~notes.is_drum
    if not is_held.any():
        return notes.end_s
    for channel in np.unique(notes.channel[is_held]).tolist():
        (when, values), own = _changes(score, _PEDAL, channel), is_held & (notes.channel == channel)
        lifts = np.append(when[values < 64], notes.end_tick.max())
        ticks[own] = lifts[np.searchsorted(lifts[:-1], ticks[own])]
    order = notes.end_tick.argsort()
    lifted = np.interp(ticks, notes.end_tick[order], notes.end_s[order])
    return np.asarray(np.minimum(lifted, notes.end_s + _LONGEST_RING_S))


if __name__ == "__main__":
    answer_requests(answer)
