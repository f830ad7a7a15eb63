"""`build` on 4,000 files beside mido only parsing them, and the commands that follow it."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import MIDIKG, Row, corpora, run, seconds, settled_copy, speed_table
from midikg.io.sources import SourceFile, find_files
from midikg.midi.notation import MIDI_FILES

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
        roles_s = _roles_cpu_seconds(data / "lakh")
        starts = {
            "`--help`": (("--help",), 0.3),
            "A small `query` on `lakh`": (("query", project, SMALL_QUERY), 0.6),
            "`roles` on one file": (("roles", ten[0]), 1.5),
            "`inspect` on one file": (("inspect", ten[0]), 1.5),
        }
        return [
            Row(
                "`build` on `lakh`",
                f"{build.wall_s:.0f} s, {build.peak_mb / 1000:.1f} GB",
                f"mido parsing: {mido.wall_s:.0f} s",
                f"{build.wall_s / mido.wall_s:.2f}× its time",
                "0.4×, 3 GB",
            ),
            Row(
                "Roles within that `build`",
                f"{roles_s:.1f} CPU s",
                f"the rest: {build.cpu_s - roles_s:.0f} CPU s",
                f"adds {roles_s / (build.cpu_s - roles_s):.0%}",
                "15%",
            ),
            Row(
                "`add` of 10 files, with predictions",
                f"{add.wall_s:.1f} s",
                "the full build",
                f"{add.wall_s / build.wall_s:.1%} of its time",
                "5%",
            ),
            Row("`build` again, nothing changed", f"{again.wall_s:.2f} s", target="2 s"),
            *(
                Row(
                    work,
                    f"{min(run(MIDIKG, *arguments).wall_s for _ in range(3)):.2f} s",
                    target=f"{limit} s",
                )
                for work, (arguments, limit) in starts.items()
            ),
            Row("Compiling, on the first `build` only", f"{cold.wall_s - warm.wall_s:.0f} s"),
        ]


def _roles_cpu_seconds(folder: Path) -> float:
    import time

    from threadpoolctl import threadpool_limits

    from midikg.errors import InputError
    from midikg.midi.score import read
    from midikg.predict.roles.model import predict_roles

    total = 0.0
    with threadpool_limits(1):
        for file in find_files([folder], MIDI_FILES):
            assert isinstance(file, SourceFile)
            try:
                score = read(file.data)
            except InputError:
                continue
            total += seconds(lambda: predict_roles(score), clock=time.process_time)  # noqa: B023
    return total


if __name__ == "__main__":
    print(speed_table(measure(corpora(), *map(Path, sys.argv[1:]))))
