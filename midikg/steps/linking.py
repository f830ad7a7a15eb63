"""Linking a project's pieces to catalogues."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from midikg.errors import InputError
from midikg.linking.formats import review_table as link_review
from midikg.linking.records import Catalogue, Link, Method, Record
from midikg.mappings.facts import LINK, Decision, LinkRow, Verdict, digest
from midikg.mappings.paths import origin_of
from midikg.ontology.namespaces import BASE, PIECE
from midikg.reports import LinkReport
from midikg.steps import review
from midikg.steps.collection import Collection, Edit
from midikg.steps.link_rows import from_row, to_row
from midikg.steps.models import drop_model
from midikg.steps.options import Where

if TYPE_CHECKING:
    from midikg.linking.formats.reference import Scores

log = logging.getLogger("midikg")


def link(
    edit: Edit, catalogues: Sequence[Where], method: Method, *, refresh: bool = False
) -> LinkReport:
    """Link every piece, replacing the earlier links to these catalogues."""
    from midikg.linking.catalogues.remote import forget_answers
    from midikg.linking.pieces import PieceDescription, link_pieces

    state, stated, pieces = edit.state, edit.facts.stated, edit.pieces
    # The paths within the inputs, so that another input's namesake changes no link.
    paths = defaultdict(set)
    for file in edit.file_names:
        paths[file.piece].add(file.path)
    descriptions = [
        PieceDescription(
            piece,
            tuple(sorted(paths[piece])),
            {field: values[piece] for field, values in stated.items() if piece in values},
            tuple(pieces[piece].texts),
        )
        for piece in edit.paths
    ]
    names = {_name(catalogue) for catalogue in catalogues}
    origins = {_origin(catalogue) for catalogue in catalogues}
    if len(names) < len(origins):
        raise InputError("two of these catalogues have the same file name; rename one of them")
    rows = [row for row in state.rows("links") if row["catalogue"] not in names]
    cache = state.folder / "cache"
    for catalogue in catalogues:
        if refresh:
            forget_answers(os.fspath(catalogue), cache)
        found = link_pieces(descriptions, [os.fspath(catalogue)], method=method, cache_dir=cache)
        name = _name(catalogue)
        _keep_namesakes_apart(edit, catalogue, found)
        _follow_rows(edit, catalogue)
        rows += (to_row(_own_key(replace(x, catalogue=name), pieces[x.source].key)) for x in found)
    state.put_rows("links", rows)
    state.put_value("linked", state.value("linked", {}) | dict.fromkeys(names, link_inputs(edit)))
    return link_report(edit)


def _keep_namesakes_apart(edit: Edit, catalogue: Where, found: Sequence[Link]) -> None:
    """Refuse to let a catalogue replace the links of an unrelated one with the same file name.

    One that has only moved, or is a newer edition, finds some of the same works again.
    """
    name, origins = _name(catalogue), edit.state.value("catalogue_origins", {})
    rows = edit.state.rows("links")
    earlier = {row["target_label"] for row in rows if row["catalogue"] == name}
    has_moved = origins.get(name) != _origin(catalogue)
    if has_moved and earlier and earlier.isdisjoint(link.target_label for link in found):
        raise InputError(
            f"the project is linked to another catalogue named {name}; "
            f"rename this one to keep both, or run `midikg unlink` first to replace it"
        )
    edit.state.put_value("catalogue_origins", origins | {name: _origin(catalogue)})


def _follow_rows(edit: Edit, catalogue: Where) -> None:
    """Keep decisions on their works when the rows of a table without identifiers have moved."""
    from midikg.linking.catalogues.opening import open_catalogue, row_finder

    name = _name(catalogue)
    links = {d.id: d.link for d in edit.decisions if d.link and d.link["catalogue"] == name}
    if not any(link["target"].startswith(f"{BASE}row/") for link in links.values()):
        return
    table = open_catalogue(os.fspath(catalogue), cache_dir=edit.state.folder / "cache")
    find, decisions = row_finder(table), []
    for decision in edit.decisions:
        link = links.get(decision.id)
        if link and link["target_label"] != decision.value:
            # A work that is gone must not pass for the one that has taken its number.
            gone = f"{table.namespace}gone-{digest(link['target_label'])}"
            work = find(decision.value, link["target_label"]) or gone
            decisions.append(replace(decision, value=work, link=link | {"target": work}))
        else:
            decisions.append(decision)
    review.keep_histories(edit, review.link_verdicts(edit))
    edit.state.put_rows("decisions", decisions)


def unlink(edit: Edit, catalogues: Sequence[str]) -> LinkReport:
    """Drop the links found in these catalogues. Review decisions stand, being the user's own."""
    state = edit.state
    linked, names = state.value("linked", {}), set()
    for catalogue in catalogues:
        name = catalogue if catalogue in linked else _name(catalogue)
        if name not in linked:
            have = f"it is linked to {', '.join(linked)}" if linked else "it has no catalogue"
            raise InputError(f"the project is not linked to {name}; {have}")
        names.add(name)
    state.put_rows("links", [row for row in state.rows("links") if row["catalogue"] not in names])
    state.put_value("linked", {name: linked[name] for name in linked if name not in names})
    for field, made in state.value("models", {}).items():
        if made.get("inputs") and field not in edit.facts.known:
            drop_model(edit, field)
    if kept := sum(link["catalogue"] in names for link in edit.facts.links):
        log.warning("%d links that were accepted in review stand; reject them to drop them", kept)
    return link_report(edit)


