"""Graphs of generated and of written-out pieces."""

import io

import mido

from midikg.analysis.analysers import EDGES, HARMONY, ROLES
from midikg.analysis.content import ContentGraph
from midikg.midi.score import read
from midikg.predict.roles.model import predict_roles


def lift(*files, **options):
    scores = [read(file) for file in files]
    return ContentGraph.lift(scores, [predict_roles(score) for score in scores], **options)


def packed(*files):
    scores = [read(file) for file in files]
    return {score.md5: EDGES(score, ROLES(score), HARMONY(score)) for score in scores}


def save(midi_file):
    stream = io.BytesIO()
    midi_file.save(file=stream)
    return stream.getvalue()


def played(notes, metas=()):
    """Return a file in which a tick is 1 ms. A note is onset, length, pitch, velocity, channel."""
    timed = list(metas)
    for onset, length, pitch, velocity, channel in notes:
        key = {"note": pitch, "channel": channel}
        timed.append((onset, mido.Message("note_on", velocity=velocity, **key)))
        timed.append((onset + length, mido.Message("note_off", **key)))
    track, now = mido.MidiTrack(), 0
    for tick, message in sorted(timed, key=lambda pair: pair[0]):
        track.append(message.copy(time=tick - now))
        now = tick
    return save(mido.MidiFile(tracks=[track], ticks_per_beat=500))


def rearranged(file, semitones):
    """Return the same song in another key, slower, and on another instrument."""
    midi_file = mido.MidiFile(file=io.BytesIO(file))
    for message in (message for track in midi_file.tracks for message in track):
        if message.type in ("note_on", "note_off"):
            message.note += semitones
        elif message.type == "set_tempo":
            message.tempo += 100_000
        elif message.type == "program_change":
            message.program = 19
    return save(midi_file)
