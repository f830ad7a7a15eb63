"""`audit`: the stated values that the other evidence speaks against."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from midikg import progress
from midikg.evidence.audit import LEAST_SUSPECT, Doubt, contradicted, misspelled
from midikg.io.workers import Cluster
from midikg.model.claims import Claim
from midikg.model.fields import TEXT_FIELDS
from midikg.model.resolver import values_of
from midikg.ontology.namespaces import PIECE
from midikg.predict.classifier import TargetModel
from midikg.predict.targets import unlearnable
from midikg.reports import Suspect
from midikg.steps.completion import learn
from midikg.steps.review import is_unanswered
from midikg.steps.weighing import dossier_of, heard_claims
from midikg.storage.collection import Collection


def audit(collection: Collection, fields: Sequence[str], cluster: Cluster) -> list[Suspect]:
    """Return a row for each path and doubtful value, the most suspect first."""
    facts, rows = collection.source_facts, list[Suspect]()
    for field in fields or sorted(facts.stated):
        with progress.step(f"Auditing {field}"):
            doubts = sorted(_doubts(collection, field, cluster), key=lambda it: it.confidence)
        for it in {doubt.piece: doubt for doubt in doubts}.values():
            if it.confidence >= LEAST_SUSPECT:
                found = field, it.value, it.suggested, round(it.confidence, 4), it.reasons
                rows += (
                    Suspect(path, *found, PIECE + it.piece) for path in collection.paths[it.piece]
                )
    rows = [row for row in rows if is_unanswered(facts, row)]
    return sorted(rows, key=lambda row: (-row.confidence, row.path, row.field))


def _doubts(collection: Collection, field: str, cluster: Cluster) -> Iterator[Doubt]:
    facts = collection.source_facts
    stated = values_of({field: facts.stated.get(field, {})})[field]
    if field not in TEXT_FIELDS and field != "key":
        yield from misspelled(stated)
    # The year of a notice is seldom that of the music, and a key may be that of the whole work.
    if stated and field not in ("year", "rights", "key"):
        model = _model(collection, field, cluster)
        best = heard_claims(field, model, is_known=True)
        dossier = replace(dossier_of(collection, facts, field, best), is_all_held_out=True)
        heard = {piece: list(claims) for piece, claims in dossier.heard.items()}
        for piece in stated if model else ():
            assert model
            own = model.opinion(piece).stated if piece in model.rows else ()
            heard.setdefault(piece, []).extend(
                Claim(piece, field, it.value, "predicted", it.confidence) for it in own
            )
        yield from contradicted(dossier, heard)


def _model(collection: Collection, field: str, cluster: Cluster) -> TargetModel | None:
    made = collection.manifest.models.get(field)
    if not collection.manifest.embedding or unlearnable(field, collection.facts.training(field)):
        return None
    options = (made and made.options) or collection.manifest.learning
    model, _ = learn(collection, field, options.given(method="default"), cluster)
    return model if model.record.beats_baseline else None
