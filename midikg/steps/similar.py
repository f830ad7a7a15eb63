"""The pieces most like a given one: those that share its music, then those in its style."""

import os

import numpy as np

from midikg.analysis.analysers import EDGES
from midikg.embed.vectors import Vectors
from midikg.ontology.namespaces import PIECE
from midikg.predict.features import unit
from midikg.reports import Neighbour
from midikg.steps.embedding import features_of, vectors
from midikg.steps.versions import known_relatives
from midikg.storage.analysing import analysis_of
from midikg.storage.collection import Collection


def held_vectors(collection: Collection) -> Vectors:
    stamp = collection.manifest.files, collection.manifest.embedding
    return collection.remember("vectors", stamp, lambda: vectors(collection))


def similar(collection: Collection, file: str | os.PathLike[str], count: int) -> list[Neighbour]:
    """Style scores up to 0.5, shared music up to 0.8, and a version more."""
    manifest, (own, edges) = collection.manifest, analysis_of(collection, file, EDGES)
    held = held_vectors(collection)
    pieces = list(collection.paths)
    rows = collection.remember(
        "rows", manifest.files, lambda: {p: at for at, p in enumerate(pieces)}
    )
    [vector] = unit(features_of(collection, {own: edges}).vectors_of([own]))
    style = np.clip(held.values @ vector, 0, 1).astype(float)
    scores, versions = style / (1 + style), set()
    for match, asserted in known_relatives(collection, file, aligned=False):
        row = rows[match.other]
        if asserted and match.relation.is_version:
            scores[row] = 0.8 + 0.1 * match.confidence * (1 + style[row])
            versions.add(row)
        else:
            scores[row] = 0.5 + 0.3 * match.confidence
    best = np.argsort(-scores, kind="stable")[: count + 1].tolist()
    return [
        Neighbour(
            collection.paths[piece][0], round(scores[row].item(), 4), row in versions, PIECE + piece
        )
        for row in best
        if (piece := pieces[row]) != own
    ][:count]
