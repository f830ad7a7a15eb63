"""The commands that show how good the predictions are, and why they were made."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

from midikg.cli import arguments as a
from midikg.cli.output import Format, FormatOption, print_json, print_rows, say
from midikg.cli.summaries import warn_if_stale
from midikg.model.options import LearningKeywords

app = typer.Typer()


class Inputs(StrEnum):
    both = "both"
    vector = "vector"
    edges = "edges"


class ExplanationFormat(StrEnum):
    table = "table"
    json = "json"


@app.command()
@a.with_learning_options
def evaluate(
    folder: a.Folder,
    target: Annotated[str, typer.Option(help="The column to predict.")],
    folds: Annotated[
        str, typer.Option(metavar="COLUMN", help="The column of folds, or how many to make.")
    ] = "5",
    variant: Annotated[
        str | None, typer.Option(help="An ablation of the paper's method, such as notes.")
    ] = None,
    inputs: Annotated[Inputs, typer.Option(help="What the default method sees.")] = Inputs.both,
    unseen: Annotated[
        bool, typer.Option("--unseen", help="Keep test pieces out of the embedding too.")
    ] = False,
    vectors: Annotated[
        Path | None, typer.Option(help="Score your own vectors, named by IRI, MD5 or path.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Also write this HTML page.")] = None,
    workers: a.Workers = None,
    form: FormatOption = Format.table,
    **learning: Unpack[LearningKeywords],
) -> None:
    """Measure how well a target is predicted, by cross-validation."""
    result = a.open_project(folder, workers).evaluate(
        target,
        folds=int(folds) if folds.isdecimal() else folds,
        variant=variant,
        inputs=inputs.value,
        unseen=unseen,
        vectors=vectors,
        report=report,
        **learning,
    )
    figures = result.to_dict()
    if form is Format.json:
        print_json({"target": target, "method": learning.get("method") or "default"} | figures)
    elif form is Format.csv:
        single = {
            name: value for name, value in figures.items() if not isinstance(value, list | dict)
        }
        print_rows(list(single), [list(single.values())], form)
    else:
        _print_figures(target, figures)


def _print_figures(target: str, figures: dict[str, Any]) -> None:
    say(f"{target}: {figures['pieces']:,} pieces in {len(figures['folds'])} folds")
    say(f"Accuracy           {figures['accuracy']:.1%} ± {figures['accuracy_std']:.1%}")
    say(f"Macro-F1           {figures['macro_f1']:.1%} ± {figures['macro_f1_std']:.1%}")
    say(f"Majority baseline  {figures['majority_baseline']:.1%}")
    say(f"Calibration error  {figures['calibration_error']:.3f}")
    right = f", {figures['asserted_precision']:.1%} of them right" if figures["coverage"] else ""
    say(f"Asserted           {figures['coverage']:.1%} of pieces{right}")
    if ranks := figures["ranks"]:
        hits = ", ".join(f"Hits@{k} {ranks[f'hits_at_{k}']:.3f}" for k in (1, 3, 10))
        say(f"Filtered ranks     MRR {ranks['mrr']:.3f}, {hits}")
    if curve := figures["precision_coverage"]:
        say()
        print_rows(list(curve[0]), [list(point.values()) for point in curve[1::2] or curve])


@app.command()
def explain(
    folder: a.Folder,
    file: a.File,
    target: Annotated[str | None, typer.Option(help="Only this column.")] = None,
    value: Annotated[str | None, typer.Option(help="Make the case for this value.")] = None,
    form: Annotated[
        ExplanationFormat, typer.Option("--format", case_sensitive=False, help="Output form.")
    ] = ExplanationFormat.table,
) -> None:
    """Show why a piece gets its predicted values."""
    project = a.open_project(folder)
    explanations = project.explain(file, target, value=value)
    warn_if_stale(project)
    if form is ExplanationFormat.json:
        return print_json([asdict(why) for why in explanations])
    for why in explanations:
        standing = "asserted" if why.asserted else "a suggestion"
        if why.known:
            standing = f"judged without its label, which is {' | '.join(why.known)}"
        say(f"{why.target}: {why.value}, confidence {why.confidence:.2f} ({standing})")
        chances = ", ".join(f"{it.value} {it.confidence:.2f}" for it in why.candidates)
        if why.familiar:
            say(f"Candidates: {chances}.")
        else:
            say(f"It may have none of the labelled values. If it has one: {chances}.")
        say()
        nearest = [(n.path, " | ".join(n.values), n.similarity) for n in why.neighbours]
        print_rows(("nearest labelled pieces", why.target, "similarity"), nearest)
        for heading, reasons in ((f"for {why.value}", why.reasons), ("against", why.against)):
            say()
            print_rows(("weight", heading), [(reason.weight, reason.label) for reason in reasons])
        say()
