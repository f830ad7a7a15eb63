"""The commands on versions of one work."""

from typing import Annotated

import typer

from midikg.cli import arguments as a
from midikg.cli.output import Format, FormatOption, print_records, print_rows

app = typer.Typer()


@app.command()
def versions(
    folder: a.Folder,
    file: Annotated[
        str | None, typer.Argument(help="A path within the project, or a MIDI file on disk.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """List groups of versions, or what shares music with a file."""
    project = a.open_project(folder)
    print_records(project.version_groups() if file is None else project.versions(file), form)


@app.command()
def folds(
    folder: a.Folder,
    count: Annotated[int, typer.Option("--folds", min=2, help="How many folds to make.")] = 5,
    group: Annotated[
        str | None, typer.Option(help="A column whose pieces also stay in one fold.")
    ] = None,
    seed: a.Seed = 0,
    form: FormatOption = Format.table,
) -> None:
    """Split the files into folds that share no music."""
    rows = a.open_project(folder).folds(count, group=group, seed=seed)
    # The table can be read back as labels, of which the piece's IRI would be a useless one.
    print_rows(("path", "fold", "group"), [(row.path, row.fold, row.group) for row in rows], form)


@app.command()
def similar(
    folder: a.Folder,
    file: a.File,
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many to list.")] = 10,
    form: FormatOption = Format.table,
) -> None:
    """Find the pieces most like a file, its versions first."""
    found = a.open_project(folder).similar(file, count)
    print_rows(
        ("path", "similarity", "version"), [(n.path, n.similarity, n.version) for n in found], form
    )
