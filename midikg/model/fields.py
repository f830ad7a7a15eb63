"""Fields, and when two spellings are one value."""

import re
import unicodedata
from functools import lru_cache

TITLE = "title"
ROLE = "role"
# The field of a link, whose value is the IRI of a work.
LINK = ""
# Where the genres of a catalogue (sonata) go if the user's are of another kind (rock).
WORK_GENRE = "work_genre"
LINKED_FIELDS = (
    *(TITLE, "composer", "artist", "genre", WORK_GENRE),
    *("key", "casting", "movement", "instrument_class"),
)
# What a catalogue of any collection has. A creator may be a composer or an artist.
CREDIT_FIELDS = (TITLE, "composer", "artist", "creator", "sequencer", "rights", "year")
# One person may be the value of any of these.
CALLINGS = ("composer", "artist")
PERSON_FIELDS = (*CALLINGS, "creator")
GROUPING_FIELDS = ("work", "artist", "group")
# These are true of a file, and not of its other versions.
FILE_FIELDS = ("sequencer", "rights")
# The classifier learns these from what the files say, as well as from labels.
TAUGHT_FIELDS = CALLINGS
# Their values are plain text, not resources that pieces share.
TEXT_FIELDS = frozenset([TITLE, "rights"])

# In these fields I and V are no chords.
_WITHOUT_CHORDS = frozenset(
    ["movement", "number", "no", "part", "volume", "book", "act", "scene", "instrument_class"]
)
# pandas writes 12 as 12.0 in a column that has gaps.
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")
_NOTE = r"[A-Ha-h](?:[#b♯♭]|-flat|-sharp|is|es)?|[AaEe]s"
_NUMERAL = r"[#b♯♭]?(?:VI{0,2}|I[VI]?|III|vi{0,2}|i[vi]?|iii)"
_FIGURES = r"(?:[-+°ø#b♯♭()]|\d{1,2}(?!\d))*"
_SYMBOL = re.compile(
    rf"(?:(?P<note>{_NOTE})|(?P<numeral>{_NUMERAL})|(?=[Mm]\d))(?P<mode>[Mm]?)(?P<rest>{_FIGURES})"
)
_BETWEEN_SYMBOLS = re.compile(r"([ ,/–]+|(?<=\w)-(?=\w)(?!flat|sharp))")
_LONGEST_SYMBOLS = 200


def related_fields(field: str) -> tuple[str, ...]:
    """Return the fields such that pieces which share their value may well share this one's.

    Each names a narrower thing: that all labelled baroque pieces are Bach's says nothing of others.
    """
    if field in (TITLE, *FILE_FIELDS):
        return ()
    narrower = ("work", "album", TITLE, *(() if field in PERSON_FIELDS else TAUGHT_FIELDS))
    return () if field in narrower else narrower


@lru_cache(maxsize=1 << 16)
def value_key(field: str, text: str) -> str:
    """Return the form that all spellings of one value share.

    Letter case counts only in keys, chords and intervals, where it tells major from minor.

    >>> [value_key("composer", text) for text in ("BACH ", "Bach")]
    ['bach', 'bach']
    >>> [value_key("chord", text) for text in ("C", "c", "CM7", "Cm7", "cm7", "I-vi")]
    ['C', 'c', 'cM7', 'cm7', 'cm7', 'I-vi']
    """
    key = " ".join(unicodedata.normalize("NFC", text).split())
    if whole := _WHOLE_NUMBER.fullmatch(key):
        return whole[1]
    return _as_symbols(key, numerals=field not in _WITHOUT_CHORDS) or key.casefold()


def _as_symbols(text: str, *, numerals: bool) -> str | None:
    if len(text) > _LONGEST_SYMBOLS:
        return None
    words = _BETWEEN_SYMBOLS.split(text)
    for place in range(0, len(words), 2):
        found = _SYMBOL.fullmatch(words[place])
        if not found or (found["numeral"] and not numerals):
            return None
        if found["note"] and found["mode"]:
            words[place] = found["note"].lower() + found["mode"] + found["rest"]
    return "".join(words)
