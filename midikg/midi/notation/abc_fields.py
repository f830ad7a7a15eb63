"""What the values of ABC's fields mean: keys, metres, tempos, the order of parts, and text."""

import html
import re
import unicodedata
from fractions import Fraction

from midikg.errors import LimitError

_FIFTHS = "FCGDAEB"
# The sharps that a mode has beyond the major key of its tonic.
_MODES = {"maj": 0, "ion": 0, "lyd": 1, "mix": -1, "dor": -2, "min": -3, "aeo": -3, "phr": -4}
_MODES |= {"loc": -5}
_KEY = re.compile(rf"([A-G])([#b]?) *((?i:{'|'.join(_MODES)})[a-zA-Z]*|[mM](?![a-z]))?")
ACCIDENTALS = {"__": -2, "_": -1, "=": 0, "^": 1, "^^": 2}
_ACCENTS = dict(
    zip("`'^~\"cuvHo", "\u0300\u0301\u0302\u0303\u0308\u0327\u0306\u030c\u030b\u030a", strict=True)
)
_LETTERS = {"ss": "ß", "/o": "ø", "/O": "Ø", "ae": "æ", "AE": "Æ", "oe": "œ", "aa": "å", "AA": "Å"}
_MOST_PARTS = 1000


def key_signature(value: str) -> tuple[int, bool] | None:
    """Return the sharps (flats if negative) and whether the key is minor, if a key is named.

    >>> key_signature("Bbm"), key_signature("A Dorian clef=bass"), key_signature("clef=bass")
    ((-5, True), (1, False), None)
    """
    if value.startswith(("HP", "Hp")):
        return 2, False
    if not value or value.lower().startswith("none"):
        return 0, False
    if not (found := _KEY.match(value)):
        return None
    tonic, accidental, mode = found.groups("")
    shift = -3 if mode.lower() == "m" else _MODES.get(mode[:3].lower(), 0)
    return _FIFTHS.index(tonic) - 1 + {"#": 7, "b": -7, "": 0}[accidental] + shift, shift == -3


def key_alterations(value: str, sharps: int) -> dict[str, int]:
    """Return the semitones by which a K: field alters each letter."""
    regular = {} if re.search(r"\bexp\b", value) else dict(zip(_FIFTHS, range(7), strict=True))
    altered = {letter: (sharps - place + 6) // 7 for letter, place in regular.items()}
    for sign, letter in re.findall(r"(__|\^\^|[_^=])([A-Ga-g])", re.sub(r"\w{3,}=\S*", "", value)):
        altered[letter.upper()] = ACCIDENTALS[sign]
    return altered


def transpositions(value: str) -> dict[str, int]:
    """Return the semitones that the clef, octave= and transpose= of a K: or V: field each add."""
    value = re.sub(r'"[^"]*"', "", value)
    found = {
        name: int(number) * (12 if name == "octave" else 1)
        for name, number in re.findall(r"\b(transpose|octave)=([+-]?\d+)", value)
    }
    if clef := re.search(r"\b(?:treble|bass|baritone|alto|tenor)\d?([+-]8)?", value):
        found["clef"] = int(clef[1] or 0) * 12 // 8
    return found


def metre(value: str) -> tuple[int, int] | None:
    """Return the numerator and denominator, or None for free metre.

    >>> metre("C|"), metre("(2+3)/8"), metre("none")
    ((2, 2), (5, 8), None)
    """
    if found := re.match(r"\(?([1-9][\d+ ]*)\)? */ *([1-9]\d*)", value):
        return sum(map(int, re.findall(r"\d+", found[1]))), int(found[2])
    return (2, 2) if value.startswith("C|") else (4, 4) if value.startswith("C") else None


def whole_notes_a_minute(value: str, unit: Fraction) -> Fraction | None:
    """Return the tempo of a Q: field, or None if it has only words."""
    beat, _, rate = re.sub(r'"[^"]*"', "", value).rpartition("=")
    if not (count := re.match(r" *([1-9]\d*(?:\.\d+)?)", rate)):
        return None
    lengths = [Fraction(length) for length in re.findall(r"[1-9]\d*/[1-9]\d*", beat)]
    old_style = unit * int((re.findall(r"[CL]([1-9])", beat) or [1])[0])
    return Fraction(count[1]) * (sum(lengths) or old_style)


def part_order(value: str) -> str:
    """Return the letters of the parts as they are played, or nothing if this is a remark.

    >>> part_order("(A2B)2.C")
    'AABAABC'
    """
    order = re.sub(r"[. ]", "", value)
    while found := re.search(r"(?:\(([A-Z]*)\)|([A-Z])(?=\d))(\d{0,4})", order):
        repeated = (found[1] or found[2] or "") * int(found[3] or 1)
        order = order[: found.start()] + repeated + order[found.end() :]
        if len(order) > _MOST_PARTS:
            raise LimitError(f"its P: field plays more than the limit of {_MOST_PARTS:,} parts")
    return order if re.fullmatch("[A-Z]+", order) else ""


def plain_text(value: str) -> str:
    r"""Return text with its escapes spelled out.

    >>> plain_text(r"Bourr\'ee f\"ur Stra\ssburg")
    'Bourrée für Straßburg'
    """

    def letter(found: re.Match[str]) -> str:
        if found[1]:
            return chr(int(found[1], 16))
        sign, base = found[2][0], found[2][1]
        return _LETTERS.get(found[2]) or (base + _ACCENTS[sign] if sign in _ACCENTS else found[0])

    text = re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.[A-Za-z]))", letter, html.unescape(value))
    return unicodedata.normalize("NFC", text.replace(r"\%", "%").replace(r"\&", "&"))
