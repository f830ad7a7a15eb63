"""What is done around every edit, and for a reader of a project that another release made."""

import logging
import os
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from midikg.analysis.analysers import ANALYSERS, EDGES
from midikg.io.atomic import discard, sync, writing
from midikg.io.memory import collector_paused
from midikg.io.workers import Cluster
from midikg.kg.indexing import refresh
from midikg.model.digests import digest
from midikg.steps.deciding import drop_lapsed
from midikg.steps.reading import read_text_and_names
from midikg.steps.summary import info
from midikg.steps.versions import update_versions
from midikg.steps.weighing import weigh_evidence
from midikg.storage.analysing import keep_analysers_claims, outdated_analyses, renew_analyses
from midikg.storage.collection import Collection, model_origin
from midikg.storage.edit import Edit
from midikg.storage.manifest import FORMAT
from midikg.storage.repair import drop_damaged
from midikg.storage.state import State
from midikg.version import __version__

_DRAFTS = Path("cache", "lifted")
log = logging.getLogger("midikg")


def begin(edit: Edit, cluster: Cluster) -> bool:
    """Make what is damaged or outdated anew, and return whether anything was.

    What was stated, linked or predicted is untouched.
    """
    edit.manifest.last_build = None
    before = edit.state.encoded()
    if damaged := edit.state.damaged_files():
        drop_damaged(edit.manifest, damaged)
    _renew(edit, cluster)
    return edit.state.format < FORMAT or edit.state.encoded() != before


def discard_drafts(folder: Path, *, but_latest: int = 0) -> None:
    """Drop what readers have made in the project's cache."""
    with suppress(OSError):
        drafts = sorted((folder / _DRAFTS).iterdir(), key=lambda path: -path.stat().st_mtime)
        for path in drafts[but_latest:] if but_latest else [folder / _DRAFTS]:
            discard(path)


def finish(edit: Edit, *, purge: bool) -> None:
    """Bring the triples, the store and the summary up to date with the edit."""
    manifest = edit.manifest
    origins = {file.origin for file in edit.files}
    manifest.inputs = {origin: it for origin, it in manifest.inputs.items() if origin in origins}
    keep_analysers_claims(edit)
    drop_lapsed(edit)
    read_text_and_names(edit)
    _drop_withdrawn_values(edit)
    weigh_evidence(edit)
    edit.release_analyses()
    with collector_paused():
        refresh(edit, purge=purge)
        edit.state.format = FORMAT
        manifest.info = info(edit)


def _drop_withdrawn_values(edit: Edit) -> None:
    """A value that no label has any longer is not predicted either."""
    for field in edit.manifest.models:
        said = (claim.value for claim in edit.claims_of(model_origin(field)))
        if gone := edit.withdrawn(field, said):
            edit.keep_claims(model_origin(field), lambda claim: claim.value not in gone)


def _needs_vectors(collection: Collection) -> bool:
    made = collection.manifest.embedding
    return bool(made and collection.paths and (not made.file or made.version != EDGES.stamp))


def _renew(edit: Edit, cluster: Cluster) -> None:
    if any(map(outdated_analyses, edit.manifest.shards)):
        log.warning("some analyses are missing or from another release, and are made again")
        renew_analyses(edit, cluster)
    if edit.manifest.shards:
        update_versions(edit)
    if _needs_vectors(edit) and (made := edit.manifest.embedding):
        from midikg.steps.completion import learn_again
        from midikg.steps.embedding import embed, last_settings

        embed(edit, last_settings(edit), made.seed, cluster)
        learn_again(edit, list(edit.manifest.models), cluster)


def readable(collection: Collection, cluster: Cluster, *, indexed: bool = False) -> Collection:
    """Return the collection as it will be once renewed, and leave the project as it is.

    If it is to be `indexed`, its triples also have the latest decisions. The work is kept in the
    project's cache, or for this process if that cannot be written.
    """
    state = collection.state
    is_outdated = any(map(outdated_analyses, state.manifest.shards)) or _needs_vectors(collection)
    if not (is_outdated or (indexed and state.manifest.index.behind)):
        return collection
    stamps = [analyser.stamp for analyser in ANALYSERS]
    place = state.folder / _DRAFTS / digest(state.name, stamps, __version__)
    with suppress(OSError):
        return Collection(state.draft(place, (place / "state.json").read_bytes()), collection)
    # A server may still be reading the one before.
    discard_drafts(state.folder, but_latest=2)
    with suppress(OSError):
        place.mkdir(parents=True, exist_ok=True)
    is_kept = os.access(place, os.W_OK)
    place = place if is_kept else Path(tempfile.mkdtemp(prefix="midikg-"))
    edit = Edit(draft := state.draft(place), collection)
    if not is_kept:
        weakref.finalize(draft, discard, place)
    _renew(edit, cluster)
    finish(edit, purge=False)
    _keep(draft)
    return edit


def _keep(draft: State) -> None:
    for path in draft.new_files():
        sync(path)
    with writing(draft.place / "state.json") as stream:
        stream.write(encoded := draft.encoded())
    draft.restore(encoded)
