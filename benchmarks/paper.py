"""`--method paper` on the tasks' given folds, with its ablations and its t-test."""

import argparse
import time

import numpy as np

from benchmarks.harness import corpora, markdown
from benchmarks.tasks import Task, load_task, packed
from midikg.analysis.content import ContentGraph
from midikg.predict.evaluate import cross_validate
from midikg.predict.methods import DefaultMethod, ScoredMethod
from midikg.predict.paper.network import fold_accuracies
from midikg.predict.paper.scorer import PaperScorer
from midikg.predict.paper.significance import compare_vectors
from midikg.predict.paper.variants import VARIANTS
from midikg.predict.targets import Targets, group_numbers


def paper_content(task: Task, variant: str = "all") -> ContentGraph:
    return VARIANTS[variant].lift([task.files[piece] for piece in sorted(task.files)])


def network_accuracy(task: Task, vectors: np.ndarray, seeds: int) -> np.ndarray:
    """The accuracy of the paper's network for each of its seeds; `vectors` follow the hashes."""
    targets = Targets.of(task.labels)
    folds = np.array([task.folds[piece] for piece in targets.pieces])
    return np.array(
        [
            fold_accuracies(vectors, targets.truth.toarray(), folds, seed=seed).mean()
            for seed in range(seeds)
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["musedata-movement", "genre8-genre"])
    parser.add_argument("--variants", nargs="+", default=["all"], choices=VARIANTS)
    parser.add_argument("--unseen", action="store_true", help="complete cross-validation")
    parser.add_argument("--t-test", action="store_true", help="each variant against the first")
    options = parser.parse_args()
    columns = ["Task", "Variant", "Accuracy", "Macro-F1", "Majority", "CPU s", "t-test"]
    print(markdown(columns, []), flush=True)
    for name in options.tasks:
        task = load_task(corpora(), name)
        targets, first = Targets.of(task.labels), None
        default = DefaultMethod(packed(task.files))
        for variant in options.variants:
            start = time.process_time()
            scorer = PaperScorer(paper_content(task, variant), VARIANTS[variant])
            found = cross_validate(
                task.labels,
                ScoredMethod(scorer, default),
                groups=task.groups,
                folds=task.folds,
                unseen=options.unseen,
            ).to_dict()
            cpu_s, verdict = time.process_time() - start, ""
            if options.t_test:
                vectors = scorer.vectors(0).take(targets.pieces).values
                if first is None:
                    first = vectors
                else:
                    groups = group_numbers(targets.pieces, task.groups)
                    test = compare_vectors(first, vectors, targets.truth.toarray(), groups)
                    verdict = f"{test.first:.1%} against {test.second:.1%}, p = {test.p_value:.3f}"
            cells = [
                name,
                variant,
                f"{100 * found['accuracy']:.1f} ± {100 * found['accuracy_std']:.1f}",
                f"{100 * found['macro_f1']:.1f}",
                f"{100 * found['majority_baseline']:.1f}",
                f"{cpu_s:.0f}",
                verdict,
            ]
            # A row can take many minutes, so each is shown when it is ready.
            print(markdown(columns, [cells]).splitlines()[-1], flush=True)


if __name__ == "__main__":
    main()
