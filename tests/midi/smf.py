"""MIDI files built byte by byte, sound or damaged."""

import random
import struct

from hypothesis import strategies as st

END = "00 ff2f00"
TWO_NOTES = "00 903c64 8360 803c40 00 904064 8360 804040"
ONE_NOTE = "00 914364 8360 814340"


def chunk(events, *, error=0, name=b"MTrk"):
    body = bytes.fromhex(events) if isinstance(events, str) else events
    return name + struct.pack(">I", max(len(body) + error, 0)) + body


def header(tracks, *, file_format=1, division=480, extra=b""):
    return b"MThd" + struct.pack(">IHHH", 6 + len(extra), file_format, tracks, division) + extra


def smf(*tracks, **options):
    """A well-framed file; each track is hexadecimal text and gets its end-of-track event."""
    return header(len(tracks), **options) + b"".join(chunk(track + END) for track in tracks)


def meta(meta_type, payload):
    return f"00 ff{meta_type:02x}{len(payload):02x}{payload.hex()}"


def riff(data):
    body = b"RMIDdata" + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
    body += b"LIST\4\0\0\0INFO"
    return b"RIFF" + struct.pack("<I", len(body)) + body


FIRST, SECOND = chunk(TWO_NOTES + END), chunk(ONE_NOTE + END)

# Name: bytes, note count, seconds, warnings.
ODDITIES = {
    "plain": (smf(TWO_NOTES, ONE_NOTE), 3, 1, ""),
    "riff": (riff(smf(TWO_NOTES)), 2, 1, ""),
    "macbinary": (b"\0\4song" + bytes(122) + smf(TWO_NOTES), 2, 1, "leading-bytes"),
    "long header": (smf(TWO_NOTES, extra=b"\0\0"), 2, 1, ""),
    "header length 0": (b"MThd" + bytes(4) + smf(TWO_NOTES)[8:], 2, 1, "header-length"),
    "unknown chunks": (header(2) + FIRST + chunk(b"MTrk\0...", name=b"XFIH") + SECOND, 3, 1, ""),
    "smpte": (smf(meta(0x51, b"\1\0\0") + TWO_NOTES, division=0xE818), 2, 5 / 3, ""),
    "drop frame": (smf(TWO_NOTES, division=0xE320), 2, 1.001, ""),
    "odd frame rate": (smf(TWO_NOTES, division=0xF660), 2, 1, "frame-rate"),
    "format 2": (smf(meta(0x51, b"\x0f\x42\x40") + TWO_NOTES, ONE_NOTE, file_format=2), 3, 2.5, ""),
    "format 9": (smf(TWO_NOTES, file_format=9), 2, 1, "unknown-format"),
    "format 0 twice": (smf(TWO_NOTES, ONE_NOTE, file_format=0), 3, 1, "format-0-tracks"),
    "too few tracks": (header(3) + FIRST + SECOND, 3, 1, "track-count"),
    "too many tracks": (header(1) + FIRST + SECOND, 3, 1, "track-count"),
    "two files joined": (smf(TWO_NOTES) * 2, 2, 1, "stray-bytes"),
    "remains of an older file": (smf(TWO_NOTES) + b"\x40\0" + SECOND, 2, 1, "stray-bytes"),
    "junk between tracks": (header(2) + FIRST + b"\r\n" + SECOND, 3, 1, "stray-bytes"),
    "length short": (header(2) + chunk(TWO_NOTES + END, error=-9) + SECOND, 3, 1, "track-length"),
    "length zero": (header(2) + chunk(TWO_NOTES + END, error=-99) + SECOND, 3, 1, "track-length"),
    "length long": (header(2) + chunk(TWO_NOTES + END, error=5) + SECOND, 3, 1, "track-length"),
    "length takes in the next track": (
        header(2) + chunk(TWO_NOTES + END, error=len(SECOND)) + SECOND,
        *(3, 1, "track-length"),
    ),
    "MTrk in a text": (smf(meta(1, b"MTrk\0\0\0\0") + TWO_NOTES), 2, 1, ""),
    "truncated": (
        smf(TWO_NOTES)[:-6],
        2,
        0.5,
        "truncated undecoded-bytes no-end-of-track unclosed-note",
    ),
    "no end": (header(1) + chunk(TWO_NOTES), 2, 1, "no-end-of-track"),
    "no end, then padding": (
        header(1) + chunk(TWO_NOTES) + b"\x1a" * 9,
        2,
        1,
        "no-end-of-track stray-bytes",
    ),
    "early end": (smf(TWO_NOTES + END + ONE_NOTE), 2, 1, "after-end-of-track"),
    "no first status": (smf(TWO_NOTES, "00 3c64"), 2, 1, "undecoded-bytes no-end-of-track"),
    "text one too long": (smf(meta(3, b"a\0") + TWO_NOTES[2:]), 2, 1, "missing-delta"),
    "high data bytes": (
        smf("00 b007ff 00 c0f0 00 e0ff80 00 90c8c8 8360 80c840"),
        1,
        0.5,
        "data-byte",
    ),
    "running status": (smf("00 903c64 8360 3c00 00 4064 00 904264 8360 4000 00 4200"), 3, 1, ""),
    "running after meta": (
        smf("00 903c64" + meta(1, b"a") + "8360 3c00"),
        1,
        0.5,
        "running-status",
    ),
    "split sysex": (smf("00 f0024312 00 f70243f7 00 f702f301" + TWO_NOTES), 2, 1, ""),
    "live messages": (smf("00 f17f 00 f27f7f 00 f8" + TWO_NOTES), 2, 1, "system-message"),
    "padded quantities": (smf("8000 ff01808001 61 808000 903c64 808360 803c40"), 1, 0.5, ""),
    "huge ticks": (smf("ffffff7f b00000" * 30 + ONE_NOTE), 1, 30 * (2**28 - 1) / 960 + 0.5, ""),
    "five-byte delta": (smf("8180808000 b00000" + ONE_NOTE), 1, 2**28 / 960 + 0.5, "long-delta"),
    "garbage delta": (
        header(1) + chunk(TWO_NOTES + "ffd9ffd907 903c64"),
        *(2, 1, "undecoded-bytes no-end-of-track"),
    ),
    "short tempo": (smf(meta(0x51, b"\x0f\x42") + TWO_NOTES), 2, 1, "invalid-meta"),
    "zero tempo": (smf(meta(0x51, bytes(3)) + TWO_NOTES), 2, 1, "invalid-meta"),
    "bad signatures": (
        smf(meta(0x59, b"\x08\xff") + meta(0x58, b"\0\xff\x18\x08") + TWO_NOTES),
        *(2, 1, "invalid-meta"),
    ),
    "unknown meta": (smf(meta(0x4B, b"\1\2") + meta(0xF0, b"") + TWO_NOTES), 2, 1, ""),
    "awkward text": (
        smf("".join(meta(3, text) for text in (b"", b" ", b'\0\x1b\r\n"\\\x81', b"a .\n<b> ;"))),
        *(0, 0, ""),
    ),
}


