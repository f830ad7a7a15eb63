"""The commands that change a project."""

import shlex
from pathlib import Path
from typing import Annotated, Unpack

import typer

from midikg.cli import arguments as a
from midikg.cli.output import say
from midikg.cli.summaries import count, print_build, print_completion, warn_if_stale
from midikg.errors import InputError
from midikg.model.options import LearningKeywords

app = typer.Typer()
_PATHS_LISTED = 10
_MIDI = typer.Argument(metavar="MIDI...", help="Files, folders, or zip and tar archives.")
Patterns = Annotated[
    list[str] | None,
    typer.Option("--pattern", help='What the paths say, as labels: "{artist}/{title}".'),
]
BigLayers = Annotated[
    list[str], typer.Argument(metavar="LAYER...", help="notes, motifs, chords, events or standard.")
]


@app.command()
@a.with_encoding_options("table_encoding", "zip_encoding")
@a.with_learning_options
def build(
    folder: a.Folder,
    midi: Annotated[list[Path], _MIDI],
    labels: a.Labels = None,
    patterns: Patterns = None,
    catalogues: a.Catalogues = None,
    targets: a.Targets = None,
    strict: a.Strict = False,
    encoding: a.Encoding = None,
    title: a.Title = None,
    licence: a.Licence = None,
    publisher: a.Publisher = None,
    base: a.Base = None,
    workers: a.Workers = None,
    scheduler: a.Scheduler = None,
    **learning: Unpack[LearningKeywords],
) -> None:
    """Make or update a project: add, link, embed and complete."""
    project = a.open_project(folder, workers, scheduler)
    report = project.build(
        *midi,
        labels=labels or (),
        pattern=patterns or (),
        catalogues=catalogues or (),
        targets=targets or (),
        strict=strict,
        encoding=encoding,
        title=title,
        licence=licence,
        publisher=publisher,
        base=base,
        **learning,
    )
    print_build(report, replaced=True)
    warn_if_stale(project)
    say()
    say(f"Try: midikg table {shlex.quote(str(folder))} -o table.xlsx")


@app.command()
@a.with_encoding_options("table_encoding", "zip_encoding")
def add(
    folder: a.Folder,
    midi: Annotated[list[Path] | None, _MIDI] = None,
    labels: a.Labels = None,
    patterns: Patterns = None,
    strict: a.Strict = False,
    encoding: a.Encoding = None,
    workers: a.Workers = None,
    scheduler: a.Scheduler = None,
) -> None:
    """Add files or labels, and predict with the stored models."""
    if scheduler and not midi:
        raise InputError("--scheduler is for the work on MIDI files, and none is named")
    project = a.open_project(folder, workers, scheduler)
    report = project.add(
        *midi or (), labels=labels or (), pattern=patterns or (), strict=strict, encoding=encoding
    )
    print_build(report, replaced=False)
    warn_if_stale(project)


@app.command()
@a.with_learning_options
def complete(
    folder: a.Folder,
    targets: a.Targets = None,
    model: Annotated[
        Path | None, typer.Option(help="Apply a file from `save-model`, and train nothing.")
    ] = None,
    workers: a.Workers = None,
    scheduler: a.Scheduler = None,
    **learning: Unpack[LearningKeywords],
) -> None:
    """Learn from the known values and predict the missing ones."""
    project = a.open_project(folder, workers, scheduler)
    if model and (targets or any(learning.values())):
        raise InputError("--model applies the saved targets and thresholds; drop the other options")
    if scheduler and (method := learning.get("method") or "default") != "default":
        raise InputError(f"--scheduler is for the default method; {method} runs on this machine")
    report = project.apply_model(model) if model else project.complete(*targets or (), **learning)
    print_completion(report)
    if not report.targets and not report.passed_over:
        say("There is nothing to learn from; add labels with `midikg add PROJECT --labels TABLE`.")
    warn_if_stale(project)
    if targets and report.passed_over:
        raise typer.Exit(1)


@app.command()
def save_model(folder: a.Folder, output: a.Output) -> None:
    """Save the models, for `complete --model` on another project."""
    say(f"Saved the models of {', '.join(a.open_project(folder).save_model(output))} to {output}.")


@app.command()
def remove(
    folder: a.Folder,
    files: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files or folders, or a piece's MD5.")
    ],
) -> None:
    """Remove files. A piece goes with its last path, as do its labels, links and predictions."""
    project = a.open_project(folder)
    paths = project.remove(*files)
    listed = ", ".join(paths[:_PATHS_LISTED]) + ", …" * (len(paths) > _PATHS_LISTED)
    left = count(project.info().pieces, "piece")
    say(f"Removed {count(len(paths), 'file')}: {listed}. The project has {left}.")
    warn_if_stale(project)


@app.command()
def load(folder: a.Folder, layers: BigLayers) -> None:
    """Put a big layer into the store, so that queries can use it."""
    project = a.open_project(folder)
    project.load(*layers)
    say(f"Loaded layers: {', '.join(project.layers())}.")


@app.command()
def unload(folder: a.Folder, layers: BigLayers) -> None:
    """Take a big layer out of the store. Nothing is lost."""
    project = a.open_project(folder)
    project.unload(*layers)
    say(f"Loaded layers: {', '.join(project.layers())}.")
