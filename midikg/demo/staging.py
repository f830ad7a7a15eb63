"""Making the works look like a folder from the old web.

The names, the credits, the sequencers and the copies are the demo's own. A work's place in the list
decides what it gets, whatever midikg will make of that.
"""

import hashlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import mido

from midikg import progress
from midikg.demo.corpus import DemoWork, to_midi
from midikg.io.atomic import writing
from midikg.io.workers import Cluster, map_ordered
from midikg.text.folding import fold

_SEQUENCERS = ("Peter Quill", "Ines Okafor", "Tom Harlan")
# Each line becomes the name of a track.
_CREDITS = (
    "{title}|by {composer}|Sequenced by {sequencer}",
    "** {TITLE} **|Music by|{composer}|Seq. {sequencer}",
    "{title} ({composer})|MIDI by {sequencer}|Enjoy!",
    "untitled|{title}|Composed by {composer}|sequence: {sequencer}",
)
_COPIED_ONE_IN = 10
_COPY_SEMITONES, _COPY_SLOWNESS = 2, 1.2


@dataclass(frozen=True)
class StagedFile:
    """A file of the `work`, with these `lines` of text. A copy has the path of its `original`."""

    path: str
    work: DemoWork
    lines: Sequence[str] = ()
    sequencer: str = ""
    has_lyrics: bool = True
    original: str = ""


def staged_files(works: Sequence[DemoWork]) -> list[StagedFile]:
    """Return a file for each work, and some copies.

    Of five works in a row, the first has credits, the second a telling name too, and the third its
    catalogue number or else credits. The fourth has a telling name alone, and the fifth nothing.
    """
    files, credits = [], zip(cycle(_CREDITS), cycle(_SEQUENCERS))
    for place, work in enumerate(works):
        code = hashlib.sha256(work.score.encode()).hexdigest()
        letters = re.sub(r"\W", "", fold(work.title))
        cryptic = f"misc/{letters[:6]}~{int(code[:4], 16) % 90 + 10}.mid"
        named = f"saved/{work.composer} - {work.title.replace(':', '')}.mid"
        numbered = f"misc/{work.number.replace(' ', '').lower()}.mid"
        kind = place % 5
        if kind == 4:
            files.append(StagedFile(f"unknown/{code[:6]}.mid", work, has_lyrics=False))
        elif kind == 3:
            files.append(StagedFile(named, work))
        elif kind == 2 and work.number:
            files.append(StagedFile(numbered, work))
        else:
            text, sequencer = next(credits)
            said = {"TITLE": work.title.upper(), "sequencer": sequencer, **vars(work)}
            lines = text.format_map(said).split("|")
            files.append(StagedFile(named if kind == 1 else cryptic, work, lines, sequencer))
        if place % _COPIED_ONE_IN == 0:
            path = f"unknown/track{place // _COPIED_ONE_IN + 1:02}.mid"
            files.append(StagedFile(path, work, has_lyrics=False, original=files[-1].path))
    return files


def write_midi(files: Sequence[StagedFile], folder: Path, cluster: Cluster) -> None:
    """Write the files that the folder does not have yet."""
    wanted = [file for file in files if not (folder / file.path).exists()]
    with progress.step("Converting scores to MIDI", len(wanted)) as advance:
        for file, data in zip(wanted, map_ordered(_staged, wanted, cluster), strict=True):
            (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
            with writing(folder / file.path) as stream:
                stream.write(data)
            advance(1)


def _staged(file: StagedFile) -> bytes:
    midi = mido.MidiFile(file=io.BytesIO(to_midi(file.work)), charset="utf-8")
    for message in (message for track in midi.tracks for message in track):
        if not (file.has_lyrics and message.type == "lyrics"):
            for attribute in {"name", "text"} & vars(message).keys():
                setattr(message, attribute, "")
        if file.original:
            _vary(message)
    midi.tracks += (mido.MidiTrack([mido.MetaMessage("track_name", name=it)]) for it in file.lines)
    midi.save(file=(result := io.BytesIO()))
    return result.getvalue()


def _vary(message: mido.Message) -> None:
    """Move a message to another key and tempo."""
    if message.type in ("note_on", "note_off"):
        message.note += _COPY_SEMITONES
    elif message.type == "set_tempo":
        message.tempo = round(message.tempo * _COPY_SLOWNESS)
    elif message.type == "key_signature":
        message.key = "C"
