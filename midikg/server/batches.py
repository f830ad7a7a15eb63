"""The decisions as the reviewer made them: one line for each that can be undone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from midikg.model.claims import PieceId
from midikg.model.decisions import Decision
from midikg.storage.collection import Collection


@dataclass(frozen=True)
class DecisionBatch:
    """Decisions that were made together."""

    id: str
    rows: list[Decision]

    @cached_property
    def pieces(self) -> list[PieceId]:
        return list(dict.fromkeys(it.piece for it in self.rows))

    @cached_property
    def first(self) -> Decision:
        return next((it for it in self.rows if it.verdict), self.rows[0])

    @cached_property
    def values(self) -> list[str]:
        return _labels([it for it in self.rows if it.verdict])

    @cached_property
    def replaced(self) -> list[str]:
        return _labels([it for it in self.rows if not it.verdict])


def _labels(rows: Sequence[Decision]) -> list[str]:
    return list(dict.fromkeys((it.link and it.link.target_label) or it.value for it in rows))


def batches_of(collection: Collection) -> dict[str, DecisionBatch]:
    """Return the decisions that can be undone, the latest first."""

    def gather() -> dict[str, DecisionBatch]:
        rows = defaultdict(list)
        for it in collection.decision_log:
            if it.verdict or it.batch:
                rows[it.id].append(it)
        return {name: DecisionBatch(name, rows[name]) for name in reversed(rows)}

    return collection.remember("batches", collection.manifest.decisions, gather)
