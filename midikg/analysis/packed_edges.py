"""A piece's edges as the classifier and the embedding read them, in two bytes each.

A node becomes a *column*: its family's place among `LEARNED_FAMILIES`, then a 14-bit hash. That
needs no vocabulary, so a piece is packed once, alike in every project. The nodes themselves are
lifted again from the MIDI when they are to be named.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from midikg.analysis.motifs.families import FAMILY_SHIFT, LEARNED_FAMILIES
from midikg.analysis.note_groups import scramble
from midikg.io.arrays import Array

if TYPE_CHECKING:
    from midikg.analysis.harmony.reading import Harmony
    from midikg.midi.score import Score
    from midikg.model.pieces import Roles

HASH_BITS = 14
FAMILY_COUNT = len(LEARNED_FAMILIES)
COLUMN_COUNT = FAMILY_COUNT << HASH_BITS
LEVEL_BITS = 4
_LONGEST_GAP = 2 ** (16 - LEVEL_BITS) - 1
_LEVEL_STEP = 0.45
# An edge weighs 1 + ln(occurrences), to the nearest of these. Level 0 only bridges a long gap.
LEVEL_WEIGHTS = np.append(0, 1 + _LEVEL_STEP * np.arange(2**LEVEL_BITS - 1)).astype(np.float32)
_CODES = np.array([family.code for family in LEARNED_FAMILIES])
_PLACES = np.searchsorted(_CODES, np.arange(_CODES[-1] + 1))


class PackedEdges(NamedTuple):
    """Each of `words` is the gap from the column before, and then the level of the edge's weight.

    `variety` is each family's entropy and then its repetition, which weights that are scaled to
    length 1 cannot tell.
    """

    words: Array
    variety: Array

    @property
    def is_silent(self) -> bool:
        """Whether the piece has no notes, and so no edges."""
        return not len(self.words)


PackedGraph = Mapping[str, PackedEdges]


def pack_edges(score: "Score", roles: "Roles", harmony: "Harmony") -> PackedEdges:
    from midikg.analysis.motifs.lift import motif_nodes, program_nodes

    found = program_nodes(score), *motif_nodes(score, [it.role for it in roles.parts], harmony)
    nodes, repeats = map(np.concatenate, zip(*found, strict=True))
    columns, logs = columns_of(nodes), np.log(repeats, dtype=np.float32)
    levels = np.minimum(logs / _LEVEL_STEP + 1.5, 2**LEVEL_BITS - 1).astype(np.int32)
    ordered = np.sort(columns << LEVEL_BITS | levels)
    # Of nodes that share a column, the heaviest stays.
    ordered = ordered[np.diff(ordered >> LEVEL_BITS, append=COLUMN_COUNT) > 0]
    bridges, gaps = np.divmod(np.diff(ordered >> LEVEL_BITS, prepend=0), _LONGEST_GAP)
    places = np.cumsum(bridges + 1) - 1
    words = np.full(len(gaps) + bridges.sum(), _LONGEST_GAP << LEVEL_BITS, np.uint16)
    words[places] = gaps << LEVEL_BITS | ordered & 2**LEVEL_BITS - 1
    variety = _variety(columns >> HASH_BITS, repeats, logs)
    return PackedEdges(words, variety)


def are_learned(nodes: Array) -> Array:
    return np.isin(nodes >> FAMILY_SHIFT, _CODES)


def columns_of(nodes: Array) -> Array:
    """Return the column of each node, which must be of a learned family."""
    hashes = (scramble(nodes.view(np.uint64)) >> 64 - HASH_BITS).astype(np.int32)
    return _PLACES[nodes >> FAMILY_SHIFT].astype(np.int32) << HASH_BITS | hashes


def _variety(families: Array, repeats: Array, logs: Array) -> Array:
    sizes, totals, spread = (
        np.bincount(families, weights, FAMILY_COUNT) for weights in (None, repeats, repeats * logs)
    )
    entropy = np.log(np.maximum(totals, 1)) - spread / np.maximum(totals, 1)
    repetition = np.log1p(totals / np.maximum(sizes, 1))
    return np.concatenate([entropy, repetition]).astype(np.float16)
