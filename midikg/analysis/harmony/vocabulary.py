"""Chords as numbers, as Harte labels and as Roman numerals."""

import re

from midikg.analysis.key import Key, note_at
from midikg.errors import InputError

# Harte's shorthands, with their semitones above the root.
QUALITIES = {
    "maj": (0, 4, 7),
    "min": (0, 3, 7),
    "dim": (0, 3, 6),
    "aug": (0, 4, 8),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "min7": (0, 3, 7, 10),
    "dim7": (0, 3, 6, 9),
    "hdim7": (0, 3, 6, 10),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
}
QUALITY_NAMES = tuple(QUALITIES)
# A chord's number is 12 times its quality plus its root. A degree is a chord whose root is
# counted from the tonic.
NO_CHORD = 12 * len(QUALITIES)
MAJOR, MINOR, DIMINISHED, AUGMENTED = range(4)
# The triad within each quality. A suspended chord has none.
TRIADS = (0, 1, 2, 3, 0, 0, 1, 2, 2, None, None)

_FIGURES = ("", "", "°", "+", "7", "maj7", "7", "°7", "ø7", "sus2", "sus4")
# By mode. Minor counts from the natural minor scale.
_NUMERALS = (
    ("I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII"),
    ("I", "bII", "II", "III", "#III", "IV", "#IV", "V", "VI", "#VI", "VII", "#VII"),
)
_STEPS = {"I": 0, "II": 2, "III": 4, "IV": 5, "V": 7, "VI": 9, "VII": 11}
_NUMERAL = re.compile(
    r"(?P<sign>[b#♭♯]?)(?P<step>VI{0,2}|IV|I{1,3}|vi{0,2}|iv|i{1,3})"
    r"(?:(?P<dim>[°oø]|dim)|(?P<aug>\+|aug)|(?P<min>m(?:in)?(?!aj)))?(?:maj|M)?\d{0,2}(?:sus[24]?)?"
)
# How far to the flat side of the signature a root may lie, in fifths, by triad.
_FLATTEST = {MAJOR: -5, MINOR: -3, DIMINISHED: -1}


def harte_label(chord: int, key: Key) -> str:
    """Return a chord's Harte label, with its root spelled to suit the key.

    >>> harte_label(1, Key(-4, False)), harte_label(13, Key(4, False))
    ('Db:maj', 'C#:min')
    """
    if chord == NO_CHORD:
        return "N"
    quality, root = divmod(chord, 12)
    flattest = key.sharps + _FLATTEST.get(TRIADS[quality] or MAJOR, -5) + 2 * key.minor
    # As on a lead sheet, no root is flatter than Gb or sharper than A#.
    flattest = min(max(flattest, -6), -1)
    return f"{note_at(flattest + (7 * root - flattest) % 12)}:{QUALITY_NAMES[quality]}"


def degree_of(chord: int, tonic: int) -> int:
    return chord if chord == NO_CHORD else chord - chord % 12 + (chord - tonic) % 12


def numeral(degree: int, minor: bool) -> str:
    """Return a degree's Roman numeral. A minor third makes it lower case.

    >>> numeral(12 + 9, False), numeral(48 + 7, True), numeral(24 + 11, True)
    ('vi', 'V7', 'vii°')
    """
    if degree == NO_CHORD:
        return "N"
    quality, root = divmod(degree, 12)
    name = _NUMERALS[minor][root]
    if minor and TRIADS[quality] == DIMINISHED and root >= 8:
        # As in the textbooks, vi° and vii° stand on the raised degrees.
        name = name[1:] if name[0] == "#" else f"b{name}"
    return (name.lower() if TRIADS[quality] in (MINOR, DIMINISHED) else name) + _FIGURES[quality]


def parse_numerals(text: str, minor: bool) -> list[int]:
    """Return the triads that Roman numerals name in a mode, as degrees. Figures are ignored.

    >>> parse_numerals("i bVI III V7", True) == parse_numerals("i-VI-bIII-V", True)
    True
    """
    degrees = []
    for word in filter(None, re.split(r"[\s,|–—-]+", text)):
        if not (found := _NUMERAL.fullmatch(word)):
            raise InputError(
                f'{word!r} is not a Roman numeral; write a progression as "I V vi IV" or "i VI V7"'
            )
        root = _STEPS[found["step"].upper()]
        shift = (found["sign"] in ("#", "♯")) - (found["sign"] in ("b", "♭"))
        triad = MINOR if found["step"].islower() or found["min"] else MAJOR
        triad = DIMINISHED if found["dim"] else AUGMENTED if found["aug"] else triad
        if minor and root in (4, 9, 11):
            # These degrees are flat already, and some write the flat all the same.
            shift = -1 if shift < 0 or not (shift or (triad == DIMINISHED and root > 4)) else 0
        degrees.append(12 * triad + (root + shift) % 12)
    return degrees
