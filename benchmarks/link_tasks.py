"""The linking tasks that have references."""

import json
import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

from midikg.io.tables import read_table
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.formats.reference import Pair, Scores, read_reference, resolve_reference
from midikg.linking.match.describe import Account, Music, composer_of
from midikg.linking.match.features import WEIGHTS, Weights
from midikg.linking.match.linker import Linker, make_linker
from midikg.linking.records import Record
from midikg.model.links import Link
from midikg.text.people import SPELLINGS, parse_people

WORK = "https://musicbrainz.org/work/"
OAEI = {
    "2017-HT": ("source.ttl", "target.ttl", "reference-full.rdf"),
    "2016-4-heterogeneities": ("PP-2.owl", "BnF-2.owl", "refalign.rdf"),
    "2016-9-heterogeneities": ("PP-1.owl", "BnF-1.owl", "refalign.rdf"),
    "playground-DHT": ("source.ttl", "target.ttl", "refDHT.rdf"),
}
# Nobody has read the rows of link-wild by these composers, or the errors made on them.
UNREAD = (
    "Haydn",
    "Schubert",
    "Schumann",
    "Vivaldi",
    "Brahms",
    "Debussy",
    "Tchaikovsky",
    "Rachmaninov",
)

Judge = Callable[[str, str, str], bool | None]  # of a source, a target and a relation


@dataclass(frozen=True)
class Task:
    """`reference` holds the right pairs. A `judge` may also ask for the relation, or be unsure."""

    sources: Sequence[Record]
    targets: Sequence[Record]
    reference: set[Pair]
    judge: Judge | None = None
    music: dict[str, Music] = field(default_factory=dict)

    def is_right(self, source: str, target: str, relation: str) -> bool | None:
        return (
            self.judge(source, target, relation)
            if self.judge
            else (source, target) in self.reference
        )

    def links(self, method: str = "default", weights: Weights = WEIGHTS) -> list[Link]:
        """The matcher never sees the reference."""
        is_learned = method == "default"
        linker = (
            Linker(self.targets, weights=weights)
            if is_learned
            else make_linker(self.targets, method)
        )
        accounts = (Account(source, self.music.get(source.id)) for source in self.sources)
        return [link for account in accounts for link in linker.link(account)]

    def verdicts(self, links: Iterable[Link], status: str) -> list[bool]:
        found = (
            self.is_right(it.source, it.target, it.relation) for it in links if it.status == status
        )
        return [verdict for verdict in found if verdict is not None]

    def score(self, links: Iterable[Link] | None = None) -> Scores:
        """Score the accepted links. With a judge, recall is over the sources with an answer."""
        verdicts = self.verdicts(self.links() if links is None else links, "accepted")
        expected = {source for source, _ in self.reference} if self.judge else self.reference
        return Scores(sum(verdicts), len(verdicts), len(expected))

    def without(self, share: float, seed: int) -> "Task":
        """Remove a random share of the targets, so that their sources have no match."""
        count = round(len(self.targets) * (1 - share))
        kept = random.Random(seed).sample(list(self.targets), count)
        ids = {record.id for record in kept}
        return replace(self, targets=kept, reference={it for it in self.reference if it[1] in ids})

    def only(self, is_kept: Callable[[Record], bool]) -> "Task":
        sources = list(filter(is_kept, self.sources))
        ids = {record.id for record in sources}
        return replace(
            self, sources=sources, reference={it for it in self.reference if it[0] in ids}
        )


def surname(record: Record) -> str:
    people = parse_people(composer_of(record))
    names = sorted(people[0].surnames) if people else [""]
    return next((SPELLINGS[name] for name in names if name in SPELLINGS), names[0])


def oaei(data: Path, name: str) -> Task:
    *files, reference = (data / "linking/oaei" / name / file for file in OAEI[name])
    source, target = map(open_catalogue, files)
    pairs = resolve_reference(read_reference(reference), source, target)
    return Task(source.records, target.records, pairs)


def concert_catalogue(data: Path) -> Sequence[Record]:
    mapping = FieldMapping({"id": ("expression",)})
    path = data / "linking/doremus-works/concert-expressions.tsv"
    return open_catalogue(path, mapping=mapping).records


def wild(data: Path) -> Task:
    """Names as people typed them. A link is right only with the right relation."""
    rows = {row["id"]: row for row in read_table(data / "tasks/link-wild.csv").rows}
    sources = [Record(name, (row["title"],), (row["composer"],)) for name, row in rows.items()]

    def judge(source: str, target: str, relation: str) -> bool | None:
        row = rows[source]
        return target in row[relation] or (None if target in row["unsure"] else False)

    pairs = {
        (name, target)
        for name, row in rows.items()
        for target in re.findall(r"[^| ]+", f"{row['same']} {row['part']}")
    }
    return Task(sources, concert_catalogue(data), pairs, judge)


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
