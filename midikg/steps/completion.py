"""Learning targets from known values, and predicting them for the other pieces."""

from collections.abc import Container, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from midikg import progress
from midikg.errors import InputError
from midikg.io.workers import Cluster
from midikg.model.claims import Claim, PieceId, Run
from midikg.model.digests import digest
from midikg.model.fields import TAUGHT_FIELDS
from midikg.model.methods import DEFAULT_METHOD
from midikg.model.options import LearningKeywords, LearningOptions
from midikg.model.resolver import LEAST_SUGGESTED
from midikg.predict.classifier import NAME, TargetModel, train
from midikg.predict.groups import groups_for
from midikg.predict.opinions import Guess, Reliability
from midikg.predict.targets import TooFewLabelsError, group_numbers, unlearnable
from midikg.reports import CompleteReport, TargetReport
from midikg.steps.embedding import features_of
from midikg.steps.weighing import weigh_evidence
from midikg.storage.collection import Collection, model_origin
from midikg.storage.edit import Edit
from midikg.storage.manifest import ModelEntry
from midikg.version import __version__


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
    for field in [*targets, *others] if targets else _every_field(edit):
        made, is_named = models.get(field), field in targets
        options = _options_for(edit, field, keywords if is_named or not targets else {}, is_named)
        # A target that was once named is kept up, however unpromising it looks.
        asked = is_named or bool(made and made.asked)
        reason = None if asked else _reason_to_pass_over(edit, field, group, options.evidence)
        if reason is None:
            try:
                with progress.step(f"Learning {field}"):
                    reports.append(_complete_field(edit, field, options, cluster, asked=asked))
                continue
            except TooFewLabelsError as error:
                reason = str(error)
        if is_named or made or field in edit.columns or field in edit.source_facts.known:
            passed_over[field] = reason
        # A model from another project does not depend on the labels here.
        if made and made.options:
            edit.drop_model(field)
    return CompleteReport(as_weighed(edit, reports), passed_over)


def _every_field(collection: Collection) -> list[str]:
    return sorted({*collection.fields, *filter(collection.source_facts.read, TAUGHT_FIELDS)})


def as_weighed(
    edit: Edit, reports: Sequence[TargetReport], pieces: Set[PieceId] | None = None
) -> list[TargetReport]:
    """Join the music with the other evidence, and count the result for these pieces, or for all."""
    weigh_evidence(edit, with_decisions=True)
    counted = []
    for report in reports:
        cells = edit.facts.standing.get(report.target, {})
        best = [claims[0] for piece, claims in cells.items() if pieces is None or piece in pieces]
        expected = round(fmean(it.confidence for it in best), 4) if best else None
        asserted = sum(it.asserted for it in best)
        counted.append(
            replace(
                report,
                predicted=len(best),
                asserted=asserted,
                note="" if asserted and report.note.endswith("is asserted") else report.note,
                expected_accuracy=expected,
            )
        )
    return counted


def _options_for(
    collection: Collection, field: str, keywords: LearningKeywords, is_named: bool
) -> LearningOptions:
    """A target keeps its precision, group, closedness and evidence until the user names others."""
    made = collection.manifest.models.get(field)
    options = (made and made.options) or collection.manifest.learning
    if is_named:
        options = replace(options, method=DEFAULT_METHOD, seed=0)
    return options.given(**keywords)


def learn_again(edit: Edit, fields: Sequence[str], cluster: Cluster) -> None:
    """Make these fields' models anew as they were made before. Their predictions stay."""
    manifest = edit.manifest
    for field in fields:
        made, claims = manifest.models[field], manifest.claims[model_origin(field)]
        manifest.models[field] = replace(made, file=None)
        if made.options and made.options.method == DEFAULT_METHOD:
            with suppress(InputError), progress.step(f"Learning {field}"):
                _complete_field(edit, field, made.options, cluster, asked=made.asked)
                manifest.models[field] = replace(manifest.models[field], inputs=made.inputs)
                manifest.claims[model_origin(field)] = claims


def _reason_to_pass_over(
    collection: Collection, field: str, group: str | None, evidence: str
) -> str | None:
    if field == group:
        return "it is the grouping column"
    if not missing(collection, field):
        return "it has no gaps"
    return unlearnable(field, collection.teaching(field, evidence)) or _one_composer_only(
        collection, field
    )


def _one_composer_only(collection: Collection, field: str) -> str | None:
    """A catalogue of Bach's works would teach that every piece by Chopin is a cantata."""
    facts = collection.source_facts
    composers = facts.known.get("composer", {})
    taught = {composers.get(piece) for piece in facts.training(field)} - {None}
    if field in facts.stated or len(taught) != 1:
        return None
    gaps = missing(collection, field)
    if 2 * sum(composers.get(piece) in taught for piece in gaps) >= len(gaps):
        return None
    return "only one composer's pieces have it, from links; --target predicts it all the same"


def missing(collection: Collection, field: str, taught: Container[PieceId] = ()) -> list[str]:
    known = collection.source_facts.known.get(field, ())
    return [piece for piece in collection.paths if piece not in known and piece not in taught]


def learn(
    collection: Collection, field: str, options: LearningOptions, cluster: Cluster
) -> tuple[TargetModel, str]:
    """Return a field's model, with an `opinion` on every piece, and a name for what it is made of.

    The stored model is returned if it was made of the same. Nothing is stored.
    """
    manifest, labels = collection.manifest, collection.teaching(field, options.evidence)
    wanted, groups = (
        missing(collection, field, labels),
        groups_for(collection, field, options.group),
    )
    numbers = group_numbers(list(collection.paths), groups).tolist()
    request = digest(__version__, labels, wanted, numbers, options, manifest.embedding)
    # A model is kept only as long as the vectors that it was made with.
    if (model := stored_models(collection).get(field)) and manifest.models[
        field
    ].request == request:
        return model, request
    features, earlier = features_of(collection), model.solved if model else None
    return train(
        features, labels, wanted, groups=groups, options=options, cluster=cluster, earlier=earlier
    ), request


