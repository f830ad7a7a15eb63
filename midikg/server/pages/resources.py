"""Every IRI that we mint: parts and values have pages of their own, the rest a table."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import pyoxigraph as ox
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.model.fields import value_key
from midikg.ontology.namespaces import PREFIXES, RDFS
from midikg.ontology.terms import minted
from midikg.server.descriptions import rdf_response, resource_triples, wanted_syntax
from midikg.server.pages.claims import part_views
from midikg.server.pages.listing import SOURCES, listing_of, page_of
from midikg.server.pages.rendering import render
from midikg.server.site import site_of


def resource(request: Request) -> Response:
    site = site_of(request)
    # The raw path, because a value such as "AC/DC" has a slash of its own.
    raw = request.scope["raw_path"].decode("latin-1").split("/")
    segments = [unquote(segment) for segment in raw[site.resources_path.count("/") :]]
    address = site.public(minted(*segments))
    syntax = wanted_syntax(request, or_html=True)
    if syntax is None and len(segments) == 3 and (page := _own_page(request, address, *segments)):
        return page
    if not (triples := resource_triples(site, address)):
        raise HTTPException(404, "nothing in this collection has that address")
    return rdf_response(site, triples, syntax) if syntax else _table(request, address, triples)


def _own_page(request: Request, address: str, kind: str, owner: str, key: str) -> Response | None:
    collection = site_of(request).collection()
    listing = listing_of(collection)
    shared = {"iri": address, "listing": listing, "records": collection.pieces}
    if kind == "part" and owner in collection.paths:
        for part in part_views(collection, owner):
            if part.key == key:
                return render(request, "part.html", piece=owner, part=part, **shared)
    if kind == "value":
        for value in listing.counts.get(owner, ()):
            if value_key(owner, value) == key:
                pieces = listing.find("", {owner: f"={value}"})
                found = Counter(listing.cell(owner, piece).source for piece in pieces)
                return render(
                    request,
                    "value.html",
                    field=owner,
                    value=value,
                    shares={source: found[source] for source in SOURCES if found[source]},
                    page=page_of(pieces, request.query_params.get("page", "")),
                    **shared,
                )
    return None


def _table(request: Request, address: str, triples: Sequence[Any]) -> Response:
    labels = {
        t.subject.value: t.object.value for t in triples if t.predicate.value == RDFS + "label"
    }

    def name(iri: str) -> str:
        short = (f"{p}:{iri.removeprefix(n)}" for p, n in PREFIXES.items() if iri.startswith(n))
        return labels.get(iri) or next(short, iri.removeprefix(site_of(request).base))

    rows = [
        (name(t.predicate.value), name(t.object.value), t.object.value)
        if isinstance(t.object, ox.NamedNode)
        else (name(t.predicate.value), t.object.value, None)
        for t in triples
        if t.subject.value == address
    ]
    rows.sort(key=lambda row: row[:2])
    return render(request, "resource.html", iri=address, name=name(address), rows=rows)
