"""Files of N-Triples lines, written and compared with eight bytes of memory for a line."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from midikg.storage.manifest import FileName
from midikg.storage.state import State

if TYPE_CHECKING:
    from midikg.io.arrays import Array

_LINES_AT_ONCE = 5000


class Difference(NamedTuple):
    added: Iterable[bytes]
    removed: Iterable[bytes]
    removals: int


def write_section(state: State, lines: Iterable[str]) -> tuple[FileName, int]:
    """Write each distinct line once, and return the file and their number."""
    import numpy as np

    remaining, path, hashes = iter(lines), state.new_path(".nt.gz"), [np.empty(0, np.int64)]
    with gzip.open(path, "wb", compresslevel=1) as stream:
        while some := list(islice(remaining, _LINES_AT_ONCE)):
            hashes.append(np.fromiter(map(hash, some), np.int64))
            stream.write("".join(some).encode())
    every = np.concatenate(hashes)
    if repeats := np.count_nonzero(np.diff(np.sort(every)) == 0):
        is_first = np.zeros(len(every), np.bool_)
        is_first[np.unique(every, return_index=True)[1]] = True
        repetitive, path = path, state.new_path(".nt.gz")
        _write(path, _chosen(state, [repetitive.name], is_first))
        repetitive.unlink()
    return path.name, len(every) - int(repeats)


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with gzip.open(path, "wb", compresslevel=1) as stream:
        stream.writelines(chunks)


def read_sections(state: State, files: Iterable[FileName]) -> Iterator[bytes]:
    """Yield chunks of whole lines."""
    for name in files:
        with state.reading(name) as path, gzip.open(path, "rb") as stream:
            while chunk := stream.read(1 << 20):
                yield chunk + stream.readline()


def difference(
    earlier: State, before: Sequence[FileName], state: State, now: Sequence[FileName]
) -> Difference:
    """Return the lines that the files of `now` have and those `before` lack, and the reverse."""
    gone, come = [it for it in before if it not in now], [it for it in now if it not in before]
    if not gone:
        return Difference(read_sections(state, come), (), 0)
    old, new = _hashes(earlier, gone), _hashes(state, come)
    is_added, is_removed = _lacking(new, old), _lacking(old, new)
    added, removed = _chosen(state, come, is_added), _chosen(earlier, gone, is_removed)
    return Difference(added, removed, int(is_removed.sum()))


def _lacking(hashes: "Array", others: "Array") -> "Array":
    import numpy as np

    ordered = np.sort(others)
    return ordered.searchsorted(hashes) == ordered.searchsorted(hashes, "right")


def _hashes(state: State, files: Iterable[FileName]) -> "Array":
    import numpy as np

    lines = (line for chunk in read_sections(state, files) for line in chunk.splitlines())
    return np.fromiter(map(hash, lines), np.int64)


def _chosen(state: State, files: Iterable[FileName], wanted: "Array") -> Iterator[bytes]:
    first = 0
    for chunk in read_sections(state, files if wanted.any() else ()):
        marks = wanted[first : (first := first + chunk.count(b"\n"))]
        if marks.any():
            yield b"".join(compress(chunk.splitlines(True), marks.tolist()))
