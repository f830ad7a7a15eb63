"""The quantities that motifs are made of: the range of each, and how a musician would say it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from midikg.analysis.harmony.vocabulary import QUALITY_NAMES
from midikg.midi import names
from midikg.midi.names import ROLES

_QUALITY_WORDS = {
    **{"maj": "major", "min": "minor", "dim": "diminished", "aug": "augmented"},
    **{"7": "dominant seventh", "maj7": "major seventh", "min7": "minor seventh"},
    **{"dim7": "diminished seventh", "hdim7": "half-diminished seventh"},
    **{"sus2": "suspended 2nd", "sus4": "suspended 4th"},
}
DRUM_KINDS = {
    "kick": (35, 36),
    "snare": (38, 40),
    "side stick": (37,),
    "clap": (39,),
    "closed hi-hat": (42, 44),
    "open hi-hat": (46,),
    "tom": (41, 43, 45, 47, 48, 50),
    "crash": (49, 52, 55, 57),
    "ride": (51, 53, 59),
    "shaker": (54, 69, 70, 82),
    "other percussion": (),
}
_SOLFA = ("do", "di", "re", "me", "mi", "fa", "fi", "sol", "si", "la", "te", "ti")
_INTERVALS = (
    *("unison", "minor 2nd", "major 2nd", "minor 3rd", "major 3rd", "4th", "tritone", "5th"),
    *("minor 6th", "major 6th", "minor 7th", "major 7th", "octave"),
)
_CONTROLLERS = {
    **{0: "bank select", 1: "modulation", 6: "data entry", 7: "volume", 10: "pan"},
    **{11: "expression", 64: "sustain pedal", 67: "soft pedal", 91: "reverb", 93: "chorus"},
    **{32: "fine bank select", 38: "fine data entry", 71: "resonance", 74: "brightness"},
    **{98: "fine device parameter", 99: "device parameter", 100: "fine parameter"},
    **{101: "parameter", 120: "all sound off", 121: "reset", 123: "all notes off"},
    **{128: "channel pressure", 129: "pitch bend", 130: "program"},
}


@dataclass(frozen=True, slots=True)
class Field:
    """A whole number between `low` and `high`; values outside count as the nearer end."""

    low: int
    high: int
    words: Callable[[int], str] = str

    @property
    def bits(self) -> int:
        return (self.high - self.low).bit_length()


def _named(terms: Sequence[str]) -> Field:
    return Field(0, len(terms) - 1, terms.__getitem__)


def _capped(low: int, high: int, words: Callable[[int], str] = str) -> Field:
    """A field whose highest value, or lowest if that is negative, also stands for any beyond."""
    return Field(low, high, lambda n: words(n) + " or more" * (n == high or n == low < 0))


def _set_of(terms: Sequence[str]) -> Field:
    def words(bits: int) -> str:
        return ", ".join(name for bit, name in enumerate(terms) if bits >> bit & 1) or "nothing"

    return Field(0, 2 ** len(terms) - 1, words)


def _logarithmic(low: int, high: int, per_octave: int, unit: str) -> Field:
    return Field(low, high, lambda band: f"about {2 ** (band / per_octave):.2g}{unit}")


def _interval(semitones: int) -> str:
    return _INTERVALS[semitones] if semitones <= 12 else f"{semitones} semitones"


def _move(semitones: int) -> str:
    if not semitones:
        return "repeat"
    return f"{_interval(abs(semitones))} {'up' if semitones > 0 else 'down'}"


def _beats(parts: int) -> Callable[[int], str]:
    return lambda count: f"{Fraction(count, parts)} beat{'s' * (not 0 < count <= parts)}"


def _position(twelfths: int) -> str:
    beat, rest = divmod(twelfths, 12)
    return f"beat {beat + 1}" + (f" + {Fraction(rest, 12)}" if rest else "")


def _rhythm(sixteenths: int) -> str:
    return " ".join(
        "".join(".x"[sixteenths >> beat + place & 1] for place in range(4))
        for beat in range(0, 16, 4)
    )


def _voicing(bits: int) -> str:
    above = ", ".join(_interval(bit + 1) for bit in range(24) if bits >> bit & 1)
    return f"chord with {above} above its lowest note" if above else "single notes"


_CONTOURS = ("leap down", "step down", "repeat", "step up", "leap up")
_DIRECTIONS = ("down", "level", "up")
_STRIDES = ("repeat", "2nd", "3rd", "4th", "wide leap")


def _signed(terms: Sequence[str]) -> Field:
    reach = len(terms) // 2
    return Field(-reach, reach, lambda value: terms[value + reach])


def _strides(names: Sequence[str]) -> Field:
    down, up = ([f"{name} {way}" for name in names[1:]] for way in ("down", "up"))
    return _signed([*down[::-1], names[0], *up])


def _recurrence(bars: int) -> str:
    return f"last heard {bars} bar{'s' * (bars > 1)} earlier" if bars else "that is new"


FIELDS = {
    "pitch": Field(0, 127, names.note_name),
    "lowest": Field(0, 127, names.note_name),
    "octave": Field(0, 10, lambda octave: f"octave {octave - 1}"),
    "degree": _named(_SOLFA),
    "bass_degree": _named(_SOLFA),
    "root": _named(_SOLFA),
    "quality": _named([_QUALITY_WORDS[name] for name in QUALITY_NAMES]),
    "root_move": Field(0, 11, _interval),
    "chord_tone": _named(("root", *_INTERVALS[1:12])),
    "held": _capped(1, 16, _beats(1)),
    "interval": _capped(-25, 25, _move),
    "bass_move": _capped(-13, 13, _move),
    "contour": _signed(_CONTOURS),
    "direction": _signed(_DIRECTIONS),
    "bass_direction": _signed(_DIRECTIONS),
    "stride": _strides(_STRIDES),
    "bass_stride": _strides([*_STRIDES[:3], "leap"]),
    "lengthening": _signed(("a shorter note", "an equal note", "a longer note")),
    "recurrence": _capped(0, 33, _recurrence),
    "chord_top": _named(("bass note", *_INTERVALS[1:12])),
    "bar_length": _capped(0, 63, _beats(4)),
    "overhang": _capped(0, 255),
    "outer": Field(0, 11, _interval),
    "range": _capped(0, 63, _interval),
    "degrees": _set_of(_SOLFA),
    "chord": _set_of(("bass note", *_INTERVALS[1:12])),
    "struck": _set_of(("bass note", *_INTERVALS[1:12])),
    "voicing": Field(0, 2**24 - 1, _voicing),
    "size": _capped(1, 8),
    "sounding": _capped(1, 16),
    "onsets": _capped(1, 32),
    "gap": _capped(0, 49, _beats(12)),
    "offbeat": Field(0, 11, _beats(12)),
    "length": _capped(0, 400, _beats(96)),
    "timing": Field(0, 47, _beats(48)),
    "position": _capped(0, 96, _position),
    "rhythm": Field(0, 2**16 - 1, _rhythm),
    "duration": _logarithmic(-9, 6, 2, " beats"),
    "seconds": _logarithmic(-10, 5, 2, " s"),
    "pace": _logarithmic(-14, 6, 3, " s"),
    "share": _logarithmic(-7, 0, 1, ""),
    "gate": _capped(0, 20, lambda sixteenths: f"{sixteenths / 16:.0%}"),
    "loudness": _named(("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")),
    "accent": _capped(-31, 31, "{:+d}".format),
    "role": _named(ROLES),
    "program": _named(names.PROGRAM_NAMES),
    "instrument": _named([*names.FAMILY_NAMES, "Drums"]),
    "channel": Field(0, 15),
    "drum": Field(0, 127, names.drum_name),
    "drum_kind": _named(list(DRUM_KINDS)),
    "kit": _set_of(list(DRUM_KINDS)),
    "controller": Field(0, 130, lambda number: _CONTROLLERS.get(number, f"controller {number}")),
    "setting": Field(0, 127),
    "resolution": Field(0, 2**16 - 1),
    "tempo": Field(0, 2**23 - 1, lambda band: f"about {10 * band} bpm"),
    "numerator": Field(0, 255),
    "denominator": Field(0, 255, lambda power: str(2**power)),
}
