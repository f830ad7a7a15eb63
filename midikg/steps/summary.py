"""What a project holds, and which of its results are out of date."""

import shlex

from midikg.analysis.analysers import EDGES
from midikg.kg.layers import BIG_LAYERS
from midikg.ontology.namespaces import PIECE
from midikg.reports import FieldInfo, Info, Prediction
from midikg.steps.linking import link_inputs, link_report
from midikg.storage.collection import Collection


def info(collection: Collection) -> Info:
    manifest = collection.manifest
    return Info(
        format=collection.state.format,
        pieces=len(collection.paths),
        files=sum(map(len, collection.paths.values())),
        notes=sum(shard.notes for shard in manifest.shards),
        hours=sum(shard.seconds for shard in manifest.shards) / 3600,
        layers=manifest.index.triples,
        not_loaded=[name for name in BIG_LAYERS if name not in manifest.index.triples],
        fields=_fields(collection),
        catalogues=sorted(manifest.catalogues),
        links=link_report(collection),
        versions=collection.versions.pair_count,
        decisions=sum(decision.verdict is not None for decision in collection.decisions),
        stale=_stale(collection),
    )


def _fields(collection: Collection) -> list[FieldInfo]:
    facts, rows = collection.facts, []
    suggested: dict[str, set[str]] = {}
    for claim in facts.suggested:
        suggested.setdefault(claim.field, set()).add(claim.piece)
    for field in sorted({*facts.asserted, *suggested, *collection.manifest.models}):
        asserted = facts.asserted.get(field, {}).keys()
        counts = (
            len(facts.stated.get(field, ())),
            len(facts.known.get(field, ())) - len(facts.stated.get(field, ())),
            len(asserted) - len(facts.known.get(field, ())),
            len(suggested.get(field, set()) - asserted),
        )
        rows.append(FieldInfo(field, *counts, len(collection.paths) - sum(counts)))
    return rows


def _stale(collection: Collection) -> list[str]:
    """Say what is out of date, and how to renew it."""
    manifest = collection.manifest
    reasons = [
        f"the links to {name} are older than the pieces, the labels or midikg; run `midikg link`"
        for name, entry in manifest.catalogues.items()
        if entry.inputs != link_inputs(collection)
    ]
    made = manifest.embedding
    if made and made.file and made.inputs != collection.analysis_stamp(EDGES):
        reasons.append(
            "pieces were added or removed since the vectors were trained; run `midikg embed`"
        )
    for field, model in manifest.models.items():
        if model.options and is_model_stale(collection, field):
            method = ["--method", model.options.method] * (model.options.method != "default")
            command = shlex.join(["midikg", "complete", "--target", field, *method])
            reasons.append(
                f"the {field} model is older than its labels or vectors; run `{command}`"
            )
    return reasons


def is_model_stale(collection: Collection, field: str) -> bool:
    made = collection.manifest.models[field]
    return bool(made.options and made.inputs != collection.training_stamp(field, made.options))


def predictions(collection: Collection, target: str | None) -> list[Prediction]:
    """Return a row for each path and inferred value.

    Without a target, those are the values of every field that has a model.
    """
    facts, models = collection.facts, collection.manifest.models
    fields = [collection.field_named(target)] if target else models
    suggested = set(facts.suggested)
    rows = [
        Prediction(path, field, c.value, c.confidence, c.asserted, PIECE + piece, c.source)
        for field in fields
        for piece, claims in facts.standing.get(field, {}).items()
        for c in claims
        if c.source == claims[0].source
        and (c.asserted or c in suggested or target or models[field].asked)
        for path in collection.paths[piece]
    ]
    return sorted(rows, key=lambda row: (row.target, row.path, -row.confidence))
