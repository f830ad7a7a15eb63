"""Holding a project's table against what is true of the demo's files."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from midikg.demo.staging import StagedFile
from midikg.text.folding import fold
from midikg.text.people import compare_names


@dataclass(frozen=True)
class MarkedCell:
    """What the table asserts in one cell, beside the truth. An empty `value` is a gap."""

    path: str
    field: str
    value: str
    source: str
    truth: str
    is_right: bool


@dataclass(frozen=True)
class Tally:
    """Of the files that have a true value, how many got one, by source, and how many rightly."""

    field: str
    files: int
    sources: Mapping[str, int]
    right: int
    wrong: int


def marks(
    files: Sequence[StagedFile], rows: Mapping[str, Mapping[str, Any]]
) -> Iterator[MarkedCell]:
    """`rows` are the table's, by path. What the user has stated is not marked."""
    for file in (file for file in files if file.path in rows):
        work, row = file.work, rows[file.path]
        title = f"{work.title}, {work.number}" if work.number else work.title
        truths = {"title": title, "composer": work.composer, "sequencer": file.sequencer}
        for field, truth in (truths | {"genre": work.genre}).items():
            value, source = row.get(field) or "", row.get(f"{field}_source") or ""
            if source != "stated" and (value or truth):
                is_right = all(_means(field, it, file, truth) for it in value.split("|"))
                yield MarkedCell(file.path, field, value, source, truth, is_right)


def _means(field: str, value: str, file: StagedFile, truth: str) -> bool:
    """Case, accents, punctuation and initials make no difference, nor does a missing number."""
    if field in ("composer", "sequencer"):
        return compare_names(value, truth) == "agree"
    return _letters(value) in map(_letters, (truth, truth.removesuffix(file.work.number)))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text))


def tally(marked: Sequence[MarkedCell], field: str) -> Tally:
    own = [it for it in marked if it.field == field]
    filled = [it for it in own if it.value]
    right, sources = sum(it.is_right for it in filled), Counter(it.source for it in filled)
    files = sum(bool(it.truth) for it in own)
    return Tally(field, files, dict(sources.most_common()), right, len(filled) - right)
