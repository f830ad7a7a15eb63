"""Which encoding some texts share. chardet decides, for MIDI files, tables and names in zips."""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from midikg.errors import InputError

EAST_ASIAN = ("cp932", "gb18030", "big5hkscs", "cp949", "euc_jis_2004")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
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

# A few words fit many encodings. Another must fit so many times better than the usual one to raise
# a doubt, and to be taken.
_DOUBT, _PROOF, _POOR_FIT = 2.0, 2.8, 0.005


class EncodingGuess(NamedTuple):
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


def guess_encoding(text: bytes, legacy: Sequence[str] = TEXT_ENCODINGS) -> EncodingGuess:
    """Ask chardet to choose among Unicode and the `legacy` encodings.

    >>> guess_encoding("Вальс цветов\\n".encode("cp1251"))
    EncodingGuess(encoding='cp1251', rival=None)
    """
    import chardet

    found = chardet.detect_all(text, True, include_encodings=(*_UNICODE, *legacy))
    fits = {codecs.lookup(it["encoding"]).name: it["confidence"] for it in found if it["encoding"]}
    usual = legacy[0]
    best, usual_fit = next(iter(fits), usual), fits.get(usual, 0)
    if best == usual or fits[best] <= _DOUBT * usual_fit:
        return EncodingGuess(usual)
    is_alike = text.decode(best, "replace") == text.decode(usual, "replace")
    return (
        EncodingGuess(best)
        if is_alike or fits[best] > _PROOF * max(usual_fit, _POOR_FIT)
        else EncodingGuess(usual, best)
    )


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
