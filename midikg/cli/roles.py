"""The `roles` command: predict, extract, describe, train and evaluate."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from midikg.cli.arguments import Seed, with_encoding_options
from midikg.cli.files import NamedFiles
from midikg.cli.output import Format, FormatOption, print_json, print_rows, say
from midikg.errors import InputError

if TYPE_CHECKING:
    from midikg.predict.roles.evaluation import Evaluation
    from midikg.predict.roles.labels import LabelledFile
    from midikg.predict.roles.model import Classifier

app = typer.Typer()

_PLACE = ("path", "track", "channel")
_ALWAYS = {"files", "table_encoding", "zip_encoding"}
_SETTINGS = {"method", "descriptor_set", "notes_only", "seed"}
# What each use of the command reads, so that an option is never silently ignored.
_OPTIONS_OF = {
    "predicting": {"form", "model", "threshold"},
    "--extract": {"extract", "output", "model", "threshold"},
    "--descriptors": {"descriptors", "raw", "form", "output"},
    "--train": {"train", "output", "group", *_SETTINGS},
    "--evaluate": {"evaluate", "form", "threshold", "group", "folds", *_SETTINGS},
    "--evaluate --model": {"evaluate", "model", "form", "threshold"},
}


@app.command()
@with_encoding_options("table_encoding", "zip_encoding")
def roles(
    context: typer.Context,
    files: Annotated[
        list[str] | None, Argument(metavar="FILE...", help="MIDI files, folders or archives.")
    ] = None,
    form: FormatOption = Format.table,
    model: Annotated[
        str | None, Option(metavar="PATH", help="A model made by --train. Default: shipped.")
    ] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help="The confidence that asserts a role. Default: 0.6.")
    ] = None,
    extract: Annotated[
        str | None, Option(metavar="ROLE", help="Write only the parts with this role to -o.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write.")] = None,
    descriptors: Annotated[
        bool, Option("--descriptors", help="List the paper's 37 descriptors of each part.")
    ] = False,
    raw: Annotated[bool, Option("--raw", help="Do not normalise the descriptors.")] = False,
    train: Annotated[
        list[Path] | None,
        Option(metavar="TABLE", help="Train on path, track, channel and role; write to -o."),
    ] = None,
    evaluate: Annotated[
        list[Path] | None,
        Option(metavar="TABLE", help="Cross-validate on such a table, or test a --model on it."),
    ] = None,
    method: Annotated[str, Option(help="default, or the paper's mlp or knn.")] = "default",
    descriptor_set: Annotated[
        str, Option(help="all, forward, published-mlp, published-knn, or such as TI+P+24.")
    ] = "all",
    notes_only: Annotated[
        bool, Option("--notes-only", help="Learn without programs and the drum channel.")
    ] = False,
    group: Annotated[
        str | None, Option(help="The column whose files stay in one fold. Default: group.")
    ] = None,
    folds: Annotated[int, Option(help="Folds of the cross-validation.")] = 5,
    seed: Seed = 0,
) -> None:
    """Tell which parts are melody, solo, harmony, bass or drums."""
    uses = {
        "--evaluate --model": evaluate and model,
        "--evaluate": evaluate,
        "--train": train,
        "--extract": extract is not None,
        "--descriptors": descriptors,
        "predicting": True,
    }
    use = next(name for name, is_wanted in uses.items() if is_wanted)
    _refuse_unused_options(context, use)
    if not (files or train or evaluate):
        raise InputError("name a MIDI file, or a table with --train or --evaluate")

    from midikg.predict.roles.model import THRESHOLD, load_model, save_model

    files = files or []
    threshold = THRESHOLD if threshold is None else threshold
    classifier = None if model in (None, "shipped") else load_model(str(model))
    if tables := train or evaluate:
        from midikg.predict.roles import evaluation, learning

        settings = learning.Settings(method, descriptor_set, notes_only, seed)
        if train:
            # The tables' own folders are where the files lie, unless others are named.
            target = _target(
                output, use, NamedFiles([*files, *(str(t.parent) for t in tables)]), tables
            )
            trained = learning.train(_labelled(tables, files, group), settings)
            save_model(trained, target)
            say(f"Trained on {trained.parameters['training_parts']:,} parts; wrote {target}")
        else:
            labelled = _labelled(tables, files, group)
            _print_evaluation(
                evaluation.evaluate_model(labelled, classifier, threshold=threshold)
                if model
                else evaluation.evaluate(labelled, settings, folds=folds, threshold=threshold),
                form,
            )
        return
    batch = NamedFiles(files)
    if extract is not None:
        _extract(batch, extract, classifier, threshold, _target(output, use, batch, [model]))
    elif descriptors:
        _describe(batch, raw, form, output and _target(output, use, batch))
    else:
        _predict(batch, classifier, threshold, form)
    batch.exit_if_refused()


def _refuse_unused_options(context: typer.Context, use: str) -> None:
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if source and source.name != "DEFAULT" and option.name not in {*_ALWAYS, *_OPTIONS_OF[use]}:
            others = (name for name, read in _OPTIONS_OF.items() if option.name in read)
            raise InputError(
                f"{option.opts[0]} does not go with {use}; it goes with {', '.join(others)}"
            )


def _target(
    output: Path | None, use: str, batch: NamedFiles, others: Sequence[Path | str | None] = ()
) -> Path:
    if output is None:
        raise InputError(f"{use} needs a file to write: add -o PATH")
    batch.check_output(output, others)
    return output


def _labelled(tables: list[Path], midi: list[str], group: str | None) -> "list[LabelledFile]":
    from midikg.predict.roles.labels import read_labelled_files

    return [file for table in tables for file in read_labelled_files(table, midi, group=group)]


def _predict(batch: NamedFiles, model: "Classifier | None", threshold: float, form: Format) -> None:
    from midikg.predict.roles.model import predict_roles

    columns = (*_PLACE, "role", "confidence", *(() if form is Format.csv else ("asserted",)))
    rows = (
        (path, *astuple(part))[: len(columns)]
        for path, score in batch
        for part in predict_roles(score, model, threshold=threshold)
    )
    print_rows(columns, rows, form)


def _extract(
    batch: NamedFiles, role: str, model: "Classifier | None", threshold: float, target: Path
) -> None:
    from itertools import islice

    from midikg.io.atomic import writing
    from midikg.predict.roles.extraction import extract_role

    scores = [score for _, score in islice(batch, 2)]
    batch.exit_if_refused()
    if len(scores) != 1:
        raise InputError("--extract takes one MIDI file at a time")
    data = extract_role(scores[0], role, model, threshold=threshold)
    with writing(target) as stream:
        stream.write(data)


def _describe(batch: NamedFiles, raw: bool, form: Format, target: Path | None) -> None:
    from midikg.io.tables import write_table
    from midikg.predict.roles.chords import part_places
    from midikg.predict.roles.descriptors import DESCRIPTORS, describe_parts

    def rows() -> Iterator[tuple[object, ...]]:
        for path, score in batch:
            described = describe_parts(score, normalised=not raw).tolist()
            for place, values in zip(part_places(score), described, strict=True):
                yield path, *place, *values

    if target:
        write_table(target, (*_PLACE, *DESCRIPTORS), rows())
    else:
        print_rows((*_PLACE, *DESCRIPTORS), rows(), form)


def _print_evaluation(result: "Evaluation", form: Format) -> None:
    if form is Format.json:
        print_json(asdict(result))
        return
    if form is Format.table:
        say(f"{result.parts:,} labelled parts in {result.files:,} files")
        shares = {
            "accuracy": result.accuracy,
            "macro-F1": result.macro_f1,
            "melody ranked first": result.melody_first,
            "asserted": result.coverage,
            "right when asserted": result.asserted_accuracy,
        }
        for name, share in shares.items():
            if share is not None:
                say(f"{name:<20} {share:.1%}")
        say()
        say("Confusion matrix: a row for each label, a column for each prediction")
    rows = ((role, *result.confusion[role].values(), f1) for role, f1 in result.f1.items())
    print_rows(("labelled", *result.confusion, "f1"), rows, form)
