"""Learning targets from known values, and predicting them for the other pieces."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from midikg import progress
from midikg.analysis.content import ContentGraph
from midikg.errors import InputError
from midikg.io.workers import Cluster, map_ordered
from midikg.mappings.facts import Predicted
from midikg.mappings.statements import Run
from midikg.predict.classifier import Prediction, TargetModel, TooFewLabelsError, train, unlearnable
from midikg.predict.space import Space
from midikg.reports import CompleteReport, TargetReport
from midikg.steps.collection import Collection, Edit
from midikg.steps.groups import groups_for
from midikg.steps.models import drop_model
from midikg.steps.options import Options
from midikg.steps.summary import training_inputs
from midikg.version import __version__

_PIECES_PER_TASK = 2000


def complete(
    edit: Edit, targets: Sequence[str], options: Options, cluster: Cluster
) -> CompleteReport:
    """Predict the targets, or with none named, every column that has gaps and can be learned."""
    fields = list(dict.fromkeys(map(edit.field_named, targets)))
    group = options.group and edit.field_named(options.group)
    reports, passed_over = [], {}
    for field in fields or edit.fields:
        made = edit.state.value("models", {}).get(field, {})
        # A target that was once named is kept up, however unpromising it looks.
        asked = bool(fields or made.get("asked"))
        reason = None if asked else _reason_to_pass_over(edit, field, group)
        if reason is None:
            try:
                with progress.step(f"Learning {field}"):
                    reports.append(_complete_field(edit, field, options, cluster, asked=asked))
                continue
            except TooFewLabelsError as error:
                reason = str(error)
        passed_over[field] = reason
        # A model from another project does not depend on the labels here.
        if made.get("inputs"):
            drop_model(edit, field)
    return CompleteReport(reports, passed_over)


def learn_again(edit: Edit, fields: Sequence[str], cluster: Cluster) -> None:
    """Make these fields' models anew as they were made before, if the labels still allow it."""
    for field in fields:
        made = edit.state.value("models")[field]
        with suppress(InputError), progress.step(f"Learning {field}"):
            _complete_field(edit, field, Options(**made["options"]), cluster, asked=made["asked"])


def _reason_to_pass_over(collection: Collection, field: str, group: str | None) -> str | None:
    if field == group:
        return "it is the grouping column"
    if not missing(collection, field):
        return "it has no gaps"
    return unlearnable(collection.facts.training(field)) or _one_composer_only(collection, field)


def _one_composer_only(collection: Collection, field: str) -> str | None:
    """A catalogue of Bach's works would teach that every piece by Chopin is a cantata."""
    facts = collection.facts
    composers = facts.known.get("composer", {})
    taught = {composers.get(piece) for piece in facts.training(field)} - {None}
    if field in facts.stated or len(taught) != 1:
        return None
    gaps = missing(collection, field)
    if 2 * sum(composers.get(piece) in taught for piece in gaps) >= len(gaps):
        return None
    return "only one composer's pieces have it, from links; --target predicts it all the same"


def missing(collection: Collection, field: str) -> list[str]:
    known = collection.facts.known.get(field, ())
    return [piece for piece in collection.paths if piece not in known]


def _complete_field(
    edit: Edit, field: str, options: Options, cluster: Cluster, *, asked: bool
) -> TargetReport:
    labels, wanted = edit.facts.training(field), missing(edit, field)
    groups = groups_for(edit, field, options.group)
    if options.method == "default":
        if cluster.scheduler:
            features = edit.space.features(edit.content_of(list(labels)))
        else:
            features = edit.remember(
                "features", ("content", "space"), lambda: edit.space.features(edit.content)
            )
        model = train(
            features,
            labels,
            groups=groups,
            precision=options.precision,
            closed=options.closed,
            seed=options.seed,
        )
        summary = model.summary
        if not (asked or summary["beats_baseline"]):
            raise TooFewLabelsError(
                f"the music does not predict it ({summary['accuracy']:.0%} right, against "
                f"{summary['majority_baseline']:.0%} for its commonest value)"
            )
        if cluster.scheduler:
            predictions = apply_models(edit, edit.space, {field: model}, wanted, cluster)[field]
        else:
            predictions = model.predict(features.take(wanted), exclude=rejections(edit, field))
        model.save(path := edit.state.new_path(".model"))
        edit.state.put_files(f"model/{field}", [path])
        run = run_of(model, edit.space)
    else:
        from midikg.steps.methods import other_method

        method = other_method(edit, options.method, precision=options.precision, cluster=cluster)
        predictions = method(
            edit.content, labels, wanted, groups=groups, unseen=False, seed=options.seed
        )
        summary = {"labelled": len(labels), "note": str(getattr(method, "ranks", "") or "")}
        edit.state.put_files(f"model/{field}", [])
        run = Run(method.name, method.parameters, options.seed, __version__)
    inputs = training_inputs(edit, field, options.group)
    store(edit, field, predictions, run, inputs=inputs, options=asdict(options), asked=asked)
    return report_on(field, predictions, summary)


