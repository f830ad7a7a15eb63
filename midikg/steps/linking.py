"""Linking a project's pieces to catalogues."""

import logging
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from midikg.analysis.analysers import LYRICS, TEXT
from midikg.errors import InputError
from midikg.linking.catalogues.row_names import NumberedRows, moved_to, row_namespace, stem_of
from midikg.midi.names import PROGRAM_NAMES
from midikg.model.decisions import Decision
from midikg.model.digests import digest
from midikg.model.links import Link
from midikg.model.pieces import PieceSummary
from midikg.model.resolver import values_of
from midikg.ontology.namespaces import PIECE
from midikg.reports import LinkReport
from midikg.steps.reading import readings
from midikg.storage.collection import Collection
from midikg.storage.edit import Edit
from midikg.storage.manifest import CatalogueEntry, Place
from midikg.storage.places import pieces_named, place_of

if TYPE_CHECKING:
    from midikg.linking.formats.reference import Scores
    from midikg.linking.pieces import PieceDescription
    from midikg.linking.records import Catalogue

log = logging.getLogger("midikg")


def link(
    edit: Edit,
    catalogues: Sequence[str],
    method: str,
    *,
    precision: float | None = None,
    refresh: bool = False,
) -> LinkReport:
    """Link every piece at the project's precision or another, replacing the earlier links."""
    from midikg.linking.catalogues.remote import forget_answers
    from midikg.linking.people import with_people
    from midikg.linking.pieces import link_pieces

    descriptions, cache, done = _descriptions(edit), edit.state.folder / "cache", set[str]()
    precision = edit.manifest.precision if precision is None else precision
    for catalogue in catalogues:
        if refresh:
            forget_answers(catalogue, cache)
        opened: list[Catalogue] = []
        found = link_pieces(
            descriptions,
            [catalogue],
            method=method,
            precision=precision,
            cache_dir=cache,
            on_open=opened.append,
        )
        found = with_people(found, read := opened.pop())
        done.add(name := _enter(edit, catalogue, found, done))
        # Rows are named under the file's stem, which another catalogue may have taken.
        usual = row_namespace(stem_of(_name(catalogue)))
        own = row_namespace(edit.manifest.catalogues[name].stem)
        found = [replace(x, catalogue=name, target=x.target.replace(usual, own)) for x in found]
        edit.set_links(name, (_own_key(x, edit.pieces[x.source].key) for x in found))
        edit.set_people(name, read.people)
        if read.namespace == usual and any(it.value.startswith(own) for it in edit.decision_log):
            _follow_numbered_rows(edit, NumberedRows(moved_to(read, own)), found)
    return link_report(edit)


def _descriptions(collection: Collection) -> list["PieceDescription"]:
    from midikg.linking.pieces import PieceDescription

    # The paths within the inputs, so that another input's namesake changes no link.
    stated, paths = values_of(collection.facts.stated), defaultdict(set)
    for file in collection.files:
        paths[file.piece].add(file.path)
    read, texts, lyrics = (
        readings(collection),
        collection.analysis(TEXT),
        collection.analysis(LYRICS),
    )
    return [
        PieceDescription(
            piece,
            tuple(sorted(paths[piece])),
            {field: values[piece] for field, values in stated.items() if piece in values},
            tuple(collection.pieces[piece].texts),
            read.get(piece, {}),
            texts[piece],
            lyrics[piece].text,
            **_music(collection.pieces[piece]),
        )
        for piece in collection.paths
    ]


def _music(piece: PieceSummary) -> dict[str, Any]:
    programs = dict.fromkeys(program for part in piece.parts for program in part.programs)
    return {
        "key": (piece.key or "").replace("-", "b"),  # music21's sign for a flat
        "seconds": piece.duration_s,
        "instruments": [PROGRAM_NAMES[program] for program in programs],
    }


