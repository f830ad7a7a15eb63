"""One timed node2vec run in a process of its own, so that its memory can be measured.

    python node2vec_peers.py TRAINER FOLDER SETTINGS_JSON

Only a trainer's own library is imported, so the peers can live in another environment. Loading
the graph and compiling are not timed, and neither is gensim's making of walks or vocabulary.
"""

import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np


def word2vec_options(settings):
    return {
        "vector_size": settings.dimensions,
        "window": settings.window,
        "negative": settings.negatives,
        "epochs": settings.epochs,
        "workers": settings.workers,
        "seed": settings.seed,
        "min_count": 0,
        "sg": 1,
    }


def by_node(keyed, count):
    vectors = np.zeros((count, keyed.vector_size), np.float32)
    vectors[[int(key) for key in keyed.index_to_key]] = keyed.vectors
    return vectors


def arrays(folder):
    return np.load(folder / "offsets.npy"), np.load(folder / "neighbours.npy")


def midikg(folder, settings):
    from midikg.embed.graph import Graph
    from midikg.embed.node2vec import Settings, node2vec

    graph, values = Graph(*arrays(folder)), vars(settings).copy()
    options = {name: values.pop(name) for name in ("seed", "workers")}
    node2vec(Graph.from_edges([0], [1], node_count=2), Settings(walks=2, q=2), **options)
    return lambda: node2vec(graph, Settings(**values), **options)


def gensim(folder, settings):
    from gensim.models import Word2Vec

    count, walks = len(np.load(folder / "offsets.npy")) - 1, str(folder / "walks.txt")
    model = Word2Vec(**word2vec_options(settings))
    model.build_vocab(corpus_file=walks)

    def train():
        # From a file, each worker lowers its learning rate by its own count of walks. Told the
        # whole count, it would stop part of the way down, unlike every other trainer here.
        model.train(
            corpus_file=walks,
            total_examples=model.corpus_count // settings.workers,
            total_words=model.corpus_total_words,
            epochs=model.epochs,
        )
        del model.syn1neg
        return by_node(model.wv, count)

    return train


def pecanpy(folder, settings):
    from gensim.models import Word2Vec
    from pecanpy import pecanpy

    offsets, neighbours = arrays(folder)
    mode = pecanpy.FirstOrderUnweighted if settings.p == settings.q == 1 else pecanpy.SparseOTF
    graph = mode(p=settings.p, q=settings.q, workers=settings.workers, random_state=settings.seed)
    graph.indptr, graph.indices = offsets.astype(np.uint32), neighbours.astype(np.uint32)
    graph.data = np.ones(len(neighbours), np.float32)
    graph.set_node_ids(list(map(str, range(len(offsets) - 1))))

    def train():
        # PecanPy compiles its walker anew on every call, and counts steps, not nodes.
        walks = graph.simulate_walks(settings.walks, settings.walk_length - 1)
        return by_node(Word2Vec(walks, **word2vec_options(settings)).wv, len(offsets) - 1)

    return train


def fastnode2vec(folder, settings):
    from fastnode2vec import Graph, Node2Vec

    offsets, neighbours = arrays(folder)
    sources = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    edges = zip(map(int, sources), map(int, neighbours), strict=True)
    graph = Graph(edges, directed=True, weighted=False, verbose=False)
    model = Node2Vec(
        graph,
        settings.dimensions,
        settings.walk_length,
        settings.window,
        p=settings.p,
        q=settings.q,
        workers=settings.workers,
        negative=settings.negatives,
    )
    model.generate_random_walk(0)

    def train():
        model.train(settings.walks * settings.epochs, verbose=False)
        del model.syn1neg
        return by_node(model.wv, len(offsets) - 1)

    return train


def main():
    name, folder, settings = sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3])
    trainers = {trainer.__name__: trainer for trainer in (midikg, gensim, pecanpy, fastnode2vec)}
    train = trainers[name](folder, SimpleNamespace(**settings))
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = train()
    print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu]))
    np.save(folder / "vectors.npy", vectors)


if __name__ == "__main__":
    main()
