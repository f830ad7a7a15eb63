"""Progress and warnings, on standard error."""

import logging
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from midikg import progress
from midikg.cli.output import printable

# A log gets a line for a step only once the step has proved slow.
_SECONDS_BETWEEN_LINES = 10


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def warn_each(heading: str, items: Sequence[str]) -> None:
    if items:
        warn(f"{heading} ({len(items)}):")
        for item in items:
            warn(f"  {item}")


def warn_of_other_files(counts: Mapping[str, int]) -> None:
    """`counts` are by suffix."""
    if total := sum(counts.values()):
        kinds = sorted(counts, key=lambda kind: -counts[kind])
        listed = ", ".join(f"{counts[kind]:,} {kind or 'with no suffix'}" for kind in kinds[:6])
        files = "1 file that is" if total == 1 else f"{total:,} files that are"
        warn(f"Passed over {files} not MIDI: {listed}{', …' * (len(kinds) > 6)}")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(f"warning: {record.getMessage()}")


def show_progress_and_warnings() -> None:
    logging.getLogger("midikg").handlers = [_Warnings(logging.WARNING)]
    progress.display.set(_Bars().step if sys.stderr.isatty() else _logged_step)


class _Bars:
    """Draws the outermost step, as a terminal has room for one live display."""

    def __init__(self) -> None:
        self._drawing = False

    @contextmanager
    def step(self, description: str, total: int | None) -> Iterator[progress.Advance]:
        if self._drawing:
            yield lambda amount: None
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        count = "{task.percentage:.0f}%" if total else "{task.fields[done]}"
        columns = ("{task.description}", BarColumn(), count, TimeElapsedColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=total, done="")
            self._drawing = True
            try:
                yield lambda n: bar.update(task, advance=n, done=f"{bar.tasks[0].completed + n:,}")
            finally:
                self._drawing = False


@contextmanager
def _logged_step(description: str, total: int | None) -> Iterator[progress.Advance]:
    start = last = time.monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, last
        done += amount
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            warn(f"{description}: {f'{done / total:.0%}' if total else f'{done:,}'}")

    yield advance
    if (seconds := time.monotonic() - start) > 2:
        warn(f"{description}: done in {seconds:.0f} s")
