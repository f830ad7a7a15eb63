"""Linking a project's pieces to catalogues."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from midikg.errors import InputError
from midikg.linking import decisions as link_review
from midikg.linking.records import Catalogue, Link, Method, Record
from midikg.mappings.facts import LINK, Decision, LinkRow
from midikg.ontology.namespaces import PIECE
from midikg.reports import LinkReport
from midikg.steps import review
from midikg.steps.collection import Collection, Edit
from midikg.steps.link_rows import from_row, link_decisions, to_row
from midikg.steps.options import Where

if TYPE_CHECKING:
    from midikg.linking.reference import Scores

log = logging.getLogger("midikg")


def link(
    edit: Edit, catalogues: Sequence[Where], method: Method, *, refresh: bool = False
) -> LinkReport:
    """Link every piece, replacing the earlier links to these catalogues."""
    from midikg.linking.pieces import PieceDescription, link_pieces
    from midikg.linking.remote import forget_answers

    state, stated, pieces = edit.state, edit.facts.stated, edit.pieces
    descriptions = [
        PieceDescription(
            piece,
            tuple(paths),
            {field: values[piece] for field, values in stated.items() if piece in values},
            tuple(pieces[piece].texts),
        )
        for piece, paths in edit.paths.items()
    ]
    names = {_name(catalogue) for catalogue in catalogues}
    rows = [row for row in state.rows("links") if row["catalogue"] not in names]
    cache = state.folder / "cache"
    for catalogue in catalogues:
        if refresh:
            forget_answers(os.fspath(catalogue), cache)
        found = link_pieces(descriptions, [os.fspath(catalogue)], method=method, cache_dir=cache)
        name = _name(catalogue)
        rows += (to_row(_own_key(replace(x, catalogue=name), pieces[x.source].key)) for x in found)
    state.put_rows("links", rows)
    state.put_value("linked", state.value("linked", {}) | dict.fromkeys(names, link_inputs(edit)))
    return link_report(edit)


def _own_key(link: Link, heard: str | None) -> Link:
    """A movement is often not in its work's key, so it takes that key only if its notes agree."""
    from midikg.linking.keys import parse_key

    if link.relation == "same" or not link.facts.get("key"):
        return link
    # `heard` is spelled as music21 does, with "-" for a flat.
    own, works = parse_key((heard or "").replace("-", "b")), parse_key(link.facts["key"][0])
    if own and works and (own.pitch_class, own.mode) == (works.pitch_class, works.mode):
        return link
    return replace(link, facts={name: link.facts[name] for name in link.facts if name != "key"})


def _name(catalogue: Where) -> str:
    """Return a name to publish: no folders of the user's machine, and no credentials."""
    address = urlsplit(os.fspath(catalogue))
    if address.netloc:
        return address.netloc.rpartition("@")[2] + address.path
    return Path(catalogue).absolute().name


def link_inputs(collection: Collection) -> str:
    """Return a name for what linking reads, to tell when its result is stale."""
    return collection.stamp("labels", "paths")


def link_report(collection: Collection) -> LinkReport:
    links = collection.facts.links
    accepted = {link["source"] for link in links if link["status"] == "accepted"}
    waiting = {link["source"] for link in links} - accepted
    return LinkReport(len(accepted), len(waiting), len(collection.paths) - len(accepted | waiting))


def as_links(collection: Collection, rows: Iterable[LinkRow]) -> list[Link]:
    """Return links from piece IRIs, labelled with their paths, in the order of those."""
    paths = collection.paths
    links = (
        replace(from_row(row), source=PIECE + row["source"], source_label=paths[row["source"]][0])
        for row in rows
    )
    return sorted(links, key=lambda link: link.source_label)


def score(collection: Collection, path: Where) -> "Scores":
    """Score the accepted links. One that the reference lacks counts as wrong."""
    from midikg.linking.reference import read_reference, resolve_reference, score_links

    links = as_links(collection, collection.facts.links)
    pairs = [
        (PIECE + piece, target)
        for source, target in read_reference(path)
        for piece in collection.index.find(source)
    ]
    if not pairs:
        raise InputError(f"the reference {path} names no piece; give a path or IRI as the source")
    pieces = Catalogue("the project", [Record(piece) for piece, _ in pairs])
    works = Catalogue("the links", [Record(link.target) for link in links])
    return score_links(links, resolve_reference(pairs, pieces, works))


def write_review_table(collection: Collection, path: Where) -> None:
    """Write the links and verdicts, keeping the notes and unknown rows of an earlier table."""
    kept = []
    for row in link_review.read_decisions(path) if Path(path).exists() else ():
        if not collection.index.find(row.source):
            kept.append(row)
        elif row.note:
            source = PIECE + collection.piece_named(row.source)
            kept.append(replace(row, source=source, accepted=None))
    decisions = [replace(d, source=PIECE + d.source) for d in link_decisions(collection.decisions)]
    links = as_links(collection, collection.links_by_ends.values())
    link_review.write_review(path, links, link_review.merge_decisions(kept, decisions))


def import_review_table(edit: Edit, path: Where) -> int:
    """Record a table's verdicts, which may also name works that were never candidates."""
    decisions = []
    for row in link_review.read_decisions(path):
        if not edit.index.find(row.source):
            log.warning(
                "%s: %s is not a piece of this project", path, row.source_label or row.source
            )
        elif row.accepted is not None:
            piece = edit.piece_named(row.source)
            own = Link(piece, row.target, row.target_label or row.target, row.catalogue, "review")
            link = edit.links_by_ends.get((piece, row.target)) or to_row(own)
            link = link | {"relation": row.relation}
            verdict: review.Verdict = "accepted" if row.accepted else "rejected"
            decisions.append(Decision(piece, LINK, row.target, verdict, link))
    review.record(edit, decisions)
    return len(decisions)
