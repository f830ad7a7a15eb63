"""Why a piece gets a value: the labelled pieces nearest to it, and the nodes that weigh most."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from midikg.analysis.content import ContentGraph
from midikg.analysis.motifs.families import family_of
from midikg.analysis.packed_edges import COLUMN_COUNT, are_learned, columns_of
from midikg.io.arrays import Array
from midikg.io.threads import own_threads
from midikg.mappings.content_triples import node_words
from midikg.predict.classifier import TargetModel
from midikg.predict.features import Features
from midikg.predict.neighbourhoods import neighbourhoods
from midikg.predict.ridge import Ridge
from midikg.predict.targets import group_numbers

# More than this from one family would say the same thing again and again.
_MOST_PER_FAMILY = 2
_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Reason:
    """A node of the piece. `weight` is what it adds to the value's lead over the average value.

    A `habit` tells how the file was sequenced rather than what the music is, and its label says so.
    """

    node: str
    family: str
    label: str
    weight: float
    habit: bool


class Case(NamedTuple):
    """`neighbours` are labelled pieces, with their similarity as the model measures it."""

    neighbours: list[tuple[str, float]]
    reasons: tuple[Reason, ...]
    against: tuple[Reason, ...]


class Explainer:
    """Explains one model. It keeps the last neighbourhood solved, as that is what takes time."""

    def __init__(self, model: TargetModel, groups: Mapping[str, str]) -> None:
        self._model, self._groups = model, groups
        self._solved: tuple[list[str], Ridge] | None = None

    @own_threads()
    def case(self, features: Features, nodes: ContentGraph, value: str) -> Case:
        """Make the case for a value of the one piece in `nodes`, which names its edges.

        A labelled piece and its group take no part, as in the model's opinion on it.
        """
        [piece], kernel, targets = nodes.pieces, self._model.kernel, self._model.targets
        rows = self._neighbourhood(features, piece)
        known = [targets.pieces[row] for row in rows]
        groups = group_numbers(known, self._groups)
        if not (solved := self._solved) or solved[0] != known:
            among = kernel.similarities(features.describe(known), len(known))
            self._solved = solved = known, Ridge.fit(among, kernel.noise, groups)
        hidden = np.flatnonzero(groups == (groups[known.index(piece)] if piece in known else -1))
        truth = targets.truth[rows]
        lead = truth[:, targets.values.index(value)].toarray() - truth.mean(axis=1)
        shares = solved[1].coefficients(lead.astype(np.float32), hidden)

        pieces = features.describe([*known, piece])
        edges = kernel.edge_matrix(pieces.edges).sparse()
        own = edges[[-1]].toarray().reshape(COLUMN_COUNT)
        similarities = edges @ own
        for term, values in kernel.dense_terms(pieces, len(known), slice(-1, None)):
            similarities += kernel.weights[term] * values[0]
        order = np.argsort(-similarities[:-1], kind="stable")
        nearest = order[~np.isin(order, hidden)][:_SHOWN]
        pulls = own * (np.append(shares, np.float32(0)) @ edges)
        return Case(
            [(known[row], round(float(similarities[row]), 4)) for row in nearest],
            _strongest(nodes, pulls, 1, _SHOWN),
            _strongest(nodes, pulls, -1, _SHOWN // 2),
        )

    def _neighbourhood(self, features: Features, piece: str) -> Array:
        targets = self._model.targets
        row = targets.rows.get(piece)
        parts = neighbourhoods(features.vectors_of(targets.pieces), features.vectors_of([piece]))
        return next(
            near.labelled()
            for near in parts
            if (len(near.asked) if row is None else row in near.own)
        )


def _strongest(graph: ContentGraph, pulls: Array, sign: int, most: int) -> tuple[Reason, ...]:
    [(piece, edges)] = graph.edges.items()
    nodes = edges.nodes[np.argsort(-edges.repeats.astype(int), kind="stable")]
    nodes = nodes[are_learned(nodes)]
    # Of nodes that share a column, the commonest is the one that was packed.
    columns, firsts = np.unique(columns_of(nodes), return_index=True)
    reasons: list[Reason] = []
    shown: Counter[str] = Counter()
    for at in np.argsort(-sign * pulls[columns], kind="stable"):
        node, pull = int(nodes[firsts[at]]), float(pulls[columns[at]])
        if len(reasons) == most or sign * pull <= 0:
            break
        family = family_of(node)
        shown[family.name] += 1
        if shown[family.name] <= _MOST_PER_FAMILY:
            address, label = node_words(graph, piece, node)
            label = f"sequencing habit: {label}" if family.habit else label
            reasons.append(Reason(address, family.name, label, round(pull, 5), family.habit))
    return tuple(reasons)
