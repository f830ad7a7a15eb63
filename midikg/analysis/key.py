"""Keys and their notes, spelled as musicians spell them."""

from typing import NamedTuple

_LETTERS = "FCGDAEB"
# The usual signature for each major tonic. Six sharps are usual in major, and six flats in minor.
_USUAL_SHARPS = (0, -5, 2, -3, 4, -1, 6, 1, -4, 3, -2, 5)


class Key(NamedTuple):
    """A key, by the `sharps` of its signature (flats if negative) and its mode.

    >>> str(Key(-5, False)), str(Key(7, False)), Key(-5, True).in_music21
    ('Db major', 'C# major', 'b- minor')
    """

    sharps: int
    minor: bool

    @classmethod
    def usual(cls, tonic: int, minor: bool) -> "Key":
        """Return the key on a pitch class (0 is C) in its commoner spelling."""
        sharps = _USUAL_SHARPS[(tonic + 3 * minor) % 12]
        return cls(-6 if minor and sharps == 6 else sharps, minor)

    @property
    def tonic(self) -> int:
        """The tonic's pitch class; 0 is C."""
        return (7 * self.sharps + 9 * self.minor) % 12

    @property
    def in_music21(self) -> str:
        """The name as music21 prints it, which is how `midi:key` spells it in the cloud."""
        name = str(self).replace("b", "-")
        return name.lower() if self.minor else name

    def __str__(self) -> str:
        return f"{note_at(self.sharps + 3 * self.minor)} {'minor' if self.minor else 'major'}"


def note_at(fifths: int) -> str:
    """Return the note that lies so many fifths above C.

    >>> [note_at(fifths) for fifths in (-2, 0, 6)]
    ['Bb', 'C', 'F#']
    """
    accidentals, letter = divmod(fifths + 1, 7)
    return _LETTERS[letter] + "#" * accidentals + "b" * -accidentals
