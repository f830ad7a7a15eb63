"""An evaluation of a project, as an HTML page."""

import os
from collections.abc import Sequence

from midikg import progress
from midikg.io.arrays import Array
from midikg.io.atomic import writing
from midikg.ontology.namespaces import PIECE
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.features import unit
from midikg.predict.metrics import CrossValidation
from midikg.predict.report import page
from midikg.predict.report.corpus import corpus_statistics
from midikg.predict.report.figures import map_sample, piece_map
from midikg.steps.embedding import vectors
from midikg.storage.collection import Collection


def check_report() -> None:
    """Fail now if the page could not be made after a long evaluation."""
    page.template()


def write_report(
    path: str | os.PathLike[str],
    collection: Collection,
    field: str,
    method_name: str,
    evaluation: CrossValidation,
) -> None:
    sample, records = map_sample(evaluation), collection.pieces
    with progress.step("Drawing the report"):
        sampled = _vectors_of(collection, [outcome.piece for outcome in sample])
        text = page.render(
            evaluation,
            project=collection.state.folder.resolve().name,
            target=field,
            method=method_name,
            corpus=corpus_statistics([records[outcome.piece] for outcome in evaluation.outcomes]),
            points=piece_map(sample, sampled, collection.paths),
        )
    with writing(path) as stream:
        stream.write(text.encode(errors="replace"))


def _vectors_of(collection: Collection, pieces: Sequence[str]) -> Array:
    """Return the project's vectors, or if it has none, new ones that are not stored."""
    if collection.manifest.embedding:
        return vectors(collection).take([PIECE + piece for piece in pieces]).values
    graph = {piece: collection.edges[piece] for piece in pieces}
    return unit(PieceEmbedding.fit(graph).features(graph).vectors_of(pieces))
