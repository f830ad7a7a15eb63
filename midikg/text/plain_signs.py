"""Signs that settle what a name is, for the names that the tagger has no likeness of."""

import re
from collections.abc import Iterator, Sequence

from midikg.text.folding import listed
from midikg.text.lines import Line
from midikg.text.tagger import ROLES, Tags
from midikg.text.words import split_words

_SURE = 0.98
_AUTHOR = ROLES.index("author")
_PARTICLES = listed("van von der den de des del della di da du")
_CAPITALISED = r"(?>[A-ZÀ-Þ](?:\.|[^\W\d_]*(?:['’-][^\W\d_]+)*))"
_NAME = rf"{_CAPITALISED}(?: ?(?:(?:{'|'.join(sorted(_PARTICLES))}) )*{_CAPITALISED}){{0,3}}+"
_SEQUENCED = re.compile(r"\b(?:seq(?:u\w+|\.)?|midi(?: file|fied)?) by\b[ :]*", re.IGNORECASE)
# A year or an address may follow a credit. More words may be the rest of a phrase.
_CREDITED = re.compile(rf"(?!(?:The|An?|Me|Unknown)\b){_NAME}(?!\w|[ .]*[^\W\d])")
_OPENING_NAME = re.compile(rf"(?:^\W*(?:[Bb]y )?|\bby |[-:] )({_NAME})(?=,? *\()")
_YEARS = re.compile(r",? *\((?:ca?\.? ?)?(1\d{3})\?? ?[-–] ?(?:ca?\.? ?)?(\d{4})\)")
_OTHER_CALLING = re.compile(
    r"\b(?:words|lyric|text|poe[mt]|paroles|tr\b|trans|arr|harm|memor|dedic)", re.IGNORECASE
)
_LIVES = range(25, 106)  # in years; a shorter span is that of a work or a copyright

_Span = tuple[int, int, int]  # a line, and where a name begins and ends in it


def corrected(lines: Sequence[Line], tags: Tags) -> Tags:
    """Overrule the tagger where a particle, a credit or the years of a life leave no doubt."""
    words = [(row, word) for row, line in enumerate(lines) for word in split_words(line.text)]
    roles, continues = tags.roles.copy(), tags.continues.copy()
    is_name = roles[:, ROLES.index("composer") :].sum(1) > 0.5
    for at in range(1, len(words) - 1):
        is_inside = words[at][1].text in _PARTICLES and words[at - 1][0] == words[at + 1][0]
        if is_inside and is_name[at - 1] and is_name[at + 1]:
            roles[at], continues[at : at + 2] = roles[at + 1], _SURE
    for role, spans in ("sequencer", _credited(lines)), ("composer", _with_lives(lines)):
        for row, start, end in spans:
            run = [at for at, (r, it) in enumerate(words) if r == row and start <= it.start < end]
            # Where the tagger agrees, it knows better where the name ends.
            agrees = roles[run, ROLES.index(role)] + roles[run, _AUTHOR] * (role == "sequencer")
            if run and agrees.max() < 0.9:
                roles[run] *= 1 - _SURE
                roles[run, ROLES.index(role)] += _SURE
                continues[run[0] : run[-1] + 2] = 0
                continues[run[1:]] = _SURE
    return Tags(roles, continues)


def has_composers_life(line: str, end: int) -> bool:
    """Tell a name, ending at `end`, that the years of a birth and a death follow.

    >>> has_composers_life("Tallis (c.1505-1585)", 6), has_composers_life("Quill (1994-1997)", 5)
    (True, False)
    """
    years = _YEARS.match(line, end)
    is_life = years is not None and int(years[2]) - int(years[1]) in _LIVES
    return is_life and not _OTHER_CALLING.search(line, 0, end)


def _credited(lines: Sequence[Line]) -> Iterator[_Span]:
    for row, line in enumerate(lines):
        if cue := _SEQUENCED.search(line.text):
            below = cue.end() == len(line.text) and row + 1 < len(lines)
            named = lines[row + below]
            # The name of a track that plays is mostly its instrument.
            is_part = below and named.plays and named.kind == "name"
            if not is_part and (found := _CREDITED.match(named.text, 0 if below else cue.end())):
                yield row + below, *found.span()


def _with_lives(lines: Sequence[Line]) -> Iterator[_Span]:
    for row, line in enumerate(lines):
        for found in _OPENING_NAME.finditer(line.text) if "(" in line.text else ():
            above = lines[row - 1].text[-12:] if row else ""
            if has_composers_life(f"{above} {line.text}", len(above) + 1 + found.end()):
                yield row, *found.span(1)
