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

# Raise this whenever the same notes, roles and chords would get other nodes.
MOTIF_VERSION = 4
FAMILY_SHIFT = 56
Ids = TypeVar("Ids", int, Array)


@dataclass(frozen=True)
class Family:
    """`template` both defines and labels a node: a field's second mention reads the next row.

    A `habit` says how a file was sequenced, and not what a listener would call the music.
    """

    code: int
    name: str
    view: str
    template: str
    habit: bool = False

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

# By view. A code is part of its nodes' IRIs, so that of a retired family is not used again.
_MUSIC = {
    "note": (
        (8, "pitch", "the note {pitch}"),
        (9, "instrument-pitch", "{instrument} playing {pitch}"),
        (10, "instrument-degree", "{instrument} playing {degree}"),
        (11, "instrument-duration", "{instrument} notes of {duration}"),
        (17, "role-seconds", "{role} notes of {seconds}"),
        (102, "chord-tone", "{role} playing the {chord_tone} of a {quality} chord"),
        (19, "seconds-register", "notes of {seconds} in {octave}"),
    ),
    "line": (
        (22, "intervals-2", "line: " + _times(2, "{interval}")),
        (23, "intervals-3", "line: " + _times(3, "{interval}")),
        (26, "degrees-3", "line: " + _times(3, "{degree}", " ")),
        (31, "gaps", "{instrument} rhythm: " + _times(3, "{gap}")),
        (32, "role-gaps", "{role} rhythm from {offbeat} after the beat: " + _times(2, "{gap}")),
        (34, "articulation", "{instrument} notes held for {gate} of the gap"),
        (37, "voicing", "{instrument}: {voicing}"),
        (39, "voicing-degree", "on {bass_degree}: {voicing}"),
        (42, "chord-move", "chord of {size}, then of {size}: top {interval}, bottom {bass_move}"),
        (91, "directions", "line: " + _times(7, "{direction}")),
        (92, "timed-contour", "line: " + _times(2, "{contour} after {gap}")),
        (93, "gesture", "line: " + _times(3, "{direction} to {lengthening}")),
    ),
    "bar": (
        (46, "bar-rhythm", "{instrument} bar: {rhythm}"),
        (47, "bar-activity", "{role} bar with {onsets} onsets"),
        (107, "metre", "bars of {bar_length}"),
        (94, "form", "{role} bar {recurrence}"),
    ),
    "part": (
        (50, "part", "{instrument} part in {octave} striking {size} at a time"),
        (51, "part-share", "{program} part with {share} of the onsets"),
    ),
    "slice": (
        (52, "chord", "{chord} sounding"),
        (54, "chord-gap", "{chord} sounding, then a gap of {gap}"),
        (55, "struck", "struck: {struck}; sounding: {chord}"),
        (56, "degree-change", "{degrees}; then {degrees}"),
        (57, "counterpoint", "outer voices a {outer} apart; top {interval}, bass {bass_move}"),
        (58, "outer-pitches", "{pitch} over {lowest}"),
        (59, "texture", "{size} struck of {sounding} sounding, then a gap of {gap}"),
        (60, "spread", "{sounding} notes with a range of {range}"),
        (61, "top-line", "top voice: " + _times(2, "{interval}")),
        (62, "bass-line", "lowest voice: " + _times(2, "{bass_move}")),
        (63, "bass-degrees", "lowest voice: " + _times(3, "{bass_degree}", " ")),
        (95, "top-pitch", "{pitch} as the highest note"),
        (96, "top-degrees", "top voice: " + _times(3, "{degree}", " ")),
        (97, "top-shape", "top voice: " + _times(3, "{stride}")),
        (98, "bass-shape", "lowest voice: " + _times(3, "{bass_stride}")),
        (99, "motion", _times(3, "top {direction} and bass {bass_direction}", ", then ")),
        (100, "chord-top", "{chord} sounding, with the {chord_top} on top"),
    ),
    "harmony": (
        (103, "harmony", "{quality} chord on {root} for {held}"),
        (104, "progression", "{quality} chord, then a {quality} chord a {root_move} higher"),
        (105, "harmonies-2", "chords: " + _times(2, "{root} {quality}")),
        (106, "harmonic-rhythm", "chords lasting " + _times(2, "{held}", ", then ")),
        (72, "roots-3", "chords on " + _times(3, "{root}", " ")),
    ),
    "drum": (
        (73, "drum", "{drum} played {loudness}"),
        (74, "drum-position", "{drum} on {position}"),
    ),
    "kit": (
        (78, "kit-position", "{kit} on {position}"),
        (79, "kit-pace", "{kit}, then a gap of {pace}"),
        (80, "kit-sequence", "drums: " + _times(3, "{kit}", "; ")),
    ),
    "drum bar": (
        (81, "drum-rhythm", "{drum_kind} bar: {rhythm}"),
        (82, "drum-rhythms-2", "{drum_kind} bars: {rhythm} | {rhythm}"),
    ),
    "piece": ((88, "pace", "a mean beat of {pace}"),),
}
_HABITS = {
    "note": (
        (20, "timing", "onsets {timing} after the beat"),
        (101, "release", "notes that end {overhang} ticks past a whole number of sixteenths"),
    ),
    "line": ((35, "accent", "velocity changing by {accent}"),),
    "drum": ((76, "drum-length", "{drum} notes of {length}"),),
    "control": (
        (83, "controller", "{controller} on {instrument}"),
        (84, "setting", "{controller} at {setting}"),
    ),
    "setup": (
        (85, "setup", "channel {channel} starts with {controller} at {setting}"),
        (86, "setup-order", "a channel sets {controller}, then {controller}"),
        (87, "setup-pair", "a channel sets " + _times(2, "{controller} to {setting}", ", then ")),
    ),
    "piece": ((90, "resolution", "{resolution} ticks per beat"),),
}
_MOTIFS = {
    code: Family(code, name, view, template, habit=table is _HABITS)
    for table in (_MUSIC, _HABITS)
    for view, members in table.items()
    for code, name, template in members
}
MOTIF_FAMILIES = tuple(_MOTIFS[code] for code in sorted(_MOTIFS))
FAMILIES = {it.code: it for it in (TEMPO, PROGRAM, TIME_SIGNATURE, NOTE_GROUP, *MOTIF_FAMILIES)}
# The other three are the paper's. Motifs say as much of tempo and metre, and note groups would cost
# a tenth of all edges and add no accuracy.
LEARNED_FAMILIES = (PROGRAM, *MOTIF_FAMILIES)


def family_of(node: int) -> Family:
    return FAMILIES[node >> FAMILY_SHIFT]
