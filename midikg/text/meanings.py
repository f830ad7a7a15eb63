"""Which spellings of a field's values mean the same."""

import re
from collections.abc import Callable

from midikg.model.fields import PERSON_FIELDS, WORK_GENRE
from midikg.model.spellings import ByField
from midikg.text.concepts import genre_name, medium_name
from midikg.text.identities import Identity, identities
from midikg.text.keys import KeyName, parse_key

# A lone note name is a key, whose case gives its mode: C is major, and c minor.
_NOTE_NAME = re.compile(r"[A-Ha-h](?:[#b♯♭]|-flat|-sharp|is|es|s)?")


def named_key(spelling: str) -> KeyName | None:
    """Return the key that a value of the field `key` names, if it names one with its mode."""
    if _NOTE_NAME.fullmatch(spelling):
        spelling += " major" if spelling[0].isupper() else " minor"
    # music21 writes B-flat minor as "b- minor".
    spelling = re.sub(r"^([A-Ga-g])- (?=m(aj|in)or$)", r"\1b ", spelling)
    # A longer text may say more than a key, as "C major to A minor" does.
    key = parse_key(spelling) if len(spelling.split()) <= 3 else None
    return key if key and key.mode else None


def _key(spelling: str) -> str:
    return f"key {key}" if (key := named_key(spelling)) else spelling


_BY_FIELD: dict[str, Callable[[str], str]] = {"key": _key, "casting": medium_name}
_BY_FIELD |= dict.fromkeys(("genre", "form", WORK_GENRE), genre_name)


def people_among(spellings: ByField) -> dict[str, Identity]:
    """Return who each name is. A name is ambiguous or not by all the fields that name people."""
    names = [name for field in PERSON_FIELDS for name in spellings.get(field, ())]
    return identities(names, composers=spellings.get("composer", ()))


def meanings(spellings: ByField) -> ByField:
    """Return a name for each spelling of each field; those that mean the same get the same.

    >>> len(set(meanings({"key": ["Db major", "D-flat major", "Des-Dur", "Db"]})["key"]))
    1
    """
    people = people_among(spellings)
    by_field = _BY_FIELD | dict.fromkeys(PERSON_FIELDS, lambda name: people[name].name)
    return {field: list(map(by_field.get(field, str), texts)) for field, texts in spellings.items()}
