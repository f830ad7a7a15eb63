"""The members of zip and tar archives, read in memory and within limits."""

import bz2
import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from midikg.errors import InputError, LimitError

_UNPACKERS: dict[tuple[str, ...], Callable[[IO[bytes]], Any]] = {
    (".tar",): lambda stream: stream,
    (".tar.gz", ".tgz"): gzip.open,
    (".tar.bz2", ".tbz2"): bz2.open,
    (".tar.xz", ".txz"): lzma.open,
}
ARCHIVE_SUFFIXES = (".zip", *(suffix for suffixes in _UNPACKERS for suffix in suffixes))
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    NotImplementedError,
    RecursionError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 2**28
_LARGEST_READ = 2**22
_UTF8_NAME_FLAG = 0x800
_ENCRYPTED_FLAG = 0x1


class ExpansionError(LimitError):
    """An archive unpacks to far more than real collections do."""


class Budget:
    """The bytes that one archive may unpack to, those nested in it included."""

    def __init__(self, packed_bytes: int) -> None:
        self._left = max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise ExpansionError(
                f"the archive unpacks to over {MAX_EXPANSION} times its size; "
                "if you trust it, unpack it and add the folder"
            )


@dataclass(frozen=True, slots=True)
class Member:
    """One file of an archive. `read` works only until the next member is taken."""

    name: str
    size: int
    read: Callable[[], bytes]


def members(name: str, stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    """Yield the files of a zip by name, and those of a tar in their stored order."""
    for suffixes, unpack in _UNPACKERS.items():
        if name.lower().endswith(suffixes):
            return _tar_members(_Metered(unpack(stream), budget))
    return _zip_members(stream, budget)


def _zip_members(stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    with zipfile.ZipFile(stream) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            if not entry.filename.endswith("/") and not stat.S_ISLNK(entry.external_attr >> 16):
                read = partial(_read_zipped, archive, entry, budget)
                yield Member(_zip_name(entry), entry.file_size, read)


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and many Linux tools store UTF-8 names without setting the flag that says so."""
    if not entry.flag_bits & _UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _read_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, budget: Budget) -> bytes:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise InputError("it is encrypted; unpack the archive with its password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile bounds its memory for these two methods only.
        raise InputError("it is packed by a method other than Deflate; unpack the archive")
    budget.spend(entry.file_size)
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)


class _Metered:
    """A forward-only stream that charges every unpacked byte, tar headers included."""

    def __init__(self, stream: IO[bytes], budget: Budget) -> None:
        self._stream, self._budget, self._position = stream, budget, 0
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LARGEST_READ:
            raise tarfile.ReadError("a header is too long")
        data = self.last_read = self._stream.read(size)
        self._budget.spend(len(data))
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position < self._position:
            raise tarfile.ReadError("a member has a negative size")
        self._budget.spend(position - self._position)
        self._position = self._stream.seek(position)


def _tar_members(stream: Any) -> Iterator[Member]:
    with tarfile.TarFile(fileobj=stream, encoding="utf-8") as archive:
        while entry := archive.next():
            # tarfile would otherwise keep every header in memory.
            archive.members.clear()  # type: ignore[attr-defined]
            if entry.isreg() and not entry.issparse():
                yield Member(entry.name, entry.size, partial(_read_next, stream, entry.size))
            elif entry.islnk() or entry.issparse():
                yield Member(entry.name, 0, _refuse_indirect)
        # tarfile takes a missing or garbled header for the end of the archive.
        if stream.last_read != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it breaks off before its end")


def _read_next(stream: _Metered, size: int) -> bytes:
    starts = range(0, size, _LARGEST_READ)
    data = b"".join(stream.read(min(_LARGEST_READ, size - start)) for start in starts)
    if len(data) < size:
        raise EOFError("the archive is cut short")
    return data


def _refuse_indirect() -> bytes:
    raise InputError("it is stored as a hard link or a sparse file; unpack the archive")
