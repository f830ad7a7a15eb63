"""Cut a piece into frames of about a beat, and describe what each pitch class does in each."""

from typing import NamedTuple

import numpy as np

from midikg.analysis.harmony.runs import run_edges
from midikg.analysis.timing import TOGETHER_S
from midikg.io.arrays import Array
from midikg.midi.clock import seconds_at
from midikg.midi.scanner import kernel
from midikg.midi.score import Score
from midikg.model.music import TimingKind

TRAITS = (
    *("sounds", "weight", "bass", "first bass", "top", "in chord", "struck", "struck later"),
    *("under the top", "low", "in passage"),
)
# Over four hours at a usual tempo. The rest of a longer piece is not read, which bounds memory.
MAX_FRAMES = 32_768
_STEPS = 4
# A note counts for this many frames at most, so that a stuck one neither misleads nor takes long.
_LONGEST_FRAMES = 32
# What sounds within this many frames tells the third of a bare fifth.
_PASSAGE_FRAMES = 32
_FREE_FRAME_S = 0.5
# General MIDI's sound effects and drums, but not its steel drums.
_IS_PITCHED = (np.arange(256) < 113) | (np.arange(256) == 114)


class Tones(NamedTuple):
    """Pitched notes in order of onset, with their times counted in frames."""

    onset: Array
    end: Array
    pitch: Array
    channel: Array


class Frames(NamedTuple):
    """The notes, and the edges of the frames in quarter notes and in seconds."""

    tones: Tones
    edge_beat: Array
    edge_s: Array


def cut_frames(score: Score, kind: TimingKind | None) -> Frames | None:
    """Return frames that follow the beat, or the notes if the file is free. None without notes."""
    notes = score.notes
    kept = np.flatnonzero(~notes.is_drum & _IS_PITCHED[notes.program])
    if not len(kept):
        return None
    pitch, channel = notes.pitch[kept], notes.channel[kept]
    if kind == "free":
        onset, end = notes.onset_s[kept], notes.end_s[kept]
        edge_s = free_edges(onset, end, pitch)
        # Between two notes the tempo may change, but every edge that matters is at a note.
        last = notes.end_tick.argmax()
        times = np.append(notes.onset_s, notes.end_s[last])
        ticks = np.append(notes.onset_tick, notes.end_tick[last])
        edges, edge_beat = edge_s, np.interp(edge_s, times, ticks) / score.ticks_per_beat
    else:
        onset, end = (t[kept] / score.ticks_per_beat for t in (notes.onset_tick, notes.end_tick))
        edges = edge_beat = _beat_edges(score, onset, end)
        edge_s = seconds_at(score, edge_beat * score.ticks_per_beat)
    return Frames(in_frames(Tones(onset, end, pitch, channel), edges), edge_beat, edge_s)


def in_frames(tones: Tones, edges: Array) -> Tones:
    """Recount times in frames, given the frames' edges in the unit that the times are in."""
    places = np.arange(len(edges), dtype=float)
    return tones._replace(
        onset=np.interp(tones.onset, edges, places), end=np.interp(tones.end, edges, places)
    )


def _beat_edges(score: Score, onset: Array, end: Array) -> Array:
    """Frames are quarter notes, or dotted ones in 6/8 and the like, counted from each signature.

    A long silence is one frame, so a stray late note costs nothing.
    """
    rows = [(0.0, 1.0)]
    for tick, count, unit in score.time_signatures:
        rows.append((tick / score.ticks_per_beat, 1.5 if unit > 4 and count % 3 == 0 else 1.0))
    starts, lengths = np.array(rows).T
    firsts = np.append(0, np.ceil(np.diff(starts) / lengths[:-1] - 0.25).cumsum())
    stretch = starts.searchsorted(onset, "right") - 1
    first = (firsts[stretch] + (onset - starts[stretch]) / lengths[stretch]).astype(np.int64)
    reach = np.minimum(np.ceil(end - onset), _LONGEST_FRAMES).astype(np.int64) + 1
    groups = run_edges(first)[:-1]
    first, stop = first[groups], np.maximum.reduceat(first + reach, groups)
    counts = np.minimum(np.maximum.accumulate(stop) + 1, np.append(first[1:], 2**62)) - first
    counts = np.maximum(counts, 0)
    counts = np.minimum(counts, np.maximum(MAX_FRAMES + 1 + counts - counts.cumsum(), 0))
    frames = np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum())
    stretch = firsts.searchsorted(frames, "right") - 1
    return starts[stretch] + (frames - firsts[stretch]) * lengths[stretch]


