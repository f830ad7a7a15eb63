"""Humdrum kern."""

import re

from midikg.errors import LimitError
from midikg.midi.notation.streams import play, using_music21

_MOST_CHARACTERS = 64 * 2**20


def kern_to_midi(text: str) -> bytes:
    with using_music21() as music21:
        return play(music21, music21.converter.parseData(_through(text), format="humdrum"), {})


def _through(text: str) -> str:
    """Lay out the labelled sections as the list of them says, which music21 does not read."""
    order = re.search(r"(?m)^\*>\[([^\]]+)\]", text)
    body, *ending = re.split(r"(?m)^(?=\*-(?:\t\*-)*$)", text, maxsplit=1)
    opening, *rest = re.split(r"(?m)^\*>([^\[\t\n]+)(?:\t.*)?\n", body)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    if not order or not sections.keys() >= set(labels := order[1].split(",")):
        return text
    if sum(len(sections[label]) for label in labels) > _MOST_CHARACTERS:
        raise LimitError(f"its repeats are longer than the limit of {_MOST_CHARACTERS >> 20} MiB")
    laid_out = opening + "".join(sections[label] for label in labels) + "".join(ending)
    return re.sub(r"(?m)^=.*", lambda bar_line: bar_line[0].replace(":", ""), laid_out)
