"""The composers whom catalogue numbers give away, as BWV 772 does Bach."""

import re
from collections.abc import Iterable

from midikg.text.codes import take_codes
from midikg.text.folding import fold
from midikg.text.values import Finding

# A short abbreviation with a small number may be anything in a cryptic name, such as "rv2".
_TELLING = re.compile(
    r"(?<![a-z])(?:(?:b|h|t|bux)wv[ .]*\d|(?:kv|rv)[ .]*\d{3}(?!\d)|hob[ .]*[ivx]+[a-h]?[ .:/]+\d)"
)
_CONFIDENCE = 0.97  # some numbers are those of arrangements, or of works ascribed in error


def composers_by_number(
    texts: Iterable[tuple[str, str, float]], found: Iterable[Finding], speaker: str
) -> list[Finding]:
    """Take each piece with a text and its confidence, unless `found` has its composer."""
    named = {it.piece for it in found if it.field == "composer" and it.confidence >= 0.5}
    findings = []
    for piece, text, confidence in texts:
        folded = fold(text).replace("_", " ")
        if piece not in named and (telling := _TELLING.search(folded)):
            codes, owner, _ = take_codes(folded[telling.start() :])
            if owner:
                why = f"{speaker} has the number {codes[0]}, from the catalogue of {owner}"
                findings.append(Finding(piece, "composer", owner, confidence * _CONFIDENCE, (why,)))
    return findings
