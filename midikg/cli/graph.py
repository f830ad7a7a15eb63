"""The commands that read a project's graph."""

import os
import re
import signal
import sys
from dataclasses import asdict, astuple
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from midikg.cli import arguments as a
from midikg.cli.display import warn
from midikg.cli.output import Format, FormatOption, print_json, print_rows, say
from midikg.cli.summaries import count, print_links, warn_if_stale
from midikg.errors import InputError

if TYPE_CHECKING:
    from midikg.kg.sparql import Results

app = typer.Typer()


class ResultFormat(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    json = "json"
    xml = "xml"


@app.command()
def info(folder: a.Folder, form: FormatOption = Format.table) -> None:
    """Show what a project holds, and what is out of date."""
    held = a.open_project(folder).info()
    if form is Format.json:
        return print_json(asdict(held))
    columns = ("field", "stated", "linked", "asserted", "suggested", "missing")
    if form is Format.csv:
        return print_rows(columns, map(astuple, held.fields), form)
    say(
        f"{count(held.pieces, 'piece')} from {count(held.files, 'file')}: {held.notes:,} notes, "
        f"{held.hours:,.1f} hours. Project format {held.format}."
    )
    if held.catalogues:
        say(f"Catalogues: {', '.join(held.catalogues)}.")
    if held.links.unmatched < held.pieces:
        print_links(held.links)
    say(f"Versions: {count(held.versions, 'pair')}. Review decisions: {held.decisions:,}.")
    say()
    triples = [(name, f"{number:,}") for name, number in held.layers.items()]
    print_rows(("layer", "triples"), triples + [(name, "not loaded") for name in held.not_loaded])
    if held.fields:
        say()
        print_rows(columns, map(astuple, held.fields))
    for reason in held.stale:
        say(f"Stale: {reason}.")


@app.command()
def predictions(
    folder: a.Folder,
    target: Annotated[str | None, typer.Option(help="Only this column.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """List the best value for every piece that lacks a target."""
    project = a.open_project(folder)
    rows = [
        (p.path, p.target, p.value, p.confidence, p.asserted) for p in project.predictions(target)
    ]
    print_rows(("path", "target", "value", "confidence", "asserted"), rows, form)
    warn_if_stale(project)


@app.command()
def query(
    folder: a.Folder,
    sparql: Annotated[
        str, typer.Argument(metavar="QUERY_OR_FILE", help="SPARQL, a file of it, or - for input.")
    ],
    form: Annotated[
        ResultFormat, typer.Option("--format", case_sensitive=False, help="Output form.")
    ] = ResultFormat.table,
) -> None:
    """Run a SPARQL query. The common prefixes are declared already."""
    # Python's own handler would wait for Oxigraph to return. A query has nothing to clean up.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    project = a.open_project(folder)
    try:
        with project.stream_query(_query_text(sparql)) as results:
            _print_results(results, form)
    except RuntimeError as error:
        raise InputError(f"the query failed: {error}") from error
    _name_layers_left_out(project.layers(), "Not loaded, so not queried")
    warn_if_stale(project)


def _query_text(given: str) -> str:
    # Path.exists would raise an error on a text too long to be a name.
    if given != "-" and not os.path.exists(given):  # noqa: PTH110
        if re.search(r"(?i)\{|\b(select|ask|construct|describe)[\s<?*]", given):
            return given
        raise InputError(f"{given!r} is neither a SPARQL query nor a file")
    try:
        data = sys.stdin.buffer.read() if given == "-" else Path(given).read_bytes()
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{given} is not UTF-8, as SPARQL must be; save it as UTF-8") from None


def _print_results(results: "Results", form: ResultFormat) -> None:
    import pyoxigraph as ox

    from midikg.kg.results import as_rows, write_tsv
    from midikg.kg.syntax import SYNTAXES, XmlStream, serialize

    out: Any = sys.stdout.buffer
    syntaxes = {"table": ".ttl", "json": ".jsonld", "xml": ".rdf"}
    if isinstance(results, ox.QueryTriples) and form in syntaxes:
        serialize(results, out, SYNTAXES[syntaxes[form]])
    elif isinstance(results, ox.QueryBoolean) and form in ("table", "csv", "tsv"):
        say(str(bool(results)).lower())
    elif form in ("table", "csv"):
        print_rows(*as_rows(results), Format(form.value))
    elif form == "tsv":
        write_tsv(results, out)  # type: ignore[arg-type]
    else:
        stream: Any = XmlStream(out) if form == "xml" else out
        results.serialize(stream, ox.QueryResultsFormat.from_extension(form.value))  # type: ignore[arg-type]
        out.write(b"\n")


def _name_layers_left_out(covered: list[str], heading: str) -> None:
    from midikg.kg.layers import LAYERS

    sys.stdout.flush()
    if left_out := [layer for layer in LAYERS if layer not in covered]:
        warn(f"{heading}: {', '.join(left_out)}.")


@app.command()
def dataset(
    folder: a.Folder,
    title: a.Title = None,
    description: Annotated[str | None, typer.Option(help="A sentence or two about it.")] = None,
    licence: a.Licence = None,
    publisher: a.Publisher = None,
    base: a.Base = None,
    form: FormatOption = Format.table,
) -> None:
    """Set or show what exports and the server say of the dataset. "" clears a value."""
    held = a.open_project(folder).dataset(
        title=title, description=description, licence=licence, publisher=publisher, base=base
    )
    if form is Format.json:
        return print_json(asdict(held))
    print_rows(("setting", "value"), asdict(held).items(), form)


@app.command()
def export(
    folder: a.Folder,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help=".ttl, .trig, .nt, .nq, .jsonld or .rdf; may add .gz."),
    ],
    layers: a.Layers = None,
    base: a.Base = None,
    doremus: a.Doremus = False,
    shards: Annotated[
        bool, typer.Option("--shards", help="Write many files, in parallel, to OUTPUT-shards/.")
    ] = False,
    workers: a.Workers = None,
    scheduler: a.Scheduler = None,
) -> None:
    """Write the graph as an RDF file."""
    from midikg.kg.layers import BIG_LAYERS

    shards = shards or scheduler is not None
    project = a.open_project(folder, workers, scheduler)
    if scheduler or (workers or 1) > 1:
        if not shards:
            raise InputError("one file is written by one core; add --shards, or drop --workers")
        if {*BIG_LAYERS, "all"}.isdisjoint(map(str.lower, layers or project.layers())):
            raise InputError(
                f"only {', '.join(BIG_LAYERS)} are exported by several workers; "
                "name one with --layer, or drop --workers and --scheduler"
            )
    counts = project.export(output, layers=layers or (), base=base, shards=shards, doremus=doremus)
    where = f"{output}-shards/" if shards else output
    say(f"Wrote {count(sum(counts.values()), 'triple')} of {', '.join(counts)} to {where}.")
    _name_layers_left_out(list(counts), "Left out (see --layer)")
    warn_if_stale(project)


@app.command()
def publish(
    folder: a.Folder,
    endpoint: Annotated[str, typer.Argument(help="The store's Graph Store Protocol address.")],
    layers: a.Layers = None,
    base: a.Base = None,
    doremus: a.Doremus = False,
    force: Annotated[bool, typer.Option("--force", help="Send all again.")] = False,
) -> None:
    """Send layers to another triple store, as named graphs."""
    project = a.open_project(folder)
    sent = project.publish(endpoint, layers=layers or (), base=base, force=force, doremus=doremus)
    print_rows(("graph", "triples", "sent"), map(astuple, sent))
    warn_if_stale(project)
