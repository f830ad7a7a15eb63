"""Meta events: which ones can be interpreted, and their text."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from midikg.io.encodings import guess_encoding, is_utf8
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
_CONTROLS = re.compile(rb"[\0-\x1f]")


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


class Meta(NamedTuple):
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


def detect_encoding(metas: list[Meta]) -> str:
    """Return the encoding of a file's text that is not UTF-8, judged from all of it together."""
    texts = [meta.payload for meta in metas if meta.type in TEXT_TYPES]
    if all(map(is_utf8, texts)):
        return "utf-8"
    legacy = (text for text in texts if text.isascii() or not is_utf8(text))
    return guess_encoding(_CONTROLS.sub(b" ", b" ".join(legacy)) + b"  ").encoding
