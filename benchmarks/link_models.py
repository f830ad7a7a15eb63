"""PyKEEN models beside node2vec on the same triples of genre8, on its given folds."""

import argparse
import time

from benchmarks.harness import corpora, markdown
from benchmarks.paper import network_accuracy
from benchmarks.tasks import Task, load_task
from midikg.analysis.content import ContentGraph
from midikg.embed.node2vec import node2vec
from midikg.embed.settings import LinkSettings
from midikg.embed.sources import embed_links
from midikg.midi.score import read
from midikg.predict.evaluate import evaluate
from midikg.predict.link_method import LinkMethod, content_triples
from midikg.predict.roles.model import predict_roles


def compare(task: Task, graph: ContentGraph, models: list[str]) -> str:
    triples, start = content_triples(graph), time.perf_counter()
    vectors = node2vec(triples.graph())[: len(graph)]
    seconds = f"{time.perf_counter() - start:.0f}"
    rows = [("node2vec", seconds, f"{network_accuracy(task, vectors, 5).mean():.1%}", "", "", "")]
    for model in models:
        start = time.perf_counter()
        made = embed_links(triples, LinkSettings(model))
        seconds = f"{time.perf_counter() - start:.0f}"
        classified = network_accuracy(task, made.vectors.values, 5).mean()
        method = LinkMethod(LinkSettings(model))
        found = evaluate(graph, task.labels, groups=task.groups, folds=task.folds, method=method)
        ranks = [
            f"{r.mrr:.3f} ({r.hits_at_1:.2f}, {r.hits_at_3:.2f}, {r.hits_at_10:.2f})"
            for r in (made.ranks, method.ranks)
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
    scores = [read(task.files[piece]) for piece in sorted(task.files)]
    print(compare(task, ContentGraph.lift(scores, list(map(predict_roles, scores))), models))


if __name__ == "__main__":
    main()
