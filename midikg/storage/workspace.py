"""The project folder: immutable files, and one pointer that names the current state.

A writer makes new files and then replaces the pointer, so a crash leaves the old state or the
new one. A reader locks the state that it opened, which keeps those files from being collected.
"""

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self

import portalocker

from midikg.errors import ProjectError
from midikg.io.atomic import discard, discard_partials, sync, writing
from midikg.io.names import PROJECT_FILE

FORMAT = 1
_WRITER_LOCK = "midikg.lock"


class State:
    """Named lists of files, and small named values."""

    def __init__(self, folder: Path, name: str, content: dict[str, Any]) -> None:
        self.folder, self.name = folder, name
        self._files: dict[str, list[str]] = content.get("files", {})
        self._values: dict[str, Any] = content.get("values", {})

    def value(self, key: str, default: Any = None) -> Any:
        return self._values.get(key, default)

    def file_names(self, key: str) -> list[str]:
        return self._files.get(key, [])

    def files(self, key: str) -> list[Path]:
        return [self.folder / "data" / name for name in self.file_names(key)]

    def file(self, key: str) -> Path | None:
        return next(iter(self.files(key)), None)

    def content(self) -> dict[str, Any]:
        """Return a copy of what the state names, which later changes leave alone."""
        return {"files": dict(self._files), "values": dict(self._values)}

    def keys(self, prefix: str) -> list[str]:
        """Return what follows `prefix` in each file key that has it."""
        return [key.removeprefix(prefix) for key in self._files if key.startswith(prefix)]

    def rows(self, key: str) -> list[Any]:
        return [row for path in self.files(key) for row in json.loads(path.read_bytes())]


class Snapshot(State):
    """A state that stays whole and readable until it is closed, whatever writers do."""

    def __init__(self, folder: Path, name: str, lease: IO[bytes] | None) -> None:
        super().__init__(folder, name, json.load(lease) if lease else {})
        self._lease = lease

    def close(self) -> None:
        if self._lease:
            self._lease.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()


class Transaction(State):
    """The next state, invisible to readers until the writer's block ends."""

    def new_path(self, suffix: str = "") -> Path:
        return self.folder / "data" / f"{uuid.uuid4().hex[:16]}{suffix}"

    def put_value(self, key: str, value: Any) -> None:
        self._values[key] = value

    def put_files(self, key: str, paths: Iterable[Path]) -> None:
        """Point `key` at these files; none at all drops the key."""
        self._files[key] = [path.name for path in paths]
        if not self._files[key]:
            del self._files[key]

    def new_rows(self, rows: Iterable[Any]) -> Path:
        path = self.new_path(".json")
        path.write_bytes(_encode(rows))
        return path

    def put_rows(self, key: str, rows: Iterable[Any]) -> None:
        """Store rows. Equal rows keep their file, so nothing derived from it is redone."""
        encoded = _encode(rows)
        if encoded == b"[]":
            self.put_files(key, [])
        elif [path.read_bytes() for path in self.files(key)] != [encoded]:
            path = self.new_path(".json")
            path.write_bytes(encoded)
            self.put_files(key, [path])


class Draft(Transaction):
    """A state with changes whose files lie in `place`, outside the project's data."""

    def __init__(self, state: State, place: Path, content: dict[str, Any]) -> None:
        super().__init__(state.folder, state.name, content)
        # The state is held so that its files stay.
        self._state, self._place = state, place
        self._inherited = _names(state.content()["files"])

    def new_path(self, suffix: str = "") -> Path:
        return self._place / super().new_path(suffix).name

    def files(self, key: str) -> list[Path]:
        paths = super().files(key)
        return [p if p.name in self._inherited else self._place / p.name for p in paths]


def _encode(rows: Iterable[Any]) -> bytes:
    return json.dumps(list(rows), separators=(",", ":"), default=vars).encode()


class Workspace:
    """Opens states of one project folder."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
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

    def read(self) -> Snapshot:
        name = self.current()
        while name:
            path = self.folder / "data" / name
            with suppress(FileNotFoundError):
                lease = path.open("rb")
                portalocker.lock(lease, portalocker.LockFlags.SHARED)
                if path.exists():
                    return Snapshot(self.folder, name, lease)
                lease.close()
            missing, name = name, self.current()
            if name == missing:
                raise ProjectError(f"{self.shown} is incomplete: data/{name} is missing")
        return Snapshot(self.folder, "", None)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Yield the next state, and make it current if the block succeeds."""
        self.current()
        with self._writer_lock():
            (self.folder / "data").mkdir(exist_ok=True)
            with self.read() as before:
                content = before.content()
            # First, because a killed writer may have left the disk full.
            self._collect_garbage()
            transaction = Transaction(self.folder, "", before.content())
            try:
                yield transaction
                if transaction.content() != content:
                    self._commit(transaction, before)
            finally:
                self._collect_garbage()

    @contextmanager
    def _writer_lock(self) -> Iterator[None]:
        with (self.folder / _WRITER_LOCK).open("ab") as lock:
            if not _try_exclusive(lock):
                raise ProjectError(
                    f"another command is writing to {self.shown}; try again when it has finished"
                )
            yield

    def _commit(self, transaction: Transaction, before: State) -> None:
        state = transaction.new_path(".state")
        state.write_text(json.dumps(transaction.content()))
        for name in {state.name} | _names(transaction._files) - _names(before._files):
            made = self.folder / "data" / name
            for path in (made, *made.rglob("*")):
                if path.is_file():
                    sync(path)
        self._point_at(state.name)

    def _point_at(self, state: str) -> None:
        with writing(self.folder / PROJECT_FILE) as stream:
            stream.write(json.dumps({"format": FORMAT, "state": state}).encode())

    def _collect_garbage(self) -> None:
        current, needed = self.current(), set()
        for state in (self.folder / "data").glob("*.state"):
            with state.open("rb") as lease:
                if state.name == current or not _try_exclusive(lease):
                    needed |= {state.name} | _names(json.load(lease)["files"])
                else:
                    discard(state)
        # Only names of our own making: 16 hexadecimal digits, then a suffix.
        for path in (self.folder / "data").glob("[0-9a-f]" * 16 + "*"):
            if path.name not in needed:
                discard(path)
        discard_partials(self.folder / PROJECT_FILE)


def _names(files: dict[str, list[str]]) -> set[str]:
    return {name for names in files.values() for name in names}


def _try_exclusive(stream: IO[bytes]) -> bool:
    try:
        flags = portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING
        portalocker.lock(stream, flags)
    except portalocker.AlreadyLocked:
        return False
    return True
