"""The map: every piece as a point, near those with similar vectors."""

import asyncio

import numpy as np
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from midikg.model.digests import digest
from midikg.server.pages.listing import listing_of
from midikg.server.pages.rendering import render
from midikg.server.site import Site, site_of
from midikg.steps.embedding import vectors
from midikg.storage.collection import Collection


def page(request: Request) -> Response:
    collection = site_of(request).collection()
    embedded = bool(collection.paths) and collection.manifest.embedding is not None
    return render(request, "map.html", fields=listing_of(collection).fields, embedded=embedded)


async def points(request: Request) -> Response:
    """Answer with a row for each piece: its hash, x, y, title, and its source and values."""
    site, field = site_of(request), request.query_params.get("field", "")
    collection = await run_in_threadpool(site.collection)
    stamp = digest(collection.manifest.embedding, collection.manifest.files)
    if stamp not in site.maps:
        site.maps = {stamp: asyncio.create_task(_lay_out(site, collection))}
    try:
        # The layout goes on if this visitor leaves, and the next one finds it done.
        places = await asyncio.shield(site.maps[stamp])
    except Exception:
        site.maps.pop(stamp, None)
        raise
    return await run_in_threadpool(_rows, collection, places, field)


async def _lay_out(site: Site, collection: Collection) -> bytes:
    values = (await run_in_threadpool(vectors, collection)).values.astype(np.float32)
    return (await site.layouts.run(values.tobytes(), {"dimensions": values.shape[1]})).body


def _rows(collection: Collection, places: bytes, field: str) -> Response:
    listing = listing_of(collection)
    pairs = np.frombuffer(places, np.float32).reshape(-1, 2).astype(float).round(4).tolist()
    return JSONResponse(
        [
            (piece, *pair, listing.title(piece), *listing.cell(field, piece))
            for piece, pair in zip(collection.paths, pairs, strict=True)
        ]
    )
