"""The members of zip and tar archives, read in memory and within limits."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import IO, Any

from midikg.errors import InputError, LimitError
from midikg.io.encodings import NAME_ENCODINGS, EncodingGuess, assumed, guess_encoding, is_utf8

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
OPENING_BYTES = 12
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
    """One file of an archive. It can be read only until the next member is taken."""

    name: str
    size: int
    read: Callable[[], bytes]
    read_opening: Callable[[], bytes] = bytes


def members(name: str, stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    """Yield the files of a zip by name, and those of a tar in their stored order."""
    for suffixes, unpack in _UNPACKERS.items():
        if name.lower().endswith(suffixes):
            return _tar_members(_Metered(unpack(stream), budget))
    return _zip_members(stream, budget)


def _zip_members(stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    with zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
        for name, entry in sorted(
            zip(_zip_names(entries), entries, strict=True), key=itemgetter(0)
        ):
            if not name.endswith(("/", "\\")) and not stat.S_ISLNK(entry.external_attr >> 16):
                read = partial(_read_zipped, archive, entry, budget)
                yield Member(name, entry.file_size, read, partial(read, OPENING_BYTES))


def _zip_names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Windows stores names in the code page of its language, and says nothing of which."""
    names = list(map(_stored_name, entries))
    legacy = [name for name in names if not is_utf8(name)]
    if not legacy:
        return [name.decode() for name in names]
    steps = [step for name in legacy for step in name.split(b"/") if not step.isascii()]
    given = assumed.get().zip_names
    encoding, rival = (
        EncodingGuess(given)
        if given
        else guess_encoding(b"\n".join([*legacy, b"\n"]), NAME_ENCODINGS)
    )
    if rival:
        readings = ((s.decode(rival, "replace"), s.decode(encoding, "replace")) for s in steps)
        one, other = next((pair for pair in readings if pair[0] != pair[1]), ("", ""))
        raise InputError(
            f"the encoding of its names is unclear: one reads {one!r} in {rival} and {other!r} in "
            f"{encoding}; add --zip-encoding {rival} or --zip-encoding {encoding}"
        )
    return [
        name.decode("utf-8" if is_utf8(name) else encoding, "surrogateescape") for name in names
    ]


def _stored_name(entry: zipfile.ZipInfo) -> bytes:
    """The name's bytes. They are UTF-8 if a flag or an extra field says so, and from macOS."""
    name = entry.orig_filename.encode("utf-8" if entry.flag_bits & _UTF8_NAME_FLAG else "cp437")
    # Info-ZIP's Unicode path field: tag, length, version, the name's checksum, and its UTF-8 form.
    field = rb"up(..)\x01" + re.escape(zlib.crc32(name).to_bytes(4, "little"))
    if found := b"up" in entry.extra and re.search(field, entry.extra, re.DOTALL):
        return entry.extra[found.end() : found.end(1) + int.from_bytes(found[1], "little")] or name
    return name


def _read_zipped(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, budget: Budget, size: int = 0
) -> bytes:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise InputError("it is encrypted; unpack the archive with its password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile bounds its memory for these two methods only.
        raise InputError("it is packed by a method other than Deflate; unpack the archive")
    budget.spend(size or entry.file_size)
    with archive.open(entry) as member:
        return member.read(size or entry.file_size + 1)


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
                opening = stream.read(min(entry.size, OPENING_BYTES))
                read = partial(_read_rest, stream, opening, entry.size)
                yield Member(entry.name, entry.size, read, partial(bytes, opening))
            elif entry.islnk() or entry.issparse():
                yield Member(entry.name, 0, _refuse_indirect)
        # tarfile takes a missing or garbled header for the end of the archive.
        if stream.last_read != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it breaks off before its end")


def _read_rest(stream: _Metered, opening: bytes, size: int) -> bytes:
    starts = range(len(opening), size, _LARGEST_READ)
    data = opening + b"".join(stream.read(min(_LARGEST_READ, size - start)) for start in starts)
    if len(data) < size:
        raise EOFError("the archive is cut short")
    return data


def _refuse_indirect() -> bytes:
    raise InputError("it is stored as a hard link or a sparse file; unpack the archive")
