"""Lifting and learning again, after an upgrade has changed the motifs or the role model."""

import json
import logging
import os
import tempfile
import weakref
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path

from midikg import progress
from midikg.analysis.motifs.families import MOTIF_VERSION
from midikg.errors import ProjectError
from midikg.io.atomic import discard, sync, writing
from midikg.io.sources import SourceFile
from midikg.io.workers import Cluster, map_ordered
from midikg.mappings.facts import digest
from midikg.mappings.statements import Run
from midikg.steps import shards
from midikg.steps.collection import Collection, Edit
from midikg.steps.options import Reader
from midikg.storage.workspace import Draft, State
from midikg.version import __version__

_DRAFTS = Path("cache", "lifted")
log = logging.getLogger("midikg")


def is_outdated(state: State) -> bool:
    """Whether the stored edges, vectors and models mean something else to this release."""
    return bool(state.value("lifter", [MOTIF_VERSION])[0] != MOTIF_VERSION)


def ensure_current(edit: Edit, cluster: Cluster) -> None:
    """Make the edges, roles, vectors and models this release's. What was stated is untouched."""
    if _renew(edit, cluster):
        discard(edit.state.folder / _DRAFTS)


def readable(collection: Collection, cluster: Cluster) -> Collection:
    """Return the collection as it will be once lifted again, and leave the project as it is.

    The work is kept in the project's cache, or for this process if that cannot be written.
    """
    state = collection.state
    if not is_outdated(state):
        return collection
    place = state.folder / _DRAFTS / digest(state.name, MOTIF_VERSION, __version__)
    with suppress(OSError):
        return Collection(Draft(state, place, json.loads((place / "state.json").read_bytes())))
    with suppress(OSError):
        place.mkdir(parents=True, exist_ok=True)
    is_kept = os.access(place, os.W_OK)
    place = place if is_kept else Path(tempfile.mkdtemp(prefix="midikg-"))
    draft = Draft(state, place, state.content())
    if not is_kept:
        weakref.finalize(draft, discard, place)
    _renew(Edit(draft), cluster)
    for key in draft.content()["files"]:
        for path in draft.files(key):
            if path.parent == place:
                sync(path)
    with writing(place / "state.json") as stream:
        stream.write(json.dumps(draft.content()).encode())
    return Collection(draft)


def _renew(edit: Edit, cluster: Cluster) -> bool:
    from midikg.predict.roles.model import model_name, model_parameters

    state, lifter = edit.state, [MOTIF_VERSION, model_name()]
    if state.value("lifter") == lifter:
        return False
    embedded, fields = state.value("embedded"), state.keys("model/")
    if edit.paths:
        log.warning("this project was made by another release, so its files are lifted again")
        _lift_again(edit, cluster)
    for key in ("space", *(f"model/{field}" for field in fields)):
        state.put_files(key, [])
    run = Run(model_name(), model_parameters(), None, __version__)
    state.put_value("runs", state.value("runs", {}) | {"roles": asdict(run)})
    state.put_value("embedded", {})
    state.put_value("lifter", lifter)
    if embedded and edit.paths:
        from midikg.embed.settings import Settings
        from midikg.steps.completion import learn_again
        from midikg.steps.embedding import embed

        embed(edit, Settings(**embedded["settings"]), embedded["seed"], cluster)
        learn_again(edit, fields, cluster)
    return True


def _lift_again(edit: Edit, cluster: Cluster) -> None:
    from midikg.steps.lifting import batches, lift

    state = edit.state
    before = Collection(State(state.folder, "", state.content()))
    for key in shards.KEYS:
        state.put_files(key, [])
    writer = shards.ShardWriter(state)
    with progress.step("Lifting again", len(before.pieces)) as advance:
        for encoding, pieces in groupby(before.pieces.values(), lambda piece: piece.encoding):
            files = (SourceFile(f"{p.md5}.mid", before.source(p.md5), "") for p in pieces)
            for lifted in map_ordered(
                partial(lift, Reader(False, encoding)), batches(files), cluster
            ):
                if lifted.skipped or lifted.content is None:
                    raise ProjectError(f"cannot read the stored {lifted.skipped[0].path} again")
                writer.add(lifted.records, lifted.sources, lifted.content)
                advance(len(lifted.records))
    writer.finish()
