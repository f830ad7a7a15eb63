"""New arrangements of known chords, so that piano pop also teaches bands and classical music."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from midikg.analysis.harmony.frames import Tones, free_edges, in_frames
from midikg.analysis.harmony.vocabulary import NO_CHORD, QUALITIES, QUALITY_NAMES

Note = tuple[float, float, int]
# A stretch of one chord: its beats, its pitch classes from the root, and the scale around it.
Span = tuple[int, int, list[int], list[int]]
_NUMBER = {name: 12 * index for index, name in enumerate(QUALITY_NAMES)}
_MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])


def runs(chords: np.ndarray) -> list[tuple[int, int, int]]:
    edges = np.flatnonzero(np.diff(chords, prepend=-2, append=-2)).tolist()
    return [(a, b, int(chords[a])) for a, b in pairwise(edges) if 0 <= chords[a] < NO_CHORD]


def enrich(chords: np.ndarray, rng: Generator) -> np.ndarray:
    """Bring in the sevenths, diminished chords and secondary dominants that pop has few of."""
    chords, (sevenths, dominants, blues) = chords.copy(), rng.random(3) ** (3, 1, 10)
    for (start, end, chord), (_, _, following) in pairwise(runs(chords)):
        root, goal, quality = chord % 12, following % 12, QUALITY_NAMES[chord // 12]
        falls_a_fifth = (goal - root) % 12 == 5
        if quality == "maj" and rng.random() < max(dominants * falls_a_fifth, blues):
            chords[start:end] = _NUMBER["7"] + root
        elif quality in ("maj", "min") and not falls_a_fifth and rng.random() < sevenths:
            chords[start:end] = _NUMBER[f"{quality}7"] + root
        elif quality == "min" and rng.random() < sevenths:
            chords[start:end] = _NUMBER["min7"] + root
        if end - start > 1 and rng.random() < 0.3 * dominants:
            approaches = [("7", 7)] * 4 + [("maj", 7)] * 3 + [("dim7", 11), ("dim", 11)] * 2
            quality, step = [*approaches, ("hdim7", 11), ("aug", 7)][rng.integers(13)]
            chords[(start + end + 1) // 2 : end] = _NUMBER[quality] + (goal + step) % 12
    return chords


def spans(chords: np.ndarray) -> list[Span]:
    held = [
        (start, end, [(chord + step) % 12 for step in QUALITIES[QUALITY_NAMES[chord // 12]]])
        for start, end, chord in runs(chords)
    ]
    counts = np.array([np.bincount(tones, minlength=12) for *_, tones in held])
    scales, result = (_MAJOR + np.arange(12)[:, None]) % 12, []
    for index, (start, end, tones) in enumerate(held):
        near = counts[max(index - 8, 0) : index + 8].sum(axis=0)
        scale = set(scales[near[scales].sum(axis=1).argmax()].tolist())
        for foreign in set(tones) - scale:
            below = (foreign - 1) % 12
            scale.discard((foreign + 1) % 12 if below in tones or foreign == tones[-1] else below)
        result.append((start, end, tones, sorted(scale | set(tones))))
    return result


def _above(tone: int, floor: int) -> int:
    return floor + (tone - floor) % 12


def _hits(span: Span, pattern: np.ndarray, step: float) -> Iterator[tuple[float, float]]:
    places = range(int(span[0] / step), int(span[1] / step))
    times = [p * step for p in places if p == places[0] or pattern[p % len(pattern)]]
    return pairwise([*times, span[1]])


def _rhythm(rng: Generator, steps: list[float]) -> tuple[np.ndarray, float, float]:
    step = rng.choice(steps)
    return rng.random(int(4 / step)) < rng.random() * 1.2, step, rng.choice([0.3, 0.6, 0.95, 1])


def bass(piece: list[Span], rng: Generator) -> Iterator[Note]:
    pattern, step, legato = _rhythm(rng, [0.25, 0.5, 0.5, 1, 1])
    floor, (wander, passing, inverted) = rng.integers(26, 46), rng.random(3) ** (1, 3, 4)
    for span in piece:
        tones, scale = span[2:]
        home = tones[rng.choice([1, 1, 1, 2, 2, -1])] if rng.random() < inverted * 0.5 else tones[0]
        for start, end in _hits(span, pattern, step):
            tone = home
            if start > span[0] and rng.random() < wander:
                choices = scale if rng.random() < passing else [*tones, tones[2], tones[2]]
                tone = choices[rng.integers(len(choices))]
            yield start, start + (end - start) * legato, _above(tone, floor)


def comping(piece: list[Span], rng: Generator) -> Iterator[Note]:
    """Pads, strummed or off-beat chords, power chords and rootless voicings."""
    pattern, step, legato = _rhythm(rng, [0.25, 0.5, 0.5, 1, 1])
    style = rng.choice(["plain", "pad", "power", "off", "rootless"], p=[0.4, 0.25, 0.1, 0.15, 0.1])
    floor, colour = rng.integers(40, 48) if style == "power" else rng.integers(48, 68), rng.random()
    added = rng.choice([2, 9])
    for span in piece:
        tones = span[2]
        if style == "power":
            tones = tones[:3:2]
        elif style == "rootless" and len(tones) > 3:
            tones = tones[1:]
        extra = (span[2][0] + added) % 12
        if extra in span[3] and rng.random() < colour**4:
            tones = [*tones, extra]
        for start, end in [span[:2]] if style == "pad" else _hits(span, pattern, step):
            start += (end - start) / 2 * (style == "off")
            end = end if style == "pad" else start + (end - start) * legato
            yield from ((start, end, _above(tone, floor)) for tone in tones)


def arpeggio(piece: list[Span], rng: Generator) -> Iterator[Note]:
    step, floor, ring = rng.choice([0.25, 1 / 3, 0.5, 0.5]), rng.integers(40, 66), rng.random()
    order = [(0, 1, 2, 3), (0, 2, 1, 2, 3, 2, 1, 2), (0, 2, 3, 1), (3, 2, 1, 0)][rng.integers(4)]
    for start, end, tones, _ in piece:
        pitches = sorted(_above(tone, floor) for tone in tones)
        for count, time in enumerate(np.arange(start, end - 0.01, step).tolist()):
            octave, place = divmod(order[count % len(order)], len(pitches))
            yield time, end if ring < 0.3 else time + step, pitches[place] + 12 * octave


def melody(piece: list[Span], rng: Generator) -> Iterator[Note]:
    """A walk by steps through the scale, which leans to the chord on long and accented notes."""
    pitch = centre = int(rng.integers(58, 82))
    paces = [(0.25, 0.25, 0.5), (0.5, 0.5, 1), (0.5, 1, 1, 2), (0.25,), (1, 1, 2)]
    lengths = paces[rng.integers(len(paces))]
    strict, rests, chromatic = rng.uniform(0.3, 1), rng.random() * 0.4, rng.random() ** 3 * 0.15
    for time, end, tones, scale in piece:
        silent = rng.random() < rests
        while time < end and not silent:
            length, (lean, turn, stray) = lengths[rng.integers(len(lengths))], rng.random(3)
            allowed = tones if lean < strict and (time % 1 == 0 or length >= 1) else scale
            direction = 1 if turn < 0.5 + (centre - pitch) / 20 else -1
            pitch += direction
            while pitch % 12 not in allowed and (stray > chromatic or allowed is tones):
                pitch += direction
            yield time, min(time + length, end + 0.5), pitch
            time += length


def arrange(chords: np.ndarray, piano: Tones | None, rng: Generator) -> Tones:
    """Return parts that play the chords, around the piano's notes if they are given."""
    piece = spans(chords)
    if piano is None:
        players = [bass] * (rng.random() < 0.85) + [melody] * rng.choice([0, 1, 1, 1, 2, 3])
        for choice in rng.integers(3, size=rng.integers(1, 3)):
            players.append(comping if choice < 2 else arpeggio)
    else:
        players = [player for player in (bass, comping, arpeggio, melody) if rng.random() < 0.5]
    parts = [] if piano is None else [np.column_stack(piano)]
    for channel, player in enumerate(players, start=1):
        notes = np.array(list(player(piece, rng))).reshape(-1, 3)
        if channel > 2 or piano is not None:
            notes = notes[(rng.random(len(chords)) < 0.75)[notes[:, 0].astype(int) // 32]]
        parts.append(np.column_stack([notes, np.full(len(notes), channel)]))
    onset, end, pitch, channel = np.concatenate(parts).T
    if rng.random() < 0.3:
        pushed = np.isin(onset, [span[0] for span in piece if rng.random() < 0.3]) & (onset > 0)
        cut = np.isin(end, onset[pushed])
        onset, end = onset - pushed / 2, np.maximum(end - cut / 2, onset - pushed / 2)
    channel = channel * (rng.random() < 0.7)
    order = onset.argsort(kind="stable")
    return Tones(onset[order], end[order], *np.array([pitch, channel], np.uint8)[:, order])


def perform(tones: Tones, chords: np.ndarray, rng: Generator) -> tuple[Tones, np.ndarray]:
    """Return notes counted in frames, and each frame's chord, after a change of the beat."""
    beats = np.arange(len(chords) + 1.0)
    if rng.random() < 0.3:
        shortened = np.minimum(tones.end, tones.onset + rng.choice([0.25, 0.5, 1]))
        tones = tones._replace(end=shortened)
    if rng.random() < 0.25:
        pace = rng.uniform(0.2, 0.9) * np.exp(rng.normal(0, 0.12, len(beats)))
        seconds = pace.cumsum()
        onset = np.interp(tones.onset, beats, seconds) + rng.normal(0, 0.012, len(tones.onset))
        end, order = np.maximum(np.interp(tones.end, beats, seconds), onset), onset.argsort()
        tones = Tones(onset[order], end[order], tones.pitch[order], tones.channel[order])
        edges = free_edges(tones.onset, tones.end, tones.pitch)
        middles = np.interp((edges[1:] + edges[:-1]) / 2, seconds, beats)
    else:
        length = rng.choice([0.5, 2 / 3, 1, 4 / 3, 2], p=[0.2, 0.05, 0.55, 0.05, 0.15])
        edges = np.arange(-length * rng.random() * (rng.random() < 0.2), len(chords), length)
        middles = edges[:-1] + length * 0.49
    return in_frames(tones, edges), chords[np.clip(middles.astype(int), 0, len(chords) - 1)]
