"""Opening a project to read or to write, with the tables that were parsed before."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from midikg.io.workers import Cluster, at_most
from midikg.storage.workspace import PATIENCE_S, Workspace

if TYPE_CHECKING:
    from midikg.storage.collection import Collection
    from midikg.storage.edit import Edit

Where: TypeAlias = str | os.PathLike[str]


class ProjectBase:
    def __init__(
        self,
        folder: Where,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        patience_s: float = PATIENCE_S,
    ) -> None:
        self.folder = os.fspath(folder)
        self._workspace, self._cluster = Workspace(folder, patience_s), Cluster(workers, scheduler)
        self._held: Collection | None = None
        self._renewed: dict[bool, Collection] = {}

    def __repr__(self) -> str:
        return f"Project({self.folder!r})"

    def collection(self, *, analysed: bool = False, indexed: bool = False) -> Collection:
        """Return the tables behind the graph. They stay as they are while others write.

        Parameters
        ----------
        analysed
            Ask for this to use analyses, vectors or models. If another release made them, they are
            first made anew in the project's cache.
        indexed
            Ask for this to use the triples, which the latest decisions may not have reached yet.
        """
        from midikg.storage.collection import Collection

        held = self._held
        if held is None or held.state.name != self._workspace.current():
            held = self._held = Collection(self._workspace.read(), held)
        indexed = indexed and held.manifest.index.behind
        if not (analysed or indexed):
            return held
        from midikg.steps.upkeep import readable

        renewed = self._renewed.get(indexed)
        if renewed is None or renewed.state.name != held.state.name:
            renewed = self._renewed[indexed] = readable(held, self._cluster, indexed=indexed)
        return renewed

    def _check_outputs(self, *paths: Where | None) -> None:
        from midikg.storage.outputs import check_project_outputs

        check_project_outputs(self.collection(), paths)

    @contextmanager
    def _editing(self, *, purge: bool = False, only_decisions: bool = False) -> Iterator[Edit]:
        """Decisions must be saved at once, so they leave the triples to whoever next needs them."""
        from midikg.steps import upkeep
        from midikg.storage.collection import Collection
        from midikg.storage.edit import Edit

        with self._workspace.write() as state, at_most(self._cluster.workers):
            edit = Edit(state, self._held)
            if not only_decisions:
                # Letting go of the old state lets its files be collected.
                self._held, self._renewed = None, {}
            is_renewed = upkeep.begin(edit, self._cluster)
            yield edit
            if only_decisions and not is_renewed:
                edit.manifest.index.behind = True
            else:
                upkeep.discard_drafts(state.folder)
                upkeep.finish(edit, purge=purge)
        if only_decisions:
            self._held = Collection(self._workspace.read(), edit)


def several(given: Where | Sequence[Where]) -> list[str]:
    return [os.fspath(x) for x in ([given] if isinstance(given, str | os.PathLike) else given)]
