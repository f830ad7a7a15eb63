"""The pages of a part, a value, a person, a version group, a record and a prediction."""

from collections import Counter
from collections.abc import Callable, Sequence

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from midikg.mappings.iris import value_iri
from midikg.mappings.versions import group_iri
from midikg.model.fields import value_key
from midikg.ontology.namespaces import PIECE
from midikg.ontology.terms import minted
from midikg.server.listing import Listing
from midikg.server.pages.piece import about_piece
from midikg.server.pages.questions import parts_of
from midikg.server.pages.rendering import render
from midikg.server.pages.selection import (
    CAPACITIES,
    FILTER,
    names_of,
    page_of,
    person_named,
    select,
    spelled,
)
from midikg.server.site import site_of
from midikg.steps.versions import known_relatives

_MOST_OFFERED = 2000


def own_page(
    request: Request, listing: Listing, address: str, segments: Sequence[str]
) -> Response | None:
    """Return the page of what an IRI names, if that is more than a table of its triples."""
    kind, *keys = segments
    page = _PAGES.get((kind, len(keys)))
    return page(request, listing, address, *keys) if page else None


def values(request: Request) -> Response:
    """List every value of a field. A form that offers them asks for JSON."""
    listing, field = site_of(request).listing(), request.query_params.get("field", "")
    counts = listing.counts.get(field, Counter()).most_common()
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse([value for value, _ in counts[:_MOST_OFFERED]])
    page = page_of(counts, request.query_params.get("page", ""))
    rows = [(value, value_iri(field, value), count) for value, count in page.items]
    heading = f"Every {field.replace('_', ' ')}"
    return render(request, "index.html", listing, heading=heading, page=page, rows=rows)


def version_groups(request: Request) -> Response:
    listing = site_of(request).listing()
    groups = sorted(listing.collection.versions.groups, key=len, reverse=True)
    page = page_of(groups, request.query_params.get("page", ""))
    rows = [(listing.title(group[0]), group_iri(group), len(group)) for group in page.items]
    return render(
        request, "index.html", listing, heading="Groups of versions", page=page, rows=rows
    )


def _part(request: Request, listing: Listing, iri: str, piece: str, key: str) -> Response | None:
    for part in parts_of(listing.collection, piece) if piece in listing.paths else ():
        if part.question.part == key:
            shown = about_piece(listing, piece)
            return render(request, "part.html", listing, iri=iri, part=part, **shown)
    return None


def _value(request: Request, listing: Listing, iri: str, field: str, key: str) -> Response | None:
    if (value := spelled(listing, field, key)) is None:
        return None
    site, is_person = site_of(request), field in CAPACITIES
    selection = select(
        site, listing, {"person": value} if is_person else {FILTER + field: "=" + value}
    )
    if not selection.pieces:
        selection = select(site, listing, {FILTER + field: "?" + value})
    return render(
        request,
        "value.html",
        listing,
        iri=iri,
        field=field,
        value=value,
        selection=selection,
        names=names_of(listing, value) if is_person else [(field, value)],
        person=person_named(listing, value) if is_person else None,
    )


def _versions(request: Request, listing: Listing, iri: str, piece: str) -> Response | None:
    site, collection = site_of(request), listing.collection
    group = collection.versions.group_of.get(piece)
    if not group or site.public(group_iri(group)) != iri:
        return None
    return render(
        request,
        "versions.html",
        listing,
        iri=iri,
        piece=group[0],
        group=group,
        relatives=known_relatives(collection, PIECE + group[0], aligned=False),
        selection=select(site, listing, {"versions": piece}),
    )


def _record(request: Request, listing: Listing, iri: str, *keys: str) -> Response | None:
    if not (links := listing.links_to.get(work := minted("row", *keys))):
        return None
    selection = select(site_of(request), listing, {"work": work})
    return render(request, "record.html", listing, iri=iri, link=links[0], selection=selection)


def _prediction(
    request: Request, listing: Listing, iri: str, piece: str, field: str, key: str
) -> Response | None:
    if piece not in listing.paths:
        return None
    shown = about_piece(listing, piece)
    for question in (it for it in shown["questions"] if it.field == field):
        for answer in (it for it in question.answers if value_key(field, it.value) == key):
            asked = {"question": question, "answer": answer}
            return render(request, "prediction.html", listing, iri=iri, **asked, **shown)
    return None


# By the first segment of the IRI, and the number of the others.
_PAGES: dict[tuple[str, int], Callable[..., Response | None]] = {
    ("part", 2): _part,
    ("value", 2): _value,
    ("row", 2): _record,
    ("versions", 1): _versions,
    ("prediction", 3): _prediction,
}
