"""Commands on single files, without a project: inspect, to-rdf and to-midi."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from midikg.cli.arguments import Encoding, Strict, with_encoding_options
from midikg.cli.display import warn, warn_of_other_files
from midikg.cli.output import Format, FormatOption, print_rows, say
from midikg.errors import InputError

if TYPE_CHECKING:
    from midikg.convert import Inspection
    from midikg.midi.score import Score

app = typer.Typer()

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="MIDI files, folders or archives.")
]

_LISTED_VALUES = 6


class NamedFiles:
    """Reads the files named on a command line. One that is refused is reported and passed over."""

    def __init__(self, inputs: list[str], *, strict: bool = False, encoding: str | None = None):
        from midikg.io.encodings import check_encoding

        if encoding is not None:
            check_encoding(encoding)
        self._inputs, self._strict, self._encoding = inputs, strict, encoding
        self.refused = 0

    def check_output(self, path: Path, others: Sequence[Path | str | None] = ()) -> None:
        """Refuse to write over one of these files, or over one of the `others`."""
        from midikg.io.outputs import check_outputs, is_in_folder
        from midikg.io.sources import is_wanted
        from midikg.midi.notation import MIDI_FILES

        check_outputs(
            [path],
            [*self._inputs, *others],
            is_input=lambda it: is_in_folder(it, self._inputs) and is_wanted(it, MIDI_FILES),
        )

    def __iter__(self) -> Iterator[tuple[str, "Score"]]:
        """Yield each score with its path: as typed for a file, else within its folder."""
        from midikg.io.archives import ARCHIVE_SUFFIXES
        from midikg.io.sources import Skipped, find_files
        from midikg.midi.notation import MIDI_FILES

        others: Counter[str] = Counter()
        for given in self._inputs:
            is_lone = not Path(given).is_dir() and not given.lower().endswith(ARCHIVE_SUFFIXES)
            try:
                found = None
                for found in find_files([given], MIDI_FILES, others):
                    path = given.encode(errors="replace").decode() if is_lone else found.path
                    if isinstance(found, Skipped):
                        self._refuse(f"cannot read {path}: {found.cause}")
                    else:
                        yield from self._read(path, found.data)
                if found is None:
                    self._refuse(f"there is no MIDI file in {given}")
            except InputError as error:
                self._refuse(str(error))
        warn_of_other_files(others)

    def exit_if_refused(self) -> None:
        if self.refused:
            raise typer.Exit(1)

    def _read(self, path: str, data: bytes) -> Iterator[tuple[str, "Score"]]:
        from midikg.midi.notation import is_notation, notation_to_midi
        from midikg.midi.score import read

        try:
            for name, midi in notation_to_midi(path, data) if is_notation(path) else [(path, data)]:
                yield name, read(midi, strict=self._strict, encoding=self._encoding)
        except InputError as error:
            self._refuse(f"cannot read {path}: {error}")

    def _refuse(self, message: str) -> None:
        self.refused += 1
        warn(f"error: {message}")


@app.command()
@with_encoding_options("zip_encoding")
def inspect(
    files: Files,
    form: FormatOption = Format.table,
    strict: Strict = False,
    encoding: Encoding = None,
) -> None:
    """Show what MIDI files hold, and any damage. Exits with 1 if a file is refused."""
    from midikg import convert

    batch = NamedFiles(files, strict=strict, encoding=encoding)
    found = ((path, convert.inspect(score)) for path, score in batch)
    if form is Format.csv:
        rows = (
            (path, each.notes, each.duration_s, " ".join(w.name for w in each.warnings))
            for path, each in found
        )
        print_rows(("path", "notes", "duration_s", "warnings"), rows, form)
    else:
        for index, (path, inspection) in enumerate(found):
            if form is Format.json:
                _print_json_line(path, inspection)
            else:
                _print_report(path, inspection, is_first=not index)
    batch.exit_if_refused()


@app.command("to-rdf")
@with_encoding_options("zip_encoding")
def to_rdf(
    files: Files,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="An RDF file: .ttl, .nt, .jsonld and so on.")
    ],
    strict: Strict = False,
    encoding: Encoding = None,
) -> None:
    """Write every event as MIDI Linked Data, losing nothing. Exits with 1 if a file is refused."""
    from midikg import convert

    batch = NamedFiles(files, strict=strict, encoding=encoding)
    batch.check_output(output)

    def scores() -> Iterator[tuple[str, "Score"]]:
        path = None
        for path, score in batch:
            for warning in score.warnings:
                warn(f"warning: {path}: {warning}")
            # As in a project, the user's own folders stay out of the graph.
            is_as_typed = path in files or path.rpartition("#")[0] in files
            yield Path(path).name if is_as_typed else path, score
        if path is None:
            batch.exit_if_refused()

    convert.write_rdf(scores(), output)
    batch.exit_if_refused()


@app.command("to-midi")
def to_midi(
    rdf: Annotated[Path, typer.Argument(metavar="RDF", help="Event triples in any RDF syntax.")],
    output: Annotated[
        str, typer.Option("--output", "-o", help="A MIDI file, or a folder for several pieces.")
    ],
    piece: Annotated[str, typer.Option(help="Only the piece with this MD5.")] = "",
) -> None:
    """Rebuild MIDI files from our event triples or midi2rdf's. Exits with 1 if a piece fails."""
    from midikg import convert
    from midikg.io.atomic import writing
    from midikg.io.outputs import check_outputs
    from midikg.midi.notation import MIDI_SUFFIXES

    faults: list[InputError] = []
    pieces = convert.to_midi_files(rdf, piece=piece, on_error=faults.append)
    for fault in faults:
        warn(f"error: {fault}")
    count, target = len(pieces) + len(faults), Path(output)
    if not pieces:
        raise typer.Exit(1)
    if count == 1 and not target.is_dir() and not output.endswith("/"):
        paths = [target]
    elif target.suffix.lower() in MIDI_SUFFIXES and not target.is_dir():
        raise InputError(f"{rdf} holds {count} pieces; give -o a folder, or add --piece MD5")
    else:
        target.mkdir(parents=True, exist_ok=True)
        paths = [target / name for name in _file_names(list(pieces))]
    check_outputs(paths, [rdf])
    for path, data in zip(paths, pieces.values(), strict=True):
        with writing(path) as stream:
            stream.write(data)
    if faults:
        raise typer.Exit(1)


