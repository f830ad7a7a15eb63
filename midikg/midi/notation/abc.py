"""ABC 2.1 tunes, with their repeats, endings and order of parts played out.

music21 is not used here: it drops accidentals within a bar, fields within a line, voices, rests of
several bars and more, and says nothing.
"""

from collections.abc import Iterator
from fractions import Fraction

from midikg.errors import LimitError
from midikg.midi.notation.abc_parsing import Bar, Voice, parse_tune
from midikg.midi.notation.rendering import Played, Staff, render

_MOST_EVENTS = 1_000_000


def tune_to_midi(text: str) -> bytes:
    """Return one tune as a MIDI file. Notation that cannot be played raises InputError."""
    tune = parse_tune(text)
    staves = [_staff(voice, tune.order) for voice in tune.voices.values()]
    return render(tune.title, tune.composer, staves)


def _staff(voice: Voice, order: str) -> Staff:
    staff, now = Staff(), Fraction(0)
    for count, bar in enumerate(_in_order(voice.bars, order)):
        if count + len(staff.notes) + len(staff.marks) > _MOST_EVENTS:
            raise LimitError(f"a voice plays over the limit of {_MOST_EVENTS:,} notes and bars")
        staff.marks += [mark._replace(onset=4 * (now + mark.onset)) for mark in bar.marks]
        staff.notes += [
            Played(4 * (now + n.onset), 4 * n.length, n.pitch, n.velocity, n.is_tied, voice.is_drum)
            for n in bar.notes
        ]
        now += bar.length
    return staff


def _in_order(bars: list[Bar], order: str) -> Iterator[Bar]:
    parts: dict[str, list[Bar]] = {}
    for bar in bars:
        parts.setdefault(bar.part, []).append(bar)
    if not order or parts.keys().isdisjoint(order):
        return _with_repeats(bars)
    return (bar for name in ["", *order] for bar in _with_repeats(parts.get(name, [])))


def _with_repeats(bars: list[Bar]) -> Iterator[Bar]:
    """A repeat goes back to its opening sign, or else to the end of the section before it."""
    at = start = 0
    turn, is_open = 1, False
    ending: frozenset[int] = frozenset()
    while at < len(bars):
        bar = bars[at]
        if bar.opens_repeat and at != start:
            start, turn, ending = at, 1, frozenset()
        is_open |= bar.opens_repeat
        ending = bar.passes or ending
        is_played = not ending or turn in ending
        if is_played:
            yield bar
        at += 1
        if bar.closes_repeat:
            following = bars[at].passes if at < len(bars) else frozenset()
            if is_played and turn < max(2, *ending, *following, turn + bool(ending and following)):
                at, turn = start, turn + 1
            elif not following:
                start, turn, is_open = at, 1, False
            ending = frozenset()
        elif bar.closes_section and (ending or not is_open) and not _is_ending(bars, at):
            start, turn, is_open, ending = at, 1, False, frozenset()


def _is_ending(bars: list[Bar], at: int) -> bool:
    return at < len(bars) and bool(bars[at].passes)
