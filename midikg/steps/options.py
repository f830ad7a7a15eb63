"""Choices that several steps share."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from midikg.errors import InputError
from midikg.midi.notation import MIDI_SUFFIXES, NOTATION_SUFFIXES

if TYPE_CHECKING:
    import mido

Where: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "Where | mido.MidiFile"
SUFFIXES = (*MIDI_SUFFIXES, *NOTATION_SUFFIXES)
GROUPING_COLUMNS = ("work", "artist", "group")


@dataclass(frozen=True)
class Reader:
    """How files are read: `strict` refuses damaged ones, `encoding` is that of their text."""

    strict: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.encoding:
            from midikg.io.encodings import check_encoding

            check_encoding(self.encoding)


@dataclass(frozen=True)
class Options:
    """How a target is learned."""

    group: str | None = None
    method: str = "default"
    precision: float = 0.95
    closed: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.precision <= 1:
            raise InputError(f"the precision is a share such as 0.95, not {self.precision}")
        if self.closed and self.method != "default":
            raise InputError("--closed applies to the default method only")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")

    def arguments(self) -> list[str]:
        """Return the command-line arguments that give these options."""
        usual, words = vars(Options()), []
        for name, value in vars(self).items():
            if value != usual[name]:
                words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
        return words
