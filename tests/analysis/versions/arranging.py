"""Songs of their own, and what arrangers, performers and collectors do to them."""

import numpy as np

from benchmarks.versions.made import NOTE, moved, notes_in, write
from midikg.analysis.versions.analyser import take_fingerprint
from midikg.midi.score import read
from midikg.predict.roles.model import predict_roles

SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def pitch(degree, base):
    return base + 12 * (degree // 7) + SCALE[degree % 7]


def tune(seed, bars=32):
    """A melody, chords and a bass in C major, with two seconds to a bar."""
    chance, notes, degree = np.random.default_rng(seed), [], 7
    for bar in range(bars):
        root, now = chance.integers(6), 2.0 * bar
        notes += [(now, now + 1.9, pitch(root + s, 48), 60, 1, 0, 1) for s in (0, 2, 4)]
        notes += [(now + b, now + b + 0.9, pitch(root, 36), 80, 2, 33, 2) for b in (0, 1)]
        while now < 2 * bar + 2:
            length = min(chance.choice([0.25, 0.25, 0.5, 0.75]), 2 * bar + 2 - now)
            degree = abs(degree + chance.choice([-4, -2, -1, -1, 1, 1, 2, 3])) % 14
            loudness = chance.integers(70, 110)
            notes.append((now, now + 0.9 * length, pitch(degree, 60), loudness, 0, 73, 0))
            now += length
    return write(np.array(notes, NOTE))


def changed(file, semitones=0, stretch=1.0, keep=lambda notes: slice(None)):
    notes = notes_in(file)
    return write(moved(notes[keep(notes)], semitones, stretch))


def near_copy(file, seed):
    """In any key and tempo, without a few of its notes."""
    chance = np.random.default_rng(seed)
    semitones, stretch = int(chance.integers(-5, 7)), chance.uniform(0.7, 1.5)
    return changed(file, semitones, stretch, lambda notes: chance.random(len(notes)) > 0.03)


def performed(file, seed=0, semitones=0):
    """On one piano track, with rubato, an uneven touch and some wrong notes."""
    chance, notes = np.random.default_rng(seed), moved(notes_in(file), semitones)
    for name in ("onset_s", "end_s"):
        notes[name] = 1 + 1.2 * notes[name] + 0.8 * np.sin(notes[name] / 3 + seed)
    notes["onset_s"] += chance.normal(0, 0.008, len(notes))
    notes["end_s"] -= chance.uniform(0, 0.1, len(notes))
    notes["pitch"] += chance.random(len(notes)) < 0.02
    notes["velocity"] = chance.integers(40, 110, len(notes))
    notes["channel"] = notes["program"] = notes["part"] = 0
    return write(notes)


def medley(*files):
    sections, start_s = [], 0.0
    for file in files:
        sections.append(moved(notes_in(file), start_s=start_s))
        start_s = sections[-1]["end_s"].max() + 1
    return write(np.concatenate(sections))


def fingerprints(**files):
    scores = {name: read(file) for name, file in files.items()}
    return {name: take_fingerprint(it, predict_roles(it)) for name, it in scores.items()}