def mutate(data, chance: random.Random):
    """Overwrite, insert or delete a few runs, favouring bytes that steer the decoder."""
    data = bytearray(data)
    tokens = (
        b"MTrk",
        b"MThd",
        b"\xff\x2f\0",
        b"\xff\xff\xff\x7f",
        b"\xf0",
        b"\xff",
        b"\x80",
        b"\0",
    )
    for _ in range(chance.randint(1, 5)):
        at = chance.randrange(4, len(data) + 4)
        new = chance.choice((b"", chance.choice(tokens), chance.randbytes(chance.randint(1, 3))))
        data[
            at : at + chance.choice((0, 1, len(new), len(new), 1000 * (chance.random() < 0.2)))
        ] = new
    return bytes(data)


def _quantity(value, padding):
    groups = [value >> shift & 127 for shift in range(0, max(value.bit_length(), 1), 7)]
    groups += [0] * padding
    return bytes(group | (128 if place else 0) for place, group in enumerate(groups))[::-1]


_padding = st.sampled_from((0, 0, 0, 1, 2))
_payloads = st.builds(
    lambda data, pad: _quantity(len(data), pad) + data, st.binary(max_size=6), _padding
)
_meta_types = st.sampled_from((0, 1, 3, 4, 5, 9, 0x20, 0x21, 0x51, 0x54, 0x58, 0x59, 0x7F, 0x90))
_messages = st.one_of(
    st.builds(
        lambda status, data: bytes([status, *data[: 1 if 0xC0 <= status < 0xE0 else 2]]),
        st.integers(0x80, 0xEF),
        st.binary(min_size=2, max_size=2),
    ),
    st.sampled_from((b"\x90\x3c\x40", b"\x90\x3c\0", b"\x80\x3c\0", b"\x90\x3c\x40\0\x3c\0")),
    st.builds(lambda kind, payload: bytes([0xFF, kind]) + payload, _meta_types, _payloads),
    st.builds(bytes.__add__, st.sampled_from((b"\xf0", b"\xf7")), _payloads),
)
_events = st.builds(
    bytes.__add__, st.builds(_quantity, st.integers(0, 2**28 - 1), _padding), _messages
)
_tracks = st.builds(
    lambda events, ending, error, gap: chunk(b"".join(events) + ending, error=error) + gap,
    st.lists(_events, max_size=12),
    st.just(bytes.fromhex(END)) | st.binary(max_size=4),
    st.just(0) | st.integers(-20, 20),
    st.just(b"") | st.binary(max_size=4),
)
midi_files = st.builds(
    lambda wrap, count, file_format, division, tracks: wrap(
        header(count, file_format=file_format, division=division) + b"".join(tracks)
    ),
    st.sampled_from((bytes, riff)),
    st.integers(0, 4),
    st.integers(0, 3),
    st.sampled_from((1, 96, 480, 0x7FFF, 0xE728)),
    st.lists(_tracks, min_size=1, max_size=3),
)
