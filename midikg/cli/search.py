"""The command that finds pieces by what is in them."""

from typing import Annotated

import typer

from midikg.cli import arguments as a
from midikg.cli.output import Format, FormatOption, print_records

app = typer.Typer()


@app.command()
def search(
    folder: a.Folder,
    melody: Annotated[
        str | None, typer.Option(help='Notes, such as "E4 D4 C4 D4 E4", or a short MIDI file.')
    ] = None,
    chords: Annotated[str | None, typer.Option(help='Roman numerals, such as "I V vi IV".')] = None,
    lyrics: Annotated[str | None, typer.Option(help="Some words of a song.")] = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many to list.")] = 10,
    form: FormatOption = Format.table,
) -> None:
    """Find pieces by a melody, a chord progression or their lyrics."""
    found = a.open_project(folder).search(melody=melody, chords=chords, lyrics=lyrics, count=count)
    print_records(found, form)
