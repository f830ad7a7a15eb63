"""What a project holds, and which of its results are out of date."""

import json
import shlex
from dataclasses import asdict
from typing import Any

from midikg.io.tables import column_name
from midikg.kg.layers import BIG_LAYERS
from midikg.mappings.facts import digest
from midikg.reports import FieldInfo, Info, LinkReport, Prediction
from midikg.steps.collection import Collection, Edit
from midikg.steps.linking import link_inputs, link_report
from midikg.steps.options import GROUPING_COLUMNS, Options
from midikg.storage.workspace import FORMAT


def keep_summary(edit: Edit) -> None:
    """Store what `info` counts and what is stale, so that readers need parse no table."""
    state = edit.state
    state.put_value("totals", _totals(edit))
    state.put_value("counts", _counts(edit))
    state.put_value("stale", stale(edit))


def _totals(collection: Collection) -> dict[str, list[float]]:
    """Return the notes and the seconds in each shard."""
    known, totals = collection.state.value("totals", {}), {}
    for shard in collection.state.files("records"):
        rows = () if shard.name in known else json.loads(shard.read_bytes())
        totals[shard.name] = known.get(shard.name) or [
            sum(row[name] for row in rows) for name in ("note_count", "duration_s")
        ]
    return totals


def _counts(collection: Collection) -> dict[str, Any]:
    totals = _totals(collection).values()
    return {
        "pieces": len(collection.paths),
        "files": sum(map(len, collection.paths.values())),
        "notes": sum(notes for notes, _ in totals),
        "hours": sum(seconds for _, seconds in totals) / 3600,
        "fields": list(map(asdict, fields(collection))),
        "links": asdict(link_report(collection)),
        "versions": len(collection.versions),
        "decisions": len(collection.decisions),
    }


def info(collection: Collection) -> Info:
    state = collection.state
    counts, triples = dict(state.value("counts") or _counts(collection)), state.value("triples", {})
    return Info(
        format=FORMAT,
        layers=triples,
        not_loaded=[name for name in BIG_LAYERS if name not in triples],
        fields=[FieldInfo(**row) for row in counts.pop("fields")],
        catalogues=sorted(state.value("linked", {})),
        links=LinkReport(**counts.pop("links")),
        stale=state.value("stale", []),
        **counts,
    )


def fields(collection: Collection) -> list[FieldInfo]:
    facts, rows = collection.facts, []
    for field in sorted({*facts.known, *collection.runs}):
        predictions = [p for p in collection.predictions if p.field == field]
        asserted = {p.piece for p in predictions if p.asserted}
        counts = (
            len(facts.stated.get(field, ())),
            len(facts.linked.get(field, ())),
            len(asserted),
            len({p.piece for p in predictions} - asserted),
        )
        rows.append(FieldInfo(field, *counts, len(collection.paths) - sum(counts)))
    return rows


def stale(collection: Collection) -> list[str]:
    """Say what is out of date, and how to renew it."""
    state = collection.state
    reasons = [
        f"pieces or labels have changed since linking to {name}; run `midikg link`"
        for name, inputs in state.value("linked", {}).items()
        if inputs != link_inputs(collection)
    ]
    if state.value("embedded", {}).get("content") not in (None, collection.stamp("content")):
        reasons.append(
            "pieces were added or removed since the vectors were trained; run `midikg embed`"
        )
    for field, made in state.value("models", {}).items():
        options = Options(**made.get("options", {}))
        if made.get("inputs") not in (None, training_inputs(collection, field, options.group)):
            command = shlex.join(["midikg", "complete", "--target", field, *options.arguments()])
            reasons.append(
                f"the {field} model is older than its labels or vectors; run `{command}`"
            )
    return reasons


def training_inputs(collection: Collection, field: str, group: str | None) -> str:
    """Return a name for what a field's model learns from."""
    facts, columns = collection.facts, [column_name(group)] if group else GROUPING_COLUMNS
    groups = [sorted(facts.known.get(column, {}).items()) for column in columns]
    return digest(facts.training(field), groups, collection.stamp("space"))


def predictions(collection: Collection, target: str | None) -> list[Prediction]:
    """Return a row for each path, field and predicted value."""
    field, paths = target and collection.field_named(target), collection.paths
    rows = [
        Prediction(path, p.field, p.value, p.confidence, p.asserted, p.piece)
        for p in collection.predictions
        if field in (None, p.field)
        for path in paths[p.piece]
    ]
    return sorted(rows, key=lambda row: (row.target, row.path, -row.confidence))
