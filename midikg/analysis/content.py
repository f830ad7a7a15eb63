"""The walked graph of many pieces, as arrays. Nothing in it comes from names, text or labels."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from midikg.analysis.motifs.families import FAMILY_SHIFT, MOTIF_VERSION, NOTE_GROUP
from midikg.errors import InputError
from midikg.io.arrays import Array, load_arrays, save_arrays

if TYPE_CHECKING:
    from midikg.midi.score import Score
    from midikg.model.pieces import Roles

_KIND = f"content graph with motif version {MOTIF_VERSION}"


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


_NO_EDGES = Edges(np.empty(0, np.int64), np.empty(0, np.uint16), np.empty((0, 3), np.uint64))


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
        drums: bool = True,
        first_groups: int | None = None,
    ) -> "ContentGraph":
        """Lift scores, given the predicted role of each part of each.

        The keywords give MIDI2vec's variants: no motifs, note groups without the drum channel,
        and only the first so many note groups of a piece.
        """
        from midikg.analysis.motifs.lift import core_nodes, motif_nodes
        from midikg.analysis.note_groups import find_groups, group_hashes

        pieces = {}
        for index, score in enumerate(scores):
            groups = find_groups(score.notes, drums=drums)[:first_groups]
            keys = (group_hashes(groups) >> 8).astype(np.int64) | NOTE_GROUP.code << FAMILY_SHIFT
            keys, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
            found = [*core_nodes(score), (keys, repeats)]
            if motifs:
                found += motif_nodes(score, [part.role for part in roles[index]] if roles else [])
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

    def silent(self, md5s: Iterable[str]) -> set[str]:
        """Return those of the pieces that have no notes."""
        return {md5 for md5 in md5s if not len(self.edges[md5].groups)}

    def joined(self) -> Edges:
        """Return a copy of all the pieces' arrays, end to end."""
        return Edges(*map(np.concatenate, zip(_NO_EDGES, *self.edges.values(), strict=True)))

    def save(self, path: str | os.PathLike[str]) -> None:
        sizes = [(0, 0), *((len(edges.nodes), len(edges.groups)) for edges in self.edges.values())]
        arrays = self.joined()._asdict() | {"offsets": np.cumsum(sizes, axis=0)}
        save_arrays(path, _KIND, {"pieces": self.pieces}, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "ContentGraph":
        facts, arrays = load_arrays(path, _KIND)
        nodes, repeats, groups = (arrays[name] for name in Edges._fields)
        edges = (
            Edges(nodes[first:stop], repeats[first:stop], groups[first_group:stop_group])
            for (first, first_group), (stop, stop_group) in pairwise(arrays["offsets"].tolist())
        )
        return cls(dict(zip(facts["pieces"], edges, strict=True)))


def edges_of(score: "Score", roles: "Roles") -> Edges:
    return ContentGraph.lift([score], [roles.parts]).edges[score.md5]
