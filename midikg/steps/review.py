"""What awaits a reviewer, and the reviewer's decisions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from midikg.errors import InputError
from midikg.linking.formats import review_table as link_review
from midikg.mappings.facts import LINK, TITLE, Decision, Verdict, supplied
from midikg.reports import ReviewItem
from midikg.steps.collection import Collection, Edit
from midikg.steps.link_rows import link_decisions


def review_queue(collection: Collection) -> list[ReviewItem]:
    """Return the uncertain links and predictions, the most useful first.

    Useful means likely to be right, and filling many gaps or teaching a class with few labels.
    """
    facts = collection.facts
    sizes = Counter(
        (field, value)
        for field, pieces in facts.known.items()
        for values in pieces.values()
        for value in values
    )
    ranked = []
    for link in facts.links:
        if link["status"] == "review":
            piece, score = link["source"], link["score"]
            gaps = {field for field, _ in supplied(link) if piece not in facts.known.get(field, ())}
            item = ReviewItem(
                "link",
                piece,
                LINK,
                link["target"],
                link["target_label"],
                score,
                link["explanation"],
            )
            ranked.append((score * (1 + len(gaps)), item))
    runs = collection.runs
    for p in collection.predictions:
        if not p.asserted:
            labelled = sizes[p.field, p.value]
            evidence = f"{runs[p.field].model}, from {labelled} pieces labelled {p.value}"
            item = ReviewItem(
                "prediction", p.piece, p.field, p.value, p.value, p.confidence, evidence
            )
            ranked.append((p.confidence * (1 + (1 + labelled) ** -0.5), item))
    return [item for _, item in sorted(ranked, key=lambda pair: (-pair[0], pair[1].piece))]


def decision_on(
    collection: Collection, piece: str, field: str, value: str, verdict: Verdict
) -> Decision:
    """Return a checked decision on a value of a field, or on a link if `field` is empty."""
    if verdict not in ("accepted", "rejected"):
        raise InputError(f"a verdict is 'accepted' or 'rejected', not {verdict!r}")
    piece, value, facts = collection.piece_named(piece), " ".join(value.split()), collection.facts
    if field == LINK:
        link = collection.links_by_ends.get((piece, value))
        if link is None:
            raise InputError(f"{value} is not a candidate link of {collection.paths[piece][0]}")
        return Decision(piece, LINK, value, verdict, link)
    field = collection.field_named(field)
    if not value:
        raise InputError("a decision needs a value")
    if any(label.piece == piece and label.field == field for label in facts.labels):
        raise InputError(
            f"a labels table states the {field} of {collection.paths[piece][0]}; correct it there"
        )
    return Decision(
        piece, field, value if field == TITLE else facts.spelling(field, value), verdict
    )


def record(edit: Edit, decisions: Iterable[Decision]) -> None:
    """Store decisions; each replaces an earlier one on the same question."""
    new = {decision.id: decision for decision in decisions}
    earlier = [decision for decision in edit.decisions if decision.id not in new]
    keep_histories(edit, link_verdicts(edit))
    edit.state.put_rows("decisions", [*earlier, *new.values()])


def undo(edit: Edit, identifier: str) -> None:
    kept = [decision for decision in edit.decisions if decision.id != identifier]
    if len(kept) == len(edit.decisions):
        raise InputError(f"there is no decision {identifier!r}")
    keep_histories(edit, link_verdicts(edit))
    edit.state.put_rows("decisions", kept)


def link_verdicts(collection: Collection) -> list[link_review.Decision]:
    """Return every link that was ever decided on, with its verdict and its history."""
    verdicts = {(it.source, it.target): it for it in link_decisions(collection.decisions)}
    for row in collection.state.rows("verdicts"):
        ends = row["piece"], row["work"]
        verdict = verdicts.get(ends) or link_review.Decision(*ends, None)
        verdicts[ends] = replace(verdict, history=tuple(row["history"]))
    return list(verdicts.values())


def keep_histories(edit: Edit, verdicts: Iterable[link_review.Decision]) -> None:
    rows = ({"piece": it.source, "work": it.target, "history": it.verdicts} for it in verdicts)
    edit.state.put_rows("verdicts", (row for row in rows if row["history"]))
