"""Joining the claims of all sources, field by field, and passing links between versions."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from midikg import progress
from midikg.io.memory import collector_paused
from midikg.model.claims import Claim, PieceId, Run
from midikg.model.digests import digest
from midikg.model.fields import CALLINGS, CREDIT_FIELDS, PERSON_FIELDS, WORK_GENRE, related_fields
from midikg.model.resolver import Facts
from midikg.storage.collection import Collection, model_origin, weighed_origin
from midikg.storage.edit import Edit
from midikg.version import __version__

if TYPE_CHECKING:
    from midikg.evidence.testimony import Dossier
    from midikg.predict.classifier import TargetModel

# Raise it when the claims change for the same evidence.
VERSION = 3
# Its analyser hears the key of each file, which no version or name can tell better.
_UNWEIGHED = ("key",)
_VALUES_HEARD = 3
_KEPT = "it was kept when another value was accepted in review"
SOUNDS_LIKE = "sounds like other pieces whose"


def weigh_evidence(edit: Edit, *, with_decisions: bool = False) -> None:
    """Weigh anew if any source has changed; if `with_decisions`, also after a mere decision."""
    manifest = edit.manifest
    models = [(name, made.file, made.options) for name, made in manifest.models.items()]
    given = manifest.files, manifest.versions, models, manifest.precision, manifest.evidence
    sources = digest(VERSION, edit.sources_stamp, given)
    inputs = f"{sources} {digest(manifest.decisions)}"
    if manifest.weighed.startswith(inputs if with_decisions else sources):
        return
    with progress.step("Weighing the evidence"), collector_paused():
        facts = edit.source_facts
        fields = {*facts.known, *facts.standing, *manifest.models}.difference(_UNWEIGHED)
        origins = set(map(weighed_origin, fields))
        for origin in [it for it in manifest.claims if it.startswith(weighed_origin(""))]:
            if origin not in origins:
                del manifest.claims[origin]
        for field in sorted(fields, key=lambda field: (field == "creator", field)):
            made, stamp = manifest.claims.get(weighed_origin(field)), _inputs_of(edit, field)
            if not made or made.inputs != stamp:
                _weigh_field(edit, field, stamp)
        _pass_links(edit)
    manifest.weighed = inputs


def evidence_for(collection: Collection, field: str) -> str:
    made = collection.manifest.models.get(field)
    return made.options.evidence if made and made.options else collection.manifest.evidence


def _inputs_of(collection: Collection, field: str) -> str:
    """Return a name for all that bears on a field, so that a label redoes only those it touches."""
    manifest, made = collection.manifest, collection.manifest.models.get(field)
    # All names of people are spelled together, and the user's genres decide where linked ones go.
    fields = [field, *related_fields(field), *PERSON_FIELDS, *["genre"] * (field == WORK_GENRE)]
    origins = [model_origin(field), *map(weighed_origin, CALLINGS if field == "creator" else ())]
    said = collection.labels_stamp(fields), collection.findings_stamp, collection.files_of(origins)
    given = manifest.files, manifest.versions, manifest.decisions, manifest.learning
    return digest(VERSION, __version__, said, given, made and (made.file, made.options))


def _weigh_field(edit: Edit, field: str, inputs: str) -> None:
    from midikg.evidence.weighing import weigh
    from midikg.steps.completion import stored_models
    from midikg.text.values import name_key

    manifest, facts, made = edit.manifest, edit.source_facts, edit.manifest.models.get(field)
    precision = made.options.precision if made and made.options else manifest.precision
    claims = edit.claims_of(model_origin(field))
    if evidence_for(edit, field) == "music":
        claims = list(map(_sounding_like, claims))
    elif len(facts.known.get(field, ())) < len(edit.paths):
        model = stored_models(edit).get(field) if made else None
        gone = edit.withdrawn(field, model.targets.values) if model else set()
        heard = heard_claims(field, model, claims, without=gone)
        claims = weigh(dossier_of(edit, facts, field, heard), precision, facts.rejected(field))
    claims = _with_kept(edit, field, claims)
    if field == "creator":
        named = {(piece, name_key(name)) for piece, name in _composers_and_artists(edit)}
        claims = [it for it in claims if (it.piece, name_key(it.value)) not in named]
    run = Run(
        "weighing of evidence", {"version": VERSION, "precision": precision}, None, __version__
    )
    edit.set_claims(weighed_origin(field), claims, run, inputs)


def _with_kept(collection: Collection, field: str, claims: list[Claim]) -> list[Claim]:
    """Add the earlier claims that a reviewer let stand beside a value which was accepted."""
    facts, decided = collection.source_facts, collection.decisions
    if not (
        pieces := {it.piece for it in decided if it.field == field and it.beside and it.verdict}
    ):
        return claims
    live = {value for held in facts.known.get(field, {}).values() for value in held}
    live |= {it.value for it in (*facts.read(field), *collection.claims_of(model_origin(field)))}
    kept = [
        # Other reasons name other files, which may have gone since.
        it if it.source == "text" and len(it.reasons) == 1 else replace(it, reasons=(_KEPT,))
        for it in collection.claims_of(weighed_origin(field))
        if it.piece in pieces and it.asserted and it.value in live
    ]
    return [*(it for it in claims if it.piece not in pieces), *kept]


def _composers_and_artists(collection: Collection) -> Iterator[tuple[PieceId, str]]:
    """Yield those of each piece, none of whom is also its creator."""
    for field in CALLINGS:
        for piece, names in collection.source_facts.known.get(field, {}).items():
            yield from ((piece, name) for name in names)
        claims = collection.claims_of(weighed_origin(field))
        yield from ((it.piece, it.value) for it in claims if it.asserted)


def _sounding_like(claim: Claim) -> Claim:
    why = f"{SOUNDS_LIKE} {claim.field.replace('_', ' ')} is {claim.value}"
    return replace(claim, reasons=(why,))


def heard_claims(
    field: str,
    model: "TargetModel | None",
    guesses: Iterable[Claim] = (),
    *,
    is_known: bool = False,
    without: Container[str] = (),
) -> dict[PieceId, list[Claim]]:
    """Return the music's best values for each piece: its `guesses`, and then the model's others.

    If `is_known`, every piece is taken to be of a labelled class.
    """
    heard = _by_piece(guesses)
    for piece in model.rows if model else ():
        assert model
        opinion, held = model.opinion(piece), heard.setdefault(piece, [])
        known_class = 1 if is_known else opinion.familiarity
        sure = {it.value for it in opinion.guesses(model.calibration) if it.asserted and not held}
        for it in opinion.candidates[:_VALUES_HEARD]:
            if it.value not in without and all(it.value != claim.value for claim in held):
                about = piece, field, it.value, "predicted", it.confidence * known_class
                held.append(Claim(*about, it.value in sure, model_origin(field)))  # type: ignore[arg-type]
    return {piece: list(map(_sounding_like, claims)) for piece, claims in heard.items() if claims}


def dossier_of(
    collection: Collection, facts: Facts, field: str, heard: Mapping[PieceId, Sequence[Claim]]
) -> "Dossier":
    """Gather what `facts`, which are those of the sources alone, and the music say of a field."""
    from midikg.evidence.testimony import Dossier

    known, paths = facts.training(field), collection.paths
    stated = {p: known[p] for p in facts.stated.get(field, {}) if p in known}
    read = facts.read(field)
    if field in CALLINGS:
        read += _creators_in_calling(facts, field)
    related = {name: _own_values(facts, name) for name in related_fields(field) if stated}
    return Dossier(
        field,
        paths,
        stated,
        facts.known.get(field, {}),
        _by_piece(read),
        {p: [facts.respelled(it) for it in claims] for p, claims in heard.items() if p in paths},
        collection.versions,
        {name: values for name, values in related.items() if values},
        rejected=facts.rejected(field),
    )


def _creators_in_calling(facts: Facts, field: str) -> list[Claim]:
    """A creator whom the labels know only as an artist is the artist, and likewise a composer."""
    from midikg.text.values import name_key

    callings = {
        name: {name_key(it): it for held in facts.known.get(name, {}).values() for it in held}
        for name in CALLINGS
    }
    own, [others] = callings.pop(field), callings.values()
    return [
        replace(claim, field=field, value=own[key])
        for claim in facts.read("creator")
        if (key := name_key(claim.value)) in own
        and key not in others
        and claim.value not in facts.rejected("creator").get(claim.piece, ())
    ]


def _own_values(facts: Facts, field: str) -> Mapping[PieceId, Sequence[str]]:
    """Return what pieces have of their own, and so not by way of a version or a model."""
    return facts.teaching(field) if field in CREDIT_FIELDS else facts.known.get(field, {})


def _by_piece(claims: Iterable[Claim]) -> dict[PieceId, list[Claim]]:
    found: dict[PieceId, list[Claim]] = {}
    for claim in claims:
        found.setdefault(claim.piece, []).append(claim)
    return found


def _pass_links(edit: Edit) -> None:
    from midikg.evidence.links import passed_links

    manifest, facts, passed = edit.manifest, edit.source_facts, []
    if manifest.evidence == "all":
        people = {field: facts.teaching(field) for field in CALLINGS}
        passed = passed_links(facts.links, edit.versions, edit.paths, people, manifest.precision)
    manifest.passed_links = edit.state.write_rows(passed, manifest.passed_links)
