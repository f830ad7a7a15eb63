"""The project folder: immutable files, and one pointer that names the current state.

A writer makes new files and then replaces the pointer, so a crash leaves the old state or the
new one. A reader locks the state that it opened, which keeps those files from being collected.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import portalocker

from midikg.errors import BusyProjectError, ProjectError
from midikg.io.atomic import discard, discard_partials, sync, writing
from midikg.io.names import PROJECT_FILE
from midikg.storage.manifest import FORMAT
from midikg.storage.state import State, names_in

_WRITER_LOCK = "midikg.lock"
# Long enough for a decision at the review desk to be written.
PATIENCE_S = 5.0


class Workspace:
    """Opens states of one project folder."""

    def __init__(self, folder: str | os.PathLike[str], patience_s: float = PATIENCE_S) -> None:
        self._patience_s = patience_s
        self.folder, self.shown = Path(folder).absolute(), os.fspath(folder)

    def exists(self) -> bool:
        return (self.folder / PROJECT_FILE).exists()

    def create(self) -> None:
        """Make an empty project, unless there is one."""
        if self.exists():
            return
        # What an interrupted creation leaves behind does not make the folder someone else's.
        ours = (_WRITER_LOCK, "cache") if (self.folder / _WRITER_LOCK).exists() else ()
        if self.folder.exists() and (
            not self.folder.is_dir()
            or any(
                entry.name not in ours and not entry.match(".*.partial.json")
                for entry in self.folder.iterdir()
            )
        ):
            raise ProjectError(
                f"{self.shown} exists and is not a midikg project; name a new or empty folder"
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._writer_lock():
            if not self.exists():
                self._point_at("")

    @contextmanager
    def creating(self) -> Iterator[None]:
        """Make a project if there is none, and take it away again if the block fails."""
        is_new = not self.exists()
        folders = [path for path in (self.folder, *self.folder.parents) if not path.exists()]
        self.create()
        try:
            yield
        except BaseException:
            if is_new:
                with suppress(OSError, ProjectError):
                    self._withdraw(folders)
            raise

    def _withdraw(self, folders: Iterable[Path]) -> None:
        with self._writer_lock():
            # Another command may have filled it meanwhile.
            if self.current():
                return
            discard(self.folder / "data")
            (self.folder / PROJECT_FILE).unlink()
        # Answers of services may have taken hours to fetch, and the next attempt uses them.
        if not (self.folder / "cache").exists():
            (self.folder / _WRITER_LOCK).unlink()
            for folder in folders:
                folder.rmdir()

    def current(self) -> str:
        """Return the name of the current state, which changes with every write."""
        try:
            pointer = json.loads((self.folder / PROJECT_FILE).read_bytes())
            if pointer["format"] > FORMAT:
                raise ProjectError(
                    f"{self.shown} is in project format {pointer['format']}, and this midikg "
                    f"reads up to format {FORMAT}; upgrade midikg"
                )
            return str(pointer["state"])
        except (FileNotFoundError, NotADirectoryError):
            raise ProjectError(
                f"{self.shown} is not a midikg project; make one with `midikg build`"
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise ProjectError(f"{self.shown}/{PROJECT_FILE} is damaged: {error}") from error

    def read(self) -> State:
        """Return the current state, which stays whole and readable for as long as it is held."""
        name = self.current()
        while name:
            path = self.folder / "data" / name
            with suppress(FileNotFoundError):
                lease = path.open("rb")
                portalocker.lock(lease, portalocker.LockFlags.SHARED)
                if path.exists():
                    return State.opened(self.folder, name, lease)
                lease.close()
            missing, name = name, self.current()
            if name == missing:
                raise ProjectError(f"{self.shown} is incomplete: data/{name} is missing")
        return State(self.folder)

    @contextmanager
    def write(self) -> Iterator[State]:
        """Yield the next state, and make it current if the block succeeds."""
        self.current()
        with self._writer_lock():
            (self.folder / "data").mkdir(exist_ok=True)
            with self.read() as before:
                # First, because a killed writer may have left the disk full.
                self._collect_garbage()
                state = before.successor(self.folder / "data")
            try:
                yield state
                if (encoded := state.encoded()) != before.encoded() or before.format < FORMAT:
                    self._commit(state, encoded)
            finally:
                self._collect_garbage()

    @contextmanager
    def _writer_lock(self) -> Iterator[None]:
        deadline = time.monotonic() + self._patience_s
        with (self.folder / _WRITER_LOCK).open("ab") as lock:
            while not _try_exclusive(lock):
                if time.monotonic() > deadline:
                    raise BusyProjectError(
                        f"another command is writing to {self.shown}; "
                        "try again when it has finished"
                    )
                time.sleep(0.02)
            yield

    def _commit(self, state: State, encoded: bytes) -> None:
        path = state.new_path(".state")
        path.write_bytes(encoded)
        for made in (path, *state.new_files()):
            sync(made)
        self._point_at(path.name)

    def _point_at(self, state: str) -> None:
        with writing(self.folder / PROJECT_FILE) as stream:
            stream.write(json.dumps({"format": FORMAT, "state": state}).encode())

    def _collect_garbage(self) -> None:
        current, needed = self.current(), set()
        for state in (self.folder / "data").glob("*.state"):
            with state.open("rb") as lease:
                if state.name == current or not _try_exclusive(lease):
                    needed |= {state.name} | names_in(lease.read())
                else:
                    discard(state)
        # Only names of our own making: 16 hexadecimal digits, then a suffix.
        for path in (self.folder / "data").glob("[0-9a-f]" * 16 + "*"):
            if path.name not in needed:
                discard(path)
        discard_partials(self.folder / PROJECT_FILE)


def _try_exclusive(stream: IO[bytes]) -> bool:
    try:
        flags = portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING
        portalocker.lock(stream, flags)
    except portalocker.AlreadyLocked:
        return False
    return True
