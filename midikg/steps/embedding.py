"""A project's vectors."""

from collections import ChainMap
from dataclasses import asdict, replace

from midikg.analysis.analysers import EDGES
from midikg.analysis.packed_edges import PackedEdges
from midikg.embed.settings import FactorSettings, Settings
from midikg.embed.vectors import Vectors
from midikg.errors import ProjectError
from midikg.io.workers import Cluster
from midikg.model.claims import PieceId
from midikg.ontology.namespaces import PIECE
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.features import Features, unit
from midikg.storage.collection import Collection
from midikg.storage.edit import Edit
from midikg.storage.manifest import EmbeddingEntry


def embed(
    edit: Edit, settings: FactorSettings | Settings | None, seed: int, cluster: Cluster
) -> None:
    """Train the vectors anew, unless the same pieces and settings made the present ones."""
    manifest, settings = edit.manifest, settings or FactorSettings()
    if is_embedded(edit, settings, seed):
        return
    path = edit.state.new_path(".embedding")
    PieceEmbedding.fit(edit.edges, settings, seed=seed, workers=cluster.workers).save(path)
    inputs = edit.analysis_stamp(EDGES)
    manifest.embedding = EmbeddingEntry(path.name, EDGES.stamp, inputs, seed, asdict(settings))
    # A model means nothing with other vectors. Its predictions stay, shown as stale.
    manifest.models = {name: replace(it, file=None) for name, it in manifest.models.items()}


def is_embedded(collection: Collection, settings: FactorSettings | Settings, seed: int) -> bool:
    """Tell whether the stored vectors are those of the present pieces, made in this way."""
    made = collection.manifest.embedding
    wanted = collection.analysis_stamp(EDGES), seed, asdict(settings)
    return bool(made and made.file and (made.inputs, made.seed, made.settings) == wanted)


def last_settings(collection: Collection) -> FactorSettings | Settings:
    """Return the settings that the project was last embedded with, or else the default ones."""
    given = made.settings if (made := collection.manifest.embedding) else {}
    return Settings(**given) if "walks" in given else FactorSettings(**given)


def embedding_of(collection: Collection) -> PieceEmbedding:
    made = collection.manifest.embedding
    if not made or not (file := made.file):
        raise ProjectError("the project has no vectors yet; run `midikg embed`")
    path = collection.state.path(file)
    return collection.remember("embedding", file, lambda: PieceEmbedding.load(path))


def features_of(
    collection: Collection, outsiders: dict[PieceId, PackedEdges] | None = None
) -> Features:
    """Describe the project's pieces, and any that are not in it."""
    return embedding_of(collection).features(ChainMap(collection.edges, outsiders or {}))


def vectors(collection: Collection) -> Vectors:
    """Return a vector of length 1 for each piece, named by its IRI."""
    pieces = list(collection.paths)
    values = unit(features_of(collection).vectors_of(pieces))
    return Vectors([PIECE + piece for piece in pieces], values)
