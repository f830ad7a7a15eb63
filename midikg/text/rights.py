"""Copyright notices, and the year that a notice or a sequencer's credit gives."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from midikg.text.values import GARBLED

_CLAIM = r"©|℗|\([cp]\)|\bcopyri(?:ght|te)\b|\bcopr\."
_TERMS = (
    r"\ball rights? reserved|\bpublic +domain|\bcreative commons[\w .-]{0,60}"
    r"|\bcc[ -]by\b[\w .-]{0,12}"
    r"|\btous droits r[eé]serv[eé]s|\balle rechte vorbehalten"
)
_SIGN = re.compile(f"{_CLAIM}|{_TERMS}", re.IGNORECASE)
_NOTICE = re.compile(
    rf"(?:\b(?:midi|sequence|seq|arrangement|file|version|original|music|recording)\.? ){{0,2}}"
    rf"(?:{_CLAIM})",
    re.IGNORECASE,
)
# Where a notice gives way to an address, a remark or another credit.
_END = re.compile(
    r"\[…\]|https?:|www\.|\be-?mail\b|\b(?:words|music|sequenced|arranged|composed) (?:and|by|&)\b"
    r"|(?<=[^\W\d]{2})(?<!by)(?<!ight)[.)]?(?: -+ | {2})|[／|;]|\ball rights? res|\bint'l righ",
    re.IGNORECASE,
)
# What a program writes for its user to fill in.
_BLANK = re.compile(
    r"[<>]|\bby (?:user|unknown|me|your ?name)\W*$|\bunregistered|copyright notice|\bxxxx|\byyyy"
    rf"|\bby noteworthy|{GARBLED}",
    re.IGNORECASE,
)
_FILLER = re.compile(rf"{_NOTICE.pattern}|\b(?:by|von|tune|this)\b|[\W\d_]", re.IGNORECASE)
_YEAR = re.compile(r"(?<![\d#])(?<!\btune )(?:19\d\d|20[0-3]\d)(?!\d)", re.IGNORECASE)
# About the shares that were cut out rightly, of 150 model-labelled notices.
DATED, UNDATED, TERMS_ONLY, DOUBTFUL = 0.97, 0.88, 0.97, 0.5


class Notice(NamedTuple):
    text: str
    confidence: float
    line: str


def has_rights_sign(text: str) -> bool:
    return bool(_SIGN.search(text))


def best_notice(lines: Iterable[str]) -> Notice | None:
    """Return the surest notice that names a holder, or else the terms of use."""
    notices = [notice for line in lines if (notice := _notice(line))]
    return max(notices, key=lambda notice: notice.confidence, default=None)


@lru_cache(maxsize=1 << 14)
def _notice(line: str) -> Notice | None:
    if not _SIGN.search(line):
        return None
    if found := _NOTICE.search(line):
        end = _END.search(line, found.end() + 1)
        text = _trimmed(line[found.start() : end.start() if end else None])
        if len(_FILLER.sub("", text)) > 1 and not _BLANK.search(text):
            is_plain = years_in(text) or re.match(r"(?i)©|copyright (?:©|\(.\)|by)", text)
            is_whole = text.count("(") == text.count(")")
            return Notice(text, DATED if is_plain and is_whole else UNDATED, line)
        # The holder may come first: "Acme Music (c) 1994".
        whole = _trimmed(line[: end.start() if end else None])
        if len(_FILLER.sub("", whole)) > 1 and years_in(whole) and not _BLANK.search(whole):
            return Notice(whole, DOUBTFUL, line)
    if terms := re.search(_TERMS, line, re.IGNORECASE):
        text = _trimmed(terms[0])
        return Notice(text if text[:2] in ("Cr", "CC") else text.capitalize(), TERMS_ONLY, line)
    return None


def _trimmed(text: str) -> str:
    text = " ".join(text.split())
    text = re.sub(r"(?i)(?:[\s,;:(<\[&/*~-]|\b(?:by|and|at|for|contact me)\b)+$", "", text)
    is_abbreviation = re.search(r"(?i)\b(?:\w|inc|ltd|co|corp|prod|jr|intl)\.$", text)
    return (text if is_abbreviation else text.rstrip(".")).lstrip(" *-")


def years_in(text: str) -> list[str]:
    return list(dict.fromkeys(_YEAR.findall(text)))
