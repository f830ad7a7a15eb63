"""The text of a tune to bars of notes, voice by voice. Lengths are in whole notes."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction

from midikg.errors import InputError
from midikg.midi.notation import abc_fields as fields
from midikg.midi.notation.rendering import Mark

_LENGTH = r"\d*(?:/+\d*)?"
_NOTE = re.compile(rf"(__|\^\^|[_^=])?([A-Ga-g])([,']*)({_LENGTH})")
_PASSES = r"\d+(?:[,-]\d+)*"
_TOKEN = re.compile(
    rf"""(?P<note>{_NOTE.pattern})
    |(?P<field>\[[A-Za-z]:[^\]]*\])
    |(?P<bar>(?:\.?\[?[:|]*\|[\]:|]*|::+)(?:\ *\[?{_PASSES})?|\[{_PASSES})
    |(?P<open>\[)|(?P<close>\]{_LENGTH})
    |(?P<rest>[zx]{_LENGTH})|(?P<bars>[ZX]\d*)
    |(?P<tuplet>\(\d(?::\d*){{0,2}})
    |(?P<broken>>+|<+)|(?P<tie>-)|(?P<overlay>(?<!\()&)
    |(?P<decoration>![^!\s|]*!|\+(?![A-G^_=][A-Ga-g^_=,'\d]+\+)[^+\s]*\+)
    |(?P<ignored>"[^"]*"|\{{[^}}]*\}}|y{_LENGTH}|[\s()`\\$!.~H-Wh-w\#*;?@])""",
    re.VERBOSE,
)
_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
_VELOCITIES = {"ppp": 30, "pp": 45, "p": 60, "mp": 75, "mf": 90, "f": 105, "ff": 120, "fff": 127}
_UNPLAYABLE = re.compile(r"(clef=)?perc\b|MIDI[ =]+drummap|percmap")


@dataclass(slots=True)
class Note:
    onset: Fraction
    length: Fraction
    pitch: int
    velocity: int
    is_tied: bool = False


@dataclass(slots=True)
class Bar:
    """`passes` are those on which the ending that starts here is played."""

    part: str
    opens_repeat: bool = False
    closes_repeat: bool = False
    closes_section: bool = False
    passes: frozenset[int] = frozenset()
    length: Fraction = Fraction(0)
    notes: list[Note] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)


@dataclass(slots=True)
class Voice:
    """A voice's bars, and the fields that hold for it at the place being read."""

    bars: list[Bar]
    unit: Fraction | None = None
    metre: tuple[int, int] | None = None
    key: dict[str, int] = field(default_factory=dict)
    shifts: dict[str, int] = field(default_factory=dict)
    is_drum: bool = False
    velocity: int = _VELOCITIES["mf"]
    now: Fraction = Fraction(0)
    accidentals: dict[tuple[str, int | None], int] = field(default_factory=dict)
    # The latest note, chord or rest: its length, and its notes by letter and octave.
    last_length: Fraction = Fraction(0)
    last: dict[tuple[str, int], Note] = field(default_factory=dict)
    # Factors for the lengths to come, from a tuplet or a broken rhythm.
    factors: list[Fraction] = field(default_factory=list)


@dataclass(slots=True)
class Tune:
    title: str = ""
    composer: str = ""
    order: str = ""
    voices: dict[str, Voice] = field(default_factory=dict)


def parse_tune(text: str) -> Tune:
    """Read a header and a body. Errors name the line by its text, as a book holds many tunes."""
    parser, after_gap = _Parser(), False
    for whole in text.splitlines():
        line = re.sub(r"(?<!\\)%.*", "", re.sub("^%%", "I:", whole)).strip()
        # An empty line ends a tune, but people also put one between its strains.
        after_gap |= not whole.strip() and parser.has_notes
        try:
            if re.match(r"[A-Za-z+]:(?!\|)", line):
                parser.read_field(line[0], line[2:].strip())
            elif parser.in_body and ("|" in line or not after_gap):
                parser.read_music(line)
        except InputError:
            raise
        except (ValueError, ZeroDivisionError) as error:
            cause = "a length of 0" if isinstance(error, ZeroDivisionError) else error
            raise InputError(f"it cannot be played: {cause} in {line[:60]!r}") from error
    if not parser.has_notes:
        raise InputError("it has no notes" if parser.in_body else "it has no K: field")
    return parser.tune


def _factor(text: str) -> Fraction:
    """The multiple of the unit length that "3", "/", "3/2" or "//" stands for."""
    above, _, below = text.partition("/")
    halvings = text.count("/")
    return Fraction(int(above or 1), int(below.strip("/") or 2**halvings))


class _Parser:
    def __init__(self) -> None:
        self.tune = Tune()
        self.in_body = self.has_notes = False
        # The header's fields go to a voice that each real one starts as a copy of.
        self._template = self._voice = Voice([Bar("")])
        self._declared: dict[str, list[tuple[str, str]]] = {}
        self._tempo = self._part = ""
        self._reach = "pitch"
        self._chord: list[re.Match[str] | None] | None = None

    def read_field(self, letter: str, value: str) -> None:
        if letter == "m" or (letter in "KVI" and _UNPLAYABLE.search(re.sub('".*"', "", value))):
            raise ValueError("a macro or a drum map")
        if letter == "T" and not self.in_body:
            self.tune.title = self.tune.title or fields.plain_text(value)
        elif letter == "C":
            self.tune.composer = self.tune.composer or fields.plain_text(value)
        elif letter == "P":
            self._start_part(value)
        elif letter == "V":
            self._start_voice(value)
        elif letter == "Q" and not self.in_body:
            self._tempo = value
        elif letter == "I" and self._declared and not self.in_body:
            self._declared[next(reversed(self._declared))].append((letter, value))
        else:
            self._set(letter, value)
        if letter == "K" and not self.in_body:
            self._start_body()

    def _start_body(self) -> None:
        voice = self._template
        is_short = voice.metre and Fraction(*voice.metre) < Fraction(3, 4)
        voice.unit = voice.unit or Fraction(1, 16 if is_short else 8)
        self._set("Q", self._tempo)
        self.in_body = True
        self._start_voice(next(iter(self._declared), "1"))

    def _start_voice(self, value: str) -> None:
        name, _, settings = value.partition(" ")
        if not self.in_body:
            self._declared.setdefault(name, []).append(("V", settings))
            return
        earlier = []
        if name not in self.tune.voices:
            first = Bar(self._part, marks=list(self._template.bars[0].marks))
            self.tune.voices[name] = replace(self._template, bars=[first], accidentals={})
            earlier = self._declared.get(name, [])
        self._voice = self.tune.voices[name]
        for letter, text in [*earlier, ("V", settings)]:
            self._set(letter, text)

    def _start_part(self, value: str) -> None:
        if not self.in_body:
            self.tune.order = fields.part_order(value)
        elif self.tune.order and re.fullmatch("[A-Z]", value):
            self._part = value
            for voice in self.tune.voices.values():
                if voice.bars[-1].length:
                    voice.bars.append(Bar(value))
                    voice.now = Fraction(0)
                voice.bars[-1].part = value

    def _set(self, letter: str, value: str) -> None:
        voice = self._voice
        if letter == "L":
            voice.unit = _factor(re.sub(r"[^\d/].*", "", value.replace(" ", "")))
        elif letter == "M":
            voice.metre = fields.metre(value)
            if voice.metre:
                self._mark("time_signature", numerator=voice.metre[0], denominator=voice.metre[1])
        elif letter == "Q" and (
            rate := fields.whole_notes_a_minute(value, voice.unit or Fraction())
        ):
            self._mark("set_tempo", tempo=round(15_000_000 / rate))
        elif letter == "K" and (signature := fields.key_signature(value)):
            voice.key, voice.accidentals = fields.key_alterations(value, signature[0]), {}
            self._mark("key_signature", sharps=signature[0], minor=signature[1])
        elif letter == "K" and not re.match(r"\w+=|treble|bass|baritone|alto|tenor", value):
            raise ValueError("an unknown key")
        elif letter == "I":
            self._instruct(value.replace("=", " ").split())
        if letter in "KV":
            voice.shifts = voice.shifts | fields.transpositions(value)

    def _instruct(self, words: list[str]) -> None:
        match words:
            case ["propagate-accidentals", reach]:
                self._reach = reach
            case ["MIDI", "nobarlines"]:
                self._reach = "not"
            case ["MIDI", "program", *_, number] if number.isdigit():
                self._mark("program_change", program=min(int(number), 127))
            case ["MIDI", "channel", number]:
                self._voice.is_drum = number == "10"
            case ["MIDI", "transpose", number]:
                self._voice.shifts = self._voice.shifts | {"MIDI": int(number)}

    def _mark(self, kind: str, **arguments: int) -> None:
        self._voice.bars[-1].marks.append(Mark(self._voice.now, kind, arguments))

    def read_music(self, line: str) -> None:
        at = 0
        while at < len(line):
            if not (token := _TOKEN.match(line, at)):
                raise ValueError(f"unknown notation at {line[at : at + 8]!r}")
            at = token.end()
            self._read_token(token.lastgroup or "", token[0])
        if self._chord is not None:
            raise ValueError("a chord that is not closed")

    def _read_token(self, kind: str, text: str) -> None:
        voice = self._voice
        if self._chord is not None and kind in ("note", "tie"):
            self._chord.append(_NOTE.match(text))
        elif kind == "close":
            # Without a chord to close, this is the rest of a thick bar line.
            if self._chord:
                self._sound(self._chord, _factor(text[1:]))
            self._chord = None
        elif self._chord is not None and kind not in ("ignored", "decoration"):
            raise ValueError("a chord that is not closed")
        elif kind == "open":
            self._chord = []
        elif kind == "note":
            self._sound([_NOTE.match(text)], Fraction(1))
        elif kind == "rest":
            self._sound([], _factor(text[1:]))
        elif kind == "bars":
            self._advance(int(text[1:] or 1) * Fraction(*voice.metre or (4, 4)))
        elif kind == "bar":
            self._end_bar(text)
        elif kind == "field":
            self.read_field(text[1], text[3:-1].strip())
        elif kind == "tuplet":
            self._start_tuplet(text)
        elif kind == "broken":
            self._break_rhythm(text)
        elif kind == "tie":
            for note in voice.last.values():
                note.is_tied = True
        elif kind == "overlay":
            voice.now = Fraction(0)
        elif kind == "decoration":
            voice.velocity = _VELOCITIES.get(text[1:-1], voice.velocity)

    def _sound(self, items: list[re.Match[str] | None], factor: Fraction) -> None:
        """Add a rest, a note or a chord, in which None ties the note before it."""
        voice, notes, note = self._voice, {}, None
        factor *= (voice.unit or 1) * (voice.factors.pop(0) if voice.factors else 1)
        for item in items:
            if item:
                accidental, letter, marks, length = item.groups("")
                place = letter.upper(), letter.islower() + marks.count("'") - marks.count(",")
                pitch = self._pitch(accidental, place)
                note = notes[place] = Note(
                    voice.now, _factor(length) * factor, pitch, voice.velocity
                )
                voice.bars[-1].notes.append(note)
            elif note:
                note.is_tied = True
        self.has_notes |= bool(notes)
        self._advance(next(iter(notes.values())).length if notes else factor)
        voice.last = notes

    def _pitch(self, accidental: str, place: tuple[str, int]) -> int:
        voice, (letter, octave) = self._voice, place
        if not accidental and place in voice.last and voice.last[place].is_tied:
            return voice.last[place].pitch
        scope = letter, octave if self._reach == "octave" else None
        alteration = voice.accidentals.get(scope, voice.key.get(letter, 0))
        if accidental:
            alteration = fields.ACCIDENTALS[accidental]
            if self._reach != "not":
                voice.accidentals[scope] = alteration
        pitch = 60 + 12 * octave + _SEMITONES[letter] + alteration + sum(voice.shifts.values())
        if not 0 <= pitch < 128:
            raise ValueError("a note outside MIDI's range")
        return pitch

    def _advance(self, length: Fraction) -> None:
        voice = self._voice
        voice.now += length
        voice.last, voice.last_length = {}, length
        voice.bars[-1].length = max(voice.bars[-1].length, voice.now)

    def _start_tuplet(self, text: str) -> None:
        notes, time, count = ([int(number or 0) for number in text[1:].split(":")] + [0, 0])[:3]
        beats = self._voice.metre[0] if self._voice.metre else 4
        usual = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}.get(notes, 3 if beats in (6, 9, 12) else 2)
        self._voice.factors = [Fraction(time or usual, notes)] * min(count or notes, 999)

    def _break_rhythm(self, text: str) -> None:
        voice, short = self._voice, Fraction(1, 2 ** len(text))
        first, second = (2 - short, short) if text[0] == ">" else (short, 2 - short)
        for note in voice.last.values():
            note.length *= first
        change = voice.last_length * (first - 1)
        # After a bar line, the note that changes its length is in the bar before.
        bar = voice.bars[-1] if voice.now or len(voice.bars) == 1 else voice.bars[-2]
        bar.length += change if voice.now in (0, bar.length) else 0
        voice.now += change if voice.now else 0
        voice.factors = [second * (voice.factors or [Fraction(1)])[0], *voice.factors[1:]]

    def _end_bar(self, text: str) -> None:
        voice = self._voice
        sign, passes = re.findall(rf"^(\D*?) *\[?({_PASSES})?$", text)[0]
        if voice.bars[-1].length:
            voice.bars.append(Bar(self._part))
        voice.now, voice.accidentals = Fraction(0), {}
        # Two signs with no note between them are one bar line.
        if len(voice.bars) > 1:
            voice.bars[-2].closes_repeat |= sign.startswith(":")
            voice.bars[-2].closes_section |= any(double in sign for double in ("||", "|]", "[|"))
        voice.bars[-1].opens_repeat |= sign.endswith(":")
        for span in filter(None, passes.split(",")):
            first, *_, last = map(int, span.split("-") * 2)
            voice.bars[-1].passes |= set(range(first, min(last, 99) + 1))
