"""Generated files whose parts have known roles."""

import io
import random

import mido

from midikg.midi.score import read

SCALE = [octave + step for octave in range(24, 108, 12) for step in (0, 2, 4, 5, 7, 9, 11)]


def midi_bytes(*tracks, ticks_per_beat=480, meter=4, programs=None):
    """Each track is a list of (channel, pitch, onset, length), in beats."""
    file = mido.MidiFile(type=int(len(tracks) != 1), ticks_per_beat=ticks_per_beat)
    for notes in tracks:
        timed = []
        for channel, pitch, onset, length in notes:
            timed.append((round(onset * ticks_per_beat), 90, channel, pitch))
            timed.append((round((onset + length) * ticks_per_beat), 0, channel, pitch))
        track, now = file.add_track(), 0
        track.append(mido.MetaMessage("time_signature", numerator=meter))
        for channel in sorted({note[0] for note in notes} & set(programs or ())):
            track.append(mido.Message("program_change", channel=channel, program=programs[channel]))
        for tick, velocity, channel, pitch in sorted(timed):
            fields = {"channel": channel, "note": pitch, "velocity": velocity, "time": tick - now}
            track.append(mido.Message("note_on", **fields))
            now = tick
    stream = io.BytesIO()
    file.save(file=stream)
    return stream.getvalue()


def score_of(*tracks, **options):
    return read(midi_bytes(*tracks, **options))


def on_channel(notes, channel):
    return [(channel, *note[1:]) for note in notes]


def line(chance, start, rhythm, phrases):
    """A wandering line, in phrases of eight beats."""
    notes, degree = [], 25
    for phrase in range(phrases):
        onset = start + 8 * phrase
        for length in rhythm:
            degree = min(max(degree + chance.choice((-2, -1, -1, 0, 1, 1, 2)), 21), 31)
            notes.append((0, SCALE[degree], onset, length * 0.9))
            onset += length
    return notes


def band(seed=0):
    """Return the notes by role: theme, solo and theme again, over a rhythm section."""
    chance = random.Random(seed)
    theme = line(chance, 0, (1, 0.5, 0.5, 1, 0.5, 0.5, 2), 4)
    roots = [chance.choice((0, 3, 4, 5)) for _ in range(8)] * 5
    beats = range(4 * len(roots))
    return {
        "melody": [(0, p, t + shift, d) for shift in (0, 32, 96, 128) for _, p, t, d in theme],
        "solo": on_channel(line(chance, 64, (0.25,) * 8 + (1 / 3,) * 6 + (0.5,) * 4 + (1,), 4), 3),
        "harmony": [
            (1, SCALE[16 + root + third], 4 * bar, 4)
            for bar, root in enumerate(roots)
            for third in (0, 2, 4)
        ],
        "bass": [(2, SCALE[4 + roots[beat // 4] + 4 * (beat % 2)], beat, 0.9) for beat in beats],
        "drums": [
            *((9, (36, 38)[beat % 2], beat, 0.1) for beat in beats),
            *((9, 42, beat + half, 0.1) for beat in beats for half in (0, 0.5)),
        ],
    }


def write_bands(folder, count):
    """Write files and return their table. Each pair is a group, and the track order varies."""
    rows = ["path,track,channel,role,group"]
    for seed in range(count):
        parts = list(band(seed).items())
        random.Random(seed).shuffle(parts)
        (folder / f"{seed}.mid").write_bytes(midi_bytes(*(notes for _, notes in parts)))
        for track, (role, notes) in enumerate(parts):
            rows.append(f"{seed}.mid,{track},{notes[0][0]},{role},song{seed // 2}")
    table = folder / "roles.csv"
    table.write_text("\n".join(rows) + "\n")
    return table
