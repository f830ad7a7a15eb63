"""Lifting the stored files again, after an upgrade has changed the motifs or the role model."""

from dataclasses import asdict
from functools import partial
from itertools import groupby

from midikg import progress
from midikg.errors import ProjectError
from midikg.io.sources import SourceFile
from midikg.io.workers import Cluster, map_ordered
from midikg.kg.workspace import State
from midikg.mappings.motifs.families import MOTIF_VERSION
from midikg.mappings.statements import Run
from midikg.steps import shards
from midikg.steps.collection import Collection, Edit
from midikg.steps.options import Reader
from midikg.version import __version__


def ensure_current(edit: Edit, cluster: Cluster) -> None:
    """Make the edges and roles those of this release. What the user stated is untouched."""
    from midikg.predict.roles.model import model_name, model_parameters
    from midikg.steps.lifting import batches, lift

    state, lifter = edit.state, [MOTIF_VERSION, model_name()]
    if state.value("lifter") == lifter:
        return
    before = Collection(State(state.folder, "", state.content()))
    for key in (*shards.KEYS, "space", *(f"model/{field}" for field in state.keys("model/"))):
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
    run = Run(model_name(), model_parameters(), None, __version__)
    state.put_value("runs", state.value("runs", {}) | {"roles": asdict(run)})
    state.put_value("embedded", {})
    state.put_value("lifter", lifter)
