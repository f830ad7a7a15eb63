"""`build` on 40,000 and 176,000 files, which are transposed and re-timed copies."""

import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.build import build_command
from benchmarks.harness import corpora, markdown, run, size_on_disk
from midikg.io.tables import read_table, write_table
from midikg.midi.events import NOTE_OFF, NOTE_ON
from midikg.midi.score import read
from midikg.midi.writer import encode

# Semitones, and the factor on every delta time. No two changes are the same.
_SEMITONES = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5)
_STRETCHES = (1, 1.5, 2, 0.5, 1.25, 0.75, 3, 1, 2, 0.5)
CHANGES = [
    (semitones, stretch * slower)
    for slower in (1, 1.1, 0.9, 1.2, 0.8)
    for semitones, stretch in zip(_SEMITONES, _STRETCHES, strict=True)
]


def altered(data: bytes, semitones: int, stretch: float) -> bytes:
    score = read(data)
    file = score.file
    events = file.events.copy()
    status = events["status"]
    pitched = np.isin(status & 0xF0, (NOTE_OFF, NOTE_ON)) & ~score.drum_events()
    events["data1"][pitched] = np.clip(events["data1"][pitched].astype(int) + semitones, 0, 127)
    # Rounding the running total, not each step, keeps the tracks together.
    for track in file.tracks:
        deltas = events["delta"][track["first"] : track["stop"]]
        deltas[:] = np.diff(np.round(deltas.cumsum() * stretch), prepend=0)
    return encode(file._replace(events=events))


def files(lakh: Path) -> Iterator[tuple[dict[str, str], bytes]]:
    rows = read_table(lakh / "labels.csv").rows
    random.Random(0).shuffle(rows)
    for number, change in enumerate(CHANGES):
        for row in rows:
            data = (lakh / row["path"]).read_bytes()
            try:
                data = altered(data, *change) if number else data
            except ValueError:
                continue
            yield row | {"path": f"{number}/{row['path']}"}, data


def make(lakh: Path, folder: Path, size: int) -> None:
    """Write so many files into `folder`/midi, and their labels beside that."""
    rows = []
    for row, content in islice(files(lakh), size):
        (path := folder / "midi" / row["path"]).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        rows.append(row)
    write_table(folder / "labels.csv", list(rows[0]), rows)


def measure(folder: Path) -> tuple[str, ...]:
    """Build the files that `make` wrote, change one label, and build again."""
    project, labels = folder / "p.kg", folder / "labels.csv"
    command, rows = build_command(project, folder / "midi", labels), read_table(labels).rows
    used = run(*command)
    print(used.errors[-1000:], used.output, file=sys.stderr)
    disk, midi = size_on_disk(project), size_on_disk(folder / "midi")
    next(row for row in rows if row["genre"] == "Rock")["genre"] = "Pop"
    write_table(labels, list(rows[0]), rows)
    again = run(*command)
    return (
        f"{len(rows):,}",
        f"{used.wall_s:,.0f} s",
        f"{1000 * used.wall_s / len(rows):.1f} ms",
        *(f"{megabytes / 1000:.1f} GB" for megabytes in (used.peak_mb, used.private_mb)),
        f"{disk / 1e9:.2f} GB, {disk / midi:.1f}× the MIDI",
        f"{again.wall_s:.0f} s, {again.wall_s / used.wall_s:.0%}",
    )


def table(data: Path, sizes: Sequence[int] = (40000, 176000)) -> str:
    lines = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            make(data / "lakh", Path(name), size)
            lines.append(measure(Path(name)))
    columns = ["Files", "Time", "Per file", "Peak memory", "Without mapped files", "On disk"]
    return markdown([*columns, "Again, with one label changed"], lines)


if __name__ == "__main__":
    print(table(corpora(), *([list(map(int, sys.argv[1:]))] if sys.argv[1:] else [])))
