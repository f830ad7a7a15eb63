"""Importing a table of known values, or of the roles of parts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from midikg.io.memory import collector_paused
from midikg.io.tables import Table
from midikg.midi.names import ROLES
from midikg.model.claims import Claim, PieceId
from midikg.model.decisions import Decision
from midikg.model.digests import digest
from midikg.model.fields import ROLE, value_key
from midikg.model.files import File
from midikg.model.pieces import part_key
from midikg.reports import LabelReport
from midikg.steps.deciding import record
from midikg.steps.patterns import PATTERN, pattern_rows
from midikg.steps.removing import withdraw_evidence
from midikg.storage.edit import Edit
from midikg.storage.label_rows import PATH, Row, match_rows, read_cells
from midikg.storage.manifest import TableEntry
from midikg.storage.piece_table import is_piece_table, read_edits, was_written, withdrawal
from midikg.storage.places import place_of
from midikg.text.patterns import Pattern

_ROLE_COLUMNS = {"track", "channel", ROLE}
# A piece, a field, and a part if the field is a part's.
Cell = tuple[PieceId, str, str]
log = logging.getLogger("midikg")


@collector_paused()
def import_tables(
    edit: Edit,
    tables: Sequence[tuple[Path, Table]],
    inputs: Set[str],
    unread: Sequence[File],
    patterns: Sequence[Pattern] = (),
) -> list[LabelReport]:
    """Replace the values that the tables give; of two that disagree, the later one wins.

    An empty cell means unknown, so it clears only what the same table said before. The tables come
    with these `inputs`, which hold the `unread` files. The `patterns` count as a first table.
    """
    if not tables and not patterns:
        return []
    entries, before = edit.manifest.tables, _by_cell(edit.labels)
    read = [_read_patterns(edit, patterns, inputs)] if patterns else []
    read += [_read(edit, path, table, inputs, unread) for path, table in tables]
    keys, earlier, fresh, reports = {it.key for it in read}, before, dict[Cell, list[Claim]](), []
    for it in read:
        given = _by_cell(replace(claim, origin=it.key) for claim in it.claims)
        rivals = {cell: old for cell, old in earlier.items() if old[0].origin not in keys} | fresh
        overruled = [
            f"{cell[1]} of {edit.paths[cell[0]][0]}: {_joined(new)!r} replaces "
            f"{_joined(old)!r} from {entries[old[0].origin].name}"
            for cell, new in given.items()
            if (old := rivals.get(cell)) and _keys(old) != _keys(new)
        ]
        cleared = {cell for cell in it.blanks & earlier.keys() if earlier[cell][0].origin == it.key}
        cleared |= it.withdraws
        # An earlier table of this command may have just stated again what was deleted.
        restated = (cell for cell in _whole(it.emptied) if cell in fresh)
        cleared |= {cell for cell in restated if was_written(fresh[cell], it.emptied[cell[:2]])}
        earlier = {c: old for c, old in earlier.items() if c not in given and c not in cleared}
        # The newest spelling of a value is the one that is used.
        fresh = given | {c: old for c, old in fresh.items() if c not in given and c not in cleared}
        counts = it.rows, len(given), len(cleared) + len(it.rejects)
        reports.append(LabelReport(*counts, it.unmatched, it.conflicts, overruled))
        record(edit, it.rejects)
    for place, it in enumerate(read):
        kept = Counter(
            entries[old[0].origin].name
            for cell, old in earlier.items()
            if not it.is_ours and (old[0].origin == it.key or cell in it.blanks)
        )
        reports[place] = replace(reports[place], kept=dict(kept))

    now = fresh | earlier
    _note_withdrawals(edit, before.keys() - now.keys())
    edit.set_labels(claim for claims in now.values() for claim in claims)
    withdraw_evidence(
        edit, {c[0] for c, old in before.items() if _keys(old) - _keys(now.get(c, []))}
    )
    in_use = keys | {claims[0].origin for claims in now.values()}
    edit.manifest.tables = {key: entry for key, entry in entries.items() if key in in_use}
    return reports


def _note_withdrawals(edit: Edit, cells: Set[Cell]) -> None:
    if cells:
        stated = edit.facts.stated
        held = (stated.get(name, {}).get(piece) for piece, name, _ in cells)
        marks = sorted({*edit.withdrawn_cells, *map(withdrawal, filter(None, held))})
        edit.manifest.withdrawn = edit.state.write_rows(marks, edit.manifest.withdrawn)


@dataclass
class _Reading:
    """What a table says. One that `is_ours` came from `table`, and says only what was edited."""

    key: str = ""
    rows: int = 0
    claims: list[Claim] = field(default_factory=list)
    blanks: set[Cell] = field(default_factory=set)
    unmatched: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    is_ours: bool = False
    withdraws: set[Cell] = field(default_factory=set)
    rejects: list[Decision] = field(default_factory=list)
    emptied: dict[tuple[PieceId, str], set[str]] = field(default_factory=dict)


def _read(
    edit: Edit, path: Path, table: Table, inputs: Set[str], unread: Sequence[File]
) -> _Reading:
    entries, place = edit.manifest.tables, place_of(path, edit.state.folder)
    key = next((key for key, entry in entries.items() if place.is_same(entry.place)), None)
    inputs = {*inputs, *(entries[key].inputs if key else ())}
    rows, unmatched = match_rows(table, path.parent, edit.index, inputs, unread)
    found, columns = _Reading(rows=len(rows), unmatched=unmatched), set(table.columns) - {PATH}
    if is_piece_table(table):
        edits = read_edits(edit, table.columns, rows)
        cells = read_cells([*edits.changed, *edits.lacking])
        found.claims, found.conflicts, found.rejects = cells.claims, cells.conflicts, edits.rejects
        found.blanks, found.withdraws = _whole(edits.blanks), _whole(edits.withdraws)
        found.emptied = edits.emptied
        found.is_ours, columns = True, {claim.field for claim in cells.claims}
    elif columns >= _ROLE_COLUMNS:
        if unused := columns - _ROLE_COLUMNS - {"confidence"}:
            log.warning("%s is a table of roles; %s left out", path, ", ".join(sorted(unused)))
        _read_roles(edit, rows, found)
        columns = set()
    else:
        cells = read_cells(rows)
        found.claims, found.conflicts = cells.claims, cells.conflicts
        found.blanks = _whole(cells.blanks)
    found.key = key or _placeless_namesake(edit, path.name, found.claims) or digest(place, *entries)
    entries[found.key] = TableEntry(path.name, place, sorted(columns), sorted(inputs))
    return found


def _read_patterns(edit: Edit, patterns: Sequence[Pattern], inputs: Set[str]) -> _Reading:
    entries = edit.manifest.tables
    earlier = entries[PATTERN].columns if PATTERN in entries else []
    rows, misfits = pattern_rows(patterns, edit.files, inputs, earlier)
    cells = read_cells(rows)
    # Other inputs keep what an earlier pattern said of them.
    redone = {row.piece for row in rows}
    kept = (it for it in edit.labels if it.origin == PATTERN and it.piece not in redone)
    entries[PATTERN] = TableEntry(
        PATTERN, None, sorted({c.field for c in (*kept, *cells.claims)}), []
    )
    fitting = len(rows) - len(misfits)
    return _Reading(PATTERN, fitting, cells.claims, _whole(cells.blanks), misfits, cells.conflicts)


def _whole(cells: Iterable[tuple[PieceId, str]]) -> set[Cell]:
    return {(piece, name, "") for piece, name in cells}


def _placeless_namesake(edit: Edit, name: str, claims: list[Claim]) -> str | None:
    """Format 1 kept a table's name alone. It is this one if it said half of what this one says."""
    for key, entry in edit.manifest.tables.items():
        if entry.place is None and entry.name == name:
            said = {(c.piece, c.field, c.value) for c in edit.labels if c.origin == key}
            again = sum((c.piece, c.field, c.value) in said for c in claims)
            return key if 2 * again >= min(len(claims), len(said)) else None
    return None