def _file_names(addresses: list[str]) -> Iterator[str]:
    """Safe and distinct names from the last segment of each IRI."""
    uses: dict[str, int] = {}
    for address in addresses:
        stem = re.sub(r"[^\w-]", "_", address.rpartition("/")[2], flags=re.ASCII)[:100] or "piece"
        count = uses[stem.lower()] = uses.get(stem.lower(), 0) + 1
        yield f"{stem}.mid" if count == 1 else f"{stem}.{count}.mid"


def _print_json_line(path: str, inspection: "Inspection") -> None:
    details = {warning.name: warning.detail for warning in inspection.warnings}
    record = {"path": path, **asdict(inspection), "warnings": list(details)}
    print(json.dumps(record | {"warning_details": details}))


def _listed(values: tuple[object, ...]) -> str:
    more = len(values) - _LISTED_VALUES
    return ", ".join(map(str, values[:_LISTED_VALUES])) + (f" and {more} more" if more > 0 else "")


def _main(value: str, share: float | None) -> str:
    return f"{value} ({share:.0%} of the time)" if share and share < 0.995 else value


def _print_report(path: str, found: "Inspection", *, is_first: bool) -> None:
    from midikg.midi.names import PROGRAM_NAMES

    minutes, tenths = divmod(round(found.duration_s * 10), 600)
    ticks = f"{found.ticks_per_beat:g} ticks a beat"
    facts = (
        ("title", found.title),
        ("md5", found.md5),
        ("format", f"{found.format}; {ticks}; tracks: {found.tracks}; events: {found.events:,}"),
        ("notes", f"{found.notes:,}"),
        ("duration", f"{minutes}:{tenths / 10:04.1f}"),
        ("timing", found.timing),
        ("tempo", found.tempo_bpm and _main(f"{found.tempo_bpm:g}", found.tempo_share)),
        ("metre", found.metre and _main(found.metre, found.metre_share)),
        ("key", found.key and f"{found.key} (estimated, {found.key_confidence:.0%} sure)"),
        ("keys", len(found.keys) > 1 and _listed(tuple(span.key for span in found.keys))),
        ("chords", _listed(found.progressions)),
        *(("warning", warning) for warning in found.warnings),
    )
    if not is_first:
        say()
    say(path)
    for name, value in facts:
        if value:
            say(f"  {name:<9} {value}")
    rows = []
    for part in found.parts:
        programs = _listed(tuple(PROGRAM_NAMES[program] for program in part.programs))
        sound = "Drums" if part.is_drum else programs
        rows.append((part.track, part.channel, part.note_count, sound, part.name))
    if rows:
        say()
        print_rows(("track", "channel", "notes", "sound", "name"), rows)
