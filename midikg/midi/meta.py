"""Meta events: which ones can be interpreted, and their text."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from midikg.errors import InputError
from midikg.midi.events import (
    END_OF_TRACK,
    KEY_SIGNATURE,
    LAST_TEXT_TYPE,
    META,
    SMPTE_OFFSET,
    TEMPO,
    TEXT,
    TIME_SIGNATURE,
    EventFile,
)

TEXT_TYPES = range(TEXT, LAST_TEXT_TYPE + 1)
# Texts are a few words long, so any further candidate wins more files wrongly than rightly.
_LIKELY_ENCODINGS = ("utf-8", "cp1252", "cp932")


def _is_smpte_time(payload: bytes) -> bool:
    limits = (24, 60, 60, 30, 100)
    fields = (payload[0] & 0x9F, *payload[1:])  # Bits 5 and 6 of the hour hold the frame rate.
    return all(field < limit for field, limit in zip(fields, limits, strict=True))


_VALID: dict[int, Callable[[bytes], bool]] = {
    0x00: lambda payload: len(payload) in (0, 2),
    0x20: lambda payload: len(payload) == 1 and payload[0] < 16,
    0x21: lambda payload: len(payload) == 1,
    END_OF_TRACK: lambda payload: not payload,
    TEMPO: lambda payload: len(payload) == 3 and any(payload),
    SMPTE_OFFSET: lambda payload: len(payload) == 5 and _is_smpte_time(payload),
    TIME_SIGNATURE: lambda payload: len(payload) == 4 and payload[0] > 0 and payload[1] <= 8,
    KEY_SIGNATURE: lambda payload: (
        len(payload) == 2 and (payload[0] <= 7 or payload[0] >= 249) and payload[1] <= 1
    ),
}


@dataclass(frozen=True, slots=True)
class Meta:
    """One meta event. `event` is its index among the file's events."""

    event: int
    track: int
    tick: int
    type: int
    payload: bytes


def is_valid(meta_type: int, payload: bytes) -> bool:
    """Tell whether a meta event has the length and the values that its type allows."""
    return meta_type not in _VALID or _VALID[meta_type](payload)


def list_meta(file: EventFile) -> list[Meta]:
    """Return the meta events in file order."""
    indices = np.flatnonzero(file.events["status"] == META)
    columns = (
        indices,
        file.track_of(indices),
        file.events["tick"][indices],
        file.events["data1"][indices],
    )
    return list(map(Meta, *(column.tolist() for column in columns), file.payloads(indices)))


def check_encoding(encoding: str) -> None:
    """Refuse a name that is not a text encoding."""
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"unknown text encoding {encoding!r}; try utf-8, cp1252 or shift_jis"
        ) from None


def text_encoding(text: bytes, encoding: str | None = None) -> str:
    """Return the given encoding or a guess. A file can mix them, so each text is judged alone."""
    if encoding is None and text.isascii():
        return "utf-8"
    if encoding is None:
        import chardet

        # The space keeps a final accented letter from passing for cut-off UTF-8.
        sample = text.strip(b"\0") + b" "
        encoding = chardet.detect(sample, include_encodings=_LIKELY_ENCODINGS)["encoding"]
    return codecs.lookup(encoding or "cp1252").name


def decode_text(text: bytes, encoding: str | None = None) -> str:
    """Return the readable form of a text."""
    return text.decode(text_encoding(text, encoding), "replace")
