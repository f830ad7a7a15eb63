"""Edge lists as MIDI2vec and node2vec use them: two names on a line, and perhaps a weight."""

import gzip
import os
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from midikg.embed.graph import Graph
from midikg.embed.triples import ranked
from midikg.errors import InputError
from midikg.io.atomic import writing

_SUFFIXES = (".edgelist", ".edgelist.gz")
_LINES_AT_ONCE = 1 << 16


def is_edge_list(path: str | os.PathLike[str]) -> bool:
    """Whether this is an .edgelist file, or a folder that holds some."""
    return bool(_files(Path(path)))


def read_edge_list(path: str | os.PathLike[str]) -> tuple[list[str], Graph]:
    """Read a file, or all of a folder's .edgelist files, with the nodes in order of name."""
    numbers: dict[str, int] = {}
    ends, weights = array("q"), array("f")
    for file in _files(Path(path)):
        for source, target, weight in _edges(file):
            ends.append(numbers.setdefault(source, len(numbers)))
            ends.append(numbers.setdefault(target, len(numbers)))
            weights.append(weight)
    if not weights:
        raise InputError(f"{path} holds no edges; give an .edgelist file or a folder of them")
    names, ranks = ranked(list(numbers))
    sources, targets = ranks[np.frombuffer(ends, np.int64)].reshape(-1, 2).T
    weighted = None if weights.count(1) == len(weights) else np.frombuffer(weights, np.float32)
    return names, Graph.from_edges(sources, targets, weighted, node_count=len(names))


def write_edge_list(path: str | os.PathLike[str], names: Sequence[str], graph: Graph) -> int:
    """Write each edge once, with a third column only if the graph is weighted; count them."""
    for name in names:
        if name.split() != [name] or name.startswith("#"):
            raise InputError(f"an edge list cannot hold the name {name!r}")
    sources, targets, weights = graph.edges()
    with writing(path) as stream:
        for begin in range(0, len(sources), _LINES_AT_ONCE):
            part = slice(begin, begin + _LINES_AT_ONCE)
            columns = [[names[node] for node in ends[part].tolist()] for ends in (sources, targets)]
            if weights is not None:
                columns.append(weights[part].astype(str).tolist())
            stream.write(
                "".join(" ".join(row) + "\n" for row in zip(*columns, strict=True)).encode()
            )
    return len(sources)


def _files(path: Path) -> list[Path]:
    candidates = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file for file in candidates if file.name.lower().endswith(_SUFFIXES)]


def _edges(file: Path) -> Iterator[tuple[str, str, float]]:
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                fields = line.split()
                if not fields or fields[0].startswith("#"):
                    continue
                try:
                    source, target, weight = [*fields, "1"] if len(fields) == 2 else fields
                    yield source, target, float(weight)
                except ValueError:
                    raise InputError(
                        f"{file}, line {number}: expected two names and an optional weight"
                    ) from None
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read {file}: {error}") from error
