"""The files that a user means by a list of files, folders and archives."""

import gzip
import hashlib
import io
import os
import re
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from midikg.errors import InputError, LimitError
from midikg.io import archives
from midikg.io.archives import ARCHIVE_SUFFIXES, OPENING_BYTES, Budget, ExpansionError, Member
from midikg.io.encodings import assumed
from midikg.io.names import PROJECT_FILE, PROJECTS_OWN, is_clutter, plain_path

MAX_FILE_BYTES = 2**26
MAX_NESTED_ARCHIVE_BYTES = 2**28
MAX_ARCHIVE_DEPTH = 3

Inputs = Iterable[str | os.PathLike[str]]


@dataclass(frozen=True, slots=True)
class Kinds:
    """The files to look for: by a lower-case suffix, or under any name by their first bytes."""

    suffixes: tuple[str, ...]
    opening: re.Pattern[bytes] | None = None

    def include(self, name: str, read_opening: Callable[[], bytes]) -> bool:
        if name.lower().endswith((*self.suffixes, *ARCHIVE_SUFFIXES)):
            return True
        try:
            return bool(self.opening and self.opening.match(read_opening()))
        except ExpansionError:
            raise
        except archives.DAMAGE:
            return False


ANY_FILE = Kinds(("",))


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file's bytes and its path within `root`, the name of the input that held it."""

    path: str
    data: bytes
    root: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, folder or archive that could not be read."""

    path: str
    cause: str


@dataclass(frozen=True, slots=True)
class _OnDisk:
    path: str
    location: Path
    status: os.stat_result


def find_files(
    inputs: Inputs, wanted: Kinds, others: Counter[str] | None = None
) -> Iterator[SourceFile | Skipped]:
    """Yield every file of the `wanted` kinds in a repeatable order, and count `others` by suffix.

    A file that is itself an input is taken whatever its name. The members of an archive that
    lies in a folder or another archive have paths such as "more.zip/a.mid". A missing input
    raises InputError before anything is read.
    """
    others = Counter() if others is None else others
    for top in _existing(inputs):
        root = plain_path(Path(os.path.abspath(top)).name)  # noqa: PTH100 (keeps a link's name)
        for entry in _entries(top, wanted, others):
            if isinstance(entry, Skipped):
                yield entry
            elif _is_archive(entry.path):
                prefix = "" if entry.location == top else entry.path + "/"
                yield from _open_archive(entry, prefix, root, wanted, others)
            else:
                member = Member(
                    entry.path, entry.status.st_size, partial(_read_file, entry.location)
                )
                yield _read(entry.path, member, root, MAX_FILE_BYTES)


def fingerprint(inputs: Inputs, wanted: Kinds) -> str:
    """Return a digest of the names, sizes and times of what `find_files` would read."""
    digest = hashlib.sha256(repr(assumed.get()).encode())
    for top in _existing(inputs):
        digest.update(os.fsencode(top.resolve()) + b"\0")
        for entry in _entries(top, wanted, Counter()):
            if isinstance(entry, Skipped):
                digest.update(f"{entry.path}\0{entry.cause}\0".encode())
            else:
                # The change time catches a copy that keeps its size and modification time.
                found = entry.status
                marks = (found.st_size, found.st_mtime_ns, found.st_ctime_ns)
                digest.update(f"{entry.path}\0{marks}\0".encode())
    return digest.hexdigest()


def is_wanted(path: Path, wanted: Kinds) -> bool:
    def read_opening() -> bytes:
        with path.open("rb") as stream:
            return stream.read(OPENING_BYTES)

    return wanted.include(path.name, read_opening)


def unzipped(name: str, data: bytes) -> bytes:
    """Return what a lone .gz file holds, to one byte past the limit; any other file as it is."""
    if not name.lower().endswith(".gz") or _is_archive(name) or not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except archives.DAMAGE as error:
        raise InputError(_cause(error)) from error


def _count(others: Counter[str], name: str) -> None:
    # What a file manager leaves is no file of the user's.
    if (path := PurePosixPath(name.lower())).name not in (".ds_store", "thumbs.db", "desktop.ini"):
        others[path.suffix] += 1


def _is_archive(path: str) -> bool:
    return path.lower().endswith(ARCHIVE_SUFFIXES)


def _existing(inputs: Inputs) -> list[Path]:
    paths = [Path(given) for given in inputs]
    for path in paths:
        try:
            path.stat()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
    return paths


def _entries(top: Path, wanted: Kinds, others: Counter[str]) -> Iterator[_OnDisk | Skipped]:
    if not top.is_dir():
        yield _OnDisk(plain_path(top.name), top, top.stat())
        return
    # Linked folders wait until last, so that a file is known by its real path if it has one.
    folders = [("", top)]
    linked: list[tuple[str, Path]] = []
    visited = set()
    while folders or linked:
        prefix, folder = folders.pop() if folders else linked.pop(0)
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in visited:
                continue
            visited.add((status.st_dev, status.st_ino))
            names = sorted((plain_path(child.name), child) for child in folder.iterdir())
        except OSError as error:
            yield Skipped(prefix.rstrip("/") or plain_path(top.name), _cause(error))
            continue
        # A project holds copies of the files, which it must not take for more of them.
        if any(name == PROJECT_FILE for name, _ in names):
            names = [entry for entry in names if entry[0] not in PROJECTS_OWN]
        below = []
        for name, child in names:
            if is_clutter(name):
                continue
            try:
                status = child.stat()
            except OSError as error:
                if wanted.include(name, bytes):
                    yield Skipped(prefix + name, _cause(error))
                continue
            if stat.S_ISREG(status.st_mode):
                if is_wanted(child, wanted):
                    yield _OnDisk(prefix + name, child, status)
                else:
                    _count(others, name)
            elif not stat.S_ISDIR(status.st_mode):
                continue
            elif not child.is_symlink():
                below.append((f"{prefix}{name}/", child))
            elif not top.resolve().is_relative_to(child.resolve()):
                linked.append((f"{prefix}{name}/", child))
        folders.extend(reversed(below))


def _read_file(location: Path) -> bytes:
    """Read in blocks, because a pipe does not tell its size."""
    data = bytearray()
    with location.open("rb") as stream:
        while len(data) <= MAX_FILE_BYTES and (block := stream.read(2**18)):
            data += block
    return bytes(data)


def _read(path: str, member: Member, root: str, limit: int) -> SourceFile | Skipped:
    try:
        if member.size > limit or len(data := unzipped(path, member.read())) > limit:
            raise LimitError(f"it is larger than the limit of {limit >> 20} MiB")
    except ExpansionError:
        raise
    except archives.DAMAGE as error:
        return Skipped(path, _cause(error))
    return SourceFile(path, data, root)


def _open_archive(
    entry: _OnDisk, prefix: str, root: str, wanted: Kinds, others: Counter[str]
) -> Iterator[SourceFile | Skipped]:
    budget = Budget(entry.status.st_size)

    def unpack(
        name: str, stream: IO[bytes], prefix: str, depth: int
    ) -> Iterator[SourceFile | Skipped]:
        try:
            for member in archives.members(name, stream, budget):
                path = prefix + plain_path(member.name)
                if is_clutter(path):
                    continue
                if not wanted.include(path, member.read_opening):
                    _count(others, path)
                elif not _is_archive(path):
                    found = _read(path, member, root, MAX_FILE_BYTES)
                    budget.spend(
                        len(found.data) - member.size if isinstance(found, SourceFile) else 0
                    )
                    yield found
                elif depth == MAX_ARCHIVE_DEPTH:
                    yield Skipped(path, f"archives are nested over {depth} deep; unpack them")
                else:
                    inner = _read(path, member, root, MAX_NESTED_ARCHIVE_BYTES)
                    if isinstance(inner, Skipped):
                        yield inner
                    else:
                        yield from unpack(path, io.BytesIO(inner.data), path + "/", depth + 1)
        except ExpansionError:
            raise
        except archives.DAMAGE as error:
            yield Skipped(name, _cause(error))

    try:
        with entry.location.open("rb") as stream:
            yield from unpack(entry.path, stream, prefix, 1)
    except (ExpansionError, OSError) as error:
        yield Skipped(entry.path, _cause(error))


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    return getattr(error, "strerror", None) or f"the archive is damaged ({error})"
