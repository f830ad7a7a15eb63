import numpy as np
import pytest

from midikg.embed.graph import Graph
from midikg.embed.neighbours import all_nearest, nearest
from midikg.embed.node2vec import Settings, node2vec
from midikg.embed.skipgram import Trainer
from midikg.embed.tables import NodeTable
from midikg.embed.walks import Walker
from midikg.errors import InputError
from tests.embed.graphs import communities, community_edges, purity

SMALL = Settings(dimensions=20, walks=60)


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_the_same_seed_and_workers_give_the_same_vectors(workers):
    graph, _ = communities()

    first, again, other = (node2vec(graph, SMALL, seed=s, workers=workers) for s in (1, 1, 2))

    assert first.tobytes() == again.tobytes()
    assert not np.allclose(first, other)


@pytest.mark.parametrize("workers", [1, 2, 16])
def test_communities_come_out_as_well_as_with_gensim(workers):
    graph, labels = communities(outside=4)
    walks = Walker(graph, length=10).walks(np.random.default_rng(0).permutation(12_000) % 200)
    models = pytest.importorskip("gensim.models")
    reference = models.Word2Vec(
        walks.tolist(), vector_size=20, sg=1, min_count=0, epochs=1, workers=1
    )
    expected = purity(reference.wv[range(200)], labels)

    assert expected > 0.7
    assert purity(node2vec(graph, SMALL, workers=workers), labels) > expected - 0.04


@pytest.mark.parametrize(("length", "size"), [(2, 21), (7, 21), (10, 21), (23, 21), (23, 200)])
def test_a_step_is_the_gradient_of_skip_gram(length, size):
    """With one node to draw negatives from and a window of one, nothing is left to chance."""
    settings = Settings(dimensions=size, walk_length=length, window=1, negatives=3)
    random, noise, rate = np.random.default_rng(0), 30, 0.05
    tables = [NodeTable(31, size, workers=1, rows_per_round=31) for _ in range(2)]
    for table in tables:
        table.rows[:31, :size] = random.normal(0, 1.8 / size**0.5, (31, size))
    vectors, contexts = (table.rows[:31].astype(float) for table in tables)
    walk = random.integers(6, size=length, dtype=np.int32)
    for begin in range(0, length, 10):
        before, around = vectors.copy(), contexts.copy()
        for place in range(begin, min(begin + 10, length)):
            for other in {place - 1, place + 1} & set(range(length)):
                for target, wanted in [(walk[other], 1)] + [(noise, 0)] * 3:
                    error = wanted - 1 / (1 + np.exp(-before[walk[place]] @ around[target]))
                    vectors[walk[place]] += rate * error * around[target]
                    contexts[target] += rate * error * before[walk[place]]
    sampling = np.ones(31, np.float32), np.zeros(31, np.uint16), np.full(31, noise, np.int32)

    trainer = Trainer(0, *tables, sampling, settings)
    trainer.prepare(walk[None], np.uint64(0))
    trainer.train(rate)

    assert tables[0].rows[:31] == pytest.approx(vectors, abs=1e-3)
    assert tables[1].rows[:31] == pytest.approx(contexts, abs=1e-3)


def test_heavy_edges_decide_who_is_near():
    sources, targets, labels = community_edges(inside=4, outside=12)
    weights = np.where(labels[sources] == labels[targets], 30, 1)

    weighted, plain = (
        purity(node2vec(Graph.from_edges(sources, targets, w, node_count=200), SMALL), labels)
        for w in (weights, None)
    )

    assert weighted > 0.9 > 0.6 > plain


@pytest.mark.parametrize("workers", [1, 16])
@pytest.mark.parametrize("strain", [{}, {"learning_rate": 0.2}, {"window": 10, "walk_length": 40}])
def test_hubs_stay_stable_without_thinning(workers, strain):
    leaves = np.arange(2, 2002)
    graph = Graph.from_edges(leaves % 2, leaves, node_count=2002)
    settings = Settings(dimensions=16, walks=4, negatives=25, subsample=0, **strain)

    vectors = node2vec(graph, settings, workers=workers)

    assert np.abs(vectors).max() < 10
    assert purity(vectors[2:], leaves % 2) > 0.99


def test_nodes_that_no_walk_reaches_get_zeros():
    graph = Graph.from_edges([0, 2], [1, 3], node_count=5)

    assert node2vec(graph, SMALL).any(axis=1).tolist() == [True] * 4 + [False]
    assert node2vec(graph, SMALL, starts=[0]).any(axis=1).tolist() == [True] * 2 + [False] * 3
    assert not node2vec(Graph.from_edges([], [], node_count=3), SMALL).any()


@pytest.mark.parametrize("wrong", [{"p": 0}, {"q": float("nan")}, {"walk_length": 1}, {"walks": 0}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(InputError, match=f"{next(iter(wrong))} must be from"):
        Settings(**wrong)


def test_a_start_outside_the_graph_is_refused():
    with pytest.raises(InputError, match="start nodes"):
        node2vec(communities()[0], starts=[200])


def test_nearest_is_exact_and_ordered():
    vectors = np.random.default_rng(0).normal(size=(300, 8))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    order = np.argsort(-unit @ unit.T, axis=1)

    assert (nearest(vectors, vectors[:20], 6)[0] == order[:20, :6]).all()
    assert (all_nearest(vectors, 5)[0] == order[:, 1:6]).all()


@pytest.mark.parametrize("count", [0, 1, 3])
def test_few_or_zero_vectors_give_as_many_neighbours_as_there_are(count):
    indices, cosines = all_nearest(np.zeros((count, 4)), 5)

    assert indices.shape == (count, max(0, count - 1))
    assert not cosines.any()
