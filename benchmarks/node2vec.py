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
    data: Path, cases: Sequence[str], *, walks: int | None, seeds: int, peers: str
) -> Iterator[tuple[str, list[Result]]]:
    """Yield each case's title and its results, ours first."""
    subjects = {"genre8": genre8(data), "blocks": blocks()}
    train_with("midikg", Graph.from_edges([0], [1], node_count=2), Settings(), 0)  # compiles
    for name, usual, negatives, p, q in map(CASES.get, cases):
        subject, results = subjects[name], []
        settings = Settings(walks=walks or usual, negatives=negatives, p=p, q=q)
        trainers = [("midikg", sys.executable, seeds), ("gensim", sys.executable, seeds)]
        # These two train with gensim, so more seeds or negatives would only measure it again.
        if peers and negatives == 5:
            trainers += [("fastnode2vec", peers, 1), ("pecanpy", peers, 1)]
        for trainer, python, count in trainers:
            runs = (train_with(trainer, subject.graph, settings, s, python) for s in range(count))
            found = np.array([[*usage, subject.accuracy(vectors)] for vectors, usage in runs])
            results.append(Result(trainer, *found.mean(axis=0), found[:, -1].std()))
        title = f"{subject.name}, walks {settings.walks}, negatives {negatives}, p {p}, q {q}"
        yield title, results


def table(
    data: Path,
    cases: Sequence[str] = tuple(CASES),
    *,
    walks: int | None = None,
    seeds: int = 3,
    peers: str = "",
) -> str:
    rows = []
    for title, results in compare(data, cases, walks=walks, seeds=seeds, peers=peers):
        ours = results[0]
        for found in results:
            spread = f" ± {100 * found.accuracy_std:.1f}" if found.accuracy_std else ""
            rows.append(
                (
                    title if found is ours else "",
                    found.trainer,
                    f"{found.wall_s:.2f}",
                    "" if found is ours else f"{found.wall_s / ours.wall_s:.1f}×",
                    f"{found.peak_mb:.0f}",
                    f"{100 * found.accuracy:.1f}{spread}",
                )
            )
    columns = ["Case", "Trainer", "Seconds", "Times ours", "Peak MB", "Accuracy"]
    return harness.markdown(columns, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--walks", type=int, help="from each node")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-python", dest="peers", default="")
    print(table(harness.corpora(), **vars(parser.parse_args())))


if __name__ == "__main__":
    main()
