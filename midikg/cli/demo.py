"""`midikg demo`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from midikg.cli import arguments as a
from midikg.cli.output import print_rows, say
from midikg.cli.summaries import print_build

if TYPE_CHECKING:
    from midikg.demo.run import Demo, Stage
    from midikg.reports import BuildReport

app = typer.Typer()
_STAGED = """\
The music, its titles and its composers are real: they are from music21's corpus. The rest is staged
to look like a download from the old web. The demo named the files, wrote credits into some, made up
their sequencers, stripped others bare, and added copies in another key and tempo. It also brings a
small catalogue of works. truth.csv has the answers, and midikg is not shown it."""
_SHOWN_ONE_IN = 6


@app.command()
def demo(
    folder: Annotated[
        Path, typer.Argument(help="Where to leave the music, the tables and the projects.")
    ] = Path("demo"),
    workers: a.Workers = None,
) -> None:
    """Turn badly named example files into a scored catalogue."""
    from midikg.demo.run import run_demo

    result = run_demo(folder, workers)
    print(_STAGED)

    _heading("1. With no labels: midikg build no-labels.kg midi --catalogue catalogue.ttl")
    _print_build(result.unlabelled.report)
    _heading("2. Some rows of: midikg table no-labels.kg")
    _print_some_rows(result)
    _heading("3. That table against the truth")
    _print_score(result.unlabelled, "title", "composer", "sequencer")
    _print_copies(result)
    say("These credits are tidy, and the styles lie centuries apart: expect less of real files.")

    _heading("4. With half of the genres: midikg build music.kg … --labels labels.csv")
    _print_build(result.labelled.report)
    say()
    _print_score(result.labelled, "genre")

    _heading(f"All of it is in {folder}. Try next:")
    project, table, query, turtle = (
        shlex.quote(str(folder / it)) for it in ("music.kg", "table.xlsx", "query.rq", "music.ttl")
    )
    say(f"  midikg table {project} -o {table}")
    say(f"  midikg serve {project} --review")
    say(f"  midikg query {project} {query}")
    say(f"  midikg export {project} -o {turtle}")


def _heading(text: str) -> None:
    say()
    say(text)
    say()


def _print_build(report: "BuildReport") -> None:
    completed = report.completed and replace(report.completed, passed_over={})
    print_build(replace(report, completed=completed), replaced=True)


def _print_some_rows(result: "Demo") -> None:
    columns = ("path", "title", "title_source", "composer", "composer_source")
    rows = list(result.unlabelled.rows.values())[::_SHOWN_ONE_IN]
    print_rows(columns, ([_cut(row[name] or "") for name in columns] for row in rows))


def _cut(text: str, most: int = 32) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


def _print_score(stage: "Stage", *fields: str) -> None:
    from midikg.demo.scoring import tally

    rows = []
    for it in (tally(stage.marks, field) for field in fields):
        sources = ", ".join(f"{source} {number}" for source, number in it.sources.items())
        rows.append((it.field, it.files, it.right, it.wrong, sources))
    print_rows(("field", "to find", "right", "wrong", "sources"), rows)
    say()
    for mark in stage.marks:
        if mark.field in fields and mark.value and not mark.is_right:
            truth = f"is “{mark.truth}”" if mark.truth else "is unknown"
            say(f"Wrong: the {mark.field} of {mark.path} {truth}, not “{mark.value}”.")


def _print_copies(result: "Demo") -> None:
    groups = {path: row["version_group"] for path, row in result.unlabelled.rows.items()}
    copies = [file for file in result.files if file.original]
    found = sum(
        bool(groups.get(it.path)) and groups[it.path] == groups.get(it.original) for it in copies
    )
    say(f"Copies that were matched with their originals, by the notes: {found} of {len(copies)}.")
