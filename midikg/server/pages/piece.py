"""A piece: its page, its file, its piano roll, and the reasons for a prediction."""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.errors import ProjectError
from midikg.ontology.namespaces import PIECE
from midikg.server.descriptions import rdf_response, resource_triples, wanted_syntax
from midikg.server.pages import claims
from midikg.server.pages.listing import listing_of
from midikg.server.pages.rendering import render
from midikg.server.palette import MUTED
from midikg.server.site import site_of
from midikg.storage.collection import Collection

_SIMILAR_PIECES = 8


def _asked_for(request: Request) -> tuple[Collection, str]:
    collection, piece = site_of(request).collection(), request.path_params["piece"]
    if piece not in collection.paths:
        raise HTTPException(404, "this collection has no such piece")
    return collection, piece


def page(request: Request) -> Response:
    site, (collection, piece) = site_of(request), _asked_for(request)
    if syntax := wanted_syntax(request, or_html=True):
        return rdf_response(site, resource_triples(site, PIECE + piece), syntax)
    try:
        found = site.project.similar(PIECE + piece, _SIMILAR_PIECES)
        similar = [replace(other, piece=other.piece.removeprefix(PIECE)) for other in found]
    except ProjectError:
        similar = None
    return render(
        request,
        "piece.html",
        piece=piece,
        iri=PIECE + piece,
        record=collection.pieces[piece],
        listing=listing_of(collection),
        facts=claims.fact_claims(collection, piece),
        links=claims.link_claims(collection, piece),
        parts=claims.part_views(collection, piece),
        similar=similar,
        explained=[name for name, made in collection.manifest.models.items() if made.file],
        fields=collection.fields,
    )


def download(request: Request) -> Response:
    collection, piece = _asked_for(request)
    name = quote(PurePosixPath(collection.paths[piece][0]).name, safe="", errors="replace")
    disposition = f"attachment; filename={piece}.mid; filename*=UTF-8''{name}"
    return Response(
        collection.source(piece), 200, {"Content-Disposition": disposition}, "audio/midi"
    )


async def roll(request: Request) -> Response:
    """With `?part=`, the other parts fade."""

    def read() -> tuple[bytes, list[str]]:
        (collection, piece), only = _asked_for(request), request.query_params.get("part")
        parts = claims.part_views(collection, piece)
        return collection.source(piece), [p.role if only in (None, p.key) else MUTED for p in parts]

    data, roles = await run_in_threadpool(read)
    reply = await site_of(request).rolls.run(data, {"roles": roles})
    return Response(reply.body, reply.status, media_type=reply.media_type)


def why(request: Request) -> Response:
    collection, piece = _asked_for(request)
    field = request.query_params.get("field", "")
    explanations = site_of(request).project.explain(PIECE + piece, field)
    return render(
        request,
        "why.html",
        piece=piece,
        explanations=explanations,
        listing=listing_of(collection),
        piece_at=collection.piece_named,
    )
