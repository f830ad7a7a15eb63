"""Learning targets from known values, and predicting them for the other pieces."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from midikg import progress
from midikg.analysis.content import ContentGraph
from midikg.errors import InputError
from midikg.io.workers import Cluster, map_ordered
from midikg.model.claims import Claim, Run
from midikg.model.options import LearningKeywords, LearningOptions
from midikg.predict.classifier import Prediction, TargetModel, TooFewLabelsError, train, unlearnable
from midikg.predict.groups import groups_for
from midikg.predict.space import Space
from midikg.reports import CompleteReport, TargetReport
from midikg.steps.embedding import space_of
from midikg.storage.collection import Collection, Edit, model_origin
from midikg.storage.manifest import ModelEntry
from midikg.version import __version__

_PIECES_PER_TASK = 2000


def complete(
    edit: Edit,
    targets: Sequence[str],
    keywords: LearningKeywords,
    cluster: Cluster,
    *,
    keep_up: bool = False,
) -> CompleteReport:
    """Predict these fields, or with none, every one that has gaps and can be learned.

    With `keep_up`, every other field that has a model is renewed too, with its own options.
    """
    models = edit.manifest.models
    group = (name := keywords.get("group")) and edit.field_named(name)
    others = [name for name in models if keep_up and name not in targets and models[name].options]
    reports, passed_over = [], {}
    for field in [*targets, *others] if targets else edit.fields:
        made, is_named = models.get(field), field in targets
        options = _options_for(edit, field, keywords if is_named or not targets else {}, is_named)
        # A target that was once named is kept up, however unpromising it looks.
        asked = is_named or bool(made and made.asked)
        reason = None if asked else _reason_to_pass_over(edit, field, group)
        if reason is None:
            try:
                with progress.step(f"Learning {field}"):
                    reports.append(_complete_field(edit, field, options, cluster, asked=asked))
                continue
            except TooFewLabelsError as error:
                reason = str(error)
        if is_named or made or field in edit.facts.known or field not in edit.facts.standing:
            passed_over[field] = reason
        # A model from another project does not depend on the labels here.
        if made and made.options:
            edit.drop_model(field)
    return CompleteReport(reports, passed_over)


def _options_for(
    collection: Collection, field: str, keywords: LearningKeywords, is_named: bool
) -> LearningOptions:
    """A target keeps its precision, group and closedness until the user names others."""
    made = collection.manifest.models.get(field)
    options = (made and made.options) or LearningOptions(precision=collection.manifest.precision)
    if is_named:
        options = replace(options, method="default", seed=0)
    return options.given(**keywords)


def learn_again(edit: Edit, fields: Sequence[str], cluster: Cluster) -> None:
    """Make these fields' models anew as they were made before. Their predictions stay."""
    manifest = edit.manifest
    for field in fields:
        made, claims = manifest.models[field], manifest.claims[model_origin(field)]
        manifest.models[field] = replace(made, file=None)
        if made.options and made.options.method == "default":
            with suppress(InputError), progress.step(f"Learning {field}"):
                _complete_field(edit, field, made.options, cluster, asked=made.asked)
                manifest.models[field] = replace(manifest.models[field], inputs=made.inputs)
                manifest.claims[model_origin(field)] = claims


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
    edit: Edit, field: str, options: LearningOptions, cluster: Cluster, *, asked: bool
) -> TargetReport:
    labels, wanted = edit.facts.training(field), missing(edit, field)
    groups = groups_for(edit, field, options.group)
    if options.method == "default":
        if cluster.scheduler:
            features = space_of(edit).features(edit.content_of(list(labels)))
        else:
            features = edit.remember(
                "features",
                (edit.manifest.files, edit.manifest.embedding),
                lambda: space_of(edit).features(edit.content),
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
            predictions = apply_models(edit, space_of(edit), {field: model}, wanted, cluster)[field]
        else:
            predictions = model.predict(features.take(wanted), exclude=edit.facts.rejected(field))
        model.save(path := edit.state.new_path(".model"))
        file, run = path.name, run_of(model, space_of(edit))
    else:
        from midikg.steps.methods import other_method

        method = other_method(edit, options.method, precision=options.precision, cluster=cluster)
        predictions = method(
            edit.content, labels, wanted, groups=groups, unseen=False, seed=options.seed
        )
        summary = {"labelled": len(labels), "note": str(getattr(method, "ranks", "") or "")}
        file, run = None, Run(method.name, method.parameters, options.seed, __version__)
    made = ModelEntry(file, options, edit.training_stamp(field, options.group), asked)
    store(edit, field, predictions, run, made)
    return report_on(field, predictions, summary)


def run_of(model: TargetModel, space: Space) -> Run:
    summary = model.summary
    parameters = summary["parameters"] | {
        "node2vec": space.parameters,
        **{name: summary[name] for name in ("labelled", "accuracy", "threshold")},
    }
    return Run(summary["model"], parameters, summary["seed"], __version__)


def report_on(field: str, made: Sequence[Prediction], summary: Mapping[str, Any]) -> TargetReport:
    predicted, asserted = {p.piece for p in made}, {p.piece for p in made if p.asserted}
    counts = summary["labelled"], len(predicted), len(asserted)
    return TargetReport(field, *counts, summary.get("accuracy"), summary.get("note") or "")


def store(
    edit: Edit, field: str, predictions: Sequence[Prediction], run: Run, made: ModelEntry
) -> None:
    """Replace a field's model and predictions."""
    edit.manifest.models[field] = made
    edit.set_claims(model_origin(field), _claims(field, predictions), run)


def _claims(field: str, predictions: Sequence[Prediction]) -> list[Claim]:
    origin = model_origin(field)
    return [
        Claim(p.piece, field, p.value, "predicted", round(p.confidence, 4), p.asserted, origin)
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
    excluded = {field: collection.facts.rejected(field) for field in models}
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
    files = {name: made.file for name, made in collection.manifest.models.items() if made.file}
    return collection.remember(
        "models",
        files,
        lambda: {name: TargetModel.load(collection.state.path(files[name])) for name in files},
    )


def predict_new(edit: Edit, pieces: Sequence[str], cluster: Cluster) -> CompleteReport:
    """Give new pieces their predictions from the stored models."""
    models = stored_models(edit)
    found = apply_models(edit, space_of(edit), models, pieces, cluster)
    for field, made in found.items():
        origin = model_origin(field)
        claims = edit.claims_of(origin) + _claims(field, made)
        edit.set_claims(origin, claims, edit.manifest.claims[origin].run)
    reports = [report_on(field, made, models[field].summary) for field, made in found.items()]
    # Columns that were never asked for are worth a word only when nothing at all is predicted.
    expected = edit.manifest.models or [
        field
        for field in edit.fields
        if missing(edit, field) and not unlearnable(edit.facts.training(field))
    ]
    without = sorted(set(expected) - models.keys())
    return CompleteReport(
        reports, dict.fromkeys(without, "no model is stored; run `midikg complete`")
    )
