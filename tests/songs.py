"""Small generated MIDI files in a few styles that a model can tell apart."""

import io
import random

import mido

STYLES = {
    "waltz": {"scale": (0, 2, 4, 5, 7, 9, 11), "program": 73, "beats": 3, "bpm": 150, "step": 480},
    "blues": {"scale": (0, 3, 5, 6, 7, 10), "program": 26, "beats": 4, "bpm": 90, "step": 160},
    "chant": {"scale": (0, 2, 3, 5, 7), "program": 52, "beats": 2, "bpm": 60, "step": 960},
    "etude": {"scale": (0, 2, 4, 6, 8, 10), "program": 0, "beats": 4, "bpm": 130, "step": 120},
    "march": {"scale": (0, 4, 7, 9), "program": 56, "beats": 2, "bpm": 115, "step": 240},
}


def track(channel, program, chords, step):
    messages = mido.MidiTrack([mido.Message("program_change", channel=channel, program=program)])
    for chord in chords:
        messages += [mido.Message("note_on", channel=channel, note=p, velocity=80) for p in chord]
        for index, pitch in enumerate(chord):
            wait = 0 if index else step
            messages.append(mido.Message("note_off", channel=channel, note=pitch, time=wait))
    return messages


def song(style="waltz", seed=0, *, title=None, bars=16):
    """Return the bytes of a melody, chords and bass; the title changes no note."""
    manner = STYLES[style]
    chance = random.Random(f"{style}{seed}")
    scale, bar = manner["scale"], manner["beats"] * 480
    degree, melody = 0, []
    for _ in range(bars * bar // manner["step"]):
        degree = min(max(degree + chance.choice((-2, -1, -1, 1, 1, 2)), 0), 2 * len(scale))
        melody.append([64 + 12 * (degree // len(scale)) + scale[degree % len(scale)]])
    roots = [chance.choice(scale) for _ in range(bars)]
    conductor = mido.MidiTrack(
        [
            mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(manner["bpm"])),
            mido.MetaMessage("time_signature", numerator=manner["beats"], denominator=4),
        ]
    )
    if title:
        conductor.insert(0, mido.MetaMessage("track_name", name=title))
    tracks = [
        conductor,
        track(0, manner["program"], melody, manner["step"]),
        track(1, 0, [[52 + root + scale[i] for i in (0, 2, 3)] for root in roots], bar),
        track(2, 32, [[28 + root] for root in roots for _ in range(manner["beats"])], 480),
    ]
    stream = io.BytesIO()
    mido.MidiFile(tracks=tracks, ticks_per_beat=480).save(file=stream)
    return stream.getvalue()


def blend(one, other, seed=70):
    """Return a song with the parts of two styles at once."""
    first, second = (mido.MidiFile(file=io.BytesIO(song(style, seed))) for style in (one, other))
    first.tracks += [
        mido.MidiTrack(it if it.is_meta else it.copy(channel=it.channel + 3) for it in part)
        for part in second.tracks[1:]
    ]
    first.save(file=(stream := io.BytesIO()))
    return stream.getvalue()


def write_collection(folder, per_style=16, withheld=3):
    """Write `midi/<style>/<n>.mid` and `labels.csv`, with no genre for the first of each style."""
    lines = ["path,genre,title"]
    for style in STYLES:
        (folder / "midi" / style).mkdir(parents=True)
        for seed in range(per_style):
            (folder / "midi" / style / f"{seed}.mid").write_bytes(song(style, seed))
            genre = style.title() if seed >= withheld else ""
            lines.append(f"{style}/{seed}.mid,{genre},{style} no. {seed}")
    (folder / "labels.csv").write_text("\n".join(lines) + "\n")
