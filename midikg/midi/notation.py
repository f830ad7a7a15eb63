"""MusicXML, Humdrum kern and ABC, played into MIDI by music21."""

import io
import logging
import re
import warnings
import zipfile
import zlib
from contextlib import redirect_stderr
from pathlib import PurePosixPath
from typing import Any

from midikg.errors import InputError, LimitError, MidikgError, require
from midikg.io.encodings import guess_encoding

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
    _check_size(len(data))
    syntax = _SYNTAXES[suffix]
    if syntax == "musicxml":
        return [(path, _play(_musicxml(data), syntax))]

    lines = data.splitlines()
    encoding = guess_encoding(line for line in lines if not line.isascii()).encoding
    text = b"\n".join(lines).decode(encoding, "replace").lstrip("\ufeff")
    if syntax == "humdrum":
        return [(path, _play(text, syntax))]
    shared, *tunes = _TUNE_START.split(text)
    if len(tunes) < 2:
        return [(path, _play(text, syntax))]
    pieces = []
    for number, tune in enumerate(tunes, start=1):
        try:
            pieces.append((f"{path}#{number}", _play(shared + tune, syntax)))
        except InputError as error:
            _log.warning("skipped %s#%d: %s", path, number, error)
    if not pieces:
        raise InputError("music21 can play none of its tunes")
    return pieces


def _check_size(byte_count: int) -> None:
    if byte_count > MAX_NOTATION_BYTES:
        raise LimitError(f"its score is larger than the limit of {MAX_NOTATION_BYTES >> 20} MiB")


def _musicxml(data: bytes) -> Any:
    """Return the document's root. ElementTree loads no DTD and no external entity."""
    from xml.etree import ElementTree

    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                container = ElementTree.fromstring(_member(archive, "META-INF/container.xml"))
                first_score = container.findall(".//{*}rootfile")[0]
                data = _member(archive, first_score.get("full-path", ""))
        root = ElementTree.fromstring(data)
    except MidikgError:
        raise
    except (SyntaxError, LookupError, ValueError, RuntimeError, EOFError) as error:
        raise InputError(f"it is not MusicXML ({error})") from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"it is a damaged .mxl archive ({error})") from error
    if root.tag != "score-partwise":
        raise InputError("it is not a MusicXML score in partwise form")
    return root


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as stream:
        data = stream.read(MAX_NOTATION_BYTES + 1)
    _check_size(len(data))
    return data


def _play(source: Any, syntax: str) -> bytes:
    music21 = require("music21", extra="music21")
    # music21 reports on notation that it skips, none of which the user can act on here.
    with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
        try:
            if syntax == "musicxml":
                importer = music21.musicxml.xmlToM21.MusicXMLImporter()
                importer.xmlRootToScore(source, importer.stream)
                score = importer.stream
            else:
                score = music21.converter.parseData(source, format=syntax)
            if not score.recurse().notes:
                raise InputError("it has no notes")
            return stream_to_midi(score)
        except MidikgError:
            raise
        except Exception as error:  # Its parsers raise every built-in kind on a bad score.
            raise InputError(f"music21 cannot read it: {error}") from error


def stream_to_midi(score: Any) -> bytes:
    """Return a music21 score at sounding pitch, with its title and composer as text."""
    music21 = require("music21", extra="music21")
    midi, about = music21.midi, score.metadata
    score = score.toSoundingPitch()
    # music21 releases a note of no length before it strikes it, which leaves it sounding.
    for grace in [note for note in score.recurse().notes if not note.quarterLength]:
        grace.activeSite.remove(grace)
    try:
        file = midi.translate.streamToMidiFile(score)
    except music21.repeat.ExpanderException:
        # Repeat signs that do not pair up: play the piece straight through.
        for mark in list(score.recurse().getElementsByClass(music21.repeat.RepeatMark)):
            mark.activeSite.remove(mark)
        for bracket in list(score.recurse().getElementsByClass(music21.spanner.RepeatBracket)):
            bracket.activeSite.remove(bracket)
        file = midi.translate.streamToMidiFile(score)

    conductor = file.tracks[0]
    texts = (
        (midi.MetaEvents.TEXT_EVENT, about and about.composer),
        (midi.MetaEvents.SEQUENCE_TRACK_NAME, about and about.bestTitle),
    )
    for kind, text in texts:
        if text:
            event = midi.MidiEvent(conductor, type=kind)
            event.data = str(text).encode()
            conductor.events[:0] = [midi.DeltaTime(conductor, time=0), event]
    return bytes(file.writestr())
