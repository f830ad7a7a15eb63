"""How well a target is predicted, and why one piece got its value."""

import logging
import os
from dataclasses import asdict, dataclass, replace

from midikg.errors import InputError, ProjectError
from midikg.io.workers import Cluster
from midikg.model.options import LearningOptions
from midikg.predict import evaluate as cross_validation
from midikg.predict import explain as explanation
from midikg.predict.classifier import Inputs
from midikg.predict.groups import first_values, groups_for
from midikg.steps.completion import stored_models
from midikg.steps.embedding import graph_of, is_embedded, last_settings, space_of
from midikg.steps.report import check_report, write_report
from midikg.storage.collection import Collection

log = logging.getLogger("midikg")


def evaluate(
    collection: Collection,
    target: str,
    options: LearningOptions,
    *,
    folds: int | str,
    unseen: bool,
    inputs: Inputs,
    variant: str | None,
    cluster: Cluster,
    report: str | os.PathLike[str] | None,
) -> cross_validation.Evaluation:
    """Cross-validate over a number of folds, or over the folds that a column gives."""
    field = collection.field_named(target)
    if report:
        check_report(report)
    if inputs != "both" and options.method != "default":
        raise InputError("--inputs applies to the default method only")
    labels = collection.facts.training(field)
    split = folds if isinstance(folds, int) else first_values(collection, folds)
    if isinstance(split, dict) and (untested := len(labels.keys() - split.keys())):
        log.warning("%d labelled pieces have no %s, and are only learned from", untested, folds)
    method: cross_validation.Method
    if options.method != "default" or variant:
        from midikg.steps.methods import other_method

        method = other_method(
            collection,
            options.method,
            precision=options.precision,
            cluster=cluster,
            variant=variant,
        )
    else:
        settings = last_settings(collection)
        space = space_of(collection) if is_embedded(collection, settings, options.seed) else None
        method = cross_validation.DefaultMethod(
            inputs, options.precision, options.closed, cluster.workers, settings, space
        )
    result = cross_validation.evaluate(
        collection.content,
        labels,
        groups=groups_for(collection, field, options.group),
        folds=split,
        method=method,
        unseen=unseen,
        seed=options.seed,
    )
    if ranks := getattr(method, "ranks", None):
        result = replace(result, ranks=asdict(ranks))
    if report:
        write_report(report, collection, field, options.method, result)
    return result


@dataclass(frozen=True)
class LabelledNeighbour:
    path: str
    values: tuple[str, ...]
    similarity: float


@dataclass(frozen=True)
class Explanation:
    """What the model makes of a piece. `known` is its stated or linked value, which wins."""

    target: str
    value: str
    confidence: float
    asserted: bool
    known: tuple[str, ...]
    neighbours: list[LabelledNeighbour]
    reasons: tuple[explanation.Reason, ...]
    against: tuple[explanation.Reason, ...]


def explain(
    collection: Collection, file: str | os.PathLike[str], target: str | None, value: str | None
) -> list[Explanation]:
    """Explain a piece's value for the target, or for every field that has a stored model."""
    models = stored_models(collection)
    if target:
        field = collection.field_named(target)
        models = {field: models[field]} if field in models else {}
    if not models:
        command = f"midikg complete --target {target or 'NAME'}"
        raise ProjectError(f"there is no stored model to explain; run `{command}`")
    features = space_of(collection).features(graph_of(collection, file))
    [piece], explanations = features.pieces, []
    for field, model in models.items():
        best = model.predict(features, exclude=collection.facts.rejected(field))[0]
        why = explanation.explain(model, features, piece, value=value or best.value)
        known = collection.facts.known.get(field, {})
        neighbours = [
            LabelledNeighbour(collection.paths[other][0], known[other], similarity)
            for other, similarity in why.neighbours
            if other in known
        ]
        verdict = (field, why.value, best.confidence, best.asserted, known.get(piece, ()))
        explanations.append(Explanation(*verdict, neighbours, why.reasons, why.against))
    return explanations
