"""Links as a project stores them, and as they stand after review."""

from collections.abc import Mapping, Sequence

from midikg.linking.formats import review_table as link_review
from midikg.linking.records import Link
from midikg.mappings.facts import Decision, Label, LinkRow, value_key

WORK_GENRE = "work_genre"
LINKED_FIELDS = (
    *("composer", "artist", "genre", WORK_GENRE),
    *("key", "casting", "movement", "instrument_class"),
)


def to_row(link: Link) -> LinkRow:
    decided = link.reason == link_review.ACCEPTED_IN_REVIEW
    return link.to_dict() | {"explanation": link.explanation, "decided": decided}


def from_row(row: LinkRow) -> Link:
    return Link.from_dict({k: v for k, v in row.items() if k not in ("explanation", "decided")})


def link_decisions(decisions: Sequence[Decision]) -> list[link_review.Decision]:
    return [
        link_review.Decision(d.piece, d.value, d.verdict == "accepted", d.link["relation"])
        for d in decisions
        if d.link
    ]


def standing_links(
    found: Mapping[tuple[str, str], LinkRow], decisions: Sequence[Decision]
) -> list[LinkRow]:
    verdicts = link_decisions(decisions)
    reviewed = {verdict.source for verdict in verdicts}
    links = [from_row(row) for (piece, _), row in found.items() if piece in reviewed]
    return [
        *(row for (piece, _), row in found.items() if piece not in reviewed),
        *map(to_row, link_review.apply_decisions(links, verdicts)),
    ]


def apart_from_own_genres(links: list[LinkRow], labels: Sequence[Label]) -> list[LinkRow]:
    """File the links' genres (sonata) elsewhere if the tables use another taxonomy (rock)."""
    own = {value_key(value) for x in labels if x.field == "genre" for value in x.values}
    brought = {value_key(value) for link in links for value in link["facts"].get("genre", ())}
    if not own or own & brought:
        return links
    return [
        link | {"facts": {WORK_GENRE if f == "genre" else f: v for f, v in link["facts"].items()}}
        for link in links
    ]
