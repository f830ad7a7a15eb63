"""What awaits a reviewer, and the reviewer's decisions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from midikg.errors import InputError
from midikg.model.decisions import Decision, Verdict, with_decisions
from midikg.model.fields import LINK
from midikg.model.links import Link
from midikg.ontology.namespaces import PIECE
from midikg.reports import ReviewItem
from midikg.storage.collection import Collection, Edit


def review_queue(collection: Collection) -> list[ReviewItem]:
    """Return the uncertain links and predictions, the most useful first.

    Useful means likely to be right, and filling many gaps or teaching a class with few labels.
    """
    facts, ranked = collection.facts, []
    sizes = Counter(
        (field, value)
        for field, pieces in facts.known.items()
        for values in pieces.values()
        for value in values
    )
    for x in facts.links:
        if x.status == "review":
            gaps = [field for field in x.facts if x.source not in facts.known.get(field, ())]
            about = PIECE + x.source, LINK, x.target, x.target_label
            item = ReviewItem("link", *about, x.score, x.explanation)
            ranked.append((x.score * (1 + len(gaps)), item))
    for c in facts.suggested:
        labelled, run = sizes[c.field, c.value], collection.manifest.claims[c.origin].run
        why = "; ".join(c.reasons) or f"{run.model}, from {labelled} pieces labelled {c.value}"
        item = ReviewItem(
            "prediction", PIECE + c.piece, c.field, c.value, c.value, c.confidence, why
        )
        ranked.append((c.confidence * (1 + (1 + labelled) ** -0.5), item))
    return [item for _, item in sorted(ranked, key=lambda pair: (-pair[0], pair[1].piece))]


def all_links(collection: Collection) -> dict[tuple[str, str], Link]:
    """Return every link that was found or decided on, rejected ones too, by piece and work."""

    def gather() -> dict[tuple[str, str], Link]:
        pairs = with_decisions(collection.found_links, collection.decisions)
        return {(link.source, link.target): link for link, _ in pairs}

    return collection.remember("all links", collection.facts_stamp, gather)


def decision_on(
    collection: Collection, piece: str, field: str, value: str, verdict: Verdict
) -> Decision:
    """Return a checked decision on a value of a field, or on a link if `field` is empty."""
    if verdict not in ("accepted", "rejected"):
        raise InputError(f"a verdict is 'accepted' or 'rejected', not {verdict!r}")
    piece, value, facts = collection.piece_named(piece), " ".join(value.split()), collection.facts
    if field == LINK:
        if (link := all_links(collection).get((piece, value))) is None:
            raise InputError(f"{value} is not a candidate link of {collection.paths[piece][0]}")
        return Decision.on_link(link, verdict)
    field = collection.field_named(field)
    if not value:
        raise InputError("a decision needs a value")
    if any(c.piece == piece and c.field == field and not c.part for c in facts.labels):
        raise InputError(
            f"a labels table states the {field} of {collection.paths[piece][0]}; correct it there"
        )
    return Decision(piece, field, facts.spelling(field, value), verdict)


def record(edit: Edit, decisions: Iterable[Decision]) -> None:
    """Store decisions; each replaces an earlier one on the same question, and keeps its history."""
    held = {decision.id: decision for decision in edit.decisions}
    for new in decisions:
        old = held.pop(new.id, None)
        held[new.id] = replace(new, history=old.verdicts) if old else new
    edit.set_decisions(held.values())


def undo(edit: Edit, identifier: str) -> None:
    """Take a decision back. One on a link leaves its history, against old review tables."""
    found = [it for it in edit.decisions if it.id == identifier and it.verdict]
    if not found:
        raise InputError(f"there is no decision {identifier!r}")
    if found[0].link:
        record(edit, [replace(found[0], verdict=None)])
    else:
        edit.set_decisions(it for it in edit.decisions if it.id != identifier)
