"""The parts of the corpora that the text models are reported on, and how answers are judged."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import PurePosixPath

from rapidfuzz import fuzz

from midikg.linking.by_text import Witness
from midikg.model.texts import TextReading
from midikg.text.folding import WORD, fold
from midikg.text.sources import likeliest
from midikg.text.values import Finding

REPORTED_SITES = ("elephanttalk", "emusic")
# The rule for the holders of notices was written with this site in view.
LOOKED_AT = {("sequencer", "emusic")}
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")


def is_reported(name: str) -> bool:
    return bool(zlib.crc32(name.encode()) % 2)


def is_reported_artist(artist: str) -> bool:
    words = WORD.findall(fold(artist).replace("'", "").replace(".", ""))
    return is_reported(" ".join(sorted(word for word in words if word not in ("the", "and"))))


def song_of(path: PurePosixPath) -> tuple[str, str]:
    """Return the artist and title under which Lakh has filed a path."""
    return path.parent.name, re.sub(r"\.\d+$", "", path.stem)


def witnesses(
    readings: Mapping[str, TextReading], lyrics: Mapping[str, str], findings: Iterable[Finding]
) -> dict[str, Witness]:
    said = likeliest(findings)
    return {
        piece: Witness.of(readings[piece], lyrics[piece], {}, said[piece]) for piece in readings
    }


def same_title(one: str, other: str) -> bool:
    """Allow other case, punctuation and articles, an aside in brackets, and one slip in ten."""
    forms = ({_squeezed(text), _squeezed(_ASIDE.sub("", text))} - {""} for text in (one, other))
    return any(fuzz.ratio(left, right) >= 90 for left, right in product(*forms))


def same_name(one: str, other: str) -> bool:
    """Allow also another order, initials, and a surname or a shorter credit for the whole."""
    shorter, longer = sorted((_words(one), _words(other)), key=lambda words: len("".join(words)))
    is_part = any(len(word) > 2 and word in longer for word in shorter) and all(
        any(full == word or (len(word) < 3 and full[0] == word[0]) for full in longer)
        or len(word) == 1
        for word in shorter
    )
    return is_part or fuzz.ratio("".join(sorted(shorter)), "".join(sorted(longer))) >= 88


def _words(text: str) -> list[str]:
    words = WORD.findall(fold(text).replace("'", ""))
    return [word for word in words if word not in ("the", "and")] or words


def _squeezed(text: str) -> str:
    return "".join(_words(text))


@dataclass
class Tally:
    """How many cells have an answer, how many were filled, and how many rightly."""

    wanted: int = 0
    given: int = 0
    right: int = 0

    def add(self, verdicts: Sequence[bool], *, is_wanted: bool = True) -> None:
        """Count one cell. It is right only if all its values are."""
        self.wanted += is_wanted
        self.given += bool(verdicts)
        self.right += bool(verdicts) and all(verdicts)

    @property
    def cells(self) -> tuple[str, str]:
        return (
            f"{self.right / max(self.wanted, 1):.3f} ({self.right} of {self.wanted})",
            f"{self.right / self.given:.3f}" if self.given else "",
        )
