"""What is kept of each file besides its bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_type_hints


@dataclass(frozen=True)
class Term:
    """Marks an attribute of an analysis as a fact, with the term that states it in `core`.

    None states nothing, and a sequence states each of its values.
    """

    name: str


@cache
def marked_terms(kind: type) -> list[tuple[str, str]]:
    """Return the name and term of each attribute that is marked with a `Term`."""
    hints = get_type_hints(kind, include_extras=True)
    marks = ((name, getattr(hint, "__metadata__", ())) for name, hint in hints.items())
    return [(name, mark.name) for name, found in marks for mark in found if isinstance(mark, Term)]


def marked_facts(result: object) -> Iterator[tuple[str, str, Sequence[Any]]]:
    """Yield the name, term and values of each marked attribute."""
    for name, term in marked_terms(type(result)):  # type: ignore[arg-type]
        value = getattr(result, name)
        values = value if isinstance(value, list | tuple) else () if value is None else (value,)
        yield name, term, values


def part_key(track: int, channel: int) -> str:
    """Return what tells a part from the others of its piece."""
    return f"{track}-{channel}"


@dataclass(frozen=True, slots=True)
class PartSummary:
    """One channel of one track. Drums have no programs."""

    track: int
    channel: int
    note_count: int
    programs: Sequence[int]
    name: str | None


@dataclass(frozen=True, slots=True)
class PieceSummary:
    """What a file says about itself. `texts` are its first few names, notices and markers."""

    title: Annotated[str | None, Term("mk:embeddedTitle")]
    texts: Sequence[str]
    format: Annotated[int, Term("midi:format")]
    resolution: Annotated[int, Term("midi:resolution")]
    key: Annotated[str | None, Term("midi:key")]
    duration_s: Annotated[float, Term("mk:durationSeconds")]
    note_count: Annotated[int, Term("mk:noteCount")]
    warnings: Annotated[Sequence[str], Term("mk:warning")]
    parts: Sequence[PartSummary]


@dataclass(frozen=True, slots=True)
class PartRole:
    """The likeliest role of one channel of one track, both counted from 0.

    `confidence` also allows that the part has none of the six roles.
    """

    track: int
    channel: int
    role: str
    confidence: float
    asserted: bool


@dataclass(frozen=True, slots=True)
class Roles:
    """The role of each part of a piece, in the order of its parts."""

    parts: Sequence[PartRole]
