"""A user's table of roles, joined to the files that it names."""

import logging
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from midikg.errors import InputError, LimitError
from midikg.io.names import comparable_path
from midikg.io.sources import Inputs, Skipped, SourceFile, find_files
from midikg.io.tables import Table, column_name, read_table
from midikg.midi.notation import MIDI_FILES
from midikg.midi.score import Score, read
from midikg.predict.roles import ROLES, parse_role
from midikg.predict.roles.chords import MAX_PARTS, part_places

UNLABELLED = -1
_COLUMNS = ("path", "track", "channel", "role")
_log = logging.getLogger("midikg")


@dataclass(frozen=True, slots=True, eq=False)
class LabelledFile:
    """`roles` indexes `ROLES` for each of `score.parts`, or is `UNLABELLED`."""

    path: str
    score: Score
    roles: np.ndarray
    group: str


def read_labelled_files(
    table: str | os.PathLike[str], midi: Inputs = (), *, group: str | None = None
) -> list[LabelledFile]:
    """Read a table of path, track, channel and role, and the files that it names.

    Paths start from the `midi` folders or archives, or else from the table's folder. Files that
    share a value in the `group` column, by default the one named "group", stay in one fold.
    A file or part that cannot be found is left out with a warning.
    """
    parsed = read_table(table, expect=_COLUMNS)
    required = (*_COLUMNS, *([column_name(group)] if group else []))
    if missing := [name for name in required if name not in parsed.columns]:
        raise InputError(
            f"{table} has no column {', '.join(missing)}; it has {', '.join(parsed.headers)}"
        )
    stated, groups = _collect(parsed, column_name(group or "group"), str(table))
    offered = _find(midi, {comparable_path(path) for path in stated})
    files, problems = [], []
    for path, roles in stated.items():
        try:
            score = read(
                offered.get(comparable_path(path)) or _read_file(Path(table).parent / path)
            )
            if len(places := part_places(score)) > MAX_PARTS:
                raise LimitError(f"it has more than {MAX_PARTS:,} parts")
        except InputError as error:
            problems.append(f"cannot read {path}: {error}")
            continue
        labels = np.array([roles.pop(place, UNLABELLED) for place in places], int)
        problems += [f"{path} has no notes in track {t}, channel {c}" for t, c in roles]
        if (labels != UNLABELLED).any():
            files.append(
                LabelledFile(comparable_path(path), score, labels, groups[path] or score.md5)
            )
    if not files:
        raise InputError(
            f"no row of {table} gives a role to a part that exists"
            + (f" ({problems[0]})" if problems else "")
            + "; tracks and channels count from 0, and paths start from the table's folder "
            "unless MIDI folders are given"
        )
    for problem in problems:
        _log.warning("left out: %s", problem)
    return files


def _find(midi: Inputs, wanted: set[str]) -> dict[str, bytes]:
    return {
        path: file.data
        for file in find_files(midi, MIDI_FILES)
        if isinstance(file, SourceFile)
        for path in wanted & set(map(comparable_path, (file.path, f"{file.root}/{file.path}")))
    }


def _read_file(path: Path) -> bytes:
    is_file = os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on an overlong name)
    found = next(find_files([path], MIDI_FILES), None) if is_file else None
    if found is None or isinstance(found, Skipped):
        raise InputError(found.cause if found else "there is no such file")
    return found.data


def _collect(
    table: Table, group: str, name: str
) -> tuple[dict[str, dict[tuple[int, int], int]], dict[str, str]]:
    stated: dict[str, dict[tuple[int, int], int]] = defaultdict(dict)
    groups: dict[str, str] = defaultdict(str)
    for line, row in zip(table.line_numbers, table.rows, strict=True):
        if not row["role"]:
            continue
        path = os.path.normpath(row["path"].replace("\\", "/"))
        try:
            if not row["path"]:
                raise InputError("the path is empty")
            place = _whole_number(row, "track"), _whole_number(row, "channel")
            role = ROLES.index(parse_role(row["role"]))
            if stated[path].setdefault(place, role) != role:
                raise InputError(f"an earlier line calls this part {ROLES[stated[path][place]]}")
            groups[path] = groups[path] or row.get(group, "")
            if row.get(group, "") not in ("", groups[path]):
                raise InputError(f"an earlier line puts this file in the group {groups[path]!r}")
        except InputError as error:
            raise InputError(f"{name}, line {line}: {error}") from error
    return stated, groups


def _whole_number(row: dict[str, str], column: str) -> int:
    with suppress(ValueError):
        number = float(row[column].replace(",", "."))
        if number.is_integer() and number >= 0:
            return int(number)
    raise InputError(f"the {column} must be a whole number from 0, not {row[column]!r}")
