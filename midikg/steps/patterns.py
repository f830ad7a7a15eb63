"""Paths as labels, where the user states what their parts mean."""

from collections.abc import Sequence, Set

from midikg.errors import InputError
from midikg.io.tables import UNKNOWN_MARKERS, column_name
from midikg.model.files import File
from midikg.storage.label_rows import PATH, Row
from midikg.text.patterns import Pattern

# All patterns count as one table of labels, under this key and name.
PATTERN = "--pattern"


def parse_patterns(texts: Sequence[str]) -> list[Pattern]:
    patterns = list(map(Pattern.parse, texts))
    for pattern in patterns:
        if unusable := [name for name in pattern.fields if column_name(name) in ("", PATH)]:
            raise InputError(f"{{{unusable[0]}}} is no field; write * for a part to pass over")
    return patterns


def pattern_rows(
    patterns: Sequence[Pattern], files: Sequence[File], origins: Set[str], earlier: Sequence[str]
) -> tuple[list[Row], list[str]]:
    """Return a row for each file of these inputs, or with none of all, and the paths that misfit.

    The first pattern that fits is used. The rows also blank the `earlier` patterns' fields.
    """
    fields = [*earlier, *(column_name(name) for pattern in patterns for name in pattern.fields)]
    rows, misfits = list[Row](), []
    for file in (file for file in files if not origins or file.origin in origins):
        readings = (pattern.read(file.rooted_path) for pattern in patterns)
        values = next((it for it in readings if it is not None), None)
        if values is None:
            misfits.append(file.path)
        known = {column_name(k): v for k, v in (values or {}).items() if v not in UNKNOWN_MARKERS}
        rows.append(Row(file.piece, len(rows) + 1, dict.fromkeys(fields, "") | known))
    if rows and len(misfits) == len(rows):
        raise InputError(
            f"no path fits the pattern {patterns[0].text!r}; the first is {misfits[0]}"
        )
    return rows, [f"{path} does not fit the pattern" for path in misfits]
