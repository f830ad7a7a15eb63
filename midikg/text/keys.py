"""Keys, as five languages write them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from midikg.text.folding import fold

_STEPS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))
_SOLFEGE = {"ut": "c", "do": "c", "re": "d", "mi": "e", "fa": "f", "sol": "g", "la": "a", "si": "b"}
_FLAT = r"flat|bemolle|bemol|b"
_SHARP = r"sharp|diese|diesis|sostenido|#"
_MINOR = r"minore|minor|mineur|menor|moll|min"
_MAJOR = r"major|majeur|maggiore|mayor|dur|maj"
KEY_WORDS = frozenset("|".join([_FLAT, _SHARP, _MINOR, _MAJOR, *_SOLFEGE]).split("|"))
_TONIC = (
    rf"(?P<note>ut|do|re|mi|fa|sol|la|si|[a-h])"
    rf"(?:[ -]*(?:(?P<flat>{_FLAT})|(?P<sharp>{_SHARP}))|(?P<german>is|es|s))?"
)
_WITH_MODE = re.compile(
    rf"(?<![\w']){_TONIC}[ -]*(?:(?P<minor>{_MINOR})|(?P<major>{_MAJOR}))(?![a-z])\.?"
)
# Without a mode, "in a" and "en la" are keys only where no word follows.
_BARE = re.compile(
    rf"(?:^(?=\S+( flat| sharp)?$)|\b(?:in|en) +){_TONIC}(?P<minor>m)?"
    r"(?![\w'#])(?= *(?:$|[,.:;()\"/-]|\d|(?:for|pour|fur|per|para|no|nr|n|from|[a-z]+wv)\b"
    r"|[a-z]{1,4}\.? ?\d))"
)
_MODE_HINT = re.compile(r"m[ai][jnyg]|moll|dur|menor")


class KeyName(NamedTuple):
    """`name` keeps the spelling, while `pitch_class` lets enharmonic keys agree."""

    pitch_class: int
    mode: str  # "major", "minor", or "" if it was not stated
    name: str

    def __str__(self) -> str:
        return f"{self.name} {self.mode}".strip()


def keys_conflict(left: Sequence[KeyName], right: Sequence[KeyName]) -> bool:
    """Say whether both sides state keys, and none of one is a key of the other."""
    return bool(left and right) and not any(
        one.pitch_class == other.pitch_class and {one.mode, other.mode} != {"major", "minor"}
        for one in left
        for other in right
    )


def take_key(folded: str) -> tuple[KeyName | None, str]:
    """Return the first key of a folded title, and the title with a comma in its place."""
    hint = _MODE_HINT.search(folded)
    found = _WITH_MODE.search(folded, max(hint.start() - 16, 0)) if hint else None
    if not found and "n " in folded:
        found = _BARE.search(folded)
    if not found:
        return None, folded
    return _key(found), f"{folded[: found.start()]} , {folded[found.end() :]}"


def parse_key(text: str) -> KeyName | None:
    """Read a field that holds a key and nothing else.

    >>> [str(parse_key(text)) for text in ("h-Moll", "si mineur", "B-Dur", "F#m")]
    ['B minor', 'B minor', 'B-flat major', 'F-sharp minor']
    """
    folded = " ".join(fold(text).split()).rstrip(".")
    found = _WITH_MODE.search(folded) or _BARE.search(folded)
    return _key(found) if found and len(folded) < 40 else None


def _key(found: re.Match[str]) -> KeyName:
    note, suffix = found["note"], found["german"]
    mode = "minor" if found["minor"] else "major" if found.groupdict().get("major") else ""
    shift = bool(found["sharp"] or suffix == "is") - bool(found["flat"] or suffix in ("es", "s"))
    if note == "b" and not shift and found[0].rstrip(".").endswith(("dur", "moll")):
        shift = -1
    letter = "b" if note == "h" else _SOLFEGE.get(note, note)
    name = letter.upper() + ("", "-sharp", "-flat")[shift]
    return KeyName((_STEPS[letter] + shift) % 12, mode, name)
