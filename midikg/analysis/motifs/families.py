"""The families of nodes that a piece is linked to.

A node's id is its family's code in the top 8 of 64 bits, and its fields' values in the rest. It is
the same in every project and is all that is needed to name the node.
"""

import string
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from midikg.analysis.motifs.fields import FIELDS
from midikg.io.arrays import Array

# Raise this whenever the same file would get other nodes, as with a new roles model.
MOTIF_VERSION = 2
FAMILY_SHIFT = 56
Ids = TypeVar("Ids", int, Array)


@dataclass(frozen=True)
class Family:
    """`template` both defines and labels a node: a field's second mention reads the next row."""

    code: int
    name: str
    view: str
    template: str

    @cached_property
    def fields(self) -> tuple[tuple[str, int], ...]:
        """The name and the row offset of each field."""
        mentions: Counter[str] = Counter()
        fields = []
        for _, name, _, _ in string.Formatter().parse(self.template):
            if name:
                fields.append((name, mentions[name]))
                mentions[name] += 1
        return tuple(fields)

    @cached_property
    def _wording(self) -> str:
        return self.template.format_map({name: "{}" for name, _ in self.fields})

    def pack(self, *values: Array) -> Array:
        """Return the ids of the nodes with these values, which must be within range."""
        packed = np.zeros(len(values[0]), np.int64)
        for (name, _), column in zip(self.fields, values, strict=True):
            packed = packed << FIELDS[name].bits | column.astype(np.int64) - FIELDS[name].low
        return packed | self.code << FAMILY_SHIFT

    def values(self, node: Ids) -> list[Ids]:
        """Return the value of each field, of one node or of an array of them."""
        values = []
        for name, _ in reversed(self.fields):
            field = FIELDS[name]
            values.append((node & (1 << field.bits) - 1) + field.low)
            node = node >> field.bits
        return values[::-1]

    def label(self, node: int) -> str:
        """Return the node in musical words."""
        pairs = zip(self.fields, self.values(node), strict=True)
        return self._wording.format(*(FIELDS[name].words(value) for (name, _), value in pairs))


def _times(count: int, template: str, between: str = ", ") -> str:
    return between.join([template] * count)


TEMPO = Family(1, "tempo", "", "{tempo}")
PROGRAM = Family(2, "program", "", "{program}")
TIME_SIGNATURE = Family(3, "time-signature", "", "{numerator}/{denominator} time")
# The rest of this id is the top of the group's hash.
NOTE_GROUP = Family(4, "note-group", "", "a note group")

