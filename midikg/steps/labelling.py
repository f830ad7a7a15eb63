"""Importing a table of known values, or of the roles of parts."""

from pathlib import Path

from midikg.io.tables import Table
from midikg.mappings.facts import StatedRole, value_key
from midikg.mappings.iris import ROLE_IRIS
from midikg.mappings.labels import PATH, labels_from, match_rows
from midikg.reports import LabelReport
from midikg.steps.collection import Edit

_ROLE_COLUMNS = {"track", "channel", "role"}
Rows = list[tuple[str, int, dict[str, str]]]


def import_table(edit: Edit, table: Table, path: Path) -> LabelReport:
    """Replace the values that the table gives.

    An empty cell means unknown, so it clears only what a table of the same name said before.
    """
    rows, unmatched = match_rows(table, edit.index, path.parent)
    if set(table.columns) >= _ROLE_COLUMNS:
        return _import_roles(edit, rows, unmatched, path.name)
    reading = labels_from(rows, path.name)
    replaced = {(label.piece, label.field) for label in reading.labels}
    others = [label for label in edit.labels if (label.piece, label.field) not in replaced]
    kept = [x for x in others if x.table != path.name or (x.piece, x.field) not in reading.blanks]
    # The newest spelling of a value is the one that is used.
    edit.state.put_rows("labels", sorted(reading.labels, key=lambda x: (x.field, x.piece)) + kept)
    columns = {*edit.state.value("columns", []), *table.columns} - {PATH}
    edit.state.put_value("columns", sorted(columns))
    return LabelReport(
        len(rows), len(reading.labels), len(others) - len(kept), unmatched, reading.conflicts
    )


def _import_roles(edit: Edit, rows: Rows, unmatched: list[str], table: str) -> LabelReport:
    parts = {
        (md5, str(part.track), str(part.channel))
        for md5, piece in edit.pieces.items()
        for part in piece.parts
    }
    said: dict[tuple[str, int, int], dict[str, int]] = {}
    for piece, number, row in rows:
        role = value_key(row["role"]).replace(" ", "")
        track, channel = (row[name].removesuffix(".0") for name in ("track", "channel"))
        if (piece, track, channel) not in parts:
            unmatched.append(
                f"line {number}: {row[PATH]} has no notes on track {track}, channel {channel} "
                "(both count from 0)"
            )
        elif role and role not in ROLE_IRIS:
            unmatched.append(f"line {number}: {role!r} is not one of {', '.join(ROLE_IRIS)}")
        else:
            said.setdefault((piece, int(track), int(channel)), {}).setdefault(role, number)
    stated = [StatedRole(*part, role, table) for part in said for role in said[part] if role]
    replaced = {(role.piece, role.track, role.channel) for role in stated}
    others = [r for r in edit.stated_roles if (r.piece, r.track, r.channel) not in replaced]
    kept = [r for r in others if r.table != table or (r.piece, r.track, r.channel) not in said]
    edit.state.put_rows("roles", stated + kept)
    conflicts = [
        "role of one part: " + ", ".join(f"line {n} says {r!r}" for r, n in roles.items() if r)
        for roles in said.values()
        if len(roles.keys() - {""}) > 1
    ]
    return LabelReport(len(rows), len(stated), len(others) - len(kept), unmatched, conflicts)
