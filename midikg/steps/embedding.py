"""A project's vectors, and what follows from them alone: versions and similar pieces."""

import logging
import os
from dataclasses import asdict
from pathlib import Path

from midikg import progress
from midikg.analysis.content import ContentGraph
from midikg.embed.settings import Settings
from midikg.embed.vectors import Vectors
from midikg.errors import InputError
from midikg.io.sources import SourceFile, find_files
from midikg.io.workers import Cluster
from midikg.mappings.statements import Run
from midikg.ontology.namespaces import PIECE
from midikg.predict import versions
from midikg.predict.space import SETTINGS, Space
from midikg.reports import Neighbour
from midikg.steps.collection import Collection, Edit
from midikg.steps.options import Reader
from midikg.version import __version__

log = logging.getLogger("midikg")


def embed(edit: Edit, settings: Settings | None, seed: int, cluster: Cluster) -> None:
    """Train the vectors anew, unless the same pieces and settings made the present ones."""
    state, settings = edit.state, settings or SETTINGS
    if is_embedded(edit, settings, seed):
        return
    path = state.new_path(".space")
    Space.fit(edit.content, seed=seed, workers=cluster.workers, settings=settings).save(path)
    state.put_files("space", [path])
    state.put_value("embedded", _inputs(edit, settings, seed))
    # A model means nothing in another space. Its predictions stay, shown as stale.
    for field in state.keys("model/"):
        state.put_files(f"model/{field}", [])
    with progress.step("Finding versions"):
        _store_versions(edit, [], versions.find_versions(edit.content, edit.space.tunes))


def _inputs(collection: Collection, settings: Settings, seed: int) -> dict[str, object]:
    return {"content": collection.stamp("content"), "seed": seed, "settings": asdict(settings)}


def is_embedded(collection: Collection, settings: Settings, seed: int) -> bool:
    """Tell whether the stored vectors are those of the present pieces, made in this way."""
    return bool(collection.state.value("embedded") == _inputs(collection, settings, seed))


def last_settings(collection: Collection) -> Settings:
    """Return the settings that the project was last embedded with, or else the default ones."""
    stored = collection.state.value("embedded", {}).get("settings")
    return Settings(**stored) if stored else SETTINGS


def later_pieces(collection: Collection) -> list[str]:
    """Return the pieces that were added after the vectors were trained."""
    return sorted(collection.paths.keys() - set(collection.space.pieces))


def find_later_versions(edit: Edit) -> None:
    found = versions.find_versions(edit.content_of(later_pieces(edit)), edit.space.tunes)
    _store_versions(edit, edit.versions, found)


def _store_versions(
    edit: Edit, earlier: list[tuple[str, str, float]], found: list[versions.Version]
) -> None:
    alive = edit.paths
    scores = {(v.piece, v.other): v.score for v in found if v.piece in alive and v.other in alive}
    scores |= {(piece, other): score for piece, other, score in earlier}
    edit.state.put_rows("versions", [(*pair, scores[pair]) for pair in sorted(scores)])
    run = Run("shared rare motifs", {"threshold": versions.THRESHOLD}, None, __version__)
    edit.state.put_value("runs", edit.state.value("runs", {}) | {"versions": asdict(run)})


def vectors(collection: Collection) -> Vectors:
    """Return a vector for each piece, named by its IRI."""
    import numpy as np

    space = collection.space
    later = space.features(collection.content_of(later_pieces(collection)))
    names = [PIECE + piece for piece in (*space.pieces, *later.pieces)]
    held = Vectors(names, np.concatenate([space.vectors, later.vectors]))
    return held.take([PIECE + piece for piece in collection.paths])


def graph_of(collection: Collection, file: str | os.PathLike[str]) -> ContentGraph:
    """Return the graph of one piece: a file on disk, or a piece of the project by any name."""
    if not Path(file).is_file():
        return collection.content_of([collection.piece_named(os.fspath(file))])
    if found := collection.index.by_content(Path(file)):
        return collection.content_of(list(found))
    from midikg.steps.lifting import lift

    files = [found for found in find_files([file], ()) if isinstance(found, SourceFile)]
    lifted = lift(Reader(), files[:1])
    if lifted.content is None:
        cause = lifted.skipped[0].cause if lifted.skipped else "it is not one MIDI file"
        raise InputError(f"cannot read {file}: {cause}")
    if len(files) > 1 or len(lifted.names) > 1:
        log.warning("%s holds several pieces; only %s is used", file, lifted.names[0][1])
    return lifted.content.take(lifted.content.pieces[:1])


def similar(collection: Collection, file: str | os.PathLike[str], count: int) -> list[Neighbour]:
    from midikg.predict.similar import similar as nearest

    paths, space = collection.paths, collection.space
    later = collection.remember(
        "later", ("content", "space"), lambda: collection.content_of(later_pieces(collection))
    )
    [found] = nearest(space, graph_of(collection, file), count, later=later, among=paths).values()
    return [Neighbour(paths[n.piece][0], n.score, n.version, n.piece) for n in found]
