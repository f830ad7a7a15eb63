"""The review table: links go out, and come back marked accept or reject."""

import logging
import os
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.io.tables import TABLE_SUFFIXES, read_table, update_table
from midikg.model.decisions import Decision, Verdict, with_decisions
from midikg.model.links import Link, Relation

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
_VERDICTS: dict[str, Verdict | None] = {
    "": None,
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true"), "accepted"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false"), "rejected"),
}
_RELATIONS: dict[str, Relation] = {"": "same", "same": "same", "part": "part"}

log = logging.getLogger("midikg")


def check_review_name(path: str | os.PathLike[str]) -> None:
    if not os.fspath(path).lower().endswith(TABLE_SUFFIXES):
        raise InputError(f"end the name of the review table {path} in .tsv, .csv or .xlsx")


def is_filled(path: str | os.PathLike[str]) -> bool:
    return Path(path).exists() and Path(path).stat().st_size > 0


def read_decisions(path: str | os.PathLike[str]) -> list[Decision]:
    """Return the rows of a review table that have a decision, a note or a history."""
    table = read_table(path, expect=_COLUMNS, verbatim=("source_label", "target_label", "note"))
    if missing := [name for name in _REQUIRED if name not in table.columns]:
        raise InputError(f"{path} is not a review table: it has no {missing[0]!r} column")
    decisions: dict[tuple[str, str], tuple[int, Decision]] = {}
    for number, row in zip(table.line_numbers, table.rows, strict=True):
        # A note that names no link is the user's own row.
        if row["decision"] or row.get("history") or (row.get("note") and row["target"]):
            decision = _decision(row, f"{path}, line {number}")
            pair = (decision.piece, decision.value)
            first_number, first = decisions.setdefault(pair, (number, decision))
            if {first.verdict, decision.verdict} == {"accepted", "rejected"}:
                raise InputError(
                    f"{path}: lines {first_number} and {number} accept and reject the same link"
                )
            if first.verdict is None:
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
    link = Link(
        row["source"],
        row["target"],
        row.get("target_label", ""),
        row.get("catalogue", ""),
        "review",
        _RELATIONS[relation],
        source_label=row.get("source_label", ""),
    )
    history = tuple(row.get("history", "").split())
    return Decision.on_link(link, _VERDICTS[verdict], history, row.get("note", ""))


def warn_of_outdated(
    table: str | os.PathLike[str], incoming: Iterable[Decision], merged: Iterable[Decision]
) -> None:
    standing = {decision.question: decision.verdicts[-1:] for decision in merged}
    for row in incoming:
        if row.verdict and row.link and row.verdicts[-1:] != standing[row.question]:
            log.warning(
                "%s: the link from %s to %s was decided again since, and that stands; "
                "change it in a newly written table",
                *(table, row.link.source_label or row.piece, row.link.target_label or row.value),
            )


def write_review(
    path: str | os.PathLike[str], links: Iterable[Link], decisions: Iterable[Decision] = ()
) -> None:
    """Write the matcher's links, those to review first, and every decision made so far.

    An earlier table is refreshed in place, and keeps whatever its user added.
    """
    check_review_name(path)
    paired = sorted(with_decisions(links, decisions), key=lambda pair: pair[0].status != "review")
    rows = (
        {
            # Emptied where a decision has followed its record to another row.
            "decision": (it.verdict or "").removesuffix("ed") if it else "",
            "status": link.status,
            # A decision keeps the labels that it was made on, which show if a row has changed.
            "source_label": decided.source_label or link.source_label,
            "target_label": decided.target_label or link.target_label,
            "relation": decided.relation,
            "score": Decimal(f"{link.score:.4f}") if link.evidence else "",
            "evidence": link.explanation,
            "note": it.note if it else "",
            "source": link.source,
            "target": link.target,
            "catalogue": link.catalogue,
            "history": " ".join(it.verdicts) if it else "",
        }
        for link, it in paired
        for decided in [(it and it.link) or link]
    )
    # A row that the user added has no status.
    update_table(
        path, _COLUMNS, rows, key=("source", "target"), was_written=lambda row: row["status"]
    )
