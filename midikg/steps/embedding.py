"""A project's vectors."""

import os
from dataclasses import asdict, replace

from midikg.analysis.analysers import EDGES
from midikg.analysis.content import ContentGraph
from midikg.embed.settings import Settings
from midikg.embed.vectors import Vectors
from midikg.errors import ProjectError
from midikg.io.workers import Cluster
from midikg.ontology.namespaces import PIECE
from midikg.predict.space import SETTINGS, Space
from midikg.storage.analysing import analysis_of
from midikg.storage.collection import Collection, Edit
from midikg.storage.manifest import EmbeddingEntry


def embed(edit: Edit, settings: Settings | None, seed: int, cluster: Cluster) -> None:
    """Train the vectors anew, unless the same pieces and settings made the present ones."""
    manifest, settings = edit.manifest, settings or SETTINGS
    if is_embedded(edit, settings, seed):
        return
    path = edit.state.new_path(".space")
    Space.fit(edit.content, seed=seed, workers=cluster.workers, settings=settings).save(path)
    inputs = edit.analysis_stamp(EDGES)
    manifest.embedding = EmbeddingEntry(path.name, EDGES.stamp, inputs, seed, asdict(settings))
    # A model means nothing in another space. Its predictions stay, shown as stale.
    manifest.models = {name: replace(it, file=None) for name, it in manifest.models.items()}


def is_embedded(collection: Collection, settings: Settings, seed: int) -> bool:
    """Tell whether the stored vectors are those of the present pieces, made in this way."""
    made = collection.manifest.embedding
    wanted = collection.analysis_stamp(EDGES), seed, asdict(settings)
    return bool(made and made.file and (made.inputs, made.seed, made.settings) == wanted)


def last_settings(collection: Collection) -> Settings:
    """Return the settings that the project was last embedded with, or else the default ones."""
    made = collection.manifest.embedding
    return Settings(**made.settings) if made else SETTINGS


def space_of(collection: Collection) -> Space:
    made = collection.manifest.embedding
    if not made or not (file := made.file):
        raise ProjectError("the project has no vectors yet; run `midikg embed`")
    return collection.remember("space", file, lambda: Space.load(collection.state.path(file)))


def later_pieces(collection: Collection) -> list[str]:
    """Return the pieces that were added after the vectors were trained."""
    return sorted(collection.paths.keys() - set(space_of(collection).pieces))


def vectors(collection: Collection) -> Vectors:
    """Return a vector for each piece, named by its IRI."""
    import numpy as np

    space = space_of(collection)
    later = space.features(collection.content_of(later_pieces(collection)))
    names = [PIECE + piece for piece in (*space.pieces, *later.pieces)]
    held = Vectors(names, np.concatenate([space.vectors, later.vectors]))
    return held.take([PIECE + piece for piece in collection.paths])


def graph_of(collection: Collection, file: str | os.PathLike[str]) -> ContentGraph:
    """Return the graph of one piece: a file on disk, or a piece of the project by any name."""
    piece, edges = analysis_of(collection, file, EDGES)
    return ContentGraph({piece: edges})
