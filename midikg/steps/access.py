"""Opening a project to read or to write, with the tables that were parsed before."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from midikg.io.workers import Cluster, at_most
from midikg.storage.workspace import Workspace

if TYPE_CHECKING:
    from midikg.steps.collection import Collection, Edit


class Access:
    def __init__(self, workspace: Workspace, cluster: Cluster) -> None:
        self.workspace, self.cluster = workspace, cluster
        self._collection: Collection | None = None
        self._renewed: Collection | None = None

    def collection(self, *, edges: bool = False) -> Collection:
        from midikg.steps.collection import Collection

        held = self._collection
        if held is None or held.state.name != self.workspace.current():
            held = self._collection = Collection(self.workspace.read(), held)
            self._renewed = None
        if not edges:
            return held
        from midikg.steps.relifting import readable

        renewed = self._renewed
        if renewed is None or renewed.state.name != held.state.name:
            renewed = self._renewed = readable(held, self.cluster)
        return renewed

    def with_layers(self, names: Sequence[str]) -> Collection:
        from midikg.steps.exporting import chosen_layers

        chosen = chosen_layers(self.collection().state, names)
        return self.collection(edges="notes" in chosen or "motifs" in chosen)

    @contextmanager
    def editing(self, *, lifted: bool = False, purge: bool = False) -> Iterator[Edit]:
        """With `lifted`, the role model is checked too, which takes longer than the motifs."""
        from midikg.steps.collection import Edit
        from midikg.steps.indexing import refresh
        from midikg.steps.relifting import ensure_current, is_outdated
        from midikg.steps.summary import keep_summary

        with self.workspace.write() as transaction, at_most(self.cluster.workers):
            edit = Edit(transaction, self._collection)
            # Letting go of the old state lets its files be collected.
            self._collection = self._renewed = None
            transaction.put_value("built", None)
            if lifted or is_outdated(transaction):
                ensure_current(edit, self.cluster)
            yield edit
            refresh(edit, purge=purge)
            keep_summary(edit)
