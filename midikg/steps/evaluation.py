"""How well a target is predicted."""

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from midikg.embed.vectors import Vectors
from midikg.errors import InputError
from midikg.evidence.weighing import weigh
from midikg.io.workers import Cluster
from midikg.model.claims import PieceId
from midikg.model.fields import CREDIT_FIELDS, TAUGHT_FIELDS
from midikg.model.methods import DEFAULT_METHOD
from midikg.model.options import LearningOptions
from midikg.model.resolver import Facts
from midikg.ontology.namespaces import PIECE
from midikg.predict.evaluate import cross_validate
from midikg.predict.features import Features
from midikg.predict.groups import first_values, groups_for
from midikg.predict.kernel import Inputs
from midikg.predict.methods import DefaultMethod, Groups, Method, ScoredMethod
from midikg.predict.metrics import CrossValidation, FoldOutcome
from midikg.predict.opinions import Guess
from midikg.predict.targets import Labels
from midikg.steps.completion import as_claims
from midikg.steps.methods import default_method, scorer_for
from midikg.steps.reading import claims_read
from midikg.steps.report import check_report, write_report
from midikg.steps.weighing import dossier_of, heard_claims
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
    labels = collection.source_facts.training(field)
    split = folds if isinstance(folds, int) else first_values(collection, folds)
    if isinstance(split, dict) and (untested := len(labels.keys() - split.keys())):
        log.warning("%d labelled pieces have no %s, and are only learned from", untested, folds)
    default = replace(default_method(collection, options, cluster), inputs=inputs)
    if vectors:
        features = _given_features(collection, vectors, list(labels))
        default = DefaultMethod(collection.edges, options, "vector", features=features)
    scorer = scorer_for(collection, options.method, variant, cluster)
    method: Method = ScoredMethod(scorer, default) if scorer else default
    # The other methods, inputs and vectors are there to be compared on the music.
    if options.evidence == "all" and inputs == "both" and not (scorer or vectors):
        method = _WithAllEvidence(collection, field, default)
    groups = groups_for(collection, field, options.group)
    result = cross_validate(
        labels, method, groups=groups, folds=split, unseen=unseen, seed=options.seed
    )
    if ranks := getattr(scorer, "ranks", None):
        result = replace(result, ranks=asdict(ranks))
    if report:
        write_report(report, collection, field, options.method, result)
    return replace(result, outcomes=tuple(map(_named_by_iri, result.outcomes)))


def _named_by_iri(outcome: FoldOutcome) -> FoldOutcome:
    iri = PIECE + outcome.piece
    guesses = tuple(it._replace(piece=iri) for it in outcome.predictions)
    return replace(outcome, piece=iri, predictions=guesses)


@dataclass
class _WithAllEvidence:
    """What `build` does by default, with all that rests on the test pieces' labels withheld."""

    collection: Collection
    field: str
    music: DefaultMethod

    def __call__(
        self, labels: Labels, test: Sequence[str], *, groups: Groups, unseen: bool
    ) -> list[Guess]:
        collection, field, facts = self.collection, self.field, self._facts_without(set(test))
        taught = facts.teaching(field) if field in TAUGHT_FIELDS else labels
        asked = [piece for piece in test if piece not in taught]
        model = self.music.model(taught, asked, groups=groups, unseen=unseen)
        guessed = as_claims(field, list(model.guesses(asked)))
        dossier = dossier_of(collection, facts, field, heard_claims(field, model, guessed))
        claims, tested = weigh(dossier, self.music.options.precision, {}), set(test)
        return [
            Guess(it.piece, it.value, it.confidence, it.asserted)
            for it in claims
            if it.piece in tested
        ]

    def _facts_without(self, hidden: set[PieceId]) -> Facts:
        field, facts = self.field, self.collection.source_facts
        labels = [it for it in facts.labels if it.field != field or it.piece not in hidden]
        decisions = [it for it in facts.decisions if it.piece not in hidden]
        links = [it for it in facts.found_links if it.source not in hidden]
        read = facts.inferred
        if field in CREDIT_FIELDS:
            read = [it for said in claims_read(self.collection, labels).values() for it in said]
        # The values keep the spellings that they are scored in.
        return Facts(labels, links, read, decisions, facts.meanings, whole=facts)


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
