"""The walks' transition frequencies beside node2vec's definition."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats

from benchmarks.harness import markdown
from midikg.embed.graph import Graph
from midikg.embed.walks import Walker

# Triangles, a hub and a leaf, so that every kind of step occurs.
_ENDS = [0, 0, 0, 0, 1, 2, 3, 4], [1, 2, 3, 4, 2, 3, 4, 5]
_TWO_SIDED = [0, 0, 0, 1, 1, 2, 2], [3, 4, 5, 3, 4, 4, 5]
GRAPHS = {
    "unweighted": Graph.from_edges(*_ENDS, node_count=6),
    "weighted": Graph.from_edges(*_ENDS, [1, 2, 3, 0.5, 4, 1, 2, 1.5], node_count=6),
    "bipartite": Graph.from_edges(*_TWO_SIDED, node_count=6),
    "bipartite, weighted": Graph.from_edges(*_TWO_SIDED, [1, 2, 3, 0.5, 4, 1, 2], node_count=6),
}


@dataclass(frozen=True)
class Errors:
    steps: int
    largest: float
    p_value: float


def defined_chances(graph: Graph, p: float, q: float) -> np.ndarray:
    """P(next | previous, current), straight from Grover and Leskovec's formula."""
    values = np.ones(len(graph.neighbours)) if graph.weights is None else graph.weights
    weights = sparse.csr_array((values, graph.neighbours, graph.offsets)).toarray()
    bias = np.where(weights > 0, 1, 1 / q)
    np.fill_diagonal(bias, 1 / p)
    chances = bias[:, None, :] * weights[None, :, :]
    return chances / chances.sum(axis=2, keepdims=True)


def transition_errors(
    graph: Graph, p: float, q: float, *, walks: int, walked_as: tuple[float, float] | None = None
) -> Errors:
    """Compare counted and defined chances, with a chi-squared test over all of them."""
    walked_p, walked_q = walked_as or (p, q)
    walker = Walker(graph, length=10, p=walked_p, q=walked_q)
    nodes = walker.walks(np.arange(walks) % graph.node_count)
    counts = np.zeros((graph.node_count,) * 3)
    np.add.at(counts, (nodes[:, :-2], nodes[:, 1:-1], nodes[:, 2:]), 1)
    totals = counts.sum(axis=2, keepdims=True)
    expected = totals * defined_chances(graph, p, q)
    possible = expected > 0
    test = stats.chisquare(counts[possible], expected[possible], np.count_nonzero(totals) - 1)
    largest = (abs(counts - expected) / np.maximum(totals, 1)).max()
    return Errors(int(counts.sum()), largest, test.pvalue)


def main() -> None:
    rows = []
    for name, graph in GRAPHS.items():
        for p, q in (1, 1), (0.5, 2), (2, 0.5):
            errors = transition_errors(graph, p, q, walks=1_000_000)
            rows.append((name, p, q, f"{errors.largest:.4f}", f"{errors.p_value:.2f}"))
    print(markdown(["Graph", "p", "q", "Largest error in a chance", "χ² p-value"], rows))


if __name__ == "__main__":
    main()
