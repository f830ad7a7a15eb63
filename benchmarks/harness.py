"""What every speed benchmark shares: the corpora, timers and the table."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import psutil

MIDIKG = str(Path(sys.executable).with_name("midikg"))


@dataclass(frozen=True)
class Row:
    """One line of the speed table, already formatted with its units."""

    work: str
    ours: str
    beside: str = ""
    result: str = ""


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mb: float
    output: str
    private_mb: float
    errors: str


def corpora() -> Path:
    if not os.environ.get("MIDIKG_DATA"):
        raise SystemExit("set MIDIKG_DATA to the folder of corpora")
    return Path(os.environ["MIDIKG_DATA"])


def seconds(
    work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Return the shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def settled_copy(folder: Path, target: Path) -> Path:
    """Copy a project to disk, so that a timed command's flush does not wait for the copy's."""
    shutil.copytree(folder, target)
    os.sync()
    return target


def run(*command: object, env: dict[str, str] | None = None) -> Usage:
    """Run a command; its memory is the peak sum over all of its processes.

    Private memory leaves out the pages of mapped files, which the system can drop and read again.
    """
    before, start, peak, private = os.times(), time.perf_counter(), 0, 0
    process = psutil.Popen(
        [str(part) for part in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (env or {}),
    )
    while True:
        try:
            output, errors = process.communicate(timeout=0.25)
            break
        except subprocess.TimeoutExpired:
            resident, mapped = _resident_bytes(process)
            peak, private = max(peak, resident), max(private, resident - mapped)
    wall_s, after = time.perf_counter() - start, os.times()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{errors}")
    return Usage(
        wall_s, sum(after[2:4]) - sum(before[2:4]), peak / 1e6, output, private / 1e6, errors
    )


def size_on_disk(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _resident_bytes(process: psutil.Process) -> tuple[int, int]:
    """Return all resident bytes, and those that files back, which only Linux tells."""
    try:
        memories = [p.memory_info() for p in [process, *process.children(recursive=True)]]
    except psutil.Error:
        return 0, 0
    return sum(m.rss for m in memories), sum(getattr(m, "shared", 0) for m in memories)


def markdown(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def speed_table(rows: Iterable[Row]) -> str:
    return markdown(["Work", "midikg", "Beside", "Result"], map(astuple, rows))