def free_edges(onset_s: Array, end_s: Array, pitch: Array) -> Array:
    """Return edges about half a second apart, on the onsets where harmony is likeliest to move."""
    starts = np.flatnonzero(np.diff(onset_s, prepend=-np.inf) > 2 * TOGETHER_S)
    weight = np.sqrt(np.minimum(end_s - onset_s, 1) + 0.05) * 2 ** (pitch / -24.0)
    ends = np.maximum.accumulate(np.minimum(end_s, onset_s + _FREE_FRAME_S * _LONGEST_FRAMES))
    times, silent_s = onset_s[starts], ends[np.append(starts[1:], len(ends)) - 1]
    edges = np.empty(min(3 * len(starts), MAX_FRAMES + 1))
    return edges[: _step_through(times, np.add.reduceat(weight, starts), silent_s, edges)]


@kernel
def _step_through(times: Array, weights: Array, silent_s: Array, edges: Array) -> int:
    count = here = 0
    while here < len(times) and count + 3 <= len(edges):
        edges[count] = now = times[here]
        count += 1
        best, most = here + 1, 0.0
        while best < len(times) and times[best] < now + 0.6 * _FREE_FRAME_S:
            best += 1
        for other in range(best, len(times)):
            if times[other] > now + 1.6 * _FREE_FRAME_S:
                break
            if weights[other] > most:
                best, most = other, weights[other]
        # A long chord takes two frames, and the silence after it one more.
        until = max(silent_s[best - 1], times[best - 1] + 0.1)
        following = times[best] if best < len(times) else np.inf
        if min(until, following) > now + 2 * _FREE_FRAME_S:
            edges[count] = (now + min(until, following)) / 2
            count += 1
        if following > until + 2 * _FREE_FRAME_S:
            edges[count] = until
            count += 1
        here = best
    return count


def describe(tones: Tones, count: int) -> Array:
    """Return the `TRAITS` of each pitch class in `count` frames, as frames x traits x 12."""
    traits = np.zeros((count, len(TRAITS), 12), np.float32)
    # For each step of a frame: the classes that each channel holds, the lowest and the highest
    # pitch, and the classes under the highest.
    steps = np.zeros((count * _STEPS, 19), np.int16)
    _describe(tones.onset, tones.end, tones.pitch, tones.channel, steps, traits)
    return traits


@kernel
def _describe(
    onset: Array, end: Array, pitch: Array, channel: Array, steps: Array, traits: Array
) -> None:
    share = 1 / _STEPS
    for note in range(len(onset)):
        # Rounding gives a note that is played a little early to the coming frame.
        first = int(onset[note] * _STEPS + 0.6)
        stop = min(int(end[note] * _STEPS + 0.5), first + _LONGEST_FRAMES * _STEPS)
        height = int(pitch[note])
        degree = height % 12
        if first < len(steps):
            traits[first // _STEPS, 7 if first % _STEPS else 6, degree] += 1
        for step in range(first, min(max(stop, first + 1), len(steps))):
            traits[step // _STEPS, 1, degree] += share
            steps[step, channel[note] & 15] |= 1 << degree
            steps[step, 16] = max(steps[step, 16], 128 - height)
            if steps[step, 17]:
                steps[step, 18] |= 1 << min(steps[step, 17], height) % 12
            steps[step, 17] = max(steps[step, 17], height)
            low = traits[step // _STEPS, 9, degree]
            traits[step // _STEPS, 9, degree] = max(low, min((80 - height) / 40, 1.0))
    for step in range(len(steps)):
        if not steps[step, 16]:
            continue
        frame, sounding, in_chord = traits[step // _STEPS], 0, 0
        for column in range(16):
            held = others = int(steps[step, column])
            sounding |= held
            others &= others - 1
            if others & (others - 1):
                in_chord |= held
        for degree in range(12):
            frame[0, degree] += share * (sounding >> degree & 1)
            frame[5, degree] += share * (in_chord >> degree & 1)
            frame[8, degree] += share * (steps[step, 18] >> degree & 1)
        bass, top = 128 - steps[step, 16], steps[step, 17]
        depth = min(max((76 - bass) / 32, 0.1), 1.0)
        frame[2, bass % 12] += share * depth
        frame[3, bass % 12] += depth * (step % _STEPS == 0)
        frame[4, top % 12] += share * min(max((top - 48) / 16, 0.1), 1.0)
    # A running sum, which starts before the first frame; that frame holds it until then.
    for place in range(-_PASSAGE_FRAMES, len(traits)):
        entering, leaving = place + _PASSAGE_FRAMES, place - _PASSAGE_FRAMES - 1
        for degree in range(12):
            total = traits[max(place - 1, 0), 10, degree]
            total += traits[entering, 0, degree] if entering < len(traits) else 0
            total -= traits[leaving, 0, degree] if leaving >= 0 else 0
            traits[max(place, 0), 10, degree] = total
    for frame in traits:
        most = 0.0
        for degree in range(12):
            most = max(most, frame[10, degree])
        for degree in range(12):
            frame[10, degree] /= most + 0.1
        for trait in (1, 6, 7):
            most = 1.0
            for degree in range(12):
                most = max(most, frame[trait, degree])
            for degree in range(12):
                frame[trait, degree] = np.sqrt(frame[trait, degree] / most)
