"""Importing a table of known values, or of the roles of parts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from pathlib import Path

from midikg.io.tables import Table
from midikg.midi.names import ROLES
from midikg.model.claims import Claim, PieceId
from midikg.model.digests import digest
from midikg.model.fields import ROLE, value_key
from midikg.model.files import File
from midikg.model.pieces import part_key
from midikg.reports import LabelReport
from midikg.steps.removing import withdraw_evidence
from midikg.storage.collection import Edit
from midikg.storage.label_rows import PATH, Cells, Row, match_rows, read_cells
from midikg.storage.manifest import TableEntry
from midikg.storage.places import place_of

_ROLE_COLUMNS = {"track", "channel", ROLE}
# A piece, a field, and a part if the field is a part's.
Cell = tuple[PieceId, str, str]
log = logging.getLogger("midikg")


def import_tables(
    edit: Edit, tables: Sequence[tuple[Path, Table]], inputs: Set[str], unread: Sequence[File]
) -> list[LabelReport]:
    """Replace the values that the tables give; of two that disagree, the later one wins.

    An empty cell means unknown, so it clears only what the same table said before. The tables come
    with these `inputs`, which hold the `unread` files.
    """
    if not tables:
        return []
    entries, before = edit.manifest.tables, _by_cell(edit.labels)
    read = [_read(edit, path, table, inputs, unread) for path, table in tables]
    keys, earlier, fresh, reports = {key for key, *_ in read}, before, dict[Cell, list[Claim]](), []
    for key, cells, blanks, report in read:
        given = _by_cell(cells.claims)
        rivals = {cell: old for cell, old in earlier.items() if old[0].origin not in keys} | fresh
        overruled = [
            f"{cell[1]} of {edit.paths[cell[0]][0]}: {_joined(new)!r} replaces "
            f"{_joined(old)!r} from {entries[old[0].origin].name}"
            for cell, new in given.items()
            if (old := rivals.get(cell)) and _keys(old) != _keys(new)
        ]
        cleared = {cell for cell in blanks & earlier.keys() if earlier[cell][0].origin == key}
        earlier = {c: old for c, old in earlier.items() if c not in given and c not in cleared}
        # The newest spelling of a value is the one that is used.
        fresh = given | {cell: old for cell, old in fresh.items() if cell not in given}
        reports.append(
            replace(report, values=len(given), cleared=len(cleared), overruled=overruled)
        )
    for place, (key, _, blanks, _) in enumerate(read):
        kept = (old[0].origin for c, old in earlier.items() if old[0].origin == key or c in blanks)
        reports[place] = replace(reports[place], kept=dict(Counter(entries[k].name for k in kept)))

    now = fresh | earlier
    edit.set_labels(claim for claims in now.values() for claim in claims)
    withdraw_evidence(
        edit, {c[0] for c, old in before.items() if _keys(old) - _keys(now.get(c, []))}
    )
    in_use = keys | {claims[0].origin for claims in now.values()}
    edit.manifest.tables = {key: entry for key, entry in entries.items() if key in in_use}
    return reports


def _read(
    edit: Edit, path: Path, table: Table, inputs: Set[str], unread: Sequence[File]
) -> tuple[str, Cells, set[Cell], LabelReport]:
    """Return the table's key, what it says, the cells that it leaves empty, and its faults."""
    entries, place = edit.manifest.tables, place_of(path, edit.state.folder)
    key = next((key for key, entry in entries.items() if place.is_same(entry.place)), None)
    inputs = {*inputs, *(entries[key].inputs if key else ())}
    rows, unmatched = match_rows(table, path.parent, edit.index, inputs, unread)
    if set(table.columns) >= _ROLE_COLUMNS:
        if unused := set(table.columns) - _ROLE_COLUMNS - {PATH, "confidence"}:
            log.warning("%s is a table of roles; %s left out", path, ", ".join(sorted(unused)))
        (cells, blanks), columns = _read_roles(edit, rows, unmatched), []
    else:
        cells, columns = read_cells(rows, key or ""), sorted(set(table.columns) - {PATH})
        blanks = {(piece, field, "") for piece, field in cells.blanks}
    key = key or _placeless_namesake(edit, path.name, cells) or digest(place, sorted(entries))
    cells.claims = [it if it.origin == key else replace(it, origin=key) for it in cells.claims]
    entries[key] = TableEntry(path.name, place, columns, sorted(inputs))
    return key, cells, blanks, LabelReport(len(rows), 0, 0, unmatched, cells.conflicts)


def _placeless_namesake(edit: Edit, name: str, cells: Cells) -> str | None:
    """Format 1 kept a table's name alone. It is this one if it said half of what this one says."""
    for key, entry in edit.manifest.tables.items():
        if entry.place is None and entry.name == name:
            said = {(c.piece, c.field, c.value) for c in edit.labels if c.origin == key}
            again = sum((c.piece, c.field, c.value) in said for c in cells.claims)
            return key if 2 * again >= min(len(cells.claims), len(said)) else None
    return None


def _read_roles(edit: Edit, rows: list[Row], unmatched: list[str]) -> tuple[Cells, set[Cell]]:
    said: dict[Cell, dict[str, int]] = defaultdict(dict)
    for piece, number, row in rows:
        role = row[ROLE].casefold().replace(" ", "")
        track, channel = (value_key(name, row[name]) for name in ("track", "channel"))
        parts = [part_key(part.track, part.channel) for part in edit.pieces[piece].parts]
        if (part := f"{track}-{channel}") not in parts:
            unmatched.append(
                f"line {number}: {row[PATH]} has no notes on track {track}, channel {channel} "
                "(both count from 0)"
            )
        elif role and role not in ROLES:
            unmatched.append(f"line {number}: {role!r} is not one of {', '.join(ROLES)}")
        else:
            said[piece, ROLE, part].setdefault(role, number)
    claims = [
        Claim(piece, ROLE, role, "stated", part=part)
        for (piece, _, part), roles in said.items()
        for role in roles
        if role
    ]
    conflicts = [
        "role of one part: " + ", ".join(f"line {n} says {r!r}" for r, n in roles.items() if r)
        for roles in said.values()
        if len(roles.keys() - {""}) > 1
    ]
    return Cells(claims, conflicts=conflicts), {cell for cell in said if not any(said[cell])}


def _by_cell(claims: Iterable[Claim]) -> dict[Cell, list[Claim]]:
    cells = defaultdict(list)
    for claim in claims:
        cells[claim.piece, claim.field, claim.part].append(claim)
    return dict(cells)


def _keys(claims: list[Claim]) -> set[str]:
    return {value_key(claim.field, claim.value) for claim in claims}


def _joined(claims: list[Claim]) -> str:
    return "|".join(claim.value for claim in claims)
