"""Pieces on disk: shards of records, source bytes and edges."""

import json
import zipfile
from collections.abc import Collection as Members
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from midikg.mappings.core import PieceRecord
from midikg.storage.workspace import Transaction

if TYPE_CHECKING:
    from midikg.analysis.content import ContentGraph

KEYS = ("records", "sources", "content")
_PIECES_PER_SHARD = 1000


def read_records(path: Path) -> list[PieceRecord]:
    return [PieceRecord.from_row(row) for row in json.loads(path.read_bytes())]


class ShardWriter:
    """Appends pieces to a transaction, holding at most one shard in memory."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._records: list[PieceRecord] = []
        self._content: list[ContentGraph] = []
        self._archive = transaction.new_path(".zip")

    def add(
        self, records: Sequence[PieceRecord], sources: Mapping[str, bytes], content: "ContentGraph"
    ) -> None:
        """Keep the pieces in `records`; the other arguments may hold more."""
        pieces = [record.md5 for record in records]
        if not pieces:
            return
        with zipfile.ZipFile(self._archive, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for piece in pieces:
                archive.writestr(f"{piece}.mid", sources[piece])
        self._records += records
        self._content.append(
            content if len(pieces) == len(content.pieces) else content.take(pieces)
        )
        if len(self._records) >= _PIECES_PER_SHARD:
            self.finish()

    def finish(self) -> None:
        from midikg.analysis.content import ContentGraph

        if not self._records:
            return
        transaction = self._transaction
        content = transaction.new_path(".graph")
        ContentGraph.concat(self._content).save(content)
        made = (transaction.new_rows(self._records), self._archive, content)
        for key, path in zip(KEYS, made, strict=True):
            transaction.put_files(key, [*transaction.files(key), path])
        self._records, self._content, self._archive = [], [], transaction.new_path(".zip")


def drop_pieces(
    transaction: Transaction, pieces: Members[str], among: Members[Path] | None = None
) -> None:
    """Rewrite the shards that hold these pieces, or those of them whose records are `among`."""
    from midikg.analysis.content import ContentGraph

    writer = ShardWriter(transaction)
    for shard in list(zip(*map(transaction.files, KEYS), strict=True)):
        records = read_records(shard[0])
        kept = [record for record in records if record.md5 not in pieces]
        if len(kept) < len(records) and (among is None or shard[0] in among):
            for key, path in zip(KEYS, shard, strict=True):
                transaction.put_files(key, [p for p in transaction.files(key) if p != path])
            with zipfile.ZipFile(shard[1]) as archive:
                sources = {record.md5: archive.read(f"{record.md5}.mid") for record in kept}
            writer.add(kept, sources, ContentGraph.load(shard[2]))
    writer.finish()
