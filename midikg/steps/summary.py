"""What a project holds, and which of its results are out of date."""

from midikg.kg.layers import BIG_LAYERS
from midikg.kg.workspace import FORMAT
from midikg.mappings.facts import digest
from midikg.reports import FieldInfo, Info, Prediction
from midikg.steps.collection import Collection
from midikg.steps.linking import link_inputs, link_report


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
        stale=stale(collection),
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
    return reasons + [
        f"the {field} model is older than the labels or the vectors; run `midikg complete`"
        for field, made in state.value("models", {}).items()
        if made["inputs"] not in (None, training_inputs(collection, field))
    ]


def training_inputs(collection: Collection, field: str) -> str:
    """Return a name for what a field's model learns from."""
    return digest(collection.facts.training(field), collection.stamp("space"))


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
