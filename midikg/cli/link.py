"""`link` and `unlink`: link discovery for a project."""

from pathlib import Path
from typing import Annotated

import typer

from midikg.cli import arguments as a
from midikg.cli.output import say
from midikg.cli.summaries import count, print_links, warn_if_stale
from midikg.errors import InputError

app = typer.Typer()


@app.command()
@a.with_encoding_options("table_encoding")
def link(
    folder: a.Folder,
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[CATALOGUE]...", help="As --catalogue.")
    ] = None,
    catalogues: a.Catalogues = None,
    method: a.LinkMethod = None,
    precision: a.LinkPrecision = None,
    output: a.LinkFiles = None,
    review: Annotated[
        Path | None,
        typer.Option(help="A table to accept or reject links in; read first if it exists."),
    ] = None,
    reference: a.Reference = None,
    refresh: a.Refresh = False,
) -> None:
    """Link the pieces to catalogues, and write or review the links."""
    from midikg.linking.catalogues.files import catalogue_files
    from midikg.linking.formats.outputs import output_format, write_links
    from midikg.linking.formats.review_table import check_review_name, is_filled
    from midikg.storage.outputs import check_project_outputs

    project, wanted = a.open_project(folder), [*(sources or ()), *(catalogues or ())]
    if not (wanted or output or review or reference):
        raise InputError("name a catalogue to link to, or one of -o, --review and --reference")
    if (method or refresh or precision is not None) and not wanted:
        raise InputError("--method, --precision and --refresh apply to linking; name a catalogue")
    for path in output or ():
        output_format(path)
    read = [reference, *(file for source in wanted for file in catalogue_files(source))]
    check_project_outputs(project.collection(), [*(output or ()), review], read)
    if review:
        check_review_name(review)
    if review and is_filled(review):
        say(f"Imported {count(project.import_review_table(review), 'new decision')} from {review}.")
    if wanted:
        project.link(
            *wanted,
            method=method or "default",
            precision=precision,
            refresh=refresh,
        )
    print_links(project.link_counts())
    for path in output or ():
        write_links(path, project.links())
    if review:
        project.write_review_table(review)
        say(f"Mark rows of {review} accept or reject, then run this with --review again.")
    if reference:
        say(str(project.score_links(reference)))
    warn_if_stale(project)


@app.command()
def unlink(
    folder: a.Folder,
    catalogues: Annotated[
        list[str], typer.Argument(metavar="CATALOGUE...", help="As linked, or as `info` lists it.")
    ],
) -> None:
    """Drop the links to catalogues, and their facts."""
    project = a.open_project(folder)
    print_links(project.unlink(*catalogues))
    warn_if_stale(project)
