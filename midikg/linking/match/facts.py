"""The facts that a link brings in."""

import re
from collections.abc import Collection

from midikg.linking.match.describe import Work
from midikg.linking.match.instruments import instruments_of
from midikg.linking.match.music import is_before_the_symphony
from midikg.linking.records import Record
from midikg.text.concepts import genres_in, media_in
from midikg.text.folding import fold
from midikg.text.lexicon import KEYBOARDS, TERMS
from midikg.text.movements import clean_movement
from midikg.text.people import display_name, parse_people

Facts = dict[str, tuple[str, ...]]
_DISPUTED = re.compile(
    r"(?i)spurious|doubt|attribu|formerly|apocry|zugeschrieben|unecht|\bby [A-Z]"
)
_VOICES = frozenset(["voice", "choir"])


def facts_of(work: Work) -> Facts:
    """Return what a catalogue's record states, or its title shows, of the work."""
    record = work.record
    forms = [form for form in work.forms if TERMS[form].kind == "form"]
    genres = list(genres_in(record.genres or [" and ".join(forms).replace("-", " ")]))
    instruments = instruments_of(record.casting) or list(work.scoring)
    if "symphony" in genres and _is_sinfonia(work, instruments):
        genres[genres.index("symphony")] = "sinfonia"
    facts = {
        "composer": _composers(work),
        "genre": tuple(genres),
        "key": tuple(str(key) for key in work.keys[:1] if key.mode),
        "casting": media_in(record.casting or [it.replace("-", " ") for it in instruments]),
        "movement": (clean_movement(label),) if (label := _movement_label(work)) else (),
        "instrument_class": (instrument_class(instruments, forms + list(work.genres), record),),
    }
    return {name: labels for name, labels in facts.items() if any(labels)}


def _is_sinfonia(work: Work, instruments: Collection[str]) -> bool:
    """A Baroque or a keyboard sinfonia is no symphony."""
    titles = fold(" ".join(work.record.titles))
    is_keyboard = bool(instruments) and KEYBOARDS.issuperset(instruments) and "sinfoni" in titles
    return is_keyboard or "invention" in titles or is_before_the_symphony(work)


def _movement_label(work: Work) -> str:
    """The label stands in a field of its own, behind a colon, or as a component's title."""
    record = work.record
    if work.movement is None or record.movement:
        return record.movement
    _, colon, label = record.label.rpartition(": ")
    return label if colon or record.parent else ""


def _composers(work: Work) -> tuple[str, ...]:
    """A code such as BWV names the composer, unless the catalogue disputes that it is theirs."""
    record = work.record
    if record.composers:
        names = (name for text in record.composers for name in re.split(r"[;|]", text))
        return tuple(display_name(name) for name in names if parse_people(name))
    in_annex = any(code.prefix.endswith(" anh") for code in work.codes)
    if in_annex or _DISPUTED.search(" ".join(record.notes + record.titles)):
        return ()
    return tuple(map(display_name, work.composer.split("; ")))


def instrument_class(
    instruments: Collection[str], forms: Collection[str] = (), record: Record | None = None
) -> str:
    """Return one of the paper's six classes, or "" if the instruments do not settle it.

    P is keyboard alone, I other instruments, V voices, O orchestra, O+V orchestra with voices, and
    O+S orchestra with a soloist.

    >>> instrument_class(["violin"], ["concerto"]), instrument_class(["voice", "piano"], ["song"])
    ('O+S', 'V')
    """
    names = set(instruments) - {"four-hands"}
    sung = bool(names & _VOICES)
    soloists = names - _VOICES - {"orchestra", "strings", "continuo", "winds", "percussion"}
    if "concerto" in forms and soloists and len(soloists) < 5 and names != {"organ"}:
        return "O+S"
    if not names:
        return ""
    if "orchestra" in names or len(soloists) > 7 or ("concerto" in forms and "strings" in names):
        marked = record is not None and any(text.startswith("solo ") for text in record.casting)
        return "O+V" if sung else "O+S" if marked or 0 < len(soloists) < 3 else "O"
    if sung:
        return "O+V" if "strings" in names or len(soloists) > 3 else "V"
    return "P" if names <= KEYBOARDS else "I"
