"""How well a target is predicted."""

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from midikg.embed.vectors import Vectors
from midikg.errors import InputError
from midikg.io.workers import Cluster
from midikg.model.claims import PieceId
from midikg.model.methods import DEFAULT_METHOD
from midikg.model.options import LearningOptions
from midikg.ontology.namespaces import PIECE
from midikg.predict.evaluate import cross_validate
from midikg.predict.features import Features
from midikg.predict.groups import first_values, groups_for
from midikg.predict.kernel import Inputs
from midikg.predict.methods import DefaultMethod, Method, ScoredMethod
from midikg.predict.metrics import CrossValidation
from midikg.steps.methods import default_method, scorer_for
from midikg.steps.report import check_report, write_report
from midikg.storage.collection import Collection

log = logging.getLogger("midikg")


def evaluate(
    collection: Collection,
    target: str,
    options: LearningOptions,
    *,
    folds: int | str,
    unseen: bool,
    inputs: Inputs,
    variant: str | None,
    vectors: Vectors | None,
    cluster: Cluster,
    report: str | os.PathLike[str] | None,
) -> CrossValidation:
    """Cross-validate over a number of folds, or over the folds that a column gives."""
    field = collection.field_named(target)
    if report:
        check_report()
    if inputs != "both" and options.method != DEFAULT_METHOD:
        raise InputError("--inputs applies to the default method only")
    if vectors and (options.method != DEFAULT_METHOD or inputs == "edges" or unseen):
        raise InputError("--vectors are scored as they are: without --method, --inputs or --unseen")
    labels = collection.facts.training(field)
    split = folds if isinstance(folds, int) else first_values(collection, folds)
    if isinstance(split, dict) and (untested := len(labels.keys() - split.keys())):
        log.warning("%d labelled pieces have no %s, and are only learned from", untested, folds)
    default = replace(default_method(collection, options, cluster), inputs=inputs)
    if vectors:
        features = _given_features(collection, vectors, list(labels))
        default = DefaultMethod(collection.edges, options, "vector", features=features)
    scorer = scorer_for(collection, options.method, variant, cluster)
    method: Method = ScoredMethod(scorer, default) if scorer else default
    groups = groups_for(collection, field, options.group)
    result = cross_validate(
        labels, method, groups=groups, folds=split, unseen=unseen, seed=options.seed
    )
    if ranks := getattr(scorer, "ranks", None):
        result = replace(result, ranks=asdict(ranks))
    if report:
        write_report(report, collection, field, options.method, result)
    return result


def _given_features(
    collection: Collection, vectors: Vectors, pieces: Sequence[PieceId]
) -> Features:
    """Find each piece's vector by its IRI, its MD5 or a path, and centre them."""
    named = {name: row for row, name in enumerate(vectors.names)}
    rows = {}
    for piece in pieces:
        paths = collection.paths[piece]
        # word2vec files write a space as an underscore.
        names = (PIECE + piece, piece, *paths, *(path.replace(" ", "_") for path in paths))
        if found := [named[name] for name in names if name in named]:
            rows[piece] = found[0]
    if lacking := [collection.paths[piece][0] for piece in pieces if piece not in rows]:
        raise InputError(
            f"{len(lacking):,} of {len(pieces):,} labelled pieces have no vector, such as "
            f"{lacking[0]}; name each vector by its piece's IRI, MD5 or path"
        )
    if not np.isfinite(vectors.values).all():
        raise InputError("some of the vectors hold values that are not finite numbers")
    centre = vectors.values[list(rows.values())].mean(axis=0) if rows else 0
    values = (vectors.values - centre).astype(np.float32)
    return Features(collection.edges, lambda some: values[[rows[piece] for piece in some]])
