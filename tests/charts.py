"""MIDI files that play a chord chart, on the file's beat or off it."""

import io
import random

import mido

from midikg.analysis.harmony.vocabulary import QUALITIES

POP = "C:maj G:maj A:min F:maj " * 6 + "C:maj F:maj G:7 C:maj"
WALTZ = "A:min D:min E:7 A:min " * 8


def band(chart, beats=4, shift=0, drums=True):
    """Return notes as (beat, length, pitch, channel), with a bar for each Harte label."""
    notes = []
    for bar, label in enumerate(chart.split()):
        if label == "N":
            continue
        name, quality = label.split(":")
        root = "C D EF G A B".index(name[0]) + name.count("#") - name.count("b") + shift
        start = bar * beats
        notes.append((start, beats, 36 + root % 12, 1))
        for beat in range(beats):
            notes += [(start + beat, 0.9, 58 + (root + i + 2) % 12, 0) for i in QUALITIES[quality]]
            notes += [(start + beat, 0.5, 42 if beat else 37, 9)] * drums
    return notes


def midi(notes, *, bpm=((0, 100),), metres=((0, 4, 4),), signature=None, resolution=480):
    """Return a file's bytes. `bpm` and `metres` start with the beat at which each is set."""
    timed = [(at, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(it))) for at, it in bpm]
    for at, count, unit in metres:
        timed.append((at, mido.MetaMessage("time_signature", numerator=count, denominator=unit)))
    if signature:
        timed.append((0, mido.MetaMessage("key_signature", key=signature)))
    for start, length, pitch, channel in sorted(notes):
        timed.append((start, mido.Message("note_on", note=pitch, channel=channel)))
        timed.append((start + length, mido.Message("note_off", note=pitch, channel=channel)))
    track, now = mido.MidiTrack(), 0
    for beat, message in sorted(timed, key=lambda pair: pair[0]):
        track.append(message.copy(time=round(beat * resolution) - now))
        now += track[-1].time
    mido.MidiFile(tracks=[track], ticks_per_beat=resolution).save(file=(stream := io.BytesIO()))
    return stream.getvalue()


def freely(notes, seed=0):
    """Return the notes with beats of wandering length, and when each beat now falls."""
    chance, times = random.Random(seed), [0.0]
    for _ in range(int(max(start + length for start, length, *_ in notes)) + 1):
        times.append(times[-1] + chance.uniform(0.9, 1.3))
    return [(times[int(start)], length, *rest) for start, length, *rest in notes], times
