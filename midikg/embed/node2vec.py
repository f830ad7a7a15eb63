"""node2vec (Grover and Leskovec, 2016): a vector for each node of a graph."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from midikg import progress
from midikg.embed.graph import Graph
from midikg.embed.lanes import kernel
from midikg.embed.sampling import STRIDE, Array, alias_tables, fraction, scramble
from midikg.embed.settings import Settings
from midikg.embed.skipgram import Trainer, keep_chances, noise_weights, targets_per_walk
from midikg.embed.tables import NodeTable
from midikg.embed.walks import Walker
from midikg.errors import InputError
from midikg.io.workers import core_count

__all__ = ["Settings", "node2vec"]

# A round must be long enough to hide the threads' meeting, yet workers must often see
# one another's progress.
_ROWS_PER_TURN = 40_000
_FEWEST_ROUNDS = 200
_TOKENS_PER_COUNT = 200_000
_FINAL_RATE = 0.004  # of the first rate, as in gensim's defaults


def node2vec(
    graph: Graph,
    settings: Settings | None = None,
    *,
    starts: ArrayLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    shuffle: bool = True,
) -> NDArray[np.float32]:
    """Return one row for each node; a node that no walk passes through gets zeros.

    Walks leave from `starts`, or from every node. On one machine, the same graph, seed and number
    of workers give the same vectors. Without `shuffle`, walks follow the order of `starts`, and
    that order leaks into the vectors: it is there to measure the leak.
    """
    settings = settings or Settings()
    origins = np.arange(graph.node_count) if starts is None else np.asarray(starts, np.int64)
    if len(origins) and not 0 <= origins.min() <= origins.max() < graph.node_count:
        raise InputError(f"start nodes must be from 0 to {graph.node_count - 1}")
    if seed < 0 or (workers is not None and workers < 1):
        raise InputError("the seed cannot be negative, and there must be at least one worker")
    origins = origins[graph.degrees[origins] > 0].astype(np.int32)
    if not len(origins):
        return np.zeros((graph.node_count, settings.dimensions), np.float32)
    corpus = _Corpus(graph, settings, origins, seed, shuffle)
    rows = _train(corpus, settings, seed, core_count(workers))
    return np.ascontiguousarray(rows[: graph.node_count, : settings.dimensions])


class _Corpus:
    """The walks of one epoch. They are made anew whenever they are read, and never stored."""

    def __init__(self, graph: Graph, settings: Settings, origins: Array, seed: int, shuffle: bool):
        self.walker = Walker(
            graph, length=settings.walk_length, p=settings.p, q=settings.q, seed=seed
        )
        self.node_count, self.size = graph.node_count, len(origins) * settings.walks
        self._origins, self._passes = origins, settings.walks
        self._seed, self._shuffle = seed, shuffle

    def batches(self, size: int) -> Iterator[tuple[Array, int]]:
        """Yield the starts of `size` walks at a time, with the number of the first."""
        random = np.random.default_rng([self._seed, 1])
        waiting, number = self._origins[:0], 0
        for remaining in reversed(range(self._passes)):
            order = random.permutation(self._origins) if self._shuffle else self._origins
            waiting = np.concatenate([waiting, order])
            while len(waiting) >= (size if remaining else 1):
                yield waiting[:size], number
                waiting, number = waiting[size:], number + size


class _Team:
    """Runs a function once for each worker, the first in the calling thread."""

    def __init__(self, pool: ThreadPoolExecutor, size: int) -> None:
        self._pool, self.size = pool, size

    def run(self, work: Callable[[int], None]) -> None:
        others = [self._pool.submit(work, worker) for worker in range(1, self.size)]
        work(0)
        for other in others:
            other.result()

    def walks(self, corpus: _Corpus, batch: tuple[Array, int], worker: int) -> Array:
        """One worker's part of a batch of walks."""
        starts, number = batch
        begin, end = (len(starts) * edge // self.size for edge in (worker, worker + 1))
        return corpus.walker.walks(starts[begin:end], number + begin)


def _count_visits(corpus: _Corpus, team: _Team, walk_length: int) -> Array:
    visits = np.zeros((team.size, corpus.node_count), np.int64)

    def count(batch: tuple[Array, int], worker: int) -> None:
        np.add.at(visits[worker], team.walks(corpus, batch, worker).ravel(), 1)

    for batch in corpus.batches(team.size * (_TOKENS_PER_COUNT // walk_length)):
        team.run(partial(count, batch))
    return visits.sum(axis=0)


def _train(corpus: _Corpus, settings: Settings, seed: int, workers: int) -> Array:
    total, length = corpus.size * settings.epochs, settings.walk_length
    targets = targets_per_walk(settings)
    turn = max(1, min(_ROWS_PER_TURN // (length + targets), total // (workers * _FEWEST_ROUNDS)))
    vectors, contexts = (
        NodeTable(
            corpus.node_count, settings.dimensions, workers=workers, rows_per_round=turn * rows
        )
        for rows in (length, targets)
    )
    random = np.random.default_rng([seed, 2])

    def merge(worker: int) -> None:
        vectors.merge(worker)
        contexts.merge(worker)

    def prepare(batch: tuple[Array, int], keys: Array, worker: int) -> None:
        merge(worker)  # the last round's, which saves the threads a meeting
        trainers[worker].prepare(team.walks(corpus, batch, worker), keys[worker])

    def learn(rate: float, worker: int) -> None:
        trainers[worker].train(rate)

    with ThreadPoolExecutor(workers) as pool, progress.step("Embedding", total) as advance:
        team = _Team(pool, workers)
        visits = _count_visits(corpus, team, length)
        key = np.uint64(random.bit_generator.random_raw())
        team.run(partial(_randomise, vectors.rows, settings.dimensions, visits, key, workers))
        nodes = np.arange(len(visits), dtype=np.int32)
        noise = alias_tables(np.array([0, len(visits)], np.int64), nodes, noise_weights(visits))
        sampling = (keep_chances(visits, settings.subsample), *noise)
        trainers = [
            Trainer(worker, vectors, contexts, sampling, settings) for worker in range(workers)
        ]
        for epoch in range(settings.epochs):
            for starts, number in corpus.batches(turn * workers):
                team.run(
                    partial(prepare, (starts, number), random.bit_generator.random_raw(workers))
                )
                vectors.settle()
                contexts.settle()
                done = (epoch * corpus.size + number) / total
                team.run(partial(learn, settings.learning_rate * (1 - done * (1 - _FINAL_RATE))))
                advance(len(starts))
        team.run(merge)
    return vectors.rows


@kernel
def _randomise(
    rows: Array, dimensions: int, visits: Array, key: np.uint64, workers: int, worker: int
) -> None:
    """Draw small first values for one worker's part of the visited nodes."""
    for node in range(len(visits) * worker // workers, len(visits) * (worker + 1) // workers):
        for column in range(dimensions if visits[node] else 0):
            bits = scramble(key + np.uint64(node * dimensions + column) * STRIDE)
            rows[node, column] = (2 * fraction(bits) - 1) / dimensions
