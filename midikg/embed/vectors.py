"""Named vectors, and the files in which other tools take them."""

import gzip
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from midikg.embed.neighbours import all_nearest
from midikg.errors import InputError, require
from midikg.io.atomic import writing
from midikg.io.tables import read_table
from midikg.reports import data_frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Vectors:
    """One row of `values` for each name."""

    names: Sequence[str]
    values: NDArray[np.float32]

    def __repr__(self) -> str:
        return f"<Vectors: {len(self.names)} of {self.values.shape[1]} dimensions>"

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Vectors":
        """Read .txt, .vec or .bin (word2vec), .parquet, or .csv or .tsv with names first.

        Raises `InputError` for anything else.
        """
        if not (read := _READERS.get(_suffix(path))):
            raise InputError(
                f"cannot read vectors from {path}; give {', '.join(_READERS)}. "
                "A .kv file is a pickle, which can run code: use gensim's save_word2vec_format"
            )
        opener: Any = gzip.open if os.fspath(path).lower().endswith(".gz") else open
        try:
            with opener(path, "rb") as stream:
                rows = [(name, np.array(row, np.float32).ravel()) for name, row in read(stream)]
            values = np.stack([row for _, row in rows])
        except (OSError, EOFError, ValueError, TypeError, KeyError, IndexError) as error:
            raise InputError(f"cannot read vectors from {path}: {error}") from error
        if not values.size:
            raise InputError(f"cannot read vectors from {path}: its rows hold no numbers")
        return cls([str(name) for name, _ in rows], values)

    def rows(self, names: Iterable[str]) -> NDArray[np.int64]:
        """Return the row of each name, or -1 if it has none."""
        numbers = {name: row for row, name in enumerate(self.names)}
        return np.array([numbers.get(name, -1) for name in names], np.int64)

    def take(self, names: Sequence[str]) -> "Vectors":
        rows = self.rows(names)
        if (rows < 0).any():
            raise InputError(f"there is no vector for {names[int(rows.argmin())]}")
        return Vectors(names, self.values[rows])

    def neighbours(self, count: int = 10) -> dict[str, list[tuple[str, float]]]:
        """Return the nearest others of every name, with their cosines, best first."""
        rows, cosines = (part.tolist() for part in all_nearest(self.values, count))
        return {
            name: [(self.names[row], cosine) for row, cosine in zip(near, scores, strict=True)]
            for name, near, scores in zip(self.names, rows, cosines, strict=True)
        }

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame, indexed by name, with a column for each dimension."""
        return data_frame(self.values, index=list(self.names))

    def to_gensim(self) -> Any:
        """Return gensim `KeyedVectors`."""
        keyed = require("gensim.models", extra="gensim").KeyedVectors(self.values.shape[1])
        keyed.add_vectors(list(self.names), self.values)
        return keyed

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write in the format that the file name stands for; see `check_output`."""
        write = _WRITERS[check_output(path)]
        with writing(path) as stream:
            write(self, stream)


def _suffix(path: str | os.PathLike[str]) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def check_output(path: str | os.PathLike[str]) -> str:
    """Return the format's extension, or refuse the path before time is spent on training."""
    suffix = _suffix(path)
    if suffix not in _WRITERS:
        raise InputError(
            f"cannot tell the format of {path}; end its name in .kv (gensim KeyedVectors), "
            ".txt or .vec (word2vec text), .bin (word2vec binary) or .parquet"
        )
    if not Path(path).resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    if suffix == ".kv":
        require("gensim", extra="gensim")
    return suffix


def _word2vec(vectors: Vectors, stream: BinaryIO, encode: Callable[[Any], bytes]) -> None:
    stream.write(b"%d %d\n" % vectors.values.shape)
    names = [re.sub(r"\s", "_", name) for name in vectors.names]
    if names != list(vectors.names):
        cause = "word2vec files cannot hold spaces in names"
        if len(set(names)) < len(set(vectors.names)):
            raise InputError(f"{cause}; write .parquet or .kv")
        logging.getLogger("midikg").warning("%s, so each is written as _", cause)
    for name, row in zip(names, vectors.values, strict=True):
        stream.write(name.encode() + b" " + encode(row) + b"\n")


def _text(vectors: Vectors, stream: BinaryIO) -> None:
    template = b" ".join([b"%.9g"] * vectors.values.shape[1])
    _word2vec(vectors, stream, lambda row: template % tuple(row.tolist()))


def _binary(vectors: Vectors, stream: BinaryIO) -> None:
    _word2vec(vectors, stream, lambda row: row.astype("<f4").tobytes())


def _keyed(vectors: Vectors, stream: BinaryIO) -> None:
    vectors.to_gensim().save(stream)


def _parquet(vectors: Vectors, stream: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    rows = pa.FixedSizeListArray.from_arrays(vectors.values.ravel(), vectors.values.shape[1])
    table = pa.table({"name": pa.array(vectors.names, pa.string()), "vector": rows})
    pyarrow.parquet.write_table(table, stream)


def _read_text(stream: BinaryIO) -> Iterator[tuple[str, Any]]:
    _, dimensions = map(int, stream.readline().split())
    for line in filter(bytes.strip, stream):
        name, *row = line.rsplit(None, dimensions)
        yield name.decode(), list(map(float, row))


def _read_binary(stream: BinaryIO) -> Iterator[tuple[str, Any]]:
    count, dimensions = map(int, stream.readline().split())
    data, start = stream.read(), 0
    for _ in range(count):
        end = data.index(b" ", start)
        yield data[start:end].strip().decode(), np.frombuffer(data, "<f4", dimensions, end + 1)
        start = end + 1 + 4 * dimensions


def _read_parquet(stream: BinaryIO) -> Iterator[tuple[str, Any]]:
    """The names come first, and then a list of numbers or a column for each."""
    import pyarrow.parquet

    names, *columns = (it.to_numpy() for it in pyarrow.parquet.read_table(stream).columns)
    return zip(names, zip(*columns, strict=True), strict=True)


def _read_table(stream: BinaryIO) -> Iterator[tuple[str, Any]]:
    table = read_table(stream.name, expect=("name", "path", "piece"))
    rows = ([row.get(column, "") for column in table.columns] for row in table.rows)
    return ((name, list(map(float, numbers))) for name, *numbers in rows)


_READERS = {
    **dict.fromkeys((".txt", ".vec"), _read_text),
    **{".bin": _read_binary, ".parquet": _read_parquet},
    **dict.fromkeys((".csv", ".tsv"), _read_table),
}
_WRITERS = {".kv": _keyed, ".txt": _text, ".vec": _text, ".bin": _binary, ".parquet": _parquet}
