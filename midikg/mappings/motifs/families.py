"""The families of nodes that a piece is linked to.

A node's id is its family's code in the top 8 of 64 bits, and its fields' values in the rest. It is
the same in every project and is all that is needed to name the node.
"""

import string
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from midikg.io.arrays import Array
from midikg.mappings.motifs.fields import FIELDS

# Raise this whenever the same file would get other nodes.
MOTIF_VERSION = 1
FAMILY_SHIFT = 56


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

    def values(self, node: int) -> list[int]:
        values = []
        for name, _ in reversed(self.fields):
            field = FIELDS[name]
            values.append((node & (1 << field.bits) - 1) + field.low)
            node >>= field.bits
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
        "program-register": "{program} in {octave}",
        "program-channel": "{program} on channel {channel}",
        "instrument-pitch": "{instrument} playing {pitch}",
        "instrument-duration": "{instrument} notes of {duration}",
        "instrument-position": "{instrument} on {position}",
        "instrument-loudness": "{instrument} played {loudness}",
        "instrument-degree": "{instrument} playing {degree}",
        "role-pitch": "{role} playing {pitch}",
        "role-program": "{role} on {program}",
        "role-seconds": "{role} notes of {seconds}",
        "role-position": "{role} on {position}",
        "velocity": "velocity {velocity}",
        "length": "notes of {length}",
        "timing": "onsets {timing} after the beat",
        "seconds-register": "notes of {seconds} in {octave}",
        "position-duration": "notes of {duration} on {position} in bars of {metre}",
        "degree-duration": "{degree} for {duration}",
    },
    "line": {
        "interval": "{instrument} line: {interval}",
        "intervals-2": "line: " + _times(2, "{interval}"),
        "intervals-3": "line: " + _times(3, "{interval}"),
        "intervals-4": "line: " + _times(4, "{interval}"),
        "contour": "line: " + _times(4, "{contour}"),
        "degrees-2": "{role} line: " + _times(2, "{degree}", " "),
        "degrees-3": "line: " + _times(3, "{degree}", " "),
        "pitches-2": "line: {pitch} then {pitch}",
        "gaps-2": "{role} rhythm: " + _times(2, "{gap}"),
        "gaps-4": "rhythm: " + _times(4, "{gap}"),
        "ratios": "rhythm: each gap " + _times(3, "{ratio}"),
        "step": "line: {interval} after {gap}",
        "steps-2": "line: " + _times(2, "{interval} after {gap}"),
        "role-interval": "{role} line: {interval}",
        "role-pace": "{role} onsets {pace} apart",
        "position-gap": "{role} on {position}, then a gap of {gap}",
        "articulation": "notes held for {gate} of a gap of {gap}",
        "instrument-articulation": "{instrument} notes held for {gate} of the gap",
        "accent": "velocity changing by {accent}",
        "voicing": "{instrument} chord with {voicing} above its lowest note",
        "chord-sizes": "one part striking " + _times(3, "{size}") + " notes",
        "chord-move": "chord of {size}, then of {size}: top {interval}, bottom {bass_move}",
    },
    "bar": {
        "bar-rhythm": "{role} bar: {rhythm}",
        "bar-activity": "{role} bar with {onsets} onsets",
        "bar-range": "{role} bar spanning {range}",
    },
    "part": {
        "part": "{instrument} part in {octave} striking {size} at a time",
        "part-share": "{program} part with {share}",
    },
    "slice": {
        "pitch-classes": "{classes} sounding",
        "chord": "{chord} sounding",
        "chord-degrees": "{degrees} sounding over {bass_degree}",
        "chord-change": "{chord}; bass {bass_move}; {chord}",
        "degree-change": "{degrees}; then {degrees}",
        "counterpoint": "outer voices {outer} apart; top {interval}, bass {bass_move}",
        "outer-degrees": "{degree} over {bass_degree}, then {degree} over {bass_degree}",
        "texture": "{size} struck of {sounding} sounding, then a gap of {gap}",
        "spread": "{sounding} notes spanning {range}",
        "top-line": "top voice: " + _times(2, "{interval}"),
        "bass-line": "lowest voice: " + _times(2, "{bass_move}"),
        "pulse": "all parts together: " + _times(3, "{gap}"),
    },
    "harmony": {
        "harmony": "{quality} chord on {root} for {held}",
        "harmony-name": "{root_name} {quality}",
        "harmonies-2": "chords: " + _times(2, "{root} {quality}"),
        "roots-4": "chords on " + _times(4, "{root}", " "),
    },
    "drum": {
        "drum": "{drum} played {loudness}",
        "drum-position": "{drum} on {position}",
        "drum-velocity": "{drum} at velocity {velocity}",
        "drum-length": "drum notes of {length}",
        "drum-timing": "drums {timing} after the beat",
    },
    "kit": {
        "kit-position": "{kit} on {position}",
        "kit-change": "{kit}; after {gap}, {kit}",
    },
    "drum bar": {"drum-rhythm": "{drum_kind} bar: {rhythm}"},
    "control": {
        "controller": "{controller} on {instrument}",
        "setting": "{controller} at {setting}",
    },
    "piece": {"resolution": "format {file_format} with {resolution} ticks per beat"},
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
CODE_COUNT = max(FAMILIES) + 1


def family_of(node: int) -> Family:
    return FAMILIES[node >> FAMILY_SHIFT]
