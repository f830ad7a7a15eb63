"""Played notes to a MIDI file. Times are in beats, which are quarter notes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import mido

from midikg.errors import InputError
from midikg.midi.events import DRUM_CHANNEL, STANDARD_QUANTITY
from midikg.midi.score import mido_bytes

_TICKS_PER_BEAT = 480
_PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_TONICS = "Cb Gb Db Ab Eb Bb F C G D A E B F# C# G# D# A#"
_FOR_ALL = ("set_tempo", "time_signature", "key_signature")

Beats = Fraction | float
_Timed = list[tuple[int, mido.Message | mido.MetaMessage]]


class Played(NamedTuple):
    """A note. One that `is_tied` goes on into the note of its pitch that starts at its end."""

    onset: Beats
    length: Beats
    pitch: int
    velocity: int
    is_tied: bool
    is_drum: bool


class Mark(NamedTuple):
    """Any other message, by mido's name and arguments. A key has `sharps` and `minor`."""

    onset: Beats
    kind: str
    arguments: dict[str, Any]


@dataclass(slots=True)
class Staff:
    notes: list[Played] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)


def render(title: str, composer: str, staves: list[Staff]) -> bytes:
    """Return a track of title, tempo and signatures, and one for each staff that has notes.

    Each staff has a channel of its own, past the fifteenth on a further port.
    """
    marks = [Mark(0, "track_name", {"name": title}), Mark(0, "text", {"text": composer})]
    marks = [mark for mark in marks if all(mark.arguments.values())]
    # Where staves differ, as transposing instruments do in their keys, the first decides.
    shared: dict[tuple[int, str], Mark] = {}
    for staff in reversed(staves):
        shared |= {(_tick(m.onset), m.kind): m for m in staff.marks if m.kind in _FOR_ALL}
    tracks = [list(_messages([*marks, *shared.values()], 0))]
    for number, staff in enumerate(staff for staff in staves if staff.notes):
        port, place = divmod(number, len(_PITCHED_CHANNELS))
        channel = _PITCHED_CHANNELS[place]
        own = [Mark(0, "midi_port", {"port": port})] if port else []
        own += [mark for mark in staff.marks if mark.kind not in _FOR_ALL]
        tracks.append([*_messages(own, channel), *_note_messages(staff.notes, channel)])
    if len(tracks) == 1:
        raise InputError("it has no notes")
    return mido_bytes(
        mido.MidiFile(ticks_per_beat=_TICKS_PER_BEAT, tracks=list(map(_track, tracks)))
    )


def _tick(beats: Beats) -> int:
    if not 0 <= (tick := round(beats * _TICKS_PER_BEAT)) <= STANDARD_QUANTITY:
        raise InputError("it has a note or a rest that is too long for MIDI")
    return tick


def _messages(marks: list[Mark], channel: int) -> Iterator[tuple[int, Any]]:
    in_force: dict[str, dict[str, Any]] = {}
    for onset, kind, given in sorted(marks, key=lambda mark: mark.onset):
        # A repeat passes the same signatures again.
        if kind != "lyrics" and in_force.get(kind) == given:
            continue
        in_force[kind] = given
        tick = _tick(onset)
        # mido writes text as Latin-1.
        arguments = {
            name: value.encode(errors="replace").decode("latin-1")
            if isinstance(value, str)
            else value
            for name, value in given.items()
        }
        if kind == "key_signature":
            place = given["sharps"] + 7 + 3 * given["minor"]
            tonic = _TONICS.split()[place] if abs(given["sharps"]) <= 7 else ""
            arguments = {"key": tonic + "m" * given["minor"]}
        try:
            if kind == "program_change":
                yield tick, mido.Message(kind, channel=channel, **arguments)
            else:
                yield tick, mido.MetaMessage(kind, **arguments)
        except ValueError:  # MIDI cannot state it, as with a metre of 5/6.
            continue


def _note_messages(notes: list[Played], channel: int) -> Iterator[tuple[int, mido.Message]]:
    starts: list[tuple[int, Played]] = []
    ends: list[int] = []
    tied: dict[tuple[int, int], int] = {}
    for note in sorted(notes, key=lambda note: note.onset):
        start, end = _tick(note.onset), _tick(note.onset + note.length)
        place = tied.pop((note.pitch, start), len(ends))
        if place == len(ends):
            starts.append((start, note))
        ends[place : place + 1] = [end]
        if note.is_tied:
            tied[note.pitch, end] = place
    # At one tick, the notes that end come before those that start.
    for kind in ("note_off", "note_on"):
        for (start, note), end in zip(starts, ends, strict=True):
            if end > start:
                sound = {"note": note.pitch, "velocity": note.velocity}
                message = mido.Message(
                    kind, channel=DRUM_CHANNEL if note.is_drum else channel, **sound
                )
                yield start if kind == "note_on" else end, message


def _track(timed: _Timed) -> mido.MidiTrack:
    track, before = mido.MidiTrack(), 0
    for tick, message in sorted(timed, key=lambda pair: pair[0]):
        message.time, before = tick - before, tick
        track.append(message)
    return track