def _enter(edit: Edit, catalogue: str, found: Sequence[Link], done: Container[str]) -> str:
    """Return the name under which the project knows this catalogue, making an entry if need be.

    A namesake from another place is a new edition only if it has every work that was linked.
    """
    from midikg.linking.catalogues.files import catalogue_files

    entries, name, place = edit.manifest.catalogues, _name(catalogue), _place(edit, catalogue)
    known = next((key for key, entry in entries.items() if place.is_same(entry.place)), None)
    if known is None and name in entries and name not in done:
        earlier = {x.target_label for x in edit.links_in(name) if x.status == "accepted"}
        shared = earlier & {x.target_label for x in found}
        # Format 1 kept no place, and its links came from another matcher.
        known = name if shared == earlier or (shared and not entries[name].place) else None
    files = [place_of(path, edit.state.folder) for path in catalogue_files(catalogue)]
    if known:
        entries[known] = replace(entries[known], place=place, files=files, inputs=link_inputs(edit))
        return known
    stem, stems = stem_of(name), {entry.stem for entry in entries.values()}
    endings = (f"-{number}" * (number > 1) for number in count(1))
    ending = next(ending for ending in endings if stem + ending not in stems)
    name = name.replace(stem, stem + ending, 1) if name in entries else name
    entries[name] = CatalogueEntry(place, stem + ending, None, link_inputs(edit), files)
    return name


def _follow_numbered_rows(edit: Edit, rows: NumberedRows, found: Sequence[Link]) -> None:
    """Keep decisions on their works, where a table's numbers have passed to other rows."""
    offered = {(link.source, link.target_label) for link in found}

    def followed(it: Decision) -> Decision:
        # A link that the user added has its IRI for a label.
        if not it.link or (label := it.link.target_label) == it.value:
            return it
        return it.about(
            it.piece, rows.find(it.value, label, is_offered=(it.piece, label) in offered)
        )

    edit.set_decisions(map(followed, edit.decision_log))


def unlink(edit: Edit, catalogues: Sequence[str]) -> LinkReport:
    """Drop the links found in these catalogues. Review decisions stand, being the user's own."""
    manifest, names = edit.manifest, set()
    for catalogue in catalogues:
        entries, place = manifest.catalogues, _place(edit, catalogue)
        here = (key for key, entry in entries.items() if place.is_same(entry.place))
        name = catalogue if catalogue in entries else next(here, _name(catalogue))
        if name not in entries:
            have = f"it is linked to {', '.join(entries)}" if entries else "it has no catalogue"
            raise InputError(f"the project is not linked to {name}; {have}")
        names.add(name)
    manifest.catalogues = {k: v for k, v in manifest.catalogues.items() if k not in names}
    for field, made in list(manifest.models.items()):
        if made.options and field not in edit.facts.known:
            edit.drop_model(field)
    if kept := sum(link.catalogue in names for link in edit.facts.links):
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


def _name(catalogue: str) -> str:
    """Return a name to publish: no folders of the user's machine, and no credentials."""
    address = urlsplit(catalogue)
    if address.netloc:
        return address.netloc.rpartition("@")[2] + address.path
    return Path(catalogue).absolute().name


def _place(collection: Collection, catalogue: str) -> Place:
    if urlsplit(catalogue).netloc:
        return Place(*[digest(_name(catalogue))] * 2)
    return place_of(Path(catalogue), collection.state.folder)


def link_inputs(collection: Collection) -> str:
    """Return a name for what linking reads, to tell when its result is stale."""
    return digest(collection.manifest.labels, collection.manifest.files)


def link_report(collection: Collection) -> LinkReport:
    links = collection.facts.links
    accepted = {link.source for link in links if link.status == "accepted"}
    waiting = {link.source for link in links} - accepted
    return LinkReport(len(accepted), len(waiting), len(collection.paths) - len(accepted | waiting))


def public_links(collection: Collection, links: Iterable[Link]) -> list[Link]:
    """Return links from piece IRIs, labelled with their paths, in the order of those."""
    paths = collection.paths
    named = (replace(x, source=PIECE + x.source, source_label=paths[x.source][0]) for x in links)
    return sorted(named, key=lambda link: link.source_label)


def score(collection: Collection, path: str) -> "Scores":
    """Score the accepted links. One that the reference lacks counts as wrong."""
    from midikg.linking.formats.reference import read_reference, resolve_reference, score_links
    from midikg.linking.records import Catalogue, Record

    links = public_links(collection, collection.facts.links)
    pairs = [
        (PIECE + piece, target)
        for source, target in read_reference(path)
        for piece in pieces_named(source, collection.index)
    ]
    if not pairs:
        raise InputError(f"the reference {path} names no piece; give a path or IRI as the source")
    pieces = Catalogue("the project", [Record(piece) for piece, _ in pairs])
    works = Catalogue("the links", [Record(link.target) for link in links])
    return score_links(links, resolve_reference(pairs, pieces, works))
