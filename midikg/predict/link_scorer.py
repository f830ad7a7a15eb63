"""Completion as link prediction: a PyKEEN model learns the content and the labels as triples."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from midikg.analysis.motifs.families import LEARNED_FAMILIES
from midikg.analysis.packed_edges import FAMILY_COUNT, HASH_BITS, PackedGraph
from midikg.embed.link_models import LinkModel, Ranks, model_name
from midikg.embed.settings import LinkSettings
from midikg.embed.triples import BLANK, Triples
from midikg.errors import InputError
from midikg.io.arrays import Array
from midikg.ontology.namespaces import PIECE
from midikg.predict.edge_matrix import EdgeMatrix
from midikg.predict.methods import Groups, ValueScores
from midikg.predict.targets import Targets, TooFewLabelsError, deal_folds, group_numbers

# These models take no weights and cost far more per edge than a walk, so they get the heaviest.
EDGES_PER_PIECE = 300
# One label among so many edges would hardly be learned.
_LABEL_REPEATS = 20
_HELD_OUT_ONE_IN = 4


def content_triples(graph: PackedGraph) -> Triples:
    """Join each piece to its heaviest nodes, with a relation for each family of nodes.

    The pieces come first, in order of hash, and only they are named.
    """
    pieces = sorted(graph)
    matrix = EdgeMatrix.unpack([graph[piece] for piece in pieces], np.ones(FAMILY_COUNT))
    holders, edges = matrix.holders()[matrix.columns], matrix.sparse()
    # What all pieces have says little, and what one has says nothing.
    edges.data *= np.log1p(len(pieces) / holders) * (holders > 1)
    edges.eliminate_zeros()
    kept = [
        edges.indices[begin:end][
            np.argsort(-edges.data[begin:end], kind="stable")[:EDGES_PER_PIECE]
        ]
        for begin, end in zip(edges.indptr[:-1], edges.indptr[1:], strict=True)
    ]
    if not len(nodes := np.concatenate(kept)):
        raise InputError("the pieces have nothing in common to learn from; add more of them")
    distinct, tails = np.unique_inverse(nodes)
    families, relations = np.unique_inverse(nodes >> HASH_BITS)
    heads = np.repeat(np.arange(len(pieces)), list(map(len, kept)))
    return Triples(
        [*(PIECE + piece for piece in pieces), *(f"{BLANK}{n:x}" for n in distinct.tolist())],
        [LEARNED_FAMILIES[family].name for family in families.tolist()],
        np.column_stack([heads, relations, len(pieces) + tails]),
    )


@dataclass
class LinkScorer:
    """A quarter of the labels is kept from the model, to calibrate it and to measure `ranks`."""

    graph: PackedGraph = field(repr=False)
    settings: LinkSettings = field(default_factory=LinkSettings)
    _ranks: list[Ranks] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        self.settings = replace(self.settings, model=model_name(self.settings.model))

    @property
    def name(self) -> str:
        return f"PyKEEN {self.settings.model}"

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self.settings)

    @property
    def ranks(self) -> Ranks | None:
        """Filtered ranks of held-out labels among the target's values, over all calls so far."""
        return Ranks.pooled(self._ranks) if self._ranks else None

    def __call__(
        self, targets: Targets, test: Sequence[str], *, groups: Groups, unseen: bool, seed: int
    ) -> ValueScores:
        if unseen:
            raise InputError(
                f"{self.name} has vectors only for pieces that it was trained on; "
                "leave out --unseen"
            )
        held, content = _held_out_rows(targets, groups, seed), content_triples(self.graph)
        numbers = {piece: row for row, piece in enumerate(sorted(self.graph))}
        heads = np.array([numbers[piece] for piece in targets.pieces])
        relation = len(content.relations)
        values = len(content.entities) + np.arange(len(targets.values))
        rows, columns = targets.truth.nonzero()
        facts = np.column_stack([heads[rows], np.full(len(rows), relation), values[columns]])
        taught, withheld = facts[~held[rows]], facts[held[rows]]
        triples = Triples(
            [*content.entities, *targets.values],
            [*content.relations, "label"],
            np.concatenate([content.rows, *[taught] * _LABEL_REPEATS]),
        )
        model = LinkModel(triples, self.settings, seed=seed)
        if len(withheld):
            self._ranks.append(model.ranks(withheld, taught, tails=values.tolist()))
        held_out = Targets(
            [targets.pieces[row] for row in np.flatnonzero(held)],
            targets.values,
            targets.truth[held],
        )
        rehearsed, scores = (
            model.tail_scores(asked, relation, values)
            for asked in (heads[held], np.array([numbers[piece] for piece in test]))
        )
        return ValueScores(held_out, rehearsed, scores)


def _held_out_rows(targets: Targets, groups: Groups, seed: int) -> Array:
    numbers = group_numbers(targets.pieces, groups)
    folds = deal_folds(numbers, targets.classes, _HELD_OUT_ONE_IN, seed)
    # The largest group is dealt to the first fold, and is better spent on training.
    held = folds == folds.max()
    if held.all():
        raise TooFewLabelsError("the labelled pieces are all one group, so none can be held out")
    return held
