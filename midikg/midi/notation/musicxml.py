"""MusicXML, put right where music21 would misread it."""

import io
import zipfile
import zlib
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from midikg.errors import InputError, LimitError, MidikgError
from midikg.midi.notation.streams import Sound, play, using_music21


def musicxml_to_midi(data: bytes, limit: int) -> bytes:
    """Play a score, or a compressed one that unpacks to at most `limit` bytes."""
    root = _root(data, limit)
    _silence_cues(root)
    _prefer_sounding_tempo(root)
    with using_music21() as music21:
        listed = {part.get("id", ""): part for part in root.iter("score-part")}
        for part in root.iterfind("part"):
            _place_drums(music21, part, listed.get(part.get("id", ""), Element("score-part")))
        importer = music21.musicxml.xmlToM21.MusicXMLImporter()
        importer.xmlRootToScore(root, importer.stream)
        return play(music21, importer.stream, {id_: _sound(part) for id_, part in listed.items()})


def _root(data: bytes, limit: int) -> Element:
    """Return the document's root. ElementTree loads no DTD and no external entity."""
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                container = ElementTree.fromstring(
                    _member(archive, "META-INF/container.xml", limit)
                )
                first_score = container.findall(".//{*}rootfile")[0]
                data = _member(archive, first_score.get("full-path", ""), limit)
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


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    with archive.open(name) as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise LimitError(f"its score is larger than the limit of {limit >> 20} MiB")
    return data


def _silence_cues(root: Element) -> None:
    """Cue notes show what someone else plays."""
    for bar in root.iter("measure"):
        for note in bar.findall("note[cue]"):
            if note.find("chord") is not None:
                bar.remove(note)
            for pitch in [*note.findall("pitch"), *note.findall("unpitched")]:
                pitch.clear()
                pitch.tag = "rest"


def _prefer_sounding_tempo(root: Element) -> None:
    """music21 ignores the tempo for playback beside a mark, even one such as "c. 60"."""
    for direction in root.iterfind(".//direction/sound[@tempo]/.."):
        for mark in direction.findall("direction-type/metronome"):
            mark.clear()
            mark.tag = "words"


def _sound(listed: Element) -> Sound:
    program = listed.findtext("midi-instrument/midi-program", "").strip()
    channels = {(found.text or "").strip() for found in listed.iter("midi-channel")}
    return Sound(int(program) - 1 if program.isdigit() else None, channels == {"10"})


def _place_drums(music21: Any, part: Element, listed: Element) -> None:
    """Put each unpitched note where `play` finds its drum, since music21 keeps one to a part."""
    keys: dict[str | None, int | None] = {}
    names = {it.get("id"): it.findtext("instrument-name") for it in listed.iter("score-instrument")}
    if part.find(".//unpitched") is not None:
        for id_, name in (names or {None: listed.findtext("part-name")}).items():
            with suppress(music21.exceptions21.InstrumentException):
                keys[id_] = getattr(music21.instrument.fromString(name or ""), "percMapPitch", None)
    for stated in listed.iterfind("midi-instrument[midi-unpitched]"):
        keys[stated.get("id")] = int(stated.findtext("midi-unpitched", "")) - 1
    for note in part.iterfind("measure/note[unpitched]"):
        chosen = [instrument.get("id") for instrument in note.findall("instrument")]
        key = keys.get([*chosen, *names, *keys, None][0])
        if key is None or not 0 <= key < 128:
            raise InputError(
                f"its part {listed.findtext('part-name', '')!r} does not say which drum a note "
                "is for; give each a MIDI sound in the score editor, or export it as MIDI"
            )
        unpitched = note.findall("unpitched")[0]
        unpitched.clear()
        SubElement(unpitched, "display-step").text = "CDEFGAB"[key % 7]
        SubElement(unpitched, "display-octave").text = str(key // 7)
