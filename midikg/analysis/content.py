"""The graph of many pieces, with every node's id. Nothing in it comes from names, text or labels.

It is lifted when nodes are to be named or exported. A project keeps only `PackedEdges`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from midikg.analysis.motifs.families import FAMILY_SHIFT, NOTE_GROUP
from midikg.errors import InputError
from midikg.io.arrays import Array

if TYPE_CHECKING:
    from midikg.midi.score import Score


class HasRole(Protocol):
    @property
    def role(self) -> str: ...


class Edges(NamedTuple):
    """The ascending ids of a piece's nodes, and how often each occurs in it.

    `groups` spells out its note groups, in the order in which they stand among the nodes.
    """

    nodes: Array
    repeats: Array
    groups: Array


@dataclass(frozen=True, eq=False, repr=False)
class ContentGraph:
    """Each piece's tempo classes, programs, time signatures, note groups and motifs, by MD5.

    Joining graphs or taking pieces from them copies no edge.
    """

    edges: Mapping[str, Edges]

    def __len__(self) -> int:
        return len(self.edges)

    def __repr__(self) -> str:
        return f"<ContentGraph: {len(self)} pieces, {self.edge_count} edges>"

    @cached_property
    def pieces(self) -> tuple[str, ...]:
        return tuple(self.edges)

    @property
    def edge_count(self) -> int:
        return sum(len(edges.nodes) for edges in self.edges.values())

    @classmethod
    def lift(
        cls,
        scores: "Sequence[Score]",
        roles: Sequence[Sequence[HasRole]] | None = None,
        *,
        motifs: bool = True,
        note_groups: bool = True,
        drums: bool = True,
        first_groups: int | None = None,
    ) -> "ContentGraph":
        """Lift scores, given the predicted role of each part of each.

        The keywords give MIDI2vec's variants: no motifs, note groups without the drum channel,
        and only the first so many note groups of a piece.
        """
        from midikg.analysis.harmony.reading import read_harmony
        from midikg.analysis.motifs.lift import core_nodes, motif_nodes
        from midikg.analysis.note_groups import find_groups, group_hashes

        pieces = {}
        for index, score in enumerate(scores):
            groups = find_groups(score.notes, drums=drums)[: first_groups if note_groups else 0]
            keys = (group_hashes(groups) >> 8).astype(np.int64) | NOTE_GROUP.code << FAMILY_SHIFT
            keys, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
            found = [*core_nodes(score), (keys, repeats)]
            if motifs:
                named = [part.role for part in roles[index]] if roles else []
                found += motif_nodes(score, named, read_harmony(score))
            nodes, repeats = (np.concatenate(column) for column in zip(*found, strict=True))
            order = np.argsort(nodes)
            repeats = np.minimum(repeats[order], 2**16 - 1).astype(np.uint16)
            pieces[score.md5] = Edges(nodes[order], repeats, groups[firsts])
        return cls(pieces)

    @classmethod
    def concat(
        cls, graphs: Iterable["ContentGraph"], only: Iterable[str] | None = None
    ) -> "ContentGraph":
        """Join graphs, or `only` these pieces of them, in order of hash and each piece once."""
        joined = {piece: edges for graph in graphs for piece, edges in graph.edges.items()}
        return cls(joined).take(sorted(joined if only is None else only))

    def take(self, md5s: Iterable[str]) -> "ContentGraph":
        """Return the graph of the given pieces, in the given order."""
        try:
            return ContentGraph({md5: self.edges[md5] for md5 in md5s})
        except KeyError as error:
            raise InputError(f"piece {error} is not in the graph; add its file first") from None
