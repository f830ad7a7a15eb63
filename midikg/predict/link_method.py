"""Completion as link prediction: a PyKEEN model learns the content and the labels as triples."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from midikg.analysis.content import ContentGraph
from midikg.analysis.motifs.families import FAMILIES, FAMILY_SHIFT
from midikg.embed.link_models import LinkModel, Ranks, model_name
from midikg.embed.settings import LinkSettings
from midikg.embed.triples import BLANK, Triples
from midikg.errors import InputError
from midikg.io.arrays import Array
from midikg.ontology.namespaces import PIECE
from midikg.predict.calibration import Prediction
from midikg.predict.features import shared_nodes, weigh_edges
from midikg.predict.held_out import calibrated
from midikg.predict.targets import Labels, Targets, TooFewLabelsError, deal_folds

# These models take no weights and cost far more per edge than a walk, so they get the heaviest.
EDGES_PER_PIECE = 300
# One label among so many edges would hardly be learned.
_LABEL_REPEATS = 20
_HELD_OUT_ONE_IN = 4


def content_triples(graph: ContentGraph) -> Triples:
    """Join each piece to its heaviest nodes, with a relation for each family of nodes.

    The pieces come first, in order of hash, and only they are named.
    """
    graph = graph.take(sorted(graph.pieces))
    vocabulary, holders = shared_nodes(graph, fewest=2)
    count = len(graph)
    edges, _ = weigh_edges(graph, vocabulary)
    edges.data *= np.log1p(count / holders)[edges.indices]  # what all pieces have says little
    kept = [
        edges.indices[begin:end][
            np.argsort(-edges.data[begin:end], kind="stable")[:EDGES_PER_PIECE]
        ]
        for begin, end in zip(edges.indptr[:-1], edges.indptr[1:], strict=True)
    ]
    nodes = vocabulary[np.concatenate(kept)]
    if not len(nodes):
        raise InputError("the pieces have nothing in common to learn from; add more of them")
    distinct, tails = np.unique_inverse(nodes)
    codes, relations = np.unique_inverse(nodes >> FAMILY_SHIFT)
    heads = np.repeat(np.arange(count), list(map(len, kept)))
    return Triples(
        [*(PIECE + piece for piece in graph.pieces), *(f"{BLANK}{n:x}" for n in distinct.tolist())],
        [FAMILIES[code].name for code in codes.tolist()],
        np.column_stack([heads, relations, count + tails]),
    )


@dataclass
class LinkMethod:
    """A quarter of the labels is kept from the model, to calibrate it and to measure `ranks`."""

    settings: LinkSettings = field(default_factory=LinkSettings)
    precision: float = 0.95
    _ranks: list[Ranks] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        self.settings = replace(self.settings, model=model_name(self.settings.model))

    @property
    def name(self) -> str:
        return f"PyKEEN {self.settings.model}"

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self.settings) | {"precision": self.precision}

    @property
    def ranks(self) -> Ranks | None:
        """Filtered ranks of held-out labels among the target's values, over all calls so far."""
        return Ranks.pooled(self._ranks) if self._ranks else None

    def __call__(
        self,
        graph: ContentGraph,
        labels: Labels,
        test: Sequence[str],
        *,
        groups: Mapping[str, str],
        unseen: bool,
        seed: int,
    ) -> list[Prediction]:
        if unseen:
            raise InputError(
                f"{self.name} has vectors only for pieces that it was trained on; "
                "leave out --unseen"
            )
        targets = Targets.of(labels)
        if not test:
            return []
        held = _held_out_rows(graph, targets, groups, seed)
        content = content_triples(graph)
        numbers = {piece: row for row, piece in enumerate(sorted(graph.pieces))}
        heads = np.array([numbers[piece] for piece in targets.pieces])
        relation = len(content.relations)
        values = len(content.entities) + np.arange(len(targets.values))
        rows, columns = np.nonzero(targets.truth)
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
        return calibrated(graph, held_out, rehearsed, test, scores, self.precision)


def _held_out_rows(
    graph: ContentGraph, targets: Targets, groups: Mapping[str, str], seed: int
) -> Array:
    numbers = targets.group_numbers(groups)
    folds = deal_folds(numbers, targets.truth.argmax(axis=1), _HELD_OUT_ONE_IN, seed)
    # The largest group is dealt to the first fold, and is better spent on training.
    held = folds == folds.max()
    if held.all():
        raise TooFewLabelsError("the labelled pieces are all one group, so none can be held out")
    return held