def run_of(model: TargetModel, space: Space) -> Run:
    summary = model.summary
    parameters = summary["parameters"] | {
        "node2vec": space.parameters,
        **{name: summary[name] for name in ("labelled", "accuracy", "threshold")},
    }
    return Run(summary["model"], parameters, summary["seed"], __version__)


def rejections(collection: Collection, field: str) -> dict[str, set[str]]:
    rejected = defaultdict(set)
    for decision in collection.decisions:
        if decision.field == field and decision.verdict == "rejected":
            rejected[decision.piece].add(collection.facts.spelling(field, decision.value))
    return dict(rejected)


def report_on(field: str, made: Sequence[Prediction], summary: Mapping[str, Any]) -> TargetReport:
    predicted, asserted = {p.piece for p in made}, {p.piece for p in made if p.asserted}
    counts = summary["labelled"], len(predicted), len(asserted)
    return TargetReport(field, *counts, summary.get("accuracy"), summary.get("note") or "")


def store(
    edit: Edit, field: str, predictions: Sequence[Prediction], run: Run, **training: object
) -> None:
    """Replace a field's predictions. A model that was learned elsewhere has no `training`."""
    others = [p for p in edit.stored_predictions if p.field != field]
    edit.state.put_rows("predictions", others + _rows(edit, field, predictions))
    made = {field: {"run": asdict(run), **training}}
    edit.state.put_value("models", edit.state.value("models", {}) | made)


def _rows(edit: Edit, field: str, predictions: Sequence[Prediction]) -> list[Predicted]:
    spelling = edit.facts.spelling
    return [
        Predicted(p.piece, field, spelling(field, p.value), round(p.confidence, 4), p.asserted)
        for p in predictions
    ]


def apply_models(
    collection: Collection,
    space: Space,
    models: Mapping[str, TargetModel],
    pieces: Sequence[str],
    cluster: Cluster,
) -> dict[str, list[Prediction]]:
    """Predict each field for those of `pieces` that lack it, without training anything."""
    known = collection.facts.known
    tasks = (
        collection.content_of(pieces[start : start + _PIECES_PER_TASK])
        for start in range(0, len(pieces), _PIECES_PER_TASK)
    )
    excluded = {field: rejections(collection, field) for field in models}
    found: dict[str, list[Prediction]] = {field: [] for field in models}
    for batch in map_ordered(partial(_predict, space, models, excluded), tasks, cluster):
        for field, predictions in batch.items():
            found[field] += (p for p in predictions if p.piece not in known.get(field, ()))
    return found


def _predict(
    space: Space,
    models: Mapping[str, TargetModel],
    excluded: Mapping[str, Mapping[str, set[str]]],
    graph: ContentGraph,
) -> dict[str, list[Prediction]]:
    features = space.features(graph)
    return {
        field: model.predict(features, exclude=excluded[field]) for field, model in models.items()
    }


def stored_models(collection: Collection) -> dict[str, TargetModel]:
    state = collection.state
    return {
        field: TargetModel.load(state.files(f"model/{field}")[0]) for field in state.keys("model/")
    }


def predict_new(edit: Edit, pieces: Sequence[str], cluster: Cluster) -> CompleteReport:
    """Give new pieces their predictions from the stored models."""
    models = stored_models(edit)
    found = apply_models(edit, edit.space, models, pieces, cluster)
    rows = [row for field, made in found.items() for row in _rows(edit, field, made)]
    edit.state.put_rows("predictions", edit.stored_predictions + rows)
    reports = [report_on(field, made, models[field].summary) for field, made in found.items()]
    # Columns that were never asked for are worth a word only when nothing at all is predicted.
    expected = edit.runs or [
        field
        for field in edit.fields
        if missing(edit, field) and not unlearnable(edit.facts.training(field))
    ]
    without = sorted(set(expected) - models.keys())
    return CompleteReport(
        reports, dict.fromkeys(without, "no model is stored; run `midikg complete`")
    )
