"""Why one piece gets its value."""

import os
from dataclasses import dataclass, replace
from functools import partial

from midikg.analysis.analysers import EDGES, HARMONY, ROLES
from midikg.analysis.content import ContentGraph
from midikg.errors import InputError, ProjectError
from midikg.model.fields import value_key
from midikg.ontology.namespaces import PIECE
from midikg.predict.classifier import TargetModel
from midikg.predict.explain import Explainer, Reason
from midikg.predict.features import Features
from midikg.predict.groups import groups_for
from midikg.predict.opinions import Candidate, Guess, Opinion
from midikg.steps.completion import stored_models
from midikg.steps.embedding import features_of
from midikg.steps.model_files import imported_models
from midikg.storage.analysing import score_of
from midikg.storage.collection import Collection


@dataclass(frozen=True)
class LabelledNeighbour:
    """A piece that the model learned from, and its `similarity` as the model measures it."""

    path: str
    values: tuple[str, ...]
    similarity: float
    piece: str


@dataclass(frozen=True)
class Explanation:
    """What the model makes of a piece, without its own label and those of its group.

    `known` is its stated or linked value, which wins. `familiar` is false for a piece that seems to
    have none of the labelled values. `candidates` are the best few values and then the piece's own,
    with their chances if it has one of the labelled values.
    """

    target: str
    value: str
    confidence: float
    asserted: bool
    known: tuple[str, ...]
    neighbours: list[LabelledNeighbour]
    reasons: tuple[Reason, ...]
    against: tuple[Reason, ...]
    familiar: bool
    candidates: tuple[Candidate, ...]


def explain(
    collection: Collection, file: str | os.PathLike[str], target: str | None, value: str | None
) -> list[Explanation]:
    """Explain a piece's best value or the given one, for the target or each that has a model."""
    imported = imported_models(collection)
    models = stored_models(collection) | {field: it.model for field, it in imported.items()}
    if target:
        field = collection.field_named(target)
        models = {field: models[field]} if field in models else {}
    if not models:
        command = f"midikg complete --target {target or 'NAME'}"
        raise ProjectError(f"there is no stored model to explain; run `{command}`")
    values = _values_meant(models, value) if value else dict.fromkeys(models, "")
    score = score_of(collection, file)
    roles = ROLES(score)
    edges = {score.md5: EDGES(score, roles, HARMONY(score))}
    nodes = ContentGraph.lift([score], [roles.parts], note_groups=False)

    def features(field: str) -> Features:
        if other := imported.get(field):
            return other.embedding.features(other.examples | edges)
        return features_of(collection, edges)

    return [
        _explain(collection, field, models[field], it, features(field), nodes)
        for field, it in values.items()
    ]


def _values_meant(models: dict[str, TargetModel], value: str) -> dict[str, str]:
    found = {
        field: known
        for field, model in models.items()
        for known in model.targets.values
        if value_key(field, known) == value_key(field, value)
    }
    if not found:
        some = [known for model in models.values() for known in model.targets.values[:20]]
        raise InputError(f"no model knows the value {value!r}; there are {', '.join(some)}")
    return found


def _explain(
    collection: Collection,
    field: str,
    stored: TargetModel,
    value: str,
    features: Features,
    nodes: ContentGraph,
) -> Explanation:
    [piece], stamp = nodes.pieces, (collection.manifest.models[field], collection.facts_stamp)
    if foreign := imported_models(collection).get(field):
        groups = foreign.groups
    else:
        gather = partial(groups_for, collection, field, stored.options.group)
        groups = collection.remember(f"groups/{field}", stamp, gather)
    model = stored.asked_about([piece], features, groups)
    known, opinion = collection.facts.known.get(field, {}), model.opinion(piece)
    if opinion.stated:
        opinion = replace(opinion, familiarity=1)
    guess = _guess(model, opinion, value, collection.facts.rejected(field).get(piece, set()))
    explainer = collection.remember(f"explainer/{field}", stamp, partial(Explainer, stored, groups))
    case = explainer.case(features, nodes, guess.value)
    teaching = partial(collection.teaching, field, stored.options.evidence)
    taught = collection.remember(f"taught/{field}", stamp, teaching)
    neighbours = [
        LabelledNeighbour(collection.paths[other][0], taught[other], similarity, PIECE + other)
        for other, similarity in case.neighbours
        if other in taught
    ]
    return Explanation(
        field,
        guess.value,
        guess.confidence,
        guess.asserted and piece not in known,
        known.get(piece, ()),
        neighbours,
        case.reasons,
        case.against,
        opinion.familiarity >= 0.5,
        tuple(dict.fromkeys((*opinion.candidates[:5], *opinion.stated))),
    )


def _guess(model: TargetModel, opinion: Opinion, value: str, rejected: set[str]) -> Guess:
    """Return the guess of this value, or with none the best. One that is not listed gets 0."""
    for guess in opinion.guesses(model.calibration, rejected):
        if value in ("", guess.value):
            return guess
    value = value or next(iter(opinion.candidates or opinion.stated)).value
    chances = {it.value: it.confidence for it in (*opinion.stated, *opinion.candidates)}
    return Guess(opinion.piece, value, round(chances.get(value, 0) * opinion.familiarity, 4), False)
