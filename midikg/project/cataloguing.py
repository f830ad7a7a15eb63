"""The collection as a catalogue: its table, and the audit of its labels."""

from pathlib import Path

from midikg.project.base import ProjectBase, Where
from midikg.reports import PieceTable


class Cataloguing(ProjectBase):
    def table(self) -> PieceTable:
        """Return a row for each path: every field with its source, links, and musical facts.

        A field's cell holds only asserted values, with "|" between several. `to_frame()` gives a
        pandas DataFrame.
        """
        from midikg.steps.table import piece_table

        return piece_table(self.collection(analysed=True))

    def write_table(self, path: Where) -> int:
        """Write the `table` as .csv, .tsv, .xlsx or .parquet, and return its number of rows.

        The file can be edited and given back as `labels`; only the changed cells become stated. One
        that was written before is refreshed in place, with whatever its user has added.

        Raises
        ------
        InputError
            If the file has edits that the project lacks, or is one of the project's inputs.
        """
        from midikg.steps.table import write_piece_table

        return write_piece_table(self.collection(analysed=True), Path(path))