def _read_roles(edit: Edit, rows: list[Row], found: _Reading) -> None:
    said: dict[Cell, dict[str, int]] = defaultdict(dict)
    for piece, number, row in rows:
        role = row[ROLE].casefold().replace(" ", "")
        track, channel = (value_key(name, row[name]) for name in ("track", "channel"))
        parts = [part_key(part.track, part.channel) for part in edit.pieces[piece].parts]
        if (part := f"{track}-{channel}") not in parts:
            found.unmatched.append(
                f"line {number}: {row[PATH]} has no notes on track {track}, channel {channel} "
                "(both count from 0)"
            )
        elif role and role not in ROLES:
            found.unmatched.append(f"line {number}: {role!r} is not one of {', '.join(ROLES)}")
        else:
            said[piece, ROLE, part].setdefault(role, number)
    found.claims = [
        Claim(piece, ROLE, role, "stated", part=part)
        for (piece, _, part), roles in said.items()
        for role in roles
        if role
    ]
    found.conflicts = [
        "role of one part: " + ", ".join(f"line {n} says {r!r}" for r, n in roles.items() if r)
        for roles in said.values()
        if len(roles.keys() - {""}) > 1
    ]
    found.blanks = {cell for cell in said if not any(said[cell])}


def _by_cell(claims: Iterable[Claim]) -> dict[Cell, list[Claim]]:
    cells = defaultdict(list)
    for claim in claims:
        cells[claim.piece, claim.field, claim.part].append(claim)
    return dict(cells)


def _keys(claims: list[Claim]) -> set[str]:
    return {value_key(claim.field, claim.value) for claim in claims}


def _joined(claims: list[Claim]) -> str:
    return "|".join(claim.value for claim in claims)
