"""The command that serves a project."""

import sys
from typing import Annotated

import typer
from typer import Option

from midikg.cli import arguments as a
from midikg.cli.output import say
from midikg.errors import require
from midikg.server.settings import ServerSettings

app = typer.Typer()


@app.command()
def serve(
    folder: a.Folder,
    port: Annotated[
        int, Option(min=0, max=65535, help="0 picks a free one.")
    ] = ServerSettings.port,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = ServerSettings.host,
    base: a.Base = None,
    review: Annotated[bool, Option("--review", help="Open the review desk, which writes.")] = False,
    timeout: Annotated[
        float, Option(min=0.1, max=86400, metavar="SECONDS", help="The time limit of a query.")
    ] = ServerSettings.timeout_s,
    memory: Annotated[
        int, Option(min=64, metavar="MB", help="The memory limit of a query.")
    ] = ServerSettings.memory_mb,
    origins: Annotated[
        list[str] | None,
        Option("--allow-origin", help="A web site whose scripts may query, or * for all."),
    ] = None,
) -> None:
    """Serve pages for people, and a SPARQL endpoint at /sparql."""

    def announce(address: str) -> None:
        say(f"Serving {folder} at {address}")
        say(f"SPARQL endpoint: {address}sparql")
        if review:
            say(f"Review desk: {address}review")
        sys.stdout.flush()

    settings = ServerSettings(host, port, base, review, timeout, memory, origins or ())
    require("midikg.server.run", extra="server").serve(folder, settings, announce)
