"""Which encoding some texts share. chardet decides, for MIDI files, tables and names in zips."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from midikg.errors import InputError

EAST_ASIAN = ("cp932", "gb18030", "big5hkscs", "cp949", "euc_jis_2004")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_LATIN = {"cp1252", "cp1250", "cp1254", "cp1257", "cp850", "cp852", "cp857", "mac-roman"}
# The first of each list is the usual one.
TEXT_ENCODINGS = (
    *("cp1252", "cp1250", "cp1254", "cp1257", "cp1251", "koi8-r", "cp866"),
    *("cp1253", "cp1255", "cp1256", "cp874", *EAST_ASIAN),
)
TABLE_ENCODINGS = (*TEXT_ENCODINGS, "cp850", "mac-roman")
NAME_ENCODINGS = (
    "cp850",
    "cp852",
    "cp857",
    "cp866",
    "cp737",
    "cp862",
    "cp874",
    "cp1252",
    "cp1251",
    *EAST_ASIAN,
)

_TEXTS_SCORED = 50
# A few words score alike in many encodings. To raise a doubt, another must beat the usual one's
# score by a factor and a margin; to be taken, by more. Another script needs no margin.
_DOUBT, _PROOF = (1.3, 0.005), (3.0, 0.035)
# Past 15 bytes that are not ASCII, chardet rules out Japanese that is all kana.
_OPENING = re.compile(rb"(?:[\0-\x7f]*+[\x80-\xff]){0,15}[\0-\x7f]*")
# A word of another script. Without one, the Italian "è" would pass for the Russian "и".
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}|[\x81-\x83]|[\x81-\x9f][@-~][\x81-\x9f]")


class Guess(NamedTuple):
    """The likeliest encoding, and another that fits better without being certain."""

    encoding: str
    rival: str | None = None


class Assumed(NamedTuple):
    tables: str | None = None
    zip_names: str | None = None


assumed: ContextVar[Assumed] = ContextVar("assumed", default=Assumed())  # noqa: B039 (immutable)


@contextmanager
def assume_encoding(*, tables: str | None = None, zip_names: str | None = None) -> Iterator[None]:
    """Within a `with` block, name the encoding of what is not Unicode, in place of detecting it.

    Parameters
    ----------
    tables
        That of CSV and TSV files, such as "cp1250".
    zip_names
        That of the names in zip files, such as "cp852".

    Raises
    ------
    InputError
        If Python knows no text encoding of that name.
    """
    token = assumed.set(Assumed(*(name and check_encoding(name) for name in (tables, zip_names))))
    try:
        yield
    finally:
        assumed.reset(token)


def guess_encoding(texts: Iterable[bytes], legacy: Sequence[str] = TEXT_ENCODINGS) -> Guess:
    """Choose among Unicode and the `legacy` encodings, by chardet's mean score for the texts.

    Each text is scored apart, as the names in one file are often of several languages.

    >>> guess_encoding(["Вальс цветов".encode("cp1251")])
    Guess(encoding='cp1251', rival=None)
    """
    samples: set[bytes] = set()
    for text in texts:
        # Without the padding, a final accent would pass for the start of a UTF-8 character.
        samples.add(next(_OPENING.finditer(text + b"  "))[0])
        if len(samples) == _TEXTS_SCORED:
            break
    if not samples:
        return Guess("utf-8")
    import chardet

    usual = legacy[0]
    scores = defaultdict(float, {usual: 0.0})
    for sample in sorted(samples):
        allowed = legacy if _OTHER_SCRIPT.search(sample) else _LATIN.intersection(legacy)
        for found in chardet.detect_all(
            sample, True, include_encodings=(*_UNICODE, *allowed), no_match_encoding=None
        ):
            if found["encoding"]:
                scores[codecs.lookup(found["encoding"]).name] += found["confidence"] / len(samples)
    best = max(scores, key=scores.__getitem__)
    doubt, proof = (
        scores[best] > scores[usual] * factor + margin * (best in _LATIN)
        for factor, margin in (_DOUBT, _PROOF)
    )
    if not doubt or all(s.decode(best, "replace") == s.decode(usual, "replace") for s in samples):
        return Guess(usual)
    return Guess(best) if proof else Guess(usual, best)


def is_utf8(text: bytes) -> bool:
    """Tell whether every byte belongs to a UTF-8 character."""
    return text.decode(errors="ignore").encode() == text


def check_encoding(encoding: str) -> str:
    """Return Python's name for a text encoding, or refuse a name that is not one."""
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"unknown text encoding {encoding!r}; try utf-8, cp1252 or shift_jis"
        ) from None
    return codecs.lookup(encoding).name
