"""The command that lists the chords of MIDI files."""

from typing import Annotated

import typer

from midikg.cli.arguments import Strict, with_encoding_options
from midikg.cli.files import Files, NamedFiles
from midikg.cli.output import Format, FormatOption, print_rows

app = typer.Typer()

_COLUMNS = ("start_beat", "end_beat", "chord")
_DETAILS = ("numeral", "key", "confidence", "start_s", "end_s")


@app.command()
@with_encoding_options("zip_encoding")
def chords(
    files: Files,
    form: FormatOption = Format.table,
    details: Annotated[
        bool, typer.Option("--details", help="Add the numeral, key, confidence and seconds.")
    ] = False,
    strict: Strict = False,
) -> None:
    """List the chords of MIDI files. Exits with 1 if a file is refused."""
    from midikg import convert

    batch, names = NamedFiles(files, strict=strict), _COLUMNS + _DETAILS * details
    rows = (
        (path, *(_shown(getattr(chord, name), form) for name in names))
        for path, score in batch
        for chord in convert.chords(score)
    )
    print_rows(("path", *names), rows, form)
    batch.exit_if_refused()


def _shown(value: float | str, form: Format) -> float | str:
    if not isinstance(value, float) or form is Format.json:
        return value
    return f"{value:.3f}".rstrip("0").rstrip(".")
