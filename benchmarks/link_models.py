"""PyKEEN models beside node2vec on the same triples of genre8, on its given folds."""

import argparse
import time

from benchmarks.harness import corpora, markdown
from benchmarks.paper import network_accuracy
from benchmarks.tasks import Task, load_task, packed
from midikg.analysis.packed_edges import PackedGraph
from midikg.embed.node2vec import node2vec
from midikg.embed.settings import LinkSettings
from midikg.embed.sources import embed_links
from midikg.predict.evaluate import cross_validate
from midikg.predict.link_scorer import LinkScorer, content_triples
from midikg.predict.methods import DefaultMethod, ScoredMethod


def compare(task: Task, graph: PackedGraph, models: list[str]) -> str:
    triples, start = content_triples(graph), time.perf_counter()
    vectors = node2vec(triples.graph())[: len(graph)]
    seconds = f"{time.perf_counter() - start:.0f}"
    rows = [("node2vec", seconds, f"{network_accuracy(task, vectors, 5).mean():.1%}", "", "", "")]
    for model in models:
        start = time.perf_counter()
        made = embed_links(triples, LinkSettings(model))
        seconds = f"{time.perf_counter() - start:.0f}"
        classified = network_accuracy(task, made.vectors.values, 5).mean()
        method = ScoredMethod(
            scorer := LinkScorer(graph, LinkSettings(model)), DefaultMethod(graph)
        )
        found = cross_validate(task.labels, method, groups=task.groups, folds=task.folds)
        ranks = [
            f"{r.mrr:.3f} ({r.hits_at_1:.2f}, {r.hits_at_3:.2f}, {r.hits_at_10:.2f})"
            for r in (made.ranks, scorer.ranks)
        ]
        rows.append(
            (model, seconds, f"{classified:.1%}", f"{found.to_dict()['accuracy']:.1%}", *ranks)
        )
    columns = ["Model", "Seconds to embed", "Vectors + network", "Link prediction"]
    columns += [f"{what}: MRR (Hits@1, 3, 10)" for what in ("Edges", "Genres")]
    return f"{triples}\n\n{markdown(columns, rows)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["TransE"])
    task = load_task(corpora(), "genre8-genre")
    models = parser.parse_args().models
    print(compare(task, packed(task.files), models))


if __name__ == "__main__":
    main()
