"""One score to the nodes that it is linked to, with how often each occurs."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from midikg.analysis.harmony.reading import Harmony
from midikg.analysis.motifs import families
from midikg.analysis.motifs.fields import FIELDS
from midikg.analysis.motifs.scans import count_motifs
from midikg.analysis.motifs.views import View, make_views
from midikg.analysis.note_groups import scramble
from midikg.io.arrays import Array
from midikg.midi.events import DEFAULT_TEMPO
from midikg.midi.score import Score

# A piece keeps the commonest motifs of each family, so a symphony costs little more than a song.
MAX_PER_FAMILY = 256
Counted = tuple[Array, Array]


def core_nodes(score: Score) -> Iterator[Counted]:
    """Yield tempo classes, programs and time signatures; MIDI's default where none is set."""
    microseconds = np.array([tempo for _, tempo in score.tempos] or [DEFAULT_TEMPO])
    yield np.unique_counts(families.TEMPO.pack((6_000_000 + microseconds // 2) // microseconds))
    yield program_nodes(score)
    metres = [(top, bottom.bit_length() - 1) for _, top, bottom in score.time_signatures]
    yield np.unique_counts(families.TIME_SIGNATURE.pack(*np.array(metres or [(4, 2)]).T))


def program_nodes(score: Score) -> Counted:
    counts = np.bincount(score.notes.program[~score.notes.is_drum])
    return families.PROGRAM.pack(np.flatnonzero(counts)), counts[counts > 0]


def motif_nodes(score: Score, roles: Sequence[str], harmony: Harmony) -> Iterator[Counted]:
    """Yield the motifs of each family. Without roles, the families that name a role are empty."""
    for name, view in make_views(score, roles, harmony).items():
        yield from _count_view(name, view)


@cache
def _plan(view: str) -> tuple[list[str], list[tuple[int, Array]]]:
    """Return the columns that a view's families use, and each family's id prefix and slots."""
    members = [family for family in families.MOTIF_FAMILIES if family.view == view]
    columns = sorted({name for family in members for name, _ in family.fields})
    plans = []
    for family in members:
        slots = [
            (columns.index(name), offset, FIELDS[name].low, FIELDS[name].high, FIELDS[name].bits)
            for name, offset in family.fields
        ]
        plans.append((family.code << families.FAMILY_SHIFT, np.array(slots, np.int64)))
    return columns, plans


def _count_view(name: str, view: View) -> Iterator[Counted]:
    names, plans = _plan(name)
    if not plans:
        return
    columns = np.stack([view[name] for name in names], dtype=np.int32, casting="unsafe")
    rows = columns.shape[1]
    run = view["run"].astype(np.int32) if "run" in view else np.zeros(rows, np.int32)
    table = np.zeros(2 << rows.bit_length(), np.int32)
    ids, counts = np.empty(rows, np.int64), np.empty((2, rows), np.int32)
    for prefix, slots in plans:
        found = count_motifs(columns, run, slots, prefix, table, ids, counts)
        yield _commonest(ids[:found].copy(), counts[0, :found].copy())


def _commonest(ids: Array, counts: Array) -> Counted:
    if len(ids) <= MAX_PER_FAMILY:
        return ids, counts
    # Ties fall by hash, so that two pieces tend to keep the same rare motifs.
    rank = counts.astype(np.uint64) << 32 | scramble(ids.view(np.uint64)) >> 32
    kept = np.argpartition(rank, -MAX_PER_FAMILY)[-MAX_PER_FAMILY:]
    return ids[kept], counts[kept]
