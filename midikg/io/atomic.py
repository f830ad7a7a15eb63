"""Output files that appear whole or not at all."""

import gzip
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, cast

from midikg.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    temporary = partial_path(target)
    try:
        yield temporary
        sync(temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def partial_path(target: Path) -> Path:
    """Return a new, hidden name beside `target`, under which to make it."""
    return target.with_name(f"{_mark(target)}{uuid.uuid4().hex[:12]}.partial{target.suffix}")


def discard_partials(path: str | os.PathLike[str]) -> None:
    """Remove what killed attempts to write `path` have left beside it."""
    target = Path(path).resolve()
    for left in target.parent.glob(f"{_mark(target)}*.partial*"):
        discard(left)


def _mark(target: Path) -> str:
    return f".{zlib.crc32(os.fsencode(target.name)):08x}-"


def discard(path: Path) -> None:
    """Remove a file or a folder, if it is there and can be removed."""
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open `path` for an all-or-nothing write, compressed if its name ends in .gz."""
    with (
        replacing(path) as temporary,
        temporary.open("wb") as file,
        compressed(file, Path(path).name) as stream,
    ):
        yield stream


def compressed(stream: BinaryIO, name: str) -> AbstractContextManager[BinaryIO]:
    """Wrap `stream` in gzip if the file's name asks for it."""
    if name.lower().endswith(".gz"):
        return cast(BinaryIO, gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0))
    return nullcontext(stream)


def sync(path: Path) -> None:
    """Flush a written file to the disk, so that a later rename cannot outrun it."""
    with path.open("rb+") as stream:
        os.fsync(stream.fileno())
