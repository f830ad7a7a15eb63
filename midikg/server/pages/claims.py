"""All that is said about one piece, each statement with its source and evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from midikg.analysis.analysers import ROLES
from midikg.mappings.iris import part_iri
from midikg.midi.names import PROGRAM_NAMES
from midikg.model.claims import Run
from midikg.model.decisions import Decision
from midikg.model.fields import LINK
from midikg.model.pieces import PartSummary, part_key
from midikg.model.resolver import REVIEW
from midikg.storage.collection import Collection


@dataclass(frozen=True)
class ClaimView:
    """For a link, `field` is empty and `value` is the work's IRI. `decision` is one to undo.

    `others` are the further values of one cell of a table.
    """

    field: str
    value: str
    label: str
    source: str
    evidence: str
    confidence: float | None = None
    decision: str | None = None
    others: Sequence[str] = ()


@dataclass(frozen=True)
class PartView:
    key: str
    address: str
    record: PartSummary
    instruments: str
    role: str
    source: str
    confidence: float


def fact_claims(collection: Collection, piece: str) -> list[ClaimView]:
    """Return the values of each field. Rejected ones stay on show, so that they can be undone."""
    return sorted(_fact_claims(collection, piece), key=lambda claim: claim.field)


def _fact_claims(collection: Collection, piece: str) -> Iterator[ClaimView]:
    facts, manifest, decisions = (
        collection.facts,
        collection.manifest,
        _decisions(collection, piece),
    )
    for field, pieces in facts.stated.items():
        if (claims := pieces.get(piece)) and claims[0].origin != REVIEW:
            evidence = f"From {manifest.tables[claims[0].origin].name}"
            evidence += ", whose rows disagree" * claims[0].disputed
            first, *others = (claim.value for claim in claims)
            yield ClaimView(field, first, first, "stated", evidence, others=others)
    for it in (it for it in decisions if it.field != LINK):
        source, value = "stated" if it.verdict == "accepted" else "rejected", it.value
        if source == "rejected" or facts.stated[it.field][piece][0].origin == REVIEW:
            evidence = f"{it.verdict} in review".capitalize()
            yield ClaimView(it.field, value, value, source, evidence, decision=it.id)
    for cells in (facts.linked, facts.standing):
        for c in (claim for pieces in cells.values() for claim in pieces.get(piece, ())):
            source = (
                "linked" if c.source == "linked" else "predicted" if c.asserted else "suggested"
            )
            evidence = "; ".join(c.reasons) or _made_by(manifest.claims[c.origin].run)
            yield ClaimView(c.field, c.value, c.value, source, evidence, c.confidence)


def link_claims(collection: Collection, piece: str) -> list[ClaimView]:
    """Return the works that the piece encodes, or may."""
    decided = {it.value: it for it in _decisions(collection, piece) if it.field == LINK}
    links = {link.target: link for link in collection.facts.links if link.source == piece}
    links |= {it.value: it.link for it in decided.values() if it.link and it.verdict == "rejected"}
    claims = []
    for work, link in links.items():
        source = "linked" if link.status == "accepted" else "suggested"
        if decision := decided.get(work):
            source = "stated" if decision.verdict == "accepted" else "rejected"
        label = ("Part of " if link.relation == "part" else "") + (link.target_label or work)
        evidence = f"In {link.catalogue}; {link.explanation}"
        undone_by = decision.id if decision else None
        claims.append(ClaimView(LINK, work, label, source, evidence, link.score, undone_by))
    return claims


def part_views(collection: Collection, piece: str) -> list[PartView]:
    stated = {claim.part: claim.value for claim in collection.facts.roles if claim.piece == piece}
    views, roles = [], collection.analysis(ROLES)[piece].parts
    for part, found in zip(collection.pieces[piece].parts, roles, strict=True):
        key = part_key(part.track, part.channel)
        source = "stated" if key in stated else "predicted" if found.asserted else "suggested"
        instruments = ", ".join(PROGRAM_NAMES[program] for program in part.programs) or "Drum kit"
        standing = stated.get(key, found.role), source, found.confidence
        views.append(PartView(key, part_iri(piece, key), part, instruments, *standing))
    return views


def _decisions(collection: Collection, piece: str) -> list[Decision]:
    return [it for it in collection.decisions if it.piece == piece and it.verdict]


def _made_by(run: Run) -> str:
    labelled, accuracy = run.parameters.get("labelled"), run.parameters.get("accuracy")
    if labelled is None or accuracy is None:
        return f"From the music, by {run.model}"
    return f"Learned from {labelled:,} labelled pieces; {accuracy:.0%} right in cross-validation"
