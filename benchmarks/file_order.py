"""Does the paper's accuracy on genre8 come from long training, or from the order of its files?

Each run is at the paper's full length: minutes with our trainer, hours of CPU time with gensim.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.harness import corpora, markdown
from benchmarks.node2vec import train_with
from benchmarks.paper import network_accuracy, paper_content
from benchmarks.tasks import Task, load_task
from midikg.embed.graph import Graph
from midikg.embed.node2vec import node2vec
from midikg.embed.vectors import Vectors
from midikg.predict.paper.embedding import PAPER_SETTINGS, paper_graph

_NETWORK_SEEDS = 10


def folder_order(task: Task, names: list[str], graph: Graph) -> np.ndarray:
    """The nodes as they first come up when an edge list is written file by file."""
    pieces, sequence = len(task.files), []

    def around(node: int) -> list[int]:
        return graph.neighbours[graph.offsets[node] : graph.offsets[node + 1]].tolist()

    for piece in map(names.index, task.files):
        sequence.append(piece)
        for node in around(piece):
            sequence += [node, *(other for other in around(node) if other >= pieces)]
    return np.array(list(dict.fromkeys(sequence)))


def disk_correlation(task: Task, vectors: np.ndarray) -> float:
    """Within a genre, the rank correlation between nearness on disk and cosine."""
    places = {piece: place for place, piece in enumerate(task.files)}
    place = np.array([places[piece] for piece in sorted(task.files)])
    genre = np.array([task.labels[piece][0] for piece in sorted(task.files)])
    centred = vectors - vectors.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    pairs = np.triu(genre[:, None] == genre, 1)
    return stats.spearmanr(-abs(place[:, None] - place)[pairs], (unit @ unit.T)[pairs]).statistic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help="any of: shuffled, folder, gensim")
    parser.add_argument("--vectors", type=Path, help="also score this .npz of names and vectors")
    parser.add_argument("--save", type=Path, help="keep gensim's vectors in this .npz")
    options = parser.parse_args()
    task = load_task(corpora(), "genre8-genre")
    names, graph = paper_graph(paper_content(task))
    pieces, found = sorted(task.files), {}

    def ours(**order) -> tuple[np.ndarray, str]:
        start = time.process_time()
        return node2vec(graph, PAPER_SETTINGS, **order), f"{time.process_time() - start:.0f}"

    runs = options.runs or ([] if options.vectors else ["shuffled", "folder"])
    if "shuffled" in runs:
        found["midikg, shuffled"] = ours()
    if "folder" in runs:
        found["midikg, folder order"] = ours(starts=folder_order(task, names, graph), shuffle=False)
    if "gensim" in runs:
        vectors, (_, cpu_s, _) = train_with("gensim", graph, PAPER_SETTINGS, seed=0)
        found["gensim, shuffled"] = vectors, f"{cpu_s:.0f}"
        if options.save:
            np.savez(options.save, names=names, vectors=vectors)
    if options.vectors:
        with np.load(options.vectors) as saved:
            stored = Vectors(saved["names"].tolist(), saved["vectors"])
        found[options.vectors.name] = stored.take(pieces).values, ""
    rows = []
    for name, (vectors, cpu) in found.items():
        own = vectors[: len(pieces)]
        accuracy = 100 * network_accuracy(task, own, _NETWORK_SEEDS)
        spread = f"{accuracy.mean():.1f} ± {accuracy.std():.1f}"
        rows.append((name, spread, f"{disk_correlation(task, own):.2f}", cpu))
    columns = ["Trainer and order", "Accuracy", "Correlation with nearness on disk", "CPU s"]
    print(markdown(columns, rows))


if __name__ == "__main__":
    main()
