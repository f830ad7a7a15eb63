"""Small graphs whose right embedding is known."""

import numpy as np

from midikg.embed.graph import Graph
from midikg.embed.neighbours import all_nearest


def community_edges(size=40, count=5, inside=6, outside=1, seed=0):
    random = np.random.default_rng(seed)
    nodes = np.arange(size * count)
    near, far = np.repeat(nodes, inside), np.repeat(nodes, outside)
    mates = near // size * size + random.integers(size, size=len(near))
    return np.r_[near, far], np.r_[mates, random.choice(nodes, len(far))], nodes // size


def communities(**options):
    sources, targets, labels = community_edges(**options)
    return Graph.from_edges(sources, targets, node_count=len(labels)), labels


def purity(vectors, labels):
    """The share of each node's five nearest that have its label."""
    labels = np.asarray(labels)
    return (labels[all_nearest(vectors, 5)[0]] == labels[:, None]).mean()
