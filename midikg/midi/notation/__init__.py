"""Scores played into MIDI: MusicXML and Humdrum kern by music21, and ABC."""

import logging
import re
from pathlib import PurePosixPath

from midikg.errors import InputError, LimitError
from midikg.io.encodings import guess_encoding
from midikg.io.sources import Kinds

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")
_SYNTAXES = {
    ".musicxml": "musicxml",
    ".mxl": "musicxml",
    ".xml": "musicxml",
    ".krn": "humdrum",
    ".kern": "humdrum",
    ".abc": "abc",
}
NOTATION_SUFFIXES = tuple(_SYNTAXES)
_MIDI_OPENING = re.compile(rb"MThd|RIFF....RMID", re.DOTALL)
MIDI_FILES = Kinds((*MIDI_SUFFIXES, *(suffix + ".gz" for suffix in MIDI_SUFFIXES)), _MIDI_OPENING)
MUSIC_FILES = Kinds((*MIDI_FILES.suffixes, *NOTATION_SUFFIXES), _MIDI_OPENING)
MAX_NOTATION_BYTES = 64 * 2**20

_TUNE_START = re.compile(r"^(?=X:)", re.MULTILINE)
_log = logging.getLogger("midikg")


def is_notation(path: str) -> bool:
    return path.lower().endswith(NOTATION_SUFFIXES)


def notation_to_midi(path: str, data: bytes) -> list[tuple[str, bytes]]:
    """Return the path and the MIDI bytes of each piece in a score. `path` is only a name.

    The tunes of an ABC book get paths such as "reels.abc#3", counted from 1. A tune that cannot
    be played is logged and left out. The same score and music21 version give the same bytes.
    """
    suffix = PurePosixPath(path.lower()).suffix
    if suffix not in _SYNTAXES:
        raise InputError(f"its name does not end in one of {', '.join(NOTATION_SUFFIXES)}")
    if len(data) > MAX_NOTATION_BYTES:
        raise LimitError(f"its score is larger than the limit of {MAX_NOTATION_BYTES >> 20} MiB")

    from midikg.midi.notation.abc import tune_to_midi
    from midikg.midi.notation.kern import kern_to_midi
    from midikg.midi.notation.musicxml import musicxml_to_midi

    syntax = _SYNTAXES[suffix]
    if syntax == "musicxml":
        return [(path, musicxml_to_midi(data, MAX_NOTATION_BYTES))]

    lines = data.splitlines()
    encoding = guess_encoding(data + b"\n\n").encoding
    text = b"\n".join(lines).decode(encoding, "replace").lstrip("\ufeff")
    if syntax == "humdrum":
        return [(path, kern_to_midi(text))]
    shared, *tunes = _TUNE_START.split(text)
    if len(tunes) < 2:
        return [(path, tune_to_midi(text))]
    pieces = []
    for number, tune in enumerate(tunes, start=1):
        try:
            pieces.append((f"{path}#{number}", tune_to_midi(shared + tune)))
        except InputError as error:
            _log.warning("skipped %s#%d: %s", path, number, error)
    if not pieces:
        raise InputError("none of its tunes can be played")
    return pieces
