"""What awaits a reviewer."""

from collections import Counter
from collections.abc import Iterator, Mapping

from midikg.model.claims import Claim
from midikg.model.decisions import with_decisions
from midikg.model.fields import LINK
from midikg.model.links import Link
from midikg.model.resolver import REVIEW, Facts
from midikg.ontology.namespaces import PIECE
from midikg.reports import ReviewItem, Suspect
from midikg.steps.deciding import state_of
from midikg.storage.collection import Collection

# How many pieces are known to have each value, by field and value.
Sizes = Mapping[tuple[str, str], int]


def class_sizes(facts: Facts) -> Sizes:
    cells = ((field, values) for field, pieces in facts.known.items() for values in pieces.values())
    return Counter((field, value) for field, values in cells for value in values)


def doubts(facts: Facts, sizes: Sizes) -> Iterator[tuple[float, Claim | Link]]:
    """Yield the uncertain links and claims, each with the use of deciding on it.

    Useful means likely to be right, and filling many gaps or teaching a class with few labels.
    """
    for link in facts.links:
        if link.status == "review":
            gaps = [field for field in link.facts if link.source not in facts.known.get(field, ())]
            yield link.score * (1 + len(gaps)), link
    for claim in facts.suggested:
        # Every piece gets a key unasked, so keys are put only to someone who states them.
        if claim.field == "key" and "key" not in (facts.whole or facts).stated:
            continue
        yield claim.confidence * (1 + (1 + sizes[claim.field, claim.value]) ** -0.5), claim


def is_unanswered(facts: Facts, suspect: Suspect) -> bool:
    """Return whether a table still states the value, and no reviewer has had a say on it."""
    piece = suspect.piece.removeprefix(PIECE)
    stated = facts.stated.get(suspect.field, {}).get(piece, ())
    values = [claim.value for claim in stated]
    return (
        suspect.value in (*values, "|".join(values))
        and stated[0].origin != REVIEW
        and suspect.suggested not in (*values, *facts.rejected(suspect.field).get(piece, ()))
    )


def review_queue(collection: Collection) -> list[ReviewItem]:
    """Return the uncertain links and predictions, the most useful first."""
    sizes = class_sizes(collection.facts)

    def item(it: Claim | Link) -> ReviewItem:
        if isinstance(it, Link):
            about = PIECE + it.source, LINK, it.target, it.target_label, it.score
            return ReviewItem("link", *about, it.explanation, state_of(collection, [it.source]))
        labelled, run = sizes[it.field, it.value], collection.manifest.claims[it.origin].run
        why = "; ".join(it.reasons) or f"{run.model}, from {labelled} pieces labelled {it.value}"
        about = PIECE + it.piece, it.field, it.value, it.value, it.confidence
        return ReviewItem("prediction", *about, why, state_of(collection, [it.piece]))

    ranked = [(-use, item(it)) for use, it in doubts(collection.facts, sizes)]
    return [it for _, it in sorted(ranked, key=lambda pair: (pair[0], pair[1].piece))]


def all_links(collection: Collection) -> dict[tuple[str, str], Link]:
    """Return every link that was found or decided on, rejected ones too, by piece and work."""

    def gather() -> dict[tuple[str, str], Link]:
        pairs = with_decisions(collection.found_links, collection.decisions)
        return {(link.source, link.target): link for link, _ in pairs}

    return collection.remember("all links", collection.facts_stamp, gather)
