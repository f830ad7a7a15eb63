"""The store that is served: the project's own, or under `--base` a temporary rebased copy.

Rewriting queries and results instead would leave STR(), REGEX() and ORDER BY seeing other IRIs
than the client does.
"""

import tempfile
import threading
from dataclasses import dataclass
from functools import cached_property

import pyoxigraph as ox

from midikg import progress
from midikg.kg import layers
from midikg.kg.export import rebased
from midikg.kg.section_files import difference
from midikg.kg.store import Change, open_store, update_store
from midikg.ontology.namespaces import BASE
from midikg.storage.state import State
from midikg.storage.workspace import Workspace


@dataclass(frozen=True)
class Served:
    """While this is held, `holder` keeps the store of the project's state `source` on disk."""

    source: State
    holder: State

    @property
    def path(self) -> str | None:
        store = self.holder.manifest.index.store
        return str(self.holder.path(store)) if store else None

    @cached_property
    def store(self) -> ox.Store:
        return open_store(self.holder)


class PublicStore:
    def __init__(self, base: str) -> None:
        self._base, self._lock = base, threading.Lock()
        self._served: Served | None = None
        self._folder = None if base == BASE else tempfile.TemporaryDirectory(prefix="midikg-")

    def of(self, state: State) -> Served:
        with self._lock:
            if self._served is None or self._served.source.name != state.name:
                holder = self._copy(state, self._folder.name) if self._folder else state
                self._served = Served(state, holder)
            return self._served

    def close(self) -> None:
        self._served = None
        if self._folder:
            self._folder.cleanup()

    def _copy(self, state: State, folder: str) -> State:
        earlier = self._served.source if self._served else None
        # A state that was brought up to date in the cache does not outlast the next build.
        if earlier and (_bulk(earlier) != _bulk(state) or earlier.damaged_files()):
            earlier = None
        changes = {}
        for layer in layers.SMALL_LAYERS if earlier else layers.loaded_layers(state):
            change = (
                _change(earlier, state, layer)
                if earlier
                else Change(layers.read_layer(state, layer))
            )
            changes[layer] = Change(
                rebased(change.added, self._base), rebased(change.removed, self._base)
            )
        workspace = Workspace(folder)
        workspace.create()
        with progress.step("Rebasing the graph"), workspace.write() as transaction:
            update_store(transaction, changes, afresh=earlier is None, base=self._base)
        return workspace.read()


def _bulk(state: State) -> object:
    """Name what a difference of sections cannot follow."""
    return state.manifest.shards, state.manifest.loaded


def _change(earlier: State, state: State, layer: str) -> Change:
    before, now = (layers.section_files(it, layer) for it in (earlier, state))
    added, removed, _ = difference(earlier, before, state, now)
    return Change(added, removed)
