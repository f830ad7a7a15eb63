"""All that is said about one piece, each statement with its source and evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from midikg.mappings.core import PartRecord
from midikg.mappings.facts import LINK, Decision, LinkRow, supplied, value_key
from midikg.mappings.iris import part_iri
from midikg.mappings.statements import Run
from midikg.midi.names import PROGRAM_NAMES
from midikg.steps.collection import Collection


@dataclass(frozen=True)
class Claim:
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
    record: PartRecord
    instruments: str
    role: str
    source: str


def fact_claims(collection: Collection, piece: str) -> list[Claim]:
    """Return the values of each field. Rejected ones stay on show, so that they can be undone."""
    return sorted(_fact_claims(collection, piece), key=lambda claim: claim.field)


def _fact_claims(collection: Collection, piece: str) -> Iterator[Claim]:
    facts, runs = collection.facts, collection.runs
    for label in (label for label in facts.labels if label.piece == piece):
        evidence = f"From {label.table}" + (", whose rows disagree" if label.disputed else "")
        first, *others = label.values
        yield Claim(label.field, first, first, "stated", evidence, others=others)
    for decision in _decisions(collection, piece):
        if decision.field != LINK:
            source = "stated" if decision.verdict == "accepted" else "rejected"
            evidence = f"{decision.verdict.capitalize()} in review"
            if source == "rejected" or decision.value in facts.stated[decision.field][piece]:
                values = decision.field, decision.value, decision.value
                yield Claim(*values, source, evidence, decision=decision.id)
    links = [link for link in _links(collection, piece) if link["status"] == "accepted"]
    for field, pieces in facts.linked.items():
        for value in pieces.get(piece, ()):
            link = next(link for link in links if _supplies(link, field, value))
            evidence = f"From “{link['target_label']}” in {link['catalogue']}"
            yield Claim(field, value, value, "linked", evidence, link["score"])
    for p in collection.predictions:
        if p.piece == piece:
            source = "predicted" if p.asserted else "suggested"
            yield Claim(p.field, p.value, p.value, source, _made_by(runs[p.field]), p.confidence)


def link_claims(collection: Collection, piece: str) -> list[Claim]:
    """Return the works that the piece encodes, or may."""
    decided = {d.value: d for d in _decisions(collection, piece) if d.field == LINK}
    links = {link["target"]: link for link in _links(collection, piece)}
    links |= {d.value: d.link for d in decided.values() if d.link and d.verdict == "rejected"}
    claims = []
    for work, link in links.items():
        source = "linked" if link["status"] == "accepted" else "suggested"
        if decision := decided.get(work):
            source = "stated" if decision.verdict == "accepted" else "rejected"
        label = ("Part of " if link["relation"] == "part" else "") + (link["target_label"] or work)
        evidence = f"In {link['catalogue']}; {link['explanation']}"
        undone_by = decision.id if decision else None
        claims.append(Claim(LINK, work, label, source, evidence, link["score"], undone_by))
    return claims


def part_views(collection: Collection, piece: str) -> list[PartView]:
    stated = {(r.track, r.channel): r.role for r in collection.stated_roles if r.piece == piece}
    views = []
    for part in collection.pieces[piece].parts:
        place = part.track, part.channel
        source = "stated" if place in stated else "predicted" if part.asserted else "suggested"
        instruments = ", ".join(PROGRAM_NAMES[program] for program in part.programs) or "Drum kit"
        role = stated.get(place, part.role)
        key, address = "{}-{}".format(*place), part_iri(piece, *place)
        views.append(PartView(key, address, part, instruments, role, source))
    return views


def _decisions(collection: Collection, piece: str) -> list[Decision]:
    return [decision for decision in collection.decisions if decision.piece == piece]


def _links(collection: Collection, piece: str) -> list[LinkRow]:
    return [link for link in collection.facts.links if link["source"] == piece]


def _supplies(link: LinkRow, field: str, value: str) -> bool:
    return (field, value_key(value)) in {(f, value_key(v)) for f, v in supplied(link)}


def _made_by(run: Run) -> str:
    labelled, accuracy = run.parameters.get("labelled"), run.parameters.get("accuracy")
    if labelled is None or accuracy is None:
        return f"From the music, by {run.model}"
    return f"Learned from {labelled:,} labelled pieces; {accuracy:.0%} right in cross-validation"