def _complete_field(
    edit: Edit, field: str, options: LearningOptions, cluster: Cluster, *, asked: bool
) -> TargetReport:
    made = ModelEntry(None, options, edit.training_stamp(field, options), asked)
    labels = edit.teaching(field, options.evidence)
    wanted, record = missing(edit, field, labels), None
    if options.method == DEFAULT_METHOD:
        model, request = learn(edit, field, options, cluster)
        if not asked:
            _check_worth(model.record)
        guesses = list(model.guesses(wanted, edit.source_facts.rejected(field)))
        earlier = edit.manifest.models.get(field)
        file = earlier.file if earlier and earlier.request == request else None
        made = replace(made, file=file or _save(edit, model), request=request)
        run, record = run_of(model), model.record
    else:
        from midikg.predict.methods import ScoredMethod
        from midikg.steps.methods import default_method, scorer_for

        scorer = scorer_for(edit, options.method, None, cluster)
        assert scorer
        method = ScoredMethod(scorer, default_method(edit, options, cluster))
        groups = groups_for(edit, field, options.group)
        guesses = method(labels, wanted, groups=groups, unseen=False)
        if method.record:
            if not asked:
                _check_worth(method.record)
            note = str(getattr(scorer, "ranks", None) or method.record.note)
            record = replace(method.record, labelled=len(labels), note=note)
        parameters = scorer.parameters | {"precision": options.precision, "closed": options.closed}
        run = Run(scorer.name, parameters, options.seed, __version__)
    store(edit, field, guesses, run, made)
    if record is None:
        return TargetReport(field, len(labels), 0, 0, None, "")
    return report_on(field, record)


def _check_worth(record: Reliability) -> None:
    """Refuse a target that nobody named, if its guesses would be mostly noise."""
    if not record.beats_baseline or (record.accuracy < LEAST_SUGGESTED and not record.coverage):
        raise TooFewLabelsError(
            f"the music does not predict it ({record.accuracy:.0%} right, against "
            f"{record.majority_baseline:.0%} for its commonest value)"
        )


def _save(edit: Edit, model: TargetModel) -> str:
    model.save(path := edit.state.new_path(".model"))
    return path.name


def run_of(model: TargetModel) -> Run:
    options, record, threshold = model.options, model.record, model.calibration.threshold
    parameters = {
        "precision": options.precision,
        "closed": options.closed,
        "labelled": record.labelled,
        "accuracy": record.accuracy,
        "threshold": threshold if record.coverage else None,
    }
    return Run(NAME, parameters, options.seed, __version__)


def report_on(field: str, record: Reliability) -> TargetReport:
    """Describe a model. What it predicts is counted by `as_weighed`."""
    return TargetReport(field, record.labelled, 0, 0, record.accuracy, record.note)


def store(edit: Edit, field: str, predictions: Sequence[Guess], run: Run, made: ModelEntry) -> None:
    """Replace a field's model and predictions."""
    edit.manifest.models[field] = made
    edit.set_claims(model_origin(field), as_claims(field, predictions), run)


def as_claims(field: str, predictions: Sequence[Guess]) -> list[Claim]:
    origin = model_origin(field)
    return [
        Claim(p.piece, field, p.value, "predicted", round(p.confidence, 4), p.asserted, origin)
        for p in predictions
    ]


def stored_models(collection: Collection) -> dict[str, TargetModel]:
    files = {name: made.file for name, made in collection.manifest.models.items() if made.file}
    return collection.remember(
        "models",
        files,
        lambda: {name: TargetModel.load(collection.state.path(files[name])) for name in files},
    )


def forget(edit: Edit, pieces: Set[PieceId]) -> None:
    """Take pieces and their labels out of the stored models."""
    for field, model in stored_models(edit).items():
        if not pieces.isdisjoint(model.rows):
            left = model.without(pieces)
            file = _save(edit, left) if len(left.targets.values) > 1 else None
            edit.manifest.models[field] = replace(edit.manifest.models[field], file=file)


def predict_new(edit: Edit, pieces: Sequence[str], cluster: Cluster) -> CompleteReport:
    """Give new pieces their predictions from the stored models."""
    manifest, models, reports = edit.manifest, stored_models(edit), []
    features = features_of(edit)
    for field, model in models.items():
        wanted = sorted(set(pieces) - edit.source_facts.known.get(field, {}).keys())
        groups, origin = groups_for(edit, field, model.options.group), model_origin(field)
        wider = model.asked_about(wanted, features, groups, cluster)
        guesses = list(wider.guesses(wanted, edit.source_facts.rejected(field)))
        manifest.models[field] = replace(manifest.models[field], file=_save(edit, wider))
        claims = edit.claims_of(origin) + as_claims(field, guesses)
        edit.set_claims(origin, claims, manifest.claims[origin].run)
        reports.append(report_on(field, model.record))
    # Columns that were never asked for are worth a word only when nothing at all is predicted.
    expected = edit.manifest.models or [
        field
        for field in edit.fields
        if missing(edit, field) and not unlearnable(field, edit.facts.training(field))
    ]
    without = sorted(set(expected) - models.keys())
    return CompleteReport(
        as_weighed(edit, reports, set(pieces)),
        dict.fromkeys(without, "no model is stored; run `midikg complete`"),
    )
