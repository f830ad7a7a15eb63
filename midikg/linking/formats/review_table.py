"""The review table: links go out, and come back marked accept or reject."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.io.tables import read_table, write_table
from midikg.linking.records import Link, Relation

ACCEPTED_IN_REVIEW = "accepted in review"
_COLUMNS = (
    "decision",
    "status",
    "source_label",
    "target_label",
    "relation",
    "score",
    "evidence",
    "note",
    "source",
    "target",
    "catalogue",
    "history",
)
_REQUIRED = ("decision", "source", "target")
_VERDICTS: dict[str, bool | None] = {
    "": None,
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true"), True),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false"), False),
}
_RELATIONS: dict[str, Relation] = {"": "same", "same": "same", "part": "part"}

log = logging.getLogger("midikg")


@dataclass(frozen=True, slots=True)
class Decision:
    """What a person said of one link. `accepted` is None if no verdict stands.

    `history` lists the verdicts that the link has had, which tells an old table from a new one.
    """

    source: str
    target: str
    accepted: bool | None
    relation: Relation = "same"
    source_label: str = ""
    target_label: str = ""
    catalogue: str = ""
    note: str = ""
    history: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        if self.accepted is None:
            return "undo"
        return (
            {"same": "accept", "part": "accept-part"}[self.relation] if self.accepted else "reject"
        )

    @property
    def verdicts(self) -> tuple[str, ...]:
        """The history up to and including the verdict that stands."""
        last = self.history[-1] if self.history else "undo"
        return self.history if last == self.verdict else (*self.history, self.verdict)


def read_decisions(path: str | os.PathLike[str]) -> list[Decision]:
    """Return the rows of a review table that have a decision, a note or a history."""
    table = read_table(path, expect=_REQUIRED, verbatim=("source_label", "target_label", "note"))
    if missing := [name for name in _REQUIRED if name not in table.columns]:
        raise InputError(f"{path} is not a review table: it has no {missing[0]!r} column")
    decisions: dict[tuple[str, str], tuple[int, Decision]] = {}
    for number, row in zip(table.line_numbers, table.rows, strict=True):
        if row["decision"] or row.get("note") or row.get("history"):
            decision = _decision(row, f"{path}, line {number}")
            pair = (decision.source, decision.target)
            first_number, first = decisions.setdefault(pair, (number, decision))
            if {first.accepted, decision.accepted} == {True, False}:
                raise InputError(
                    f"{path}: lines {first_number} and {number} accept and reject the same link"
                )
            if first.accepted is None:
                decisions[pair] = (number, decision)
    return [decision for _, decision in decisions.values()]


def _decision(row: dict[str, str], place: str) -> Decision:
    verdict, relation = (row.get(name, "").lower().rstrip(".") for name in ("decision", "relation"))
    if verdict not in _VERDICTS:
        raise InputError(f"{place}: write accept, reject or nothing, not {row['decision']!r}")
    if relation not in _RELATIONS:
        raise InputError(f"{place}: the relation is same or part, not {row['relation']!r}")
    if not row["source"]:
        raise InputError(f"{place}: the source is empty")
    try:
        ox.NamedNode(row["target"])
    except ValueError:
        raise InputError(f"{place}: the target must be an IRI, not {row['target']!r}") from None
    texts = {
        name: row.get(name, "") for name in ("source_label", "target_label", "catalogue", "note")
    }
    source, target, history = row["source"], row["target"], tuple(row.get("history", "").split())
    return Decision(
        source, target, _VERDICTS[verdict], _RELATIONS[relation], **texts, history=history
    )


def merge_decisions(standing: Iterable[Decision], incoming: Iterable[Decision]) -> list[Decision]:
    """Return one decision per link. An incoming verdict wins, unless it has been heard before."""
    merged = {(decision.source, decision.target): decision for decision in standing}
    for new in incoming:
        old = merged.get((new.source, new.target), new)
        if new.accepted is None or _is_within(new.verdicts, old.verdicts):
            is_late = len(new.verdicts) < len(old.verdicts)
            kept = replace(old, note=(is_late and old.note) or new.note or old.note)
        else:
            earlier = () if _is_within(old.verdicts, new.verdicts) else old.verdicts
            kept = replace(new, note=new.note or old.note, history=earlier + new.verdicts)
        merged[new.source, new.target] = kept
    return list(merged.values())


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(verdict in remaining for verdict in part)


def warn_of_outdated(
    table: str | os.PathLike[str], incoming: Iterable[Decision], merged: Iterable[Decision]
) -> None:
    standing = {(decision.source, decision.target): decision.verdict for decision in merged}
    for row in incoming:
        if row.accepted is not None and row.verdict != standing[row.source, row.target]:
            log.warning(
                "%s: the link from %s to %s was decided again since, and that stands; "
                "change it in a newly written table",
                *(table, row.source_label or row.source, row.target_label or row.target),
            )


def _with_decisions(
    links: Iterable[Link], decisions: Iterable[Decision]
) -> Iterator[tuple[Link, Decision | None]]:
    """Pair each link with its decision; a decision that has no link gets one made for it."""
    unused = {(decision.source, decision.target): decision for decision in decisions}
    for link in links:
        yield link, unused.pop((link.source, link.target), None)
    for it in unused.values():
        link = Link(it.source, it.target, it.target_label, it.catalogue, "review", it.relation)
        yield replace(link, source_label=it.source_label), it


def apply_decisions(links: Iterable[Link], decisions: Sequence[Decision]) -> list[Link]:
    """Drop rejected links and accept the accepted, in place of their rivals in that catalogue."""
    paired = list(_with_decisions(links, (it for it in decisions if it.accepted is not None)))
    settled = {(link.source, link.catalogue) for link, it in paired if it and it.accepted}

    def is_settled(link: Link) -> bool:
        return (link.source, link.catalogue) in settled or (link.source, "") in settled

    return [
        replace(link, status="accepted", relation=it.relation, reason=ACCEPTED_IN_REVIEW)
        if it
        else link
        for link, it in paired
        if (it.accepted if it else not is_settled(link))
    ]


def write_review(
    path: str | os.PathLike[str], links: Iterable[Link], decisions: Iterable[Decision] = ()
) -> None:
    """Write the matcher's links, those to review first, and every decision made so far."""
    paired = sorted(_with_decisions(links, decisions), key=lambda pair: pair[0].status != "review")
    rows = (
        {
            "decision": it and {True: "accept", False: "reject", None: ""}[it.accepted],
            "status": link.status,
            # A decision keeps the labels that it was made on, which show if a row has changed.
            "source_label": (it and it.source_label) or link.source_label,
            "target_label": (it and it.target_label) or link.target_label,
            "relation": (it or link).relation,
            "score": f"{link.score:.4f}" if link.evidence else "",
            "evidence": link.explanation,
            "note": it and it.note,
            "source": link.source,
            "target": link.target,
            "catalogue": link.catalogue,
            "history": it and " ".join(it.verdicts),
        }
        for link, it in paired
    )
    write_table(path, _COLUMNS, rows)
