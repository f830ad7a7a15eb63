"""What a project holds, and which of its results are out of date."""

import shlex

from midikg.io.tables import column_name
from midikg.kg.layers import BIG_LAYERS
from midikg.kg.workspace import FORMAT
from midikg.mappings.facts import digest
from midikg.reports import FieldInfo, Info, Prediction
from midikg.steps.collection import Collection
from midikg.steps.linking import link_inputs, link_report
from midikg.steps.options import GROUPING_COLUMNS, Options


def info(collection: Collection) -> Info:
    pieces, triples = collection.pieces.values(), collection.state.value("triples", {})
    return Info(
        format=FORMAT,
        pieces=len(pieces),
        files=sum(map(len, collection.paths.values())),
        notes=sum(piece.note_count for piece in pieces),
        hours=sum(piece.duration_s for piece in pieces) / 3600,
        layers=triples,
        not_loaded=[name for name in BIG_LAYERS if name not in triples],
        fields=fields(collection),
        links=link_report(collection),
        versions=len(collection.versions),
        decisions=len(collection.decisions),
        stale=collection.state.value("stale", []),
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
    """Say what is out of date. Each write stores the answer, so that readers get it for free."""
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
