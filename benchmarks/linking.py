"""Link quality on the real tasks, beside the paper's method: `python -m benchmarks.linking`."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from benchmarks.harness import corpora, markdown
from midikg.io.tables import read_table
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.formats.reference import (
    Pair,
    Scores,
    read_reference,
    resolve_reference,
    score_links,
)
from midikg.linking.match.linker import match_records
from midikg.linking.records import Record
from midikg.text.people import compare_names

WORK = "https://musicbrainz.org/work/"
OAEI = {
    "2017-HT": ("source.ttl", "target.ttl", "reference-full.rdf"),
    "2016-4-heterogeneities": ("PP-2.owl", "BnF-2.owl", "refalign.rdf"),
    "playground-DHT": ("source.ttl", "target.ttl", "refDHT.rdf"),
}


@dataclass(frozen=True)
class Task:
    sources: Sequence[Record]
    targets: Sequence[Record]
    reference: set[Pair]

    def score(self, method: str = "default") -> Scores:
        """The matcher never sees the reference."""
        return score_links(match_records(self.sources, self.targets, method=method), self.reference)

    def without(self, share: float, seed: int) -> "Task":
        """Remove a random share of the targets, so that their sources have no match."""
        kept = random.Random(seed).sample(
            list(self.targets), round(len(self.targets) * (1 - share))
        )
        ids = {record.id for record in kept}
        return Task(self.sources, kept, {pair for pair in self.reference if pair[1] in ids})


def oaei(data: Path, name: str) -> Task:
    *files, reference = (data / "linking/oaei" / name / file for file in OAEI[name])
    source, target = map(open_catalogue, files)
    pairs = resolve_reference(read_reference(reference), source, target)
    return Task(source.records, target.records, pairs)


def with_one_composer(task: Task) -> Task:
    """Leave out the reference's pairs whose records do not name the same composer."""
    records = {record.id: record for record in [*task.sources, *task.targets]}
    pairs = {
        pair
        for pair in task.reference
        if compare_names(*("; ".join(records[iri].composers) for iri in pair)) == "agree"
    }
    return Task([records[source] for source, _ in sorted(pairs)], task.targets, pairs)


def bwv_catalogue(data: Path) -> Sequence[Record]:
    return open_catalogue(data / "linking/musicbrainz-works/bach-bwv.tsv").records


def against_bwv(data: Path, name: str) -> Task:
    rows = read_table(data / "tasks" / name).rows
    sources = [
        Record(f"row:{n}", (row["title"],), (row["composer"],)) for n, row in enumerate(rows)
    ]
    pairs = {(f"row:{n}", WORK + row["mbid"]) for n, row in enumerate(rows) if row["mbid"]}
    return Task(sources, bwv_catalogue(data), pairs)


def bwv_twins(data: Path) -> Task:
    """The catalogue's own titles without their numbers: many differ in nothing else."""
    targets = bwv_catalogue(data)
    sources = [
        Record(f"row:{n}", (re.sub(r",? ?BWV[ A-Za-z.]*\d+\w?", "", record.label),), ("Bach",))
        for n, record in enumerate(targets)
    ]
    return Task(sources, targets, {(a.id, b.id) for a, b in zip(sources, targets, strict=True)})


def musicbrainz_20k(data: Path) -> list[Task]:
    """One task for each pair of the five tables."""
    folder = data / "linking/musicbrainz-20k"
    mapping = FieldMapping({"id": ("tid",)}, namespace="urn:track:")
    tables = [open_catalogue(folder / f"table_{n}.csv", mapping=mapping).records for n in range(5)]
    lines = (folder / "ground_truth.txt").read_text().split()
    pairs = [sorted(map(int, pair)) for line in lines for pair in combinations(line.split(","), 2)]
    truth = {(f"urn:track:{one}", f"urn:track:{other}") for one, other in pairs}
    tasks = []
    for sources, targets in combinations(tables, 2):
        left, right = ({record.id for record in table} for table in (sources, targets))
        tasks.append(Task(sources, targets, {p for p in truth if p[0] in left and p[1] in right}))
    return tasks


def symbtr(data: Path) -> Task:
    """File names as they are. Most of their works are not in the catalogue."""
    mapping = FieldMapping({"note": ("makam", "usul")})
    path = data / "linking/musicbrainz-works/makam-works.tsv"
    targets = open_catalogue(path, mapping=mapping).records
    links = json.loads((data / "linking/musicbrainz-gold/symbTr_mbid.json").read_text())
    names = {link["name"] for link in links}
    ids = {record.id for record in targets}
    pairs = {(link["name"], link["uuid"].replace("http:", "https:")) for link in links}
    sources = [Record(name, (f"{name}.mid",)) for name in sorted(names)]
    return Task(sources, targets, {pair for pair in pairs if pair[1] in ids})


def removed(task: Task, draws: int) -> list[Task]:
    return [task.without(0.3, seed) for seed in range(draws)]


def tasks(data: Path) -> Iterator[tuple[str, str, list[Task]]]:
    """Yield each row's name, its target, and the runs that are pooled in it."""
    hard, older = oaei(data, "2017-HT"), oaei(data, "2016-4-heterogeneities")
    titles = against_bwv(data, "link-titles.csv")
    yield "OAEI 2017-HT", "F1 ≥ 0.98", [hard]
    yield "The same, 30% of the targets removed (10 draws)", "P ≥ 0.97", removed(hard, 10)
    yield "OAEI 2016-4-heterogeneities", "F1 ≥ 0.95", [older]
    yield "The same, pairs that name one composer", "", [with_one_composer(older)]
    yield "File names to BWV", "P ≥ 0.99, R ≥ 0.97", [against_bwv(data, "link-file-names.csv")]
    yield "Titles without numbers to BWV", "P ≥ 0.97, R ≥ 0.85", [titles]
    yield "The same, 30% removed (5 draws)", "", removed(titles, 5)
    yield "BWV's own titles without numbers, 30% removed", "", removed(bwv_twins(data), 1)
    yield "OAEI playground-DHT", "Silk: F1 0.463", [oaei(data, "playground-DHT")]
    yield "MusicBrainz 20K", "", musicbrainz_20k(data)
    yield "SymbTr file names to makam works", "", [symbtr(data)]


def pooled(runs: list[Task], method: str) -> list[str]:
    scores = [task.score(method) for task in runs]
    total = Scores(*(sum(getattr(s, name) for s in scores) for name in Scores.__slots__))
    return [f"{value:.3f}" for value in (total.precision, total.recall, total.f1)]


def main() -> None:
    rows = []
    for name, target, runs in tasks(corpora()):
        # The paper's method knows composers, not artists, so it has no answer for popular music.
        paper = "" if runs[0].sources[0].artists else " / ".join(pooled(runs, "paper"))
        rows.append([name, *pooled(runs, "default"), target, paper])
    print(markdown(["Task", "Precision", "Recall", "F1", "Target", "Paper: P / R / F1"], rows))


if __name__ == "__main__":
    main()
