"""`table`: all that is known, as a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

from midikg.errors import InputError
from midikg.io.outputs import check_outputs
from midikg.io.tables import read_table, update_table, write_table
from midikg.io.tables.writing import table_suffix
from midikg.model.claims import PieceId
from midikg.model.fields import value_key
from midikg.reports import PieceTable
from midikg.storage.collection import Collection
from midikg.storage.label_rows import PATH, match_rows, read_cells
from midikg.storage.outputs import check_project_outputs
from midikg.storage.piece_table import AS_WRITTEN, is_piece_table, read_edits, table_columns

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def piece_table(collection: Collection, pieces: Iterable[PieceId] | None = None) -> PieceTable:
    """Return the rows of these pieces in their order, or of all in the order of their paths."""
    stamp = collection.manifest.files, collection.facts_stamp, collection.manifest.versions
    columns = collection.remember("table", stamp, lambda: table_columns(collection))
    paths = collection.paths
    files = [
        (path, piece) for piece in (paths if pieces is None else pieces) for path in paths[piece]
    ]
    if pieces is None:
        files.sort(key=lambda file: (file[0].casefold(), file))
    order = [piece for _, piece in files]
    cells = (map(column.get, order) for column in columns.values())
    return PieceTable((PATH, *columns), list(zip((path for path, _ in files), *cells, strict=True)))


def write_piece_table(collection: Collection, path: Path) -> int:
    """Write the table, and return its number of rows. An earlier one is refreshed in place."""
    if table_suffix(path) not in _SUFFIXES:
        raise InputError(f"cannot write {path}: end its name in {', '.join(_SUFFIXES)}")
    check_outputs([path])
    table = piece_table(collection)
    if not _is_earlier_table(collection, path):
        check_project_outputs(collection, [path])
        write_table(path, table.columns, table.rows)
        return len(table.rows)
    rows = (
        {name: "" if cell is None else cell for name, cell in zip(table.columns, row, strict=True)}
        for row in table.rows
    )
    update_table(path, table.columns, rows, key=[PATH], was_written=lambda row: row[AS_WRITTEN])
    return len(table.rows)


def _is_earlier_table(collection: Collection, path: Path) -> bool:
    """Tell whether `table` wrote this file, and refuse to write over edits that it alone has."""
    if not path.is_file() or not path.stat().st_size or table_suffix(path) == ".parquet":
        return False
    table = read_table(path, expect=(PATH,))
    if PATH not in table.columns or not is_piece_table(table):
        return False
    rows, _ = match_rows(table, path.parent, collection.index, set(), ())
    edits = read_edits(collection, table.columns, rows)
    held = {(c.piece, c.field, value_key(c.field, c.value)) for c in collection.labels}
    new = {
        (c.piece, c.field)
        for c in read_cells(edits.changed).claims
        if (c.piece, c.field, value_key(c.field, c.value)) not in held
    }
    if count := len(new | edits.withdraws | {(it.piece, it.field) for it in edits.rejects}):
        raise InputError(
            f"{path} has {count} edited cell(s) that the project lacks; "
            "give it to `midikg add` with --labels first, or choose another name"
        )
    return True
