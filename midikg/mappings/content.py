"""The walked graph of many pieces, as columns. Nothing in it comes from names, text or labels."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np

from midikg.errors import InputError
from midikg.io.arrays import Array, load_arrays, save_arrays
from midikg.mappings.motifs.families import FAMILY_SHIFT, MOTIF_VERSION, NOTE_GROUP

if TYPE_CHECKING:
    from midikg.midi.score import Score

_KIND = f"content graph with motif version {MOTIF_VERSION}"
Layer = Literal["core", "notes", "motifs"]


class HasRole(Protocol):
    @property
    def role(self) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class ContentGraph:
    """Each piece's tempo classes, programs, time signatures, note groups and motifs.

    Piece `i` is linked to the ascending ids `nodes[node_offsets[i]:node_offsets[i + 1]]`, and
    `counts` says how often each occurs in it. `groups` spells out its note groups, in the order
    in which they stand among its nodes.
    """

    md5s: Array
    node_offsets: Array
    nodes: Array
    counts: Array
    group_offsets: Array
    groups: Array

    def __len__(self) -> int:
        return len(self.md5s)

    def __repr__(self) -> str:
        return f"<ContentGraph: {len(self)} pieces, {len(self.nodes)} edges>"

    @cached_property
    def pieces(self) -> tuple[str, ...]:
        return tuple(self.md5s.astype(str).tolist())

    @cached_property
    def rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces)}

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
        from midikg.mappings.motifs.lift import core_nodes, motif_nodes
        from midikg.mappings.note_groups import find_groups, group_hashes

        pieces = []
        for index, score in enumerate(scores):
            groups = find_groups(score.notes, drums=drums)[:first_groups]
            keys = (group_hashes(groups) >> 8).astype(np.int64) | NOTE_GROUP.code << FAMILY_SHIFT
            keys, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
            found = [*core_nodes(score), (keys, repeats)]
            if motifs:
                found += motif_nodes(score, roles and [part.role for part in roles[index]])
            nodes, counts = (np.concatenate(column) for column in zip(*found, strict=True))
            order = np.argsort(nodes)
            counts = np.minimum(counts[order], 2**16 - 1)
            pieces.append((score.md5, nodes[order], counts, groups[firsts]))
        return cls._assemble(pieces)

    @classmethod
    def _assemble(cls, pieces: Sequence[tuple[str, Array, Array, Array]]) -> "ContentGraph":
        md5s, nodes, counts, groups = ([piece[i] for piece in pieces] for i in range(4))
        return cls(
            np.array(md5s, "S32"),
            np.cumsum([0, *map(len, nodes)]),
            np.concatenate([np.empty(0, np.int64), *nodes]),
            np.concatenate([np.empty(0, np.uint16), *counts], dtype=np.uint16, casting="unsafe"),
            np.cumsum([0, *map(len, groups)]),
            np.concatenate([np.empty((0, 3), np.uint64), *groups]),
        )

    def piece(self, md5: str) -> tuple[str, Array, Array, Array]:
        """Return a piece's id, nodes, counts and note groups, without copying them."""
        if (row := self.rows.get(md5)) is None:
            raise InputError(f"piece {md5} is not in the graph; add its file first")
        edges = slice(*self.node_offsets[row : row + 2])
        groups = slice(*self.group_offsets[row : row + 2])
        return md5, self.nodes[edges], self.counts[edges], self.groups[groups]

    def silent(self, md5s: Iterable[str]) -> set[str]:
        """Return those of the pieces that have no notes."""
        return {md5 for md5 in md5s if not len(self.piece(md5)[3])}

    @classmethod
    def concat(cls, graphs: Iterable["ContentGraph"]) -> "ContentGraph":
        """Join graphs in order of hash; a piece that is in several is kept once."""
        owners = {piece: graph for graph in graphs for piece in graph.pieces}
        return cls._assemble([owners[piece].piece(piece) for piece in sorted(owners)])

    def take(self, md5s: Iterable[str]) -> "ContentGraph":
        """Return the graph of the given pieces, in the given order."""
        return self._assemble([self.piece(md5) for md5 in md5s])

    def triples(self, layer: Layer) -> Iterator[bytes]:
        """Yield a layer's edges and describe each of their nodes once, as N-Triples."""
        from midikg.mappings.content_triples import layer_triples

        return layer_triples(self, layer)

    def save(self, path: str | os.PathLike[str]) -> None:
        save_arrays(path, _KIND, {}, {f.name: getattr(self, f.name) for f in fields(self)})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "ContentGraph":
        return cls(**load_arrays(path, _KIND)[1])
