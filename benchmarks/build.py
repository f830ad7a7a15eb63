"""`build` on 4,000 files beside mido only parsing them, and the commands that follow it."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import MIDIKG, Row, corpora, run, settled_copy, size_on_disk, speed_table

PARSE_WITH_MIDO = """
import contextlib, pathlib, sys, mido
for path in pathlib.Path(sys.argv[1]).rglob("*.mid"):
    with contextlib.suppress(Exception):
        mido.MidiFile(path)
"""
SMALL_QUERY = "SELECT ?path { ?piece mk:path ?path ; mk:genre/rdfs:label 'Rock' } LIMIT 10"


def build_command(project: Path, folder: Path, labels: Path) -> tuple[object, ...]:
    options = ("--labels", labels, "--target", "genre", "--group", "artist_group")
    return (MIDIKG, "build", project, folder, *options)


def measure(data: Path, project: Path | None = None) -> list[Row]:
    """Leaves the built project at `project`, if given, for other benchmarks to use."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        project = project or scratch / "lakh.kg"
        ten = sorted((data / "roles-jazz" / "midi").iterdir())[:10]
        cold = run(MIDIKG, "build", scratch / "a.kg", *ten, env={"NUMBA_CACHE_DIR": name})
        run(MIDIKG, "build", scratch / "b.kg", *ten)
        warm = run(MIDIKG, "build", scratch / "c.kg", *ten)

        command = build_command(project, data / "lakh", data / "lakh" / "labels.csv")
        build = run(*command)
        mido = run(sys.executable, "-c", PARSE_WITH_MIDO, data / "lakh")
        again = run(*command)
        add = run(MIDIKG, "add", settled_copy(project, scratch / "more.kg"), *ten)
        size, midi = (
            size_on_disk(project),
            sum(it.stat().st_size for it in (data / "lakh").rglob("*.mid")),
        )
        starts = {
            "`--help`": ("--help",),
            "A small `query` on `lakh`": ("query", project, SMALL_QUERY),
            "`roles` on one file": ("roles", ten[0]),
            "`inspect` on one file": ("inspect", ten[0]),
        }
        return [
            Row(
                "`build` on `lakh`",
                f"{build.wall_s:.0f} s, {build.peak_mb / 1000:.1f} GB",
                f"mido parsing: {mido.wall_s:.0f} s",
                f"{build.wall_s / mido.wall_s:.3f}× its time",
            ),
            Row(
                "The project on disk",
                f"{size / 1e6:.0f} MB",
                f"its MIDI: {midi / 1e6:.0f} MB",
                f"{size / midi:.2f}× its size",
            ),
            Row(
                "`add` of 10 files, with predictions",
                f"{add.wall_s:.1f} s",
                "the full build",
                f"{add.wall_s / build.wall_s:.1%} of its time",
            ),
            Row("`build` again, nothing changed", f"{again.wall_s:.2f} s"),
            *(
                Row(
                    work,
                    f"{min(run(MIDIKG, *arguments).wall_s for _ in range(3)):.2f} s",
                )
                for work, arguments in starts.items()
            ),
            Row("Compiling, on the first `build` only", f"{cold.wall_s - warm.wall_s:.0f} s"),
        ]


if __name__ == "__main__":
    print(speed_table(measure(corpora(), *map(Path, sys.argv[1:]))))
