"""Each file's possible titles and names."""

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from midikg.model.texts import TextReading
from midikg.text.path_parts import is_famous
from midikg.text.plain_signs import has_composers_life
from midikg.text.rights import has_rights_sign
from midikg.text.values import as_name, as_title, cased_like, cut_out, name_key

Group = Literal["title", "creator", "sequencer"]
GROUPS: tuple[Group, ...] = ("title", "creator", "sequencer")
# The tagger is as sure of a bare "by" as of these, but is right more often after these.
_CUE = re.compile(
    r"\b(?:(?P<title>title|song ?name)|(?P<composer>compos\w+|music|written|writer)"
    r"|(?P<artist>artists?|performed|recorded|sung)|(?P<sequencer>seq\w*|midi\w*))"
    r"(?:\W+by\W*|\W*[:=]\W*)$|^\W*(?P<by>by)\W*$",
    re.IGNORECASE,
)
_PERFORMED = re.compile(r"\b(?:performed|recorded|sung)\W+by\W*$", re.IGNORECASE)
_SEQUENCING = re.compile(r"\b(?:seq|midi|arr|program)", re.IGNORECASE)
_SURNAME_FIRST = re.compile(r"([\w-]{3,}),? ((?:[A-Z]\.){1,3})")
_BOTH = {"composer", "sequencer"}


class Chances(NamedTuple):
    title: float = 0.0
    creator: float = 0.0
    sequencer: float = 0.0
    work: float = 0.0
    composer: float = 0.0


@dataclass(slots=True)
class TextCandidate:
    """One value of one file. It has the spelling, line and chances of its clearest mention."""

    piece: str
    text: str
    line: str
    key: str
    chances: Chances
    whole: float
    place: int
    is_quoted: bool
    is_name: bool  # it stands in the name of the first track
    cues: set[str]
    heading: int
    mentions: int = 1
    has_life: bool = False  # the years of a birth and a death follow it
    likeness: float = 0.0  # to the file's name

    @property
    def is_second_heading(self) -> bool:
        """By custom, that line of a karaoke file names the artist."""
        return self.heading == 2 and len(self.line) - len(self.text) < 5

    def value(self, group: Group, file_name: str = "") -> str:
        if group == "title":
            is_one_case = self.text.isupper() or self.text.islower()
            return cased_like(as_title(self.text), file_name if is_one_case else "")
        inverted = _SURNAME_FIRST.fullmatch(name := as_name(self.text))
        return f"{inverted[2]} {inverted[1]}" if inverted and is_famous(name) else name


def candidates_of(piece: str, reading: TextReading) -> list[TextCandidate]:
    """Clean a file's mentions, and join those of one value."""
    found: dict[str, TextCandidate] = {}
    for mention in reading.mentions:
        line = reading.lines[mention.line]
        text = cut_out(line, mention.start, mention.end)
        if not (key := name_key(text)):
            continue
        _, title, work, composer, artist, sequencer, author = (p / 100 for p in mention.chances)
        if _PERFORMED.search(line[: mention.start]) and not _SEQUENCING.search(line):
            composer, author = composer + author, 0  # it says nothing of who made the file
        chances = Chances(
            title, composer + artist + author, sequencer + author, work, composer + author
        )
        signs = line[: mention.start].rstrip()[-1:] + line[mention.end :].strip(" .!?')")[:1]
        cue = _CUE.search(line[max(mention.start - 60, 0) : mention.start])
        cues = {cue.lastgroup} if cue and cue.lastgroup else set()
        has_life = composer > 0.9 and has_composers_life(line, mention.end)
        cues = {"composer"} if has_life else cues
        cues |= {"notice"} if has_rights_sign(line[: mention.start]) else set()
        cues |= _BOTH if author > 0.5 else set()
        marks = mention.line, signs in ('""', "“”", "「」"), text in reading.name
        new = TextCandidate(
            piece, text, line, key, chances, mention.whole / 100, *marks, cues, mention.heading
        )
        new.has_life = has_life
        if old := found.get(key):
            new = _merged(old, new)
        found[key] = new
    return [part for it in found.values() for part in _by_calling(it)]


def _by_calling(it: TextCandidate) -> list[TextCandidate]:
    """Weigh someone who is credited as both composer and sequencer apart in each calling."""
    if not it.cues >= _BOTH:
        return [it]
    composing, sequencing = it.chances._replace(sequencer=0), it.chances._replace(creator=0)
    return [
        replace(it, chances=composing, cues={"composer"}, key=f"{it.key} as composer"),
        replace(it, chances=sequencing, cues={"sequencer"}),
    ]


def _merged(old: TextCandidate, new: TextCandidate) -> TextCandidate:
    best, other = sorted((old, new), key=lambda it: -max(it.chances) * it.whole)
    if best.text.isupper() or best.text.islower():
        best.text = min((best.text, other.text), key=lambda text: text.isupper() or text.islower())
    best.chances = Chances(*map(max, old.chances, new.chances))
    best.whole, best.place = max(old.whole, new.whole), old.place
    best.is_quoted, best.is_name = old.is_quoted or new.is_quoted, old.is_name or new.is_name
    best.cues, best.heading = old.cues | new.cues, old.heading or new.heading
    best.mentions, best.has_life = old.mentions + new.mentions, old.has_life or new.has_life
    return best
