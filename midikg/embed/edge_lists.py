"""Edge lists as MIDI2vec and networkx write them: two names on a line, and perhaps a weight."""

import csv
import gzip
import logging
import os
import re
import zlib
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from midikg.embed.graph import Graph
from midikg.embed.triples import ranked
from midikg.errors import InputError
from midikg.io.atomic import writing

_SUFFIXES = (".edgelist", ".edgelist.gz")
_LINES_AT_ONCE = 1 << 16
# Weights are kept as 32-bit floats.
_LIGHTEST, _HEAVIEST = 1e-44, 3e38
# networkx ends each line with the edge's attributes, as a Python dictionary.
_ATTRIBUTES = re.compile(r"[\s,;]\{(['\"].*)?\}$")
_WEIGHT = re.compile(r"""['"]weight['"]: (?:np\.\w+\()?['"]?([^,)}'"]+)""")
_HEADER = re.compile(r"(?i)\W*(source\W+target|from\W+to|src\W+dst)(\W+weight)?\W*")

log = logging.getLogger("midikg")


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
        if " ".join(name.split()) != name or name[:1] in '#"':
            raise InputError(f"an edge list cannot hold the name {name!r}")
    gap = "\t" if any(" " in name or "," in name or ";" in name for name in names) else " "
    sources, targets, weights = graph.edges()
    with writing(path) as stream:
        for begin in range(0, len(sources), _LINES_AT_ONCE):
            part = slice(begin, begin + _LINES_AT_ONCE)
            columns = [[names[node] for node in ends[part].tolist()] for ends in (sources, targets)]
            if weights is not None:
                columns.append(weights[part].astype(str).tolist())
            stream.write(
                "".join(gap.join(row) + "\n" for row in zip(*columns, strict=True)).encode()
            )
    return len(sources)


def _files(path: Path) -> list[Path]:
    candidates = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file for file in candidates if file.name.lower().endswith(_SUFFIXES)]


def _edges(file: Path) -> Iterator[tuple[str, str, float]]:
    lines = _lines(file)
    opening = list(islice(lines, _LINES_AT_ONCE))
    if opening and _HEADER.fullmatch(opening[0][1]):
        del opening[0]
    separator = _separator(file, [line for _, line in opening])
    weightless = []
    for number, line in chain(opening, lines):
        edge = _edge(line, separator)
        if not edge or not 0 <= edge[2] < _HEAVIEST:
            raise InputError(
                f"{file}, line {number}: expected two names and perhaps a positive weight; "
                "if names hold spaces, put tabs between them"
            )
        if edge[2] < _LIGHTEST:
            weightless.append(number)
        else:
            yield edge
    if weightless:
        message = "%s: left out the edges of weight 0 (%d, the first on line %d)"
        log.warning(message, file, len(weightless), weightless[0])


def _lines(file: Path) -> Iterator[tuple[int, str]]:
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if (text := line.strip()) and not text.startswith(("#", "% ")):
                    yield number, text
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {file}: {error}") from error
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8; save it as UTF-8") from None


def _separator(file: Path, lines: list[str]) -> str:
    """A comma or semicolon if only that divides every line, and else a space."""
    for mark in ",;":
        if lines and all("\t" not in line and _edge(line, mark) for line in lines):
            if all(_edge(line, " ") and f"{mark} " not in line for line in lines):
                raise InputError(
                    f"{file}: either {mark!r} or spaces could divide its lines, as in "
                    f"{lines[0][:60]!r}; put tabs between the names"
                )
            return mark
    return " "


def _edge(line: str, separator: str) -> tuple[str, str, float] | None:
    """Split a line at its tabs, or if it has none, at `separator`."""
    weight = []
    if line[-1] == "}" and (attributes := _ATTRIBUTES.search(line)):
        line, weight = line[: attributes.start()], _WEIGHT.findall(attributes[0])[:1] or ["1"]
    separator = "\t" if "\t" in line else separator
    if separator != "\t" and '"' in line:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        fields = line.split(separator)
    fields = [*filter(None, map(str.strip, fields)), *weight]
    try:
        source, target, number = fields if weight or len(fields) > 2 else [*fields, "1"]
        return source, target, float(number)
    except ValueError:
        return None
