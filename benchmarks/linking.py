"""Link quality, beside the paper's method: `python -m benchmarks.linking`.

Each task is scored with weights learned without it, and without any other example of its works.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import link_tasks as tasks
from benchmarks.harness import corpora, markdown
from benchmarks.link_fitting import Example, fit, tags_of
from benchmarks.link_tasks import UNREAD, Task, surname
from benchmarks.link_training import all_examples
from midikg.linking.formats.reference import Scores
from midikg.linking.match.features import Weights

Run = tuple[Task, Weights]
_FOLDS = 4


def wild_runs(data: Path, examples: Sequence[Example]) -> tuple[list[Run], list[Run]]:
    """Return the folds of the composers whose rows were read, and the one fold of the others."""
    task = tasks.wild(data)
    read = sorted({surname(source) for source in task.sources}.difference(UNREAD))
    folds = [*(read[start::_FOLDS] for start in range(_FOLDS)), UNREAD]
    runs = [
        (task.only(lambda source, fold=fold: surname(source) in fold), fit(examples, fold))
        for fold in folds
    ]
    return runs[:-1], runs[-1:]


def removed(task: Task, weights: Weights, draws: int) -> list[Run]:
    return [(task.without(0.3, seed), weights) for seed in range(draws)]


def other_rows(data: Path, examples: Sequence[Example]) -> Iterator[tuple[str, list[Run]]]:
    for name in tasks.OAEI:
        task, works_of = tasks.oaei(data, name), name.replace("playground-DHT", "2017-HT")
        named = tasks.oaei(data, works_of)
        works = {
            tag for it in [*named.sources, *named.targets] for tag in tags_of(it) if ":" in tag
        }
        weights = fit(examples, {works_of, *works})
        yield f"OAEI {name}", [(task, weights)]
        if name == "2017-HT":
            yield "The same, 30% of the targets removed (10 draws)", removed(task, weights, 10)
    weights, titles = fit(examples, {"Bach"}), tasks.against_bwv(data, "link-titles.csv")
    yield "File names to BWV", [(tasks.against_bwv(data, "link-file-names.csv"), weights)]
    yield "Titles without numbers to BWV", [(titles, weights)]
    yield "The same, 30% removed (5 draws)", removed(titles, weights, 5)
    twins = removed(tasks.bwv_twins(data), weights, 3)
    yield "BWV's own titles without numbers, 30% removed (3 draws)", twins
    weights = fit(examples, {"20K"})
    yield "MusicBrainz 20K", [(task, weights) for task in tasks.musicbrainz_20k(data)]
    yield "SymbTr file names to makam works", [(tasks.symbtr(data), fit(examples, {"SymbTr"}))]


def pooled(runs: list[Run], method: str = "default") -> list[str]:
    """Return precision, recall, F1, and how much of what goes to review is right."""
    found = [(task, task.links(method, weights)) for task, weights in runs]
    scores = [task.score(links) for task, links in found]
    total = Scores(*(sum(getattr(it, name) for it in scores) for name in Scores.__slots__))
    review = [verdict for task, links in found for verdict in task.verdicts(links, "review")]
    figures = [f"{value:.3f}" for value in (total.precision, total.recall, total.f1)]
    return [*figures, f"{sum(review)} of {len(review)}"]


def main() -> None:
    data = corpora()
    examples = all_examples(data)
    read, unread = wild_runs(data, examples)
    named = [("link-wild, by composer folds", read + unread), ("Only the unread composers", unread)]
    rows = []
    for name, runs in [*named, *other_rows(data, examples)]:
        # The paper's method knows composers, not artists, so it has no answer for popular music.
        paper = "" if runs[0][0].sources[0].artists else " / ".join(pooled(runs, "paper")[:3])
        rows.append([name, *pooled(runs), paper])
    columns = ["Task", "Precision", "Recall", "F1", "Right in review", "Paper: P / R / F1"]
    print(markdown(columns, rows))


if __name__ == "__main__":
    main()
