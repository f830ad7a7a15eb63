"""One state of a project: its manifest, and the files that this names."""

import gzip
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, TypeVar

import msgspec

from midikg.errors import ProjectError
from midikg.storage.manifest import FORMAT, FileName, Manifest
from midikg.storage.migrations import from_format_1
from midikg.storage.repair import remedy

Row = TypeVar("Row")

_FILE_NAME = re.compile(rb'"([0-9a-f]{16}\.[a-z.]+)"')
_BROKEN = (msgspec.DecodeError, zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError)


@dataclass
class _Saved:
    """`sizes` lets a file that was cut short be named before anything trips over it."""

    manifest: Manifest
    sizes: dict[FileName, dict[str, int]]
    format: int = FORMAT


def names_in(encoded: bytes) -> set[FileName]:
    """Return the files that a state of any format names."""
    return {name.decode() for name in _FILE_NAME.findall(encoded)}


class State:
    """A manifest and its files. One that is being made puts its new files in a `place`."""

    def __init__(self, folder: Path, name: str = "", manifest: Manifest | None = None) -> None:
        self.folder, self.name, self.manifest = folder, name, manifest or Manifest()
        self.format, self.place = FORMAT, folder / "data"
        self._sizes: dict[FileName, dict[str, int]] = {}
        # The files that this state has made, or has from a draft.
        self._elsewhere: dict[FileName, Path] = {}
        # A migration's rows, which are written only if the project is.
        self._unwritten: dict[FileName, bytes] = {}
        self._lease: IO[bytes] | None = None
        self._base: State | None = None

    @classmethod
    def opened(cls, folder: Path, name: str, lease: IO[bytes]) -> "State":
        """Read a state from its file, which is held open until `close`."""
        state = cls(folder, name)
        state._lease = lease
        with state.reading(name):
            state.restore(lease.read())
        return state

    def restore(self, encoded: bytes) -> None:
        if "manifest" in (parts := msgspec.json.decode(encoded, type=dict[str, msgspec.Raw])):
            saved = msgspec.json.decode(encoded, type=_Saved)
            self.manifest, self._sizes = saved.manifest, saved.sizes
        else:
            files, values = (msgspec.json.decode(parts[key]) for key in ("files", "values"))
            self.manifest = from_format_1(files, values, self._plain_rows, self._hold_rows)
            self.format = 1

    def successor(self, place: Path) -> "State":
        """Return a copy to change, whose new files go to `place`."""
        state = State(self.folder, self.name, deepcopy(self.manifest))
        state.place, state.format, state._sizes = place, self.format, dict(self._sizes)
        state._elsewhere = dict(self._elsewhere)
        for name, encoded in self._unwritten.items():
            state._elsewhere[name] = place / name
            state._elsewhere[name].write_bytes(encoded)
        return state

    def draft(self, place: Path, encoded: bytes | None = None) -> "State":
        """Return a successor that is never committed, or one that was `encoded` earlier."""
        state = State(self.folder, self.name) if encoded else self.successor(place)
        # This state is held, so that its files stay.
        state.place, state._base = place, self
        if encoded:
            state.restore(encoded)
            state._elsewhere = {path.name: path for path in place.iterdir()}
        return state

    def close(self) -> None:
        if self._lease:
            self._lease.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def encoded(self) -> bytes:
        names = sorted(names_in(msgspec.json.encode(self.manifest)))
        sizes = {name: self._sizes.get(name) or self._measure(name) for name in names}
        return msgspec.json.encode(_Saved(self.manifest, sizes))

    def new_path(self, suffix: str) -> Path:
        path = self.place / _new_name(suffix)
        return self._elsewhere.setdefault(path.name, path)

    def new_files(self) -> Iterator[Path]:
        for name in self._elsewhere.keys() & names_in(msgspec.json.encode(self.manifest)):
            yield from (self._located(name) / inner for inner in self._measure(name))

    def path(self, name: FileName) -> Path:
        """Return where a file lies, once sure that it is whole."""
        if self.is_damaged(name):
            raise self._damage(name, "it is missing, or not of the size that was written")
        return self._located(name)

    def is_damaged(self, name: FileName) -> bool:
        sizes = self._sizes.get(name)
        return bool(sizes and not sizes.items() <= self._measure(name).items())

    def damaged_files(self) -> set[FileName]:
        return set(filter(self.is_damaged, self._sizes))

    @contextmanager
    def reading(self, name: FileName) -> Iterator[Path]:
        """Yield a file's path, and name the file and the remedy if it cannot be read."""
        path = self.path(name)
        try:
            yield path
        except _BROKEN as error:
            raise self._damage(name, str(error) or type(error).__name__) from error

    def read(self, name: FileName, kind: Any) -> Any:
        with self.reading(name):
            return msgspec.json.decode(self._bytes(name), type=kind)

    def rows(self, name: FileName | None, kind: type[Row]) -> list[Row]:
        return self.read(name, list[kind]) if name else []  # type: ignore[valid-type]

    def write(self, value: object, earlier: FileName | None = None) -> FileName:
        """Store a value as gzipped JSON. An equal one keeps its file, so nothing is redone."""
        encoded = msgspec.json.encode(value)
        if earlier and not self.is_damaged(earlier) and self._bytes(earlier) == encoded:
            return earlier
        (path := self.new_path(".json.gz")).write_bytes(gzip.compress(encoded, 1, mtime=0))
        return path.name

    def write_rows(self, rows: Iterable[Any], earlier: FileName | None = None) -> FileName | None:
        return self.write(listed, earlier) if (listed := list(rows)) else None

    def _located(self, name: FileName) -> Path:
        return self._elsewhere.get(name) or self.folder / "data" / name

    def _bytes(self, name: FileName) -> bytes:
        stored = self._unwritten.get(name) or self._located(name).read_bytes()
        return gzip.decompress(stored) if name.endswith(".gz") else stored

    def _measure(self, name: FileName) -> dict[str, int]:
        path = self._located(name)
        if path.is_dir():
            return {inner.name: inner.stat().st_size for inner in sorted(path.iterdir())}
        return {"": path.stat().st_size} if path.exists() else {}

    def _plain_rows(self, name: FileName) -> list[Any]:
        return self.read(name, list)

    def _hold_rows(self, rows: Any) -> FileName | None:
        if not rows:
            return None
        self._unwritten[name := _new_name(".json")] = msgspec.json.encode(rows)
        return name

    def _damage(self, name: FileName, cause: str) -> ProjectError:
        fix = remedy(self.manifest, name) if name in self._sizes else None
        fix = fix or "restore it from a backup, or build a new project from your files"
        return ProjectError(f"{self._located(name)} is damaged ({cause}); {fix}")


def _new_name(suffix: str) -> FileName:
    return uuid.uuid4().hex[:16] + suffix
