"""A MIDI file as arrays, with everything needed to write the same bytes again."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_FILE_BYTES = 64 * 2**20
MAX_EVENTS = 5_000_000
MAX_TRACKS = 65_535
STANDARD_QUANTITY = 2**28 - 1
# More than the standard allows, and still far from overflowing a sum.
MAX_QUANTITY = 2**35 - 1
MAX_QUANTITY_BYTES = 8
# The `delta_width` of an event whose delta time the file lacks.
NO_DELTA = 255

NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE, BEND = range(0x80, 0xF0, 0x10)
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
TEXT, COPYRIGHT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, MARKER = range(1, 7)
DEVICE_NAME, LAST_TEXT_TYPE, PORT = 0x09, 0x0F, 0x21
END_OF_TRACK, TEMPO, SMPTE_OFFSET, TIME_SIGNATURE, KEY_SIGNATURE = 0x2F, 0x51, 0x54, 0x58, 0x59
DEFAULT_TEMPO = 500_000
# Where General MIDI has its drums. A file can move them: ask `Notes.is_drum`.
DRUM_CHANNEL = 9

EVENT = np.dtype(
    [
        ("delta", "i8"),
        ("tick", "i8"),  # From the start of the piece; in format 2, after the earlier tracks.
        ("start", "i4"),  # Where the payload of a meta or system event lies in the buffer.
        ("length", "i4"),
        ("status", "u1"),
        ("data1", "u1"),  # For a meta event, its type.
        ("data2", "u1"),
        ("running", "u1"),  # 1 if the file leaves the status byte out.
        ("delta_width", "u1"),  # Bytes of a padded quantity; 0 if it is as short as can be.
        ("length_width", "u1"),
    ],
    align=True,
)

# A track's bytes are its chunk header, its events, `buffer[undecoded:end]` inside the chunk,
# and `buffer[end:following]` between it and the next track.
TRACK = np.dtype(
    [
        ("first", "i8"),
        ("stop", "i8"),
        ("undecoded", "i8"),
        ("end", "i8"),
        ("following", "i8"),
        ("length_error", "i8"),  # The declared length of the chunk minus its real one.
    ]
)

Records = NDArray[Any]


class EventFile(NamedTuple):
    """The header's fields, the tracks and the events of one file.

    `buffer` holds the bytes that events and tracks point into. `wrapper` is what precedes the
    header, and `header_tail` what lies between the header's fields and the first track.
    """

    buffer: bytes
    format: int
    division: int
    declared_tracks: int
    tracks: Records
    events: Records
    header_length: int = 6
    wrapper: bytes = b""
    header_tail: bytes = b""

    def payloads(self, indices: NDArray[np.intp]) -> list[bytes]:
        """Return the payloads of the given meta or system events."""
        starts, lengths = self.events["start"][indices], self.events["length"][indices]
        spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        return [self.buffer[start:end] for start, end in spans]

    def track_of(self, indices: NDArray[Any]) -> NDArray[np.intp]:
        """Return the track of each given event."""
        return np.searchsorted(self.tracks["stop"], indices, side="right")
