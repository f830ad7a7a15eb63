"""Playing what music21 has parsed.

Its own MIDI writer is not used: it repeats each part by its own signs, strikes tied notes of a
chord again, puts a sixteenth instrument on the drum channel, and adds a beat at the end.
"""

import io
import warnings
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from itertools import pairwise
from typing import Any, NamedTuple

from midikg.errors import InputError, MidikgError, require
from midikg.midi.notation.rendering import Beats, Mark, Played, Staff, render


class Sound(NamedTuple):
    """What a score says about the playback of one part."""

    program: int | None = None
    is_drum: bool = False


@contextmanager
def using_music21() -> Iterator[Any]:
    music21 = require("music21", extra="music21")
    # music21 reports on notation that it skips, none of which the user can act on here.
    with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
        try:
            yield music21
        except MidikgError:
            raise
        except Exception as error:  # Its parsers raise every built-in kind on a bad score.
            raise InputError(f"music21 cannot read it: {error}") from error


def play(music21: Any, score: Any, sounds: Mapping[str, Sound]) -> bytes:
    """Return a score at sounding pitch. `sounds` are by the parts' ids.

    An unpitched note's place on the staff must be its drum's key, counted in steps from C0.
    """
    if isinstance(score, music21.stream.Opus):
        raise InputError("it holds several pieces; save each in a file of its own")
    score.toSoundingPitch(inPlace=True)
    parts = list(score.parts) if isinstance(score, music21.stream.Score) else [score]
    stretches = _stretches(music21, parts)
    staves = []
    for part in parts:
        music21.volume.realizeVolume(part)
        sound = sounds.get(part.getInstrument().partId, Sound())
        staff = _staff(music21, part.flatten(), sound)
        staves.append(Staff(_replayed(staff.notes, stretches), _replayed(staff.marks, stretches)))
    about = score.metadata
    return render((about and about.bestTitle) or "", (about and about.composer) or "", staves)


def _stretches(music21: Any, parts: list[Any]) -> list[tuple[Beats, Beats]]:
    """The stretches of the score in the order played. Often only one part has all the signs."""
    signs = [music21.repeat.RepeatMark, music21.spanner.RepeatBracket]
    counts = [len(part.recurse().getElementsByClass(signs)) for part in parts]
    whole: list[tuple[Beats, Beats]] = [(0.0, float("inf"))]
    if not any(counts):
        return whole
    guide = parts[counts.index(max(counts))]
    bars = list(guide.getElementsByClass("Measure"))
    end = max(part.highestTime for part in parts)
    for bar, span in zip(bars, pairwise([0.0, *(b.offset for b in bars[1:]), end]), strict=True):
        bar.editorial.span = span
    try:
        played = music21.repeat.Expander(guide).process()
    except music21.repeat.ExpanderException:  # Signs that do not pair up.
        return whole
    return [bar.editorial.span for bar in played.getElementsByClass("Measure")]


def _replayed(items: list[Any], stretches: list[tuple[Beats, Beats]]) -> list[Any]:
    items = sorted(items, key=lambda item: item.onset)
    # Triplets are fractions and the rest are floats, so a bar line needs some tolerance.
    onsets = [item.onset + 1e-6 for item in items]
    played, now = [], 0.0
    for start, end in stretches:
        within = items[bisect_left(onsets, start) : bisect_left(onsets, end)]
        played += [item._replace(onset=item.onset - start + now) for item in within]
        now += end - start
    return played


def _staff(music21: Any, flat: Any, sound: Sound) -> Staff:
    staff = Staff()
    for element in flat:
        onset = flat.elementOffset(element)
        if isinstance(element, music21.note.NotRest) and element.quarterLength:
            staff.notes += _notes(element, onset, sound.is_drum)
        if (mark := _mark(music21, element)) is not None:
            staff.marks.append(Mark(onset, *mark))
    if sound.program is not None:
        others = [mark for mark in staff.marks if mark.onset or mark.kind != "program_change"]
        staff.marks = [Mark(0, "program_change", {"program": sound.program}), *others]
    return staff


def _notes(element: Any, onset: Beats, is_drum: bool) -> Iterator[Played]:
    velocity = min(max(round(127 * element.volume.cachedRealized), 1), 127)
    for note in getattr(element, "notes", [element]):
        is_unpitched = not hasattr(note, "pitch")
        key = note.displayPitch().diatonicNoteNum - 1 if is_unpitched else note.pitch.midi
        is_tied = note.tie is not None and note.tie.type in ("start", "continue")
        yield Played(onset, element.quarterLength, key, velocity, is_tied, is_drum or is_unpitched)


def _mark(music21: Any, element: Any) -> tuple[str, dict[str, Any]] | None:
    if isinstance(element, music21.note.GeneralNote):
        return ("lyrics", {"text": _syllable(element.lyrics[0])}) if element.lyric else None
    if isinstance(element, music21.tempo.MetronomeMark):
        rate = (element.numberSounding or element.number or 0) * element.referent.quarterLength
        return ("set_tempo", {"tempo": round(60_000_000 / rate)}) if rate > 0 else None
    if isinstance(element, music21.meter.TimeSignature):
        return "time_signature", {
            "numerator": element.numerator,
            "denominator": element.denominator,
        }
    if isinstance(element, music21.key.KeySignature) and element.sharps is not None:
        minor = getattr(element, "mode", "") == "minor"
        return "key_signature", {"sharps": element.sharps, "minor": minor}
    if isinstance(element, music21.instrument.Instrument) and element.midiProgram is not None:
        return "program_change", {"program": element.midiProgram}
    return None


def _syllable(lyric: Any) -> str:
    return (lyric.text or "") + ("" if lyric.syllabic in ("begin", "middle") else " ")