_MOTIFS = {
    "note": {
        "pitch": "the note {pitch}",
        "instrument-pitch": "{instrument} playing {pitch}",
        "instrument-degree": "{instrument} playing {degree}",
        "instrument-duration": "{instrument} notes of {duration}",
        "instrument-loudness": "{instrument} played {loudness}",
        "program-pitch": "{program} playing {pitch}",
        "program-velocity": "{program} at velocity {velocity}",
        "program-length": "{program} notes of {length}",
        "channel-role": "{role} in {octave} on channel {channel}",
        "role-seconds": "{role} notes of {seconds}",
        "chord-tone": "{role} playing the {chord_tone} of a {quality} chord",
        "seconds-register": "notes of {seconds} in {octave}",
        "timing": "onsets {timing} after the beat",
    },
    "line": {
        "interval": "{instrument} line: {interval}",
        "intervals-2": "line: " + _times(2, "{interval}"),
        "intervals-3": "line: " + _times(3, "{interval}"),
        "contour": "line: " + _times(4, "{contour}"),
        "degrees-2": "{instrument} line: " + _times(2, "{degree}", " "),
        "degrees-3": "line: " + _times(3, "{degree}", " "),
        "pitches-2": "line: {pitch} then {pitch}",
        "step": "line: {interval} after {gap}",
        "role-step": "{role} line: {interval} after {gap}",
        "bar-contour": "in bars of {metre}, {position}: {contour} after {gap}",
        "gaps": "{instrument} rhythm: " + _times(3, "{gap}"),
        "role-gaps": "{role} rhythm from {offbeat} after the beat: " + _times(2, "{gap}"),
        "ratios": "rhythm: gaps " + _times(3, "{ratio}") + " times the one before",
        "articulation": "{instrument} notes held for {gate} of the gap",
        "accent": "velocity changing by {accent}",
        "velocities": "velocity {velocity}, then {velocity}",
        "voicing": "{instrument}: {voicing}",
        "voicing-pitch": "on {lowest}: {voicing}",
        "voicing-degree": "on {bass_degree}: {voicing}",
        "strum": "{instrument} striking {size} at {offbeat} after the beat, then a gap of {gap}",
        "chord-sizes": "one part striking " + _times(3, "{size}") + " notes",
        "chord-move": "chord of {size}, then of {size}: top {interval}, bottom {bass_move}",
        "phrase": "phrase: " + _times(8, "{interval}"),
        "timed-phrase": "phrase: " + _times(4, "{interval} after {gap}"),
    },
    "outline": {"outline": "phrase, less its repeated notes: " + _times(7, "{interval}")},
    "bar": {
        "bar-rhythm": "{instrument} bar: {rhythm}",
        "bar-activity": "{role} bar with {onsets} onsets",
        "bar-range": "{role} bar with a range of {range}",
        "bar-degrees": "{role} bar using {degrees}",
    },
    "part": {
        "part": "{instrument} part in {octave} striking {size} at a time",
        "part-share": "{program} part with {share} of the onsets",
    },
    "slice": {
        "chord": "{chord} sounding",
        "chord-degrees": "{degrees} sounding over {bass_degree}",
        "chord-gap": "{chord} sounding, then a gap of {gap}",
        "struck": "struck: {struck}; sounding: {chord}",
        "degree-change": "{degrees}; then {degrees}",
        "counterpoint": "outer voices a {outer} apart; top {interval}, bass {bass_move}",
        "outer-pitches": "{pitch} over {lowest}",
        "texture": "{size} struck of {sounding} sounding, then a gap of {gap}",
        "spread": "{sounding} notes with a range of {range}",
        "top-line": "top voice: " + _times(2, "{interval}"),
        "bass-line": "lowest voice: " + _times(2, "{bass_move}"),
        "bass-degrees": "lowest voice: " + _times(3, "{bass_degree}", " "),
        "pulse": "all parts together: " + _times(3, "{gap}"),
        "scoring": "{band} playing together",
    },
    "change": {"chord-change": "{chord}; bass moves by a {root_move}; {chord}"},
    "beat": {
        "beat-degrees": "{degrees} within one beat",
        "beat-main-degrees": "{main_degrees} prominent within one beat",
    },
    "harmony": {
        "harmony": "{quality} chord on {root} for {held}",
        "harmonies-2": "chords: " + _times(2, "{root} {quality}"),
        "progression": "{quality} chord, then a {quality} chord a {root_move} higher",
        "roots-3": "chords on " + _times(3, "{root}", " "),
    },
    "drum": {
        "drum": "{drum} played {loudness}",
        "drum-position": "{drum} on {position}",
        "drum-velocity": "{drum} at velocity {velocity}",
        "drum-length": "{drum} notes of {length}",
        "drum-timing": "drums {timing} after the beat",
    },
    "kit": {
        "kit-position": "{kit} on {position}",
        "kit-pace": "{kit}, then a gap of {pace}",
        "kit-sequence": "drums: " + _times(3, "{kit}", "; "),
    },
    "drum bar": {
        "drum-rhythm": "{drum_kind} bar: {rhythm}",
        "drum-rhythms-2": "{drum_kind} bars: {rhythm} | {rhythm}",
    },
    "control": {
        "controller": "{controller} on {instrument}",
        "setting": "{controller} at {setting}",
    },
    "setup": {
        "setup": "channel {channel} starts with {controller} at {setting}",
        "setup-order": "a channel sets {controller}, then {controller}",
        "setup-pair": "a channel sets " + _times(2, "{controller} to {setting}", ", then "),
    },
    "piece": {
        "pace": "a mean beat of {pace}",
        "lead-in": "{gap} before the first note",
        "resolution": "{resolution} ticks per beat",
    },
}
FIRST_MOTIF_CODE = 8
MOTIF_FAMILIES = tuple(
    Family(code, *family)
    for code, family in enumerate(
        ((name, view, text) for view, named in _MOTIFS.items() for name, text in named.items()),
        FIRST_MOTIF_CODE,
    )
)
FAMILIES = {f.code: f for f in (TEMPO, PROGRAM, TIME_SIGNATURE, NOTE_GROUP, *MOTIF_FAMILIES)}
# These identify a tune, in any key, at any tempo and on any instrument. Their codes are adjacent.
PHRASE_FAMILIES = tuple(
    f for f in MOTIF_FAMILIES if f.name in ("phrase", "timed-phrase", "outline")
)
TIMED_PHRASE = PHRASE_FAMILIES[1]
CODE_COUNT = max(FAMILIES) + 1


def family_of(node: int) -> Family:
    return FAMILIES[node >> FAMILY_SHIFT]
