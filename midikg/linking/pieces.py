"""Linking the pieces of a collection: from labels, file names and embedded text to facts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from midikg import progress
from midikg.io.memory import collector_paused
from midikg.linking.by_text import Witness, link_by_text
from midikg.linking.catalogues.field_mapping import cell_text, make_record, usual_fields
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.match.compare import conflicts
from midikg.linking.match.comparison import WORTH_A_LOOK
from midikg.linking.match.describe import Account, Music, composer_of, describe
from midikg.linking.match.linker import (
    Matcher,
    by_composer,
    check_settings,
    is_settled,
    make_linker,
)
from midikg.linking.records import Catalogue, Record
from midikg.model.links import Link
from midikg.model.options import PRECISION
from midikg.model.texts import TextReading
from midikg.text.keys import parse_key
from midikg.text.patterns import without_ending
from midikg.text.people import compare_names
from midikg.text.titles import parse_title


@dataclass(frozen=True, slots=True)
class PieceDescription:
    """What is known of a piece. `labels` are keyed by their columns' cleaned names.

    `readings` holds what was read from its text or path: for `title`, `composer`, `artist` and
    `creator`, pairs of a value and the probability that it is right. Labels take precedence.
    Its `text` and `lyrics` are searched for the titles of songs.
    `key`, `seconds` and `instruments` describe its notes, in words such as "Bb minor" and "Cello".
    """

    id: str
    paths: Sequence[str] = ()
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    texts: Sequence[str] = ()
    readings: Mapping[str, Sequence[tuple[str, float]]] = field(default_factory=dict)
    text: TextReading = field(default_factory=TextReading)
    lyrics: str = ""
    key: str = ""
    seconds: float = 0.0
    instruments: Sequence[str] = ()


@collector_paused()
def link_pieces(
    pieces: Sequence[PieceDescription],
    catalogues: Sequence[str | Path],
    *,
    method: str = "default",
    precision: float = PRECISION,
    cache_dir: Path | None = None,
    on_open: Callable[[Catalogue], object] = id,
) -> list[Link]:
    """Return, for each catalogue and piece, the accepted link or the candidates to review.

    `on_open` is given each catalogue once it has been read.
    """
    check_settings(method, precision)
    accounts = [list(_accounts(piece)) for piece in pieces]
    firsts = [each[0].record for each in accounts]
    wanted = [it.record for each in accounts for it in each if it is each[0] or 0.5 < it.trust < 1]
    links: list[Link] = []
    for source in catalogues:
        catalogue = open_catalogue(source, wanted=wanted, cache_dir=cache_dir)
        on_open(catalogue)
        linker = make_linker(catalogue.records, method, precision)
        found = {}
        with progress.step(f"Linking to {catalogue.name}", len(pieces)) as advance:
            for position in by_composer(firsts):
                found[position] = _first_accepted(pieces[position], accounts[position], linker)
                advance(1)
        if method == "default":
            _add_songs(pieces, catalogue.records, found, precision)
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
    precision: float,
) -> None:
    """Give the pieces that have no title and no accepted link the song that their text names."""
    witnesses = {it.id: Witness.of(it.text, it.lyrics, it.labels, it.readings) for it in pieces}
    open_ones = {
        piece.id: position
        for position, piece in enumerate(pieces)
        if not piece.labels.get("title") and not is_settled(found[position])
    }
    for piece, link in link_by_text(witnesses, records, open_ones, precision).items():
        others = [x for x in found[open_ones[piece]] if x.target != link.target]
        found[open_ones[piece]] = [link] if link.status == "accepted" else [link, *others]


def _first_accepted(
    piece: PieceDescription, accounts: list[Account], linker: Matcher
) -> list[Link]:
    """Return the first account's accepted links, or else the likeliest candidates of any."""
    to_review: list[Link] = []
    for account in accounts:
        links = linker.link(account)
        if not composer_of(account.record):
            checked = (_checked(link, piece) for link in links)
            links = [it for it in checked if it.status == "accepted" or it.score >= WORTH_A_LOOK]
        if is_settled(links):
            return links
        if links and (not to_review or links[0].score > to_review[0].score):
            to_review = links
    return to_review


def _checked(link: Link, piece: PieceDescription) -> Link:
    """A link made without the composer is in doubt if the piece's text names another."""
    named = {name: trust for name, trust in piece.readings.get("composer", ()) if trust > 0.5}
    linked = link.facts.get("composer", ())
    if {compare_names(one, other) for one in named for other in linked} != {"differ"}:
        return link
    reason = f"the piece's text names {next(iter(named))} as the composer"
    score = round(link.score * (1 - max(named.values())), 4)
    return replace(link, status="review", score=score, reason=reason)


def _accounts(piece: PieceDescription) -> Iterator[Account]:
    """Yield the labels' account of a piece, then those of its paths and text that fit with it."""
    # The ending tells the parsers that a title is a path, and some files have another or none.
    piece = replace(piece, paths=[f"{without_ending(path)}.mid" for path in piece.paths])
    music = Music(parse_key(piece.key), piece.seconds, tuple(piece.instruments))
    stated = _stated(piece)
    first = replace(stated, titles=stated.titles or tuple(piece.paths[:1]))
    yield Account(first, music)
    seen, known = {first}, None
    for record, trust in _other_records(piece, stated, first):
        if record not in seen:
            seen.add(record)
            known = known or describe(first, is_source=True)
            own = replace(record, catalogue_numbers=(), numbers=(), keys=())
            other = describe(own, is_source=True)
            if known.movement_number and other.movement is None:  # "mov2.mid" holds a whole's title
                record = replace(record, movement=f"{known.movement_number}.")
            if not conflicts(known, other):
                yield Account(record, music, trust)


def _stated(piece: PieceDescription) -> Record:
    values = {
        name: [cell_text(column, text) for column in columns for text in piece.labels[column]]
        for name, columns in usual_fields([c for c in piece.labels if piece.labels[c]]).items()
        if name not in ("id", "parent")
    }
    stated = make_record(piece.id, values)
    if stated.composers or stated.artists:
        return stated
    in_folder = composer_of(Record(piece.id, tuple(piece.paths)))
    return replace(stated, composers=(in_folder,)) if in_folder else stated


def _other_records(
    piece: PieceDescription, stated: Record, first: Record
) -> Iterator[tuple[Record, float]]:
    """Pair each title with each person. A record is as trustworthy as the weaker of the two."""
    titles = [(title, 1.0) for title in (*first.titles[:1], *piece.paths)]
    titles += [(text, 1.0) for text in piece.texts if _singles_out(text)]
    titles += piece.readings.get("title", ())
    people = [(stated, 1.0)]
    if not stated.composers and not stated.artists:
        readings = piece.readings
        for name, trust in (*readings.get("composer", ()), *readings.get("creator", ())):
            people.append((replace(stated, composers=(name,)), trust))
        for name, trust in (*readings.get("artist", ()), *readings.get("creator", ())):
            people.append((replace(stated, artists=(name,)), trust))
    for title, title_trust in titles:
        for record, trust in people:
            if min(title_trust, trust) > WORTH_A_LOOK:
                yield replace(record, titles=(title,)), min(title_trust, trust)


@lru_cache(maxsize=1 << 14)
def _singles_out(text: str) -> bool:
    """Track names such as "Violin", "Chorus 2" or "B 1" must not pass for titles."""
    if not any(map(str.isdigit, text)):
        return False
    title = parse_title(text)
    is_coded = any(len(code.prefix) > 1 or title.forms or code.number > 99 for code in title.codes)
    return is_coded or bool(title.forms and title.number and not title.bare)
