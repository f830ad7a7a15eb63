"""Made files: excerpts, thinned copies and medleys of real ones, and stock music of no work."""

import struct
from collections.abc import Sequence

import numpy as np

from benchmarks.versions.corpora import Piece, Work
from midikg.io.arrays import Array
from midikg.midi.score import read
from midikg.predict.roles.model import predict_roles

NOTE = np.dtype(
    [("onset_s", "f8"), ("end_s", "f8")]
    + [(name, "i2") for name in ("pitch", "velocity", "channel", "program", "part")]
)
Chance = np.random.Generator
_DRUMS = 9


def notes_in(file: bytes) -> Array:
    played = read(file).notes
    notes = np.empty(len(played), NOTE)
    for name in NOTE.names:
        notes[name] = getattr(played, name)
    notes["channel"][played.is_drum] = _DRUMS
    return notes


def write(notes: Array) -> bytes:
    """Return a MIDI file with a track for each part, and a tick to the millisecond."""
    tracks = []
    for part in np.unique(notes["part"]):
        events, program = [], None
        for onset, end, pitch, velocity, channel, wanted, _ in notes[
            notes["part"] == part
        ].tolist():
            tick = round(onset * 1000)
            if wanted != program:
                events.append((tick, 1, bytes([0xC0 | channel, program := wanted])))
            events.append((tick, 2, bytes([0x90 | channel, pitch, velocity])))
            events.append((max(round(end * 1000), tick + 1), 0, bytes([0x80 | channel, pitch, 0])))
        body, now = bytearray(), 0
        for tick, _, message in sorted(events):
            delta, now = tick - now, tick
            body += bytes(delta >> shift & 127 | 128 for shift in (21, 14, 7) if delta >> shift)
            body += bytes([delta & 127]) + message
        body += b"\0\xff\x2f\0"
        tracks.append(b"MTrk" + struct.pack(">I", len(body)) + body)
    return b"MThd" + struct.pack(">IHHH", 6, 1, len(tracks), 500) + b"".join(tracks)


def moved(notes: Array, semitones: int = 0, stretch: float = 1, start_s: float = 0) -> Array:
    notes, first = notes.copy(), notes["onset_s"].min()
    for name in ("onset_s", "end_s"):
        notes[name] = start_s + (notes[name] - first) * stretch
    notes["pitch"] = (notes["pitch"] + semitones * (notes["channel"] != _DRUMS)).clip(0, 127)
    return notes


def _somehow_moved(notes: Array, chance: Chance, start_s: float = 0) -> Array:
    stretch = 2 ** chance.normal(0, chance.choice([0.05, 0.2, 0.8], p=[0.5, 0.3, 0.2]))
    return moved(notes, int(chance.integers(-5, 7)), stretch, start_s)


