"""The `midikg` program: gathers the commands and turns errors into one line."""

import gc
import importlib
import os
import pkgutil
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

import midikg.cli
from midikg.cli.display import show_progress_and_warnings, warn
from midikg.errors import MidikgError
from midikg.version import __version__

_FIRST = ("demo", "build", "table", "serve", "audit", "query", "export")


class MainCommandsFirst(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [*_FIRST, *sorted(self.commands.keys() - set(_FIRST))]


app = typer.Typer(
    cls=MainCommandsFirst,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for found in pkgutil.iter_modules(midikg.cli.__path__):
    if found.name != "main":
        module = importlib.import_module(f"midikg.cli.{found.name}")
        if hasattr(module, "app"):
            app.add_typer(module.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"midikg {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn a MIDI collection into a completed knowledge graph. Try `midikg demo`."""
    show_progress_and_warnings()


def run() -> None:
    # Imports and tables make millions of objects that live on; scanning them often is wasted.
    gc.set_threshold(200_000, 50, 50)
    # Results are UTF-8 wherever they are piped to.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        try:
            app()
        finally:
            # Nor need they be scanned on the way out, which takes long once numba is loaded.
            gc.freeze()
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except MidikgError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        _fail("out of memory")


def _fail(message: str) -> NoReturn:
    warn(f"error: {message}")
    sys.exit(1)
