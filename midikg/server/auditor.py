"""The audit's findings, for the review desk. A worker makes them once for each build."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec
from starlette.exceptions import HTTPException

from midikg.errors import ProjectError
from midikg.model.claims import PieceId
from midikg.model.digests import digest
from midikg.ontology.namespaces import PIECE
from midikg.reports import Suspect
from midikg.server.batches import batches_of
from midikg.server.workers.pool import Pool
from midikg.storage.collection import Collection

Findings = Mapping[PieceId, Sequence[Suspect]]


class Auditor:
    """`findings` are those of the latest audit that ended. `problem` says why one has failed."""

    def __init__(self, folder: Path) -> None:
        self.findings: Findings = {}
        self.problem, self._folder = "", folder
        self._stamp, self._overruling = "", set[str]()

    def is_due(self, collection: Collection) -> bool:
        # The audit passes over what has been decided, so an undo may uncover a finding.
        is_undone = not self._overruling <= batches_of(collection).keys()
        return bool(collection.manifest.labels) and (is_undone or self._stamp != _stamp(collection))

    async def audit(self, present: Callable[[], Collection]) -> None:
        """Audit the project, whose `present` state may change meanwhile."""
        before = await asyncio.to_thread(present)
        worker = Pool("audit", size=1, timeout_s=3600, memory_mb=8192)
        try:
            reply = await worker.run(b"", {"folder": str(self._folder)})
            if reply.status != 200:
                raise ProjectError(reply.body.decode().replace(str(self._folder), "the project"))
            self.findings = _by_piece(msgspec.json.decode(reply.body, type=list[Suspect]))
            self.problem = ""
        except (HTTPException, ProjectError) as error:
            self.problem = getattr(error, "detail", str(error))
            logging.getLogger("midikg").warning("the labels were not audited: %s", self.problem)
        finally:
            await worker.close()
        log = [*before.decision_log, *(await asyncio.to_thread(present)).decision_log]
        self._stamp, self._overruling = _stamp(before), {it.id for it in log if it.cell}


def _stamp(collection: Collection) -> str:
    manifest = collection.manifest
    return digest(collection.claims_stamp, manifest.files, manifest.embedding, manifest.versions)


def _by_piece(rows: Sequence[Suspect]) -> Findings:
    """A piece with several paths has a row for each."""
    found: dict[PieceId, dict[str, Suspect]] = defaultdict(dict)
    for row in rows:
        found[row.piece.removeprefix(PIECE)].setdefault(row.field, row)
    return {piece: list(fields.values()) for piece, fields in found.items()}
