"""Importing a table of known values, or of the roles of parts."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from midikg.io.tables import Table
from midikg.mappings.facts import Label, StatedRole, value_key
from midikg.mappings.iris import ROLE_IRIS
from midikg.mappings.labels import PATH, Occasion, labels_from, match_rows
from midikg.reports import LabelReport
from midikg.steps.collection import Edit

_ROLE_COLUMNS = {"track", "channel", "role"}
Rows = list[tuple[str, int, dict[str, str]]]
Cells = dict[tuple[str, str], Label]
log = logging.getLogger("midikg")


def import_tables(
    edit: Edit, tables: Sequence[tuple[Path, Table]], occasion: Occasion
) -> list[LabelReport]:
    """Replace the values that the tables give; of two that disagree, the later one wins.

    An empty cell means unknown, so it clears only what a table of the same name said before.
    """
    names, reports, blanks = {path.name for path, _ in tables}, [], {}
    earlier: Cells = {(label.piece, label.field): label for label in edit.labels}
    fresh: Cells = {}
    for path, table in tables:
        said: list[Label | StatedRole] = [*edit.labels, *edit.stated_roles]
        labelled = {statement.piece for statement in said if statement.table == path.name}
        rows, unmatched = match_rows(table, edit.index, path.parent, occasion, labelled)
        if set(table.columns) >= _ROLE_COLUMNS:
            if unused := set(table.columns) - _ROLE_COLUMNS - {PATH, "confidence"}:
                log.warning("%s is a table of roles; %s left out", path, ", ".join(sorted(unused)))
            reports.append(_import_roles(edit, rows, unmatched, path.name))
            continue
        reading = labels_from(rows, path.name)
        given = {(label.piece, label.field): label for label in reading.labels}
        rivals = {cell: x for cell, x in earlier.items() if x.table not in names} | fresh
        overruled = [
            f"{new.field} of {edit.paths[new.piece][0]}: {'|'.join(new.values)!r} replaces "
            f"{'|'.join(old.values)!r} from {old.table}"
            for cell, new in given.items()
            if (old := rivals.get(cell)) and _keys(old) != _keys(new)
        ]
        cleared = {c for c in reading.blanks if c in earlier and earlier[c].table == path.name}
        earlier = {c: x for c, x in earlier.items() if c not in given and c not in cleared}
        # The newest spelling of a value is the one that is used.
        fresh = dict(sorted(given.items())) | {c: x for c, x in fresh.items() if c not in given}
        columns = {*edit.state.value("columns", []), *table.columns} - {PATH}
        edit.state.put_value("columns", sorted(columns))
        blanks[len(reports)] = path.name, reading.blanks
        counts = len(rows), len(given), len(cleared)
        reports.append(LabelReport(*counts, unmatched, reading.conflicts, overruled))
    for place, (name, empty) in blanks.items():
        kept = Counter(x.table for cell, x in earlier.items() if x.table == name or cell in empty)
        reports[place] = replace(reports[place], kept=dict(kept))
    if blanks:
        edit.state.put_rows("labels", [*fresh.values(), *earlier.values()])
    return reports


def _keys(label: Label) -> set[str]:
    return set(map(value_key, label.values))


def _import_roles(edit: Edit, rows: Rows, unmatched: list[str], table: str) -> LabelReport:
    parts = {tuple(map(str, part)) for part in edit.parts}
    said: dict[tuple[str, int, int], dict[str, int]] = {}
    for piece, number, row in rows:
        role = value_key(row["role"]).replace(" ", "")
        track, channel = (value_key(row[name]) for name in ("track", "channel"))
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
