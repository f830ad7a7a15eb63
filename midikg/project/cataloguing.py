"""The collection as a catalogue: its table, and the audit of its labels."""

from pathlib import Path

from midikg.io.workers import at_most
from midikg.project.base import ProjectBase, Where
from midikg.reports import PieceTable, Rows, Suspect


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

    def audit(self, *fields: str) -> Rows[Suspect]:
        """Return the stated values that are probably wrong, the most suspect first.

        A value is suspect if the file's text, name, versions or music speak for another, or if it
        is spelled almost like a commoner one. Nothing is stored.

        Parameters
        ----------
        fields
            Which to check. By default, all that are stated.
        """
        from midikg.steps.auditing import audit

        with at_most(self._cluster.workers):
            collection = self.collection(analysed=True)
            named = list(dict.fromkeys(map(collection.field_named, fields)))
            return Rows(Suspect, audit(collection, named, self._cluster))
