"""Versions of one work, and the pieces most like a given one."""

import os

from midikg import progress
from midikg.model.claims import Run
from midikg.model.versions import VersionPair
from midikg.ontology.namespaces import PIECE
from midikg.predict import versions
from midikg.reports import Neighbour
from midikg.steps.embedding import graph_of, later_pieces, space_of
from midikg.storage.collection import Collection, Edit
from midikg.version import __version__


def find_versions(edit: Edit) -> None:
    made, inputs = edit.manifest.versions, _inputs(edit)
    if not made or made.inputs != inputs:
        with progress.step("Finding versions"):
            _store(edit, [], versions.find_versions(edit.content, space_of(edit).tunes))


def find_later_versions(edit: Edit) -> None:
    found = versions.find_versions(edit.content_of(later_pieces(edit)), space_of(edit).tunes)
    _store(edit, edit.versions, found)


def _inputs(collection: Collection) -> str:
    embedding = collection.manifest.embedding
    return embedding.inputs if embedding else ""


def _store(edit: Edit, earlier: list[VersionPair], found: list[versions.Version]) -> None:
    alive = edit.paths
    scores = {(v.piece, v.other): v.score for v in found if v.piece in alive and v.other in alive}
    scores |= {(pair.piece, pair.other): pair.confidence for pair in earlier}
    run = Run("shared rare motifs", {"threshold": versions.THRESHOLD}, None, __version__)
    pairs = [VersionPair(*pair, scores[pair]) for pair in sorted(scores)]
    edit.set_versions(pairs, run, _inputs(edit))


def similar(collection: Collection, file: str | os.PathLike[str], count: int) -> list[Neighbour]:
    from midikg.predict.similar import similar as nearest

    paths, space = collection.paths, space_of(collection)
    stamp = collection.manifest.files, collection.manifest.embedding
    later = collection.remember(
        "later", stamp, lambda: collection.content_of(later_pieces(collection))
    )
    [found] = nearest(space, graph_of(collection, file), count, later=later, among=paths).values()
    return [Neighbour(paths[n.piece][0], n.score, n.version, PIECE + n.piece) for n in found]
