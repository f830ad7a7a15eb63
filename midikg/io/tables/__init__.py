"""Tables as people save them, and tables that are safe to open in a spreadsheet."""

from midikg.io.tables.cells import UNKNOWN_MARKERS, column_name, escape_cell
from midikg.io.tables.reading import TABLE_SUFFIXES, Table, read_table
from midikg.io.tables.updating import update_table
from midikg.io.tables.writing import write_table

__all__ = [
    "TABLE_SUFFIXES",
    "UNKNOWN_MARKERS",
    "Table",
    "column_name",
    "escape_cell",
    "read_table",
    "update_table",
    "write_table",
]
