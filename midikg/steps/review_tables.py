"""A project's links, reviewed in a spreadsheet."""

import logging
from dataclasses import replace

from midikg.linking.catalogues.row_names import is_numbered
from midikg.linking.formats.review_table import (
    is_filled,
    read_decisions,
    warn_of_outdated,
    write_review,
)
from midikg.model.decisions import Decision, latest, merge_decisions
from midikg.model.links import Link
from midikg.ontology.namespaces import PIECE
from midikg.steps.deciding import record, withdrawn_rivals
from midikg.steps.linking import public_links
from midikg.steps.review import all_links
from midikg.storage.collection import Collection
from midikg.storage.edit import Edit
from midikg.storage.outputs import check_project_outputs
from midikg.storage.places import pieces_named

log = logging.getLogger("midikg")


def write_review_table(collection: Collection, path: str) -> None:
    """Write the links and verdicts, keeping whatever an earlier table has that is not known."""
    check_project_outputs(collection, [path])
    rows, strangers = _read(collection, path) if is_filled(path) else ([], [])
    standing = [decision for decision in collection.decisions if decision.link]
    decisions = [
        replace(it, piece=PIECE + it.piece, link=public_links(collection, [it.link])[0])
        for it in merge_decisions(standing, rows)
        if it.link
    ]
    links = public_links(collection, all_links(collection).values())
    write_review(path, links, strangers + decisions)


def import_review_table(edit: Edit, path: str) -> int:
    """Record a table's new verdicts, which may also name works that were never candidates."""
    rows, strangers = _read(edit, path)
    for row in strangers:
        label = (row.link and row.link.source_label) or row.piece
        log.warning("%s: the link from %s is not about this project as it is now", path, label)
    rows = [replace(row, note="") for row in rows if row.verdict]
    before = {decision.question: decision for decision in edit.decisions}
    merged, links, new = merge_decisions(edit.decisions, rows), all_links(edit), []
    warn_of_outdated(path, rows, merged)
    for it in merged:
        old = before.get(it.question)
        if it.link and (old is None or old.verdicts != it.verdicts):
            found = links.get((it.piece, it.value)) or _own_link(it.link)
            new.append(replace(it, link=replace(found, relation=it.link.relation)))
    named, held = {row.question for row in rows}, edit.decision_log_by_piece
    rivals = {
        rival.question: rival
        for it in new
        for rival in withdrawn_rivals(it, latest(held.get(it.piece, ())))
        if rival.question not in named
    }
    record(edit, [*rivals.values(), *new])
    return sum(
        it.question not in before or before[it.question].verdicts[-1:] != it.verdicts[-1:]
        for it in new
    )


def _own_link(link: Link) -> Link:
    return replace(link, source_label="", target_label=link.target_label or link.target)


def _read(collection: Collection, path: str) -> tuple[list[Decision], list[Decision]]:
    """Return a table's rows about pieces, which are then named by MD5, and its other rows."""
    rows, strangers, links = [], [], all_links(collection)
    by_label = {(x.source, x.target_label): x.target for x in links.values()}
    for row in read_decisions(path):
        work = None
        if row.link and pieces_named(row.piece, collection.index):
            piece, work, label = collection.piece_named(row.piece), row.value, row.link.target_label
            found = links.get((piece, work))
            # A numbered row may have moved since the table was written, so its label must agree.
            if label and is_numbered(work) and (not found or found.target_label != label):
                work = by_label.get((piece, label))
        if work:
            rows.append(row.about(piece, work))
        else:
            strangers.append(row)
    return rows, strangers
