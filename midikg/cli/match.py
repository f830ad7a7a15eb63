"""`midikg match`: link discovery between any two sources."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from midikg.cli import arguments as a
from midikg.cli.output import printable
from midikg.errors import InputError

app = typer.Typer()


@app.command()
@a.with_encoding_options("table_encoding")
def match(
    source: Annotated[
        str, typer.Argument(help="A table, RDF, a dump or a service; or, alone, a TOML job file.")
    ],
    target: Annotated[
        str | None, typer.Argument(help="The same, such as an endpoint, doremus or musicbrainz.")
    ] = None,
    output: a.LinkFiles = None,
    review: Annotated[
        Path | None,
        typer.Option(help="The review table, which keeps decisions. Default: beside the output."),
    ] = None,
    decisions: Annotated[
        Path | None, typer.Option(help="Import a filled-in copy of the review table.")
    ] = None,
    reference: a.Reference = None,
    method: a.LinkMethod = None,
    precision: a.LinkPrecision = None,
    cache: Annotated[Path | None, typer.Option(help="Folder for the answers of services.")] = None,
    refresh: a.Refresh = False,
) -> None:
    """Link the records of SOURCE to those of TARGET.

    Without --output, SSSOM goes to standard output.
    """
    from midikg.linking.formats.sssom import write_sssom
    from midikg.linking.jobs import Job

    if target is None and not source.lower().endswith(".toml"):
        raise InputError("give a SOURCE and a TARGET, or one TOML job file")
    given: dict[str, Any] = {
        "output": output,
        "review": review,
        "decisions": decisions,
        "reference": reference,
        "method": method,
        "cache": cache,
        "precision": precision,
    }
    job = Job.load(source) if target is None else Job(source, target)
    job = replace(job, **{name: value for name, value in given.items() if value or value == 0})
    result = job.run(refresh=refresh)

    waiting = len({link.source for link in result.candidates})
    where = f" in {result.review}" if result.review and waiting else ""
    summary = f"{len(result.links)} accepted, {waiting} to review{where}"
    print(printable(f"{summary}, {len(result.unmatched)} with no match"), file=sys.stderr)
    if not job.output:
        write_sssom(sys.stdout, result.links)
    if result.scores:
        print(result.scores, file=sys.stdout if job.output else sys.stderr)
