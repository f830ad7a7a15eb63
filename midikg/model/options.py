"""The choices that a user makes about reading and learning."""

from dataclasses import dataclass, replace
from typing import TypedDict, Unpack

from midikg.errors import InputError
from midikg.model.methods import DEFAULT_METHOD, method_named

# The share of asserted claims that must be right, unless the user promises another.
PRECISION = 0.95


@dataclass(frozen=True)
class ReadingOptions:
    """`strict` refuses damaged files, and `encoding` is that of their text."""

    strict: bool = False
    encoding: str | None = None


class LearningKeywords(TypedDict, total=False):
    """`LearningOptions` as keyword arguments. One that is absent or None stays as it was."""

    group: str | None
    method: str | None
    precision: float | None
    closed: bool | None
    evidence: str | None
    seed: int | None


@dataclass(frozen=True)
class LearningOptions:
    """How a target is learned.

    Parameters
    ----------
    group
        The field whose pieces are held out together. By default: work, artist and linked work.
    method
        "default", "paper", or the name of a PyKEEN model.
    precision
        The share of asserted predictions that must be right.
    closed
        Whether the labels name every class that occurs.
    evidence
        "all", or "music" to leave out text, names, versions and related facts.
    seed
        Seeds every random choice.
    """

    group: str | None = None
    method: str = DEFAULT_METHOD
    precision: float = PRECISION
    closed: bool = False
    evidence: str = "all"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.evidence not in ("all", "music"):
            raise InputError(f"the evidence is all or music, not {self.evidence!r}")
        check_precision(self.precision)
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")

    def given(self, **keywords: Unpack[LearningKeywords]) -> "LearningOptions":
        """Return these options, overruled by those that the user has named."""
        named: dict = {name: value for name, value in keywords.items() if value is not None}
        options = replace(self, **named)
        return replace(options, method=method_named(options.method))


def check_precision(precision: float) -> float:
    if not 0 < precision < 1:
        raise InputError(f"the precision is a share such as {PRECISION}, not {precision}")
    return precision
