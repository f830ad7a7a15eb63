"""node2vec beside gensim on ready-made walks, PecanPy and fastnode2vec.

PecanPy needs NumPy 1, so it and fastnode2vec run only if `--peer-python` names an interpreter
that has them: `pip install pecanpy fastnode2vec "numpy<2"`.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.preprocessing import scale

from benchmarks import harness
from benchmarks.paper import network_accuracy, paper_content
from benchmarks.tasks import load_task
from midikg.embed.graph import Graph
from midikg.embed.settings import Settings
from midikg.embed.walks import Walker
from midikg.io.workers import core_count
from midikg.predict.paper.embedding import paper_graph

_RUNNER = Path(__file__).with_name("node2vec_peers.py")
# Graph, walks from each node, negatives, p, q.
CASES = {
    "5": ("genre8", 2, 5, 1, 1),
    "5-biased": ("genre8", 2, 5, 0.5, 2),
    "25": ("genre8", 1, 25, 1, 1),
    "25-biased": ("genre8", 1, 25, 0.5, 2),
    "blocks": ("blocks", 15, 5, 1, 1),
    "blocks-biased": ("blocks", 15, 5, 0.5, 2),
}


@dataclass(frozen=True)
class Subject:
    name: str
    graph: Graph
    accuracy: Callable[[np.ndarray], float]


@dataclass(frozen=True)
class Result:
    """Means over the seeds."""

    trainer: str
    wall_s: float
    cpu_s: float
    peak_mb: float
    accuracy: float
    accuracy_std: float


def genre8(data: Path) -> Subject:
    task = load_task(data, "genre8-genre")
    graph = paper_graph(paper_content(task))[1]
    pieces = len(task.files)
    return Subject("genre8", graph, lambda v: network_accuracy(task, v[:pieces], 3).mean())


def blocks(nodes: int = 20_000, count: int = 20, edges: int = 200_000) -> Subject:
    """Planted communities with power-law degrees, and half of all edges at random."""
    random = np.random.default_rng(0)
    pull = random.pareto(2, nodes // count) + 1
    ranks = random.choice(len(pull), (2, edges), p=pull / pull.sum())
    ends = random.integers(count, size=(2, edges))
    ends[1, : edges // 2] = ends[0, : edges // 2]
    graph = Graph.from_edges(*(ranks * count + ends), node_count=nodes)
    labels, folds = np.arange(nodes) % count, PredefinedSplit(random.integers(3, size=nodes))

    def accuracy(vectors: np.ndarray) -> float:
        return cross_val_score(
            RidgeClassifier(), scale(vectors.astype(float)), labels, cv=folds
        ).mean()

    return Subject("planted communities", graph, accuracy)


def write_walks(path: Path, graph: Graph, settings: Settings, seed: int) -> None:
    """Write shuffled walks as gensim's `corpus_file`."""
    walker = Walker(graph, length=settings.walk_length, p=settings.p, q=settings.q, seed=seed)
    random, starts = np.random.default_rng(seed), np.flatnonzero(graph.degrees)
    with path.open("w") as stream:
        for number in range(settings.walks):
            walks = walker.walks(random.permutation(starts), number * len(starts)).tolist()
            stream.writelines(" ".join(map(str, walk)) + "\n" for walk in walks)


def train_with(
    trainer: str, graph: Graph, settings: Settings, seed: int, python: str = sys.executable
) -> tuple[np.ndarray, list[float]]:
    """Return the vectors, and the wall seconds, CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "offsets.npy", graph.offsets)
        np.save(folder / "neighbours.npy", graph.neighbours)
        if trainer == "gensim":
            write_walks(folder / "walks.txt", graph, settings, seed)
        values = json.dumps(asdict(settings) | {"seed": seed, "workers": core_count()})
        usage = harness.run(python, "-P", _RUNNER, trainer, folder, values)
        return np.load(folder / "vectors.npy"), [*json.loads(usage.output), usage.peak_mb]


def compare(
    data: Path, cases: Sequence[str], *, walks: int | None = None, seeds: int = 1, peers: str = ""
) -> Iterator[tuple[str, int, list[Result]]]:
    """Yield each case's title, its speed target and its results, ours first."""
    subjects = {"genre8": genre8(data), "blocks": blocks()}
    trainers = {"midikg": sys.executable, "gensim": sys.executable}
    trainers |= {"fastnode2vec": peers, "pecanpy": peers} if peers else {}
    train_with("midikg", Graph.from_edges([0], [1], node_count=2), Settings(), 0)  # compiles
    for name, usual, negatives, p, q in map(CASES.get, cases):
        subject, results = subjects[name], []
        settings = Settings(walks=walks or usual, negatives=negatives, p=p, q=q)
        for trainer, python in trainers.items():
            runs = (train_with(trainer, subject.graph, settings, s, python) for s in range(seeds))
            table = np.array([[*usage, subject.accuracy(vectors)] for vectors, usage in runs])
            results.append(Result(trainer, *table.mean(axis=0), table[:, -1].std()))
        title = f"{subject.name}, walks {settings.walks}, negatives {negatives}, p {p}, q {q}"
        yield title, 30 if negatives == 25 else 10, results


def measure(data: Path) -> list[harness.Row]:
    rows = []
    for title, target, (ours, peer) in compare(
        data, ["5", "5-biased", "25", "25-biased", "blocks"]
    ):
        rows.append(
            harness.Row(
                f"node2vec: {title}",
                f"{ours.wall_s:.2f} s, {ours.peak_mb:.0f} MB",
                f"gensim on ready-made walks: {peer.wall_s:.1f} s, {peer.peak_mb:.0f} MB",
                f"{peer.wall_s / ours.wall_s:.0f}×, memory {ours.peak_mb / peer.peak_mb:.2f}×",
                f"{target}×, half the memory",
            )
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--walks", type=int, help="from each node")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--peer-python", default="")
    options = parser.parse_args()
    rows = []
    for title, _, results in compare(
        harness.corpora(),
        options.cases,
        walks=options.walks,
        seeds=options.seeds,
        peers=options.peer_python,
    ):
        for found in results:
            times = f"{found.wall_s:.2f}", f"{found.cpu_s:.2f}"
            ratio = f"{found.cpu_s / results[0].cpu_s:.0f}×"
            accuracy = f"{100 * found.accuracy:.1f} ± {100 * found.accuracy_std:.1f}"
            rows.append((title, found.trainer, *times, ratio, f"{found.peak_mb:.0f}", accuracy))
    columns = ["Case", "Trainer", "Wall s", "CPU s", "CPU against ours", "Peak MB", "Accuracy"]
    print(harness.markdown(columns, rows))


if __name__ == "__main__":
    main()
