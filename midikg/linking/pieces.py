"""Linking the pieces of a collection: from labels, file names and embedded text to facts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from midikg import progress
from midikg.io.memory import collector_paused
from midikg.linking.by_text import Witness, link_by_text
from midikg.linking.catalogues.field_mapping import cell_text, make_record, usual_fields
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.match.compare import conflicts
from midikg.linking.match.describe import composer_of, describe, may_single_out
from midikg.linking.match.linker import by_composer, make_linker
from midikg.linking.records import Catalogue, Record
from midikg.model.links import Link
from midikg.model.options import PRECISION
from midikg.model.texts import TextReading

MAX_TEXTS = 12


@dataclass(frozen=True, slots=True)
class PieceDescription:
    """What is known of a piece. `labels` are keyed by their columns' cleaned names.

    `readings` holds what was read from its text or path: for `title`, `composer`, `artist` and
    `creator`, pairs of a value and the probability that it is right. Labels take precedence.
    Its `text` and `lyrics` are searched for the titles of songs.
    """

    id: str
    paths: Sequence[str] = ()
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    texts: Sequence[str] = ()
    readings: Mapping[str, Sequence[tuple[str, float]]] = field(default_factory=dict)
    text: TextReading = field(default_factory=TextReading)
    lyrics: str = ""


@collector_paused()
def link_pieces(
    pieces: Sequence[PieceDescription],
    catalogues: Sequence[str | Path],
    *,
    method: str = "default",
    cache_dir: Path | None = None,
    on_open: Callable[[Catalogue], object] = id,
) -> list[Link]:
    """Return, for each catalogue and piece, the accepted link or the candidates to review.

    `on_open` is given each catalogue once it has been read.
    """
    descriptions = [list(_descriptions(piece)) for piece in pieces]
    wanted = [records[0] for records in descriptions]
    links: list[Link] = []
    for source in catalogues:
        catalogue = open_catalogue(source, wanted=wanted, cache_dir=cache_dir)
        on_open(catalogue)
        linker = make_linker(catalogue.records, method)
        found = {}
        with progress.step(f"Linking to {catalogue.name}", len(pieces)) as advance:
            for position in by_composer(wanted):
                found[position] = _first_accepted(descriptions[position], linker.link)
                advance(1)
        if method == "default":
            _add_songs(pieces, catalogue.records, found)
        links += [
            replace(link, catalogue=catalogue.name)
            for position in range(len(pieces))
            for link in found[position]
        ]
    return links


def _add_songs(
    pieces: Sequence[PieceDescription],
    records: Sequence[Record],
    found: dict[int, list[Link]],
    precision: float = PRECISION,
) -> None:
    """Give the pieces that have no title and no accepted link the song that their text names."""
    witnesses = {it.id: Witness.of(it.text, it.lyrics, it.labels, it.readings) for it in pieces}
    open_ones = {
        piece.id: position
        for position, piece in enumerate(pieces)
        if not piece.labels.get("title") and all(x.status != "accepted" for x in found[position])
    }
    for piece, link in link_by_text(witnesses, records, open_ones, precision).items():
        others = [x for x in found[open_ones[piece]] if x.target != link.target]
        found[open_ones[piece]] = [link] if link.status == "accepted" else [link, *others]


def _first_accepted(records: list[Record], link: Callable[[Record], list[Link]]) -> list[Link]:
    to_review: list[Link] = []
    for record in records:
        links = link(record)
        if any(link.status == "accepted" for link in links):
            return links
        to_review = to_review or links
    return to_review


def _descriptions(piece: PieceDescription) -> Iterator[Record]:
    """Yield the labels' account of a piece, then that of each path and text that fits with it."""
    values = {
        name: [cell_text(column, text) for column in columns for text in piece.labels[column]]
        for name, columns in usual_fields([c for c in piece.labels if piece.labels[c]]).items()
        if name not in ("id", "parent")
    }
    stated = make_record(piece.id, values)
    if not stated.composers and not stated.artists:
        in_folder = composer_of(Record(piece.id, tuple(piece.paths)))
        stated = replace(stated, composers=(in_folder,) if in_folder else ())
    first = replace(stated, titles=stated.titles or tuple(piece.paths[:1]))
    yield first
    known = describe(first, is_source=True)
    for path in piece.paths[0 if stated.titles else 1 : MAX_TEXTS]:
        other = replace(stated, titles=(path,))
        work = describe(other, is_source=True)
        if not conflicts(known, work):
            yield other
    composers = stated.composers or ((known.composer,) if known.people else ())
    for text in piece.texts[:MAX_TEXTS]:
        if text != piece.texts[0] and not may_single_out(text):
            continue
        other = replace(stated, titles=(text,), composers=composers)
        work = describe(replace(other, catalogue_numbers=(), numbers=(), keys=()), is_source=True)
        # Track names such as "Violin" or "Chorus" must not pass for titles.
        is_specific = work.codes or (work.forms and (work.numbers or work.keys) and work.people)
        is_title = is_specific or (text == piece.texts[0] and work.needs_name)
        if is_title and not conflicts(known, work):
            yield other
