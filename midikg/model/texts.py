"""What is kept of a file's text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mention:
    """Words that may be a value: `start` to `end` of the reading's line number `line`.

    `chances` are those of the tagger's roles, in percent, and `whole` the chance that the value
    begins and ends just there. `heading` counts from 1 the karaoke heading that it stands in.
    """

    line: int
    start: int
    end: int
    chances: tuple[int, ...]
    whole: int
    heading: int = 0


@dataclass(frozen=True, slots=True)
class TextReading:
    """A file's telling lines, free of addresses and telephone numbers.

    `name` is that of the first track. Versions of a song mostly share their `tune`, and other files
    mostly do not.
    """

    lines: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()
    name: str = ""
    tune: int = 0

    def text(self, mention: Mention) -> str:
        return self.lines[mention.line][mention.start : mention.end]


@dataclass(frozen=True, slots=True)
class Lyrics:
    """The words of a song as lines, with an empty line between verses; "" if it has none."""

    text: str
