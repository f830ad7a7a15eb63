"""The `midikg` program: gathers the commands and turns errors into one line."""

import importlib

import typer

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback()
def options() -> None:
    """Turn a MIDI collection into a completed knowledge graph."""


def run() -> None:
    import pkgutil

    import midikg.cli

    for found in pkgutil.iter_modules(midikg.cli.__path__):
        if found.name != "main":
            module = importlib.import_module(f"midikg.cli.{found.name}")
            if hasattr(module, "app"):
                app.add_typer(module.app)
    app()
