"""Read a MIDI file into notes, parts, tempos and text."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from midikg.errors import InputError
from midikg.io.encodings import EAST_ASIAN, check_encoding, is_utf8
from midikg.midi import events
from midikg.midi.damage import Damage, find_damage
from midikg.midi.decoder import Pairing, decode
from midikg.midi.meta import Meta, detect_encoding, is_valid, list_meta
from midikg.midi.notes import Notes, Performance, frame_ticks_per_second, perform
from midikg.midi.scanner import TEMPO_CHANGE

if TYPE_CHECKING:
    import mido

_DESCRIPTIVE_TYPES = (events.TRACK_NAME, events.COPYRIGHT, events.TEXT, events.MARKER)


@dataclass(frozen=True, slots=True)
class Part:
    """The notes of one channel in one track. `programs` are in order of first use.

    A channel can switch between drums and pitched sounds; `is_drum` tells what most notes are.
    """

    track: int
    channel: int
    note_count: int
    programs: tuple[int, ...]
    name: str | None
    is_drum: bool


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A decoded file. Tracks, channels and programs count from 0.

    Reading lists the events and pairs the notes; the rest is worked out when first asked for.
    """

    file: events.EventFile
    pairing: Pairing
    encoding: str | None = None

    def __repr__(self) -> str:
        return f"<Score {self.md5}: {len(self.notes)} notes, {self.duration_s:.1f} s>"

    @property
    def data(self) -> bytes:
        return self.file.buffer

    @cached_property
    def md5(self) -> str:
        return hashlib.md5(self.data, usedforsecurity=False).hexdigest()

    @property
    def format(self) -> int:
        return self.file.format

    @property
    def track_count(self) -> int:
        return len(self.file.tracks)

    @property
    def resolution(self) -> int:
        """The header's division field as it stands: ticks per beat, unless it is 32,768 or more."""
        return self.file.division

    @property
    def ticks_per_beat(self) -> float:
        """For SMPTE time, the ticks that one beat lasts at the first tempo."""
        if rate := frame_ticks_per_second(self.file.division):
            return rate * (self.tempos[0][1] if self.tempos else events.DEFAULT_TEMPO) / 1e6
        return float(self.file.division)

    @cached_property
    def performance(self) -> Performance:
        return perform(self.file, self.pairing)

    @property
    def duration_s(self) -> float:
        """The time of the last event, which may come after the last note ends."""
        return self.performance.duration_s

    @property
    def notes_by_track(self) -> events.Records:
        """Records of `onset_tick`, `end_tick`, `track`, `channel`, `pitch` and `velocity`."""
        return self.pairing.notes

    @property
    def notes(self) -> Notes:
        """All tracks' notes in order of onset, with seconds, programs and parts."""
        return self.performance.notes

    @cached_property
    def metas(self) -> list[Meta]:
        return list_meta(self.file)

    @cached_property
    def warnings(self) -> tuple[Damage, ...]:
        return find_damage(self.file, self.metas, self.pairing.unclosed_notes)

    @cached_property
    def tempos(self) -> list[tuple[int, int]]:
        """Tick and microseconds per beat. Before the first, the tempo is 500,000."""
        changes = self.performance.changes
        tempos = changes[changes["channel"] == TEMPO_CHANGE]
        return list(zip(tempos["tick"].tolist(), tempos["value"].tolist(), strict=True))

    @cached_property
    def time_signatures(self) -> list[tuple[int, int, int]]:
        """Tick, numerator and denominator."""
        metas = self._valid_by_tick(events.TIME_SIGNATURE)
        return [(meta.tick, meta.payload[0], 2 ** meta.payload[1]) for meta in metas]

    @cached_property
    def key_signatures(self) -> list[tuple[int, int, bool]]:
        """Tick, sharps (flats if negative), and whether the key is minor."""
        return [
            (meta.tick, int.from_bytes(meta.payload[:1], signed=True), bool(meta.payload[1]))
            for meta in self._valid_by_tick(events.KEY_SIGNATURE)
        ]

    @cached_property
    def parts(self) -> list[Part]:
        notes = self.notes
        counts = np.bincount(notes.part)
        is_drum = 2 * np.bincount(notes.part[notes.is_drum], minlength=len(counts)) > counts
        pairs = (notes.part.astype(np.int64) << 7 | notes.program) << 1 | notes.is_drum
        # NumPy sorts 16-bit keys in linear time.
        pairs = pairs.astype(np.min_scalar_type(len(counts) << 8))
        firsts = np.sort(np.unique(pairs, return_index=True)[1])
        firsts = firsts[notes.is_drum[firsts] == is_drum[notes.part[firsts]]]
        places: dict[int, tuple[int, int]] = {}
        programs: dict[int, list[int]] = {}
        columns = (notes.part, notes.track, notes.channel, notes.program)
        rows = zip(*(column[firsts].tolist() for column in columns), strict=True)
        for part, track, channel, program in rows:
            places[part] = track, channel
            programs.setdefault(part, []).append(program)
        return [
            Part(
                track,
                channel,
                int(counts[part]),
                tuple(programs[part]),
                self.track_names.get(track),
                bool(is_drum[part]),
            )
            for part, (track, channel) in sorted(places.items())
        ]

    def drum_events(self) -> NDArray[np.bool_]:
        """Tell for each of the file's events whether it is on a channel that then plays drums."""
        notes, status = self.notes, self.file.events["status"]
        channels = np.where(status < events.SYSEX, status & 15, 16)
        flags = channels == events.DRUM_CHANNEL
        for channel in np.unique(notes.channel[notes.is_drum != flags[notes.event]]):
            own, rows = (
                np.flatnonzero(notes.channel == channel),
                np.flatnonzero(channels == channel),
            )
            own = own[notes.event[own].argsort()]
            latest = np.searchsorted(notes.event[own], rows, side="right") - 1
            flags[rows] = notes.is_drum[own[np.maximum(latest, 0)]]
        return flags

    @cached_property
    def track_names(self) -> dict[int, str]:
        """The first name of each track that has one."""
        names: dict[int, str] = {}
        for meta in self.metas:
            if meta.type == events.TRACK_NAME and (name := self._one_line(meta)):
                names.setdefault(meta.track, name)
        return names

    @cached_property
    def title(self) -> str | None:
        """The first track's name, unless that track is one instrument among several."""
        tracks = {part.track for part in self.parts}
        return None if 0 in tracks and len(tracks) > 1 else self.track_names.get(0)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """Track names, copyright notices, text and markers, each once, in file order."""
        lines = (self._one_line(meta) for meta in self.metas if meta.type in _DESCRIPTIVE_TYPES)
        return tuple(dict.fromkeys(filter(None, lines)))

    def text(self, payload: bytes) -> str:
        """Return the readable form of one or more of the file's text events."""
        return payload.decode(self.text_encoding(payload), "replace")

    def text_encoding(self, payload: bytes) -> str:
        """Return the encoding given, or else the file's own, unless an editor has added UTF-8."""
        if self.encoding:
            return self.encoding
        # An East Asian syllable passes for UTF-8 too often to be taken for it.
        if payload.isascii() or (self._detected not in EAST_ASIAN and is_utf8(payload)):
            return "utf-8"
        return self._detected

    @cached_property
    def _detected(self) -> str:
        return detect_encoding(self.metas)

    def _one_line(self, meta: Meta) -> str:
        text = self.text(meta.payload)
        if not text.isprintable():
            text = "".join(c if c.isprintable() else " " for c in text)
        return " ".join(text.split())

    def _valid_by_tick(self, meta_type: int) -> list[Meta]:
        valid = (m for m in self.metas if m.type == meta_type and is_valid(m.type, m.payload))
        return sorted(valid, key=lambda meta: meta.tick)


def read(
    data: "bytes | mido.MidiFile", *, strict: bool = False, encoding: str | None = None
) -> Score:
    """Decode a MIDI file. Damage gives `warnings`, or with `strict` an `InputError`.

    `encoding` names the encoding of the file's text, which is otherwise detected.
    """
    if encoding is not None:
        check_encoding(encoding)
    file, pairing = decode(
        bytes(data) if isinstance(data, bytes | bytearray | memoryview) else mido_bytes(data)
    )
    score = Score(file, pairing, encoding)
    if strict and score.warnings:
        raise InputError("it is damaged (" + "; ".join(map(str, score.warnings)) + ")")
    return score


def mido_bytes(midi_file: "mido.MidiFile") -> bytes:
    """Return the file as mido writes it, which need not be the bytes that mido read."""
    stream = io.BytesIO()
    try:
        midi_file.save(file=stream)
    except ValueError as error:
        raise InputError(f"mido cannot write this MidiFile: {error}") from error
    return stream.getvalue()
