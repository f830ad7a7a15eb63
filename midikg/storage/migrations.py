"""Reading the states of earlier project formats."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from midikg.model.claims import Claim, Run
from midikg.model.decisions import Decision
from midikg.model.fields import ROLE
from midikg.model.links import Evidence, Link
from midikg.model.options import LearningOptions
from midikg.model.pieces import part_key
from midikg.model.versions import Match, Relation, Versions, connect
from midikg.storage.manifest import (
    CatalogueEntry,
    Derived,
    EmbeddingEntry,
    FileName,
    Index,
    Manifest,
    ModelEntry,
    Section,
    Shard,
    TableEntry,
)

Json = Mapping[str, Any]
# Stands for the inputs of what an earlier release has derived, which are so all stale.
_EARLIER = "format 1"
_DEFAULT_WALKS = {"dimensions": 96, "walk_length": 20, "walks": 60, "window": 2, "p": 1, "q": 1}


def from_format_1(
    files: Mapping[str, list[FileName]],
    values: Json,
    read: Callable[[FileName], list[Any]],
    keep: Callable[[Any], FileName | None],
) -> Manifest:
    """Carry over all that was stated, decided, linked and predicted. Analyses are made anew."""

    def rows(key: str) -> list[Any]:
        return [row for name in files.get(key, ()) for row in read(name)]

    def file(key: str) -> FileName | None:
        return next(iter(files.get(key, ())), None)

    manifest = Manifest(files=file("paths"), loaded=values.get("loaded", []))
    for sources, name in zip(files.get("sources", ()), files.get("records", ()), strict=True):
        records = read(name)
        encodings = keep({row["md5"]: row["encoding"] for row in records if row["encoding"]})
        notes, seconds = (sum(row[key] for row in records) for key in ("note_count", "duration_s"))
        manifest.shards.append(Shard(sources, encodings, {}, notes, seconds))

    labels = list(_labels(rows("labels"), rows("roles")))
    manifest.labels = keep(labels)
    for name in dict.fromkeys(claim.origin for claim in labels):
        manifest.tables[name] = TableEntry(name, None, values.get("columns", []), [])

    links = list(map(_link, rows("links")))
    for name in values.get("linked", {}):
        own, stem = [link for link in links if link.catalogue == name], _stem(name)
        manifest.catalogues[name] = CatalogueEntry(None, stem, keep(own), _EARLIER)
    manifest.decisions = keep(_decisions(rows("decisions"), rows("verdicts")))

    predictions = rows("predictions")
    for field, made in values.get("models", {}).items():
        claims = [Claim(**row, source="predicted") for row in predictions if row["field"] == field]
        manifest.claims[f"model/{field}"] = Derived(keep(claims), Run(**made["run"]), _EARLIER)
        options = LearningOptions(**made["options"]) if "options" in made else None
        manifest.models[field] = ModelEntry(None, options, _EARLIER, made.get("asked", False))
    if embedded := values.get("embedded"):
        # The walks that were then the default give way to today's default.
        seed, settings = embedded["seed"], embedded["settings"]
        settings = {} if settings.items() >= _DEFAULT_WALKS.items() else settings
        manifest.embedding = EmbeddingEntry(None, _EARLIER, _EARLIER, seed, settings)
    if run := values.get("runs", {}).get("versions"):
        pairs = [Match(a, b, Relation.VERSION, score) for a, b, score in rows("versions")]
        groups = connect((pair.piece, pair.other) for pair in pairs)
        versions = Versions(0, tuple(pairs), tuple(map(tuple, groups)))
        manifest.versions = Derived(keep([versions]), Run(**run), _EARLIER)

    # Until the project is written to, queries and exports see it as it was.
    sections = {
        key: Section(key.split("/")[1], files[key][0], _EARLIER, section["triples"])
        for key, section in values.get("sections", {}).items()
    }
    manifest.index = Index(file("store"), sections, triples=values.get("triples", {}), residue=True)
    return manifest


def _stem(name: str) -> str:
    return name.removesuffix(".gz").rpartition(".")[0] or name


def _labels(labels: list[Json], roles: list[Json]) -> Iterator[Claim]:
    for row in labels:
        confidence = 0.5 if row["disputed"] else 1.0
        for value in row["values"]:
            yield Claim(row["piece"], row["field"], value, "stated", confidence, True, row["table"])
    for row in roles:
        part = part_key(row["track"], row["channel"])
        yield Claim(row["piece"], ROLE, row["role"], "stated", origin=row["table"], part=part)


def _link(row: Json) -> Link:
    plain = {key: row[key] for key in row if key not in ("explanation", "decided")}
    evidence = tuple(Evidence(**item) for item in row["evidence"])
    facts = {name: tuple(labels) for name, labels in row["facts"].items()}
    return replace(Link(**plain), evidence=evidence, facts=facts)


def _decisions(decisions: list[Json], verdicts: list[Json]) -> list[Decision]:
    found = {}
    for row in decisions:
        link = row["link"] and replace(_link(row["link"]), source=row["piece"], target=row["value"])
        decision = Decision(row["piece"], row["field"], row["value"], row["verdict"], link)
        found[decision.piece, decision.field, decision.value] = decision
    for row in verdicts:
        undone = Decision.on_link(Link(row["piece"], row["work"], status="review"), None)
        key = undone.piece, undone.field, undone.value
        found[key] = replace(found.get(key, undone), history=tuple(row["history"]))
    return list(found.values())