def _own_key(link: Link, heard: str | None) -> Link:
    """A movement is often not in its work's key, so it takes that key only if its notes agree."""
    from midikg.text.keys import parse_key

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


def _origin(catalogue: Where) -> str:
    is_service = urlsplit(os.fspath(catalogue)).netloc or not Path(catalogue).exists()
    return _name(catalogue) if is_service else origin_of(Path(catalogue))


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
    from midikg.linking.formats.reference import read_reference, resolve_reference, score_links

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
    """Write the links and verdicts, keeping whatever an earlier table has that is not known."""
    rows, strangers = _read_review(collection, path) if Path(path).exists() else ([], [])
    decisions = [
        replace(it, source=PIECE + it.source, source_label=collection.paths[it.source][0])
        for it in link_review.merge_decisions(review.link_verdicts(collection), rows)
    ]
    links = as_links(collection, collection.links_by_ends.values())
    link_review.write_review(path, links, strangers + decisions)


def import_review_table(edit: Edit, path: Where) -> int:
    """Record a table's new verdicts, which may also name works that were never candidates."""
    rows, strangers = _read_review(edit, path)
    for row in strangers:
        log.warning("%s: %s is not a piece of this project", path, row.source_label or row.source)
    before = review.link_verdicts(edit)
    merged = link_review.merge_decisions(before, (row for row in rows if row.accepted is not None))
    link_review.warn_of_outdated(path, rows, merged)
    standing, decisions = {(it.source, it.target, it.verdict) for it in before}, []
    for row in merged:
        if (row.source, row.target, row.verdict) not in standing:
            own = Link(
                row.source, row.target, row.target_label or row.target, row.catalogue, "review"
            )
            link = edit.links_by_ends.get((row.source, row.target)) or to_row(own)
            link = link | {"relation": row.relation}
            verdict: Verdict = "accepted" if row.accepted else "rejected"
            decisions.append(Decision(row.source, LINK, row.target, verdict, link))
    review.record(edit, decisions)
    review.keep_histories(edit, merged)
    return len(decisions)


def _read_review(
    collection: Collection, path: Where
) -> tuple[list[link_review.Decision], list[link_review.Decision]]:
    """Return a table's rows about pieces, which are then named by MD5, and its other rows."""
    rows, strangers = [], []
    for row in link_review.read_decisions(path):
        if collection.index.find(row.source):
            label = row.source_label or row.source
            rows.append(replace(row, source=collection.piece_named(row.source), source_label=label))
        else:
            strangers.append(row)
    return rows, strangers
