"""Every IRI that we mint, and the tracks and events of a piece. Some have pages of their own."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

import pyoxigraph as ox
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from midikg.kg.layers import loaded_layers
from midikg.kg.syntax import parse_lines
from midikg.ontology.layer_terms import layers_using
from midikg.ontology.namespaces import LAYER, MK, PIECE, PREFIXES, RDFS
from midikg.ontology.terms import minted
from midikg.server.descriptions import rdf_response, resource_triples, wanted_syntax
from midikg.server.listing import Listing
from midikg.server.pages.piece import asked_piece, from_file
from midikg.server.pages.rendering import render
from midikg.server.pages.subjects import own_page
from midikg.server.site import Site, site_of

_MOST_ROWS, _MOST_MENTIONS = 300, 30


@dataclass(frozen=True)
class Named:
    """Something to show, which is a link if it has an `iri`."""

    text: str
    iri: str | None = None


def resource(request: Request) -> Response:
    site = site_of(request)
    # The raw path, because a value such as "AC/DC" has a slash of its own.
    raw = request.scope["raw_path"].decode("latin-1").split("/")
    segments = [unquote(segment) for segment in raw[site.resources_path.count("/") :]]
    listing, address = site.listing(), site.public(minted(*segments))
    syntax = wanted_syntax(request, or_html=True)
    if syntax is None and (page := own_page(request, listing, address, segments)):
        return page
    if triples := resource_triples(site, address):
        if syntax:
            return rdf_response(site, triples, syntax)
        return _table(request, listing, address, triples, _mentions(site, address))
    if segments[0] == "lyrics" and segments[-1] in listing.paths:
        return RedirectResponse(f"/piece/{segments[-1]}#lyrics", 303)
    layers = layers_using(minted(*segments))
    if layers and set(layers).isdisjoint(loaded_layers(listing.collection.state)):
        # An export may have it, but only loading the layer could tell.
        return RedirectResponse(f"{site.href(LAYER + layers[0])}", 303)
    raise HTTPException(404, "nothing in this collection has that address")


async def event(request: Request) -> Response:
    """A track or an event is described from its file, so the events layer need not be loaded."""
    site, (listing, piece) = site_of(request), await run_in_threadpool(asked_piece, request)
    address = f"{PIECE}{piece}/{quote(request.path_params['name'])}"
    reply = await from_file(request, listing, piece, job="triples", subject=address)
    if reply.status != 200 or not reply.body:
        raise HTTPException(404, "this piece has no such track or event")
    triples = [quad.triple for quad in parse_lines(reply.body)]
    if syntax := wanted_syntax(request, or_html=True):
        return rdf_response(site, triples, syntax)
    owners = [PIECE + piece, address.rpartition("/")[0]]
    return _table(request, listing, address, triples, list(dict.fromkeys(owners)))


def _mentions(site: Site, address: str) -> list[str]:
    quads = site.served().store.quads_for_pattern(None, None, ox.NamedNode(address))
    subjects = (quad.subject for quad in islice(quads, _MOST_MENTIONS))
    return list(dict.fromkeys(it.value for it in subjects if isinstance(it, ox.NamedNode)))


def _table(
    request: Request, listing: Listing, address: str, triples: Sequence[Any], mentions: list[str]
) -> Response:
    base = site_of(request).base
    labels = {
        t.subject.value: t.object.value for t in triples if t.predicate.value == RDFS + "label"
    }

    def named(iri: str) -> Named:
        if (piece := iri.removeprefix(PIECE)) in listing.paths:
            return Named(listing.title(piece), iri)
        kind, *keys = map(unquote, iri.removeprefix(base).removeprefix(PIECE).split("/"))
        if kind in listing.paths:
            return Named(f"{', '.join(keys)} of {listing.title(kind)}", iri)
        if keys and keys[0] in listing.paths:
            return Named(f"A {kind} of {listing.title(keys[0])}", iri)
        short = (f"{p}:{iri.removeprefix(n)}" for p, n in PREFIXES.items() if iri.startswith(n))
        own = f"{kind.capitalize()} {'/'.join(keys)}" if iri.startswith(base) else iri
        return Named(labels.get(iri) or next(short, own), iri)

    rows = []
    for triple in (triple for triple in triples if triple.subject.value == address):
        text = triple.object.value
        if triple.predicate.value == MK + "parameters":
            rows += [(Named(name), Named(str(it))) for name, it in json.loads(text).items()]
        else:
            is_iri = isinstance(triple.object, ox.NamedNode)
            rows.append((named(triple.predicate.value), named(text) if is_iri else Named(text)))
    rows.sort(key=lambda row: (row[0].iri is None, row[0].text == "midi:hasEvent", row[0].text))
    return render(
        request,
        "resource.html",
        listing,
        iri=address,
        name=named(address).text,
        rows=rows[:_MOST_ROWS],
        more=max(0, len(rows) - _MOST_ROWS),
        mentions=list(map(named, mentions)),
    )