def _stretch_of(notes: Array, seconds: float, chance: Chance) -> Array:
    start = notes["onset_s"][chance.integers(len(notes) * 2 // 3)]
    return notes[(start <= notes["onset_s"]) & (notes["onset_s"] < start + seconds)]


def _made(kind: str, sources: Sequence[Piece], notes: Array) -> Piece:
    names = tuple(piece.name for piece in sources)
    works = tuple(work for piece in sources for work in piece.works)
    return Piece(f"{kind}: {' + '.join(names)}", write(notes), works, names)


def excerpt(piece: Piece, chance: Chance) -> Piece:
    notes = _stretch_of(notes_in(piece.data), 2 ** chance.uniform(3, 6), chance)
    return _made("excerpt", [piece], _somehow_moved(notes, chance))


def thinned(piece: Piece, chance: Chance) -> Piece:
    """Keep the melody alone, all but the melody, or some of the parts."""
    notes = notes_in(piece.data)
    melody = np.array(["melody" in part.role for part in predict_roles(piece.score)])
    kept = (melody, ~melody, chance.random(len(melody)) < 0.6)[chance.integers(3)]
    notes = notes[kept[notes["part"]]] if kept.any() else notes
    return _made("thinned", [piece], _somehow_moved(notes, chance))


def medley(pieces: Sequence[Piece], chance: Chance, seconds: float | None = None) -> Piece:
    """Play the pieces, or so many `seconds` of each, one after another on the same tracks."""
    sections, start_s = [], 0.0
    for piece in pieces:
        notes = notes_in(piece.data)
        notes = notes if seconds is None else _stretch_of(notes, seconds, chance)
        notes = moved(notes, int(chance.integers(-2, 3)), chance.uniform(0.9, 1.1), start_s)
        notes["part"] = notes["channel"]
        sections.append(notes)
        start_s = notes["onset_s"].max() + 2
    return _made("medley", pieces, np.concatenate(sections))


def _line(part: int, program: int, beats: Sequence[float], pitches: Sequence[int]) -> Array:
    notes = np.zeros(len(pitches), NOTE)
    notes["onset_s"], notes["pitch"], notes["velocity"] = beats, pitches, 80
    notes["end_s"] = notes["onset_s"] + 0.9 * np.diff(beats, append=beats[-1] + 1).clip(0.25, 2)
    notes["channel"], notes["program"], notes["part"] = part, program, part
    return notes


def _stock(name: str, lines: Sequence[Array], chance: Chance) -> Piece:
    notes = moved(np.concatenate(lines), int(chance.integers(-4, 5)), chance.uniform(0.4, 0.6))
    return Piece(name, write(notes), (Work("stock", "", name),))


_PROGRESSIONS = (
    (0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 0),
    (0, 5, 0, 0, 5, 5, 0, 0, 7, 5, 0, 7),
    (0, 7, 9, 5),
    (0, 9, 5, 7),
)
_BASSES = ((0, 4, 7, 9, 10, 9, 7, 4), (0, 4, 7, 9, 12, 9, 7, 4), (0, 7, 12, 7), (0, 4, 7, 4))


def stock_song(number: int, chance: Chance) -> Piece:
    """A tune of its own over one of a few progressions, bass figures and ways of comping."""
    bars, figure = _PROGRESSIONS[chance.integers(4)], _BASSES[chance.integers(4)]
    roots, blues = bars * (int(chance.integers(48, 100)) // len(bars)), len(bars) == 12
    beats = np.arange(len(roots) * len(figure)) * 4 / len(figure)
    bass = [36 + root + step - (root == 9 and step == 4) for root in roots for step in figure]
    lines = [_line(1, 33, beats, bass)]
    hits = np.arange(0, 4 * len(roots), chance.choice([1, 2, 4]))
    for step in (0, 4, 7, 10)[: 3 + blues]:
        chord = [
            55 + (roots[hit // 4] + step - (roots[hit // 4] + step == 13) + 5) % 12 for hit in hits
        ]
        lines.append(_line(2, 0, hits, chord))
    scale = np.array((0, 3, 5, 7, 10) if blues else (0, 2, 4, 5, 7, 9, 11))
    verse = 4 * len(bars) * (1 if blues else 4)
    onsets = np.flatnonzero(chance.random(2 * verse) < 0.55) / 2
    degrees = np.abs((chance.choice([-2, -1, -1, 0, 1, 1, 2], len(onsets)).cumsum() % 16) - 8)
    tune = 60 + 12 * (degrees // len(scale)) + scale[degrees % len(scale)]
    starts = np.arange(0, 4 * len(roots) - verse + 1, verse)
    lines.append(_line(0, 65, (starts[:, None] + onsets).ravel(), np.tile(tune, len(starts))))
    return _stock(f"stock song {number}", lines, chance)


def exercise(number: int, chance: Chance) -> Piece:
    """A scale or an arpeggio, up and down in a few keys."""
    kinds = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11), tuple(range(12)), (0, 4, 7), (0, 3, 7)
    steps, octaves = kinds[chance.integers(len(kinds))], chance.integers(1, 4)
    up = [12 * octave + step for octave in range(octaves) for step in steps]
    keys = chance.choice(12, chance.integers(1, 7))
    pitches = [48 + key + step for key in keys for step in [*up, 12 * octaves, *up[:0:-1]] * 2]
    beats = np.arange(len(pitches)) / chance.choice([1, 2, 4])
    return _stock(f"exercise {number}", [_line(0, 0, beats, pitches)], chance)
