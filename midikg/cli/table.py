"""`table` and `audit`: the collection as a catalogue."""

from pathlib import Path
from typing import Annotated

import typer

from midikg.cli import arguments as a
from midikg.cli.output import Format, FormatOption, print_rows, say
from midikg.cli.summaries import count, warn_if_stale

app = typer.Typer()


@app.command()
def table(
    folder: a.Folder,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help=".csv, .tsv, .xlsx or .parquet.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """List all that is known of every file. Edit the result, and give it back as --labels."""
    project = a.open_project(folder)
    if output:
        say(f"Wrote {count(project.write_table(output), 'row')} to {output}.")
    else:
        found = project.table()
        shown = found.fields_only() if form is Format.table else found
        print_rows(shown.columns, shown.rows, form)
    warn_if_stale(project)


@app.command()
def audit(
    folder: a.Folder,
    fields: Annotated[
        list[str] | None, typer.Option("--target", help="A column to check. Default: all.")
    ] = None,
    workers: a.Workers = None,
    form: FormatOption = Format.table,
) -> None:
    """List the labels that are probably wrong, the worst first."""
    project = a.open_project(folder, workers)
    rows = [
        (it.path, it.field, it.value, it.suggested, it.confidence, "; ".join(it.reasons))
        for it in project.audit(*fields or ())
    ]
    columns = ["path", "field", "value", "suggested", "confidence"]
    columns += ["reasons"] * (form is not Format.csv)
    print_rows(columns, (row[: len(columns)] for row in rows), form)
    warn_if_stale(project)
