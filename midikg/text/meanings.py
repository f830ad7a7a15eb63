"""Which spellings of a field's values mean the same."""

import re
from collections.abc import Callable, Sequence

from midikg.text.keys import parse_key

# A lone note name is a key, whose case gives its mode: C is major, and c minor.
_NOTE_NAME = re.compile(r"[A-Ha-h](?:[#b♯♭]|-flat|-sharp|is|es|s)?")


def _key(spelling: str) -> str:
    if _NOTE_NAME.fullmatch(spelling):
        spelling += " major" if spelling[0].isupper() else " minor"
    # A longer text may say more than a key, as "C major to A minor" does.
    key = parse_key(spelling) if len(spelling.split()) <= 3 else None
    return f"key {key}" if key and key.mode else spelling


def _keys(spellings: Sequence[str]) -> Sequence[str]:
    return list(map(_key, spellings))


_BY_FIELD: dict[str, Callable[[Sequence[str]], Sequence[str]]] = {"key": _keys}


def meanings(field: str, spellings: Sequence[str]) -> Sequence[str]:
    """Return a name for each spelling; those that mean the same get the same.

    >>> len(set(meanings("key", ["Db major", "D-flat major", "Des-Dur", "Db"])))
    1
    """
    return _BY_FIELD[field](spellings) if field in _BY_FIELD else spellings
