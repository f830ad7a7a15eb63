"""The map: every piece as a point, near those with similar vectors."""

import asyncio
from collections import Counter
from dataclasses import dataclass

import msgspec
import numpy as np
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.io.arrays import Array
from midikg.model.digests import digest
from midikg.server.listing import SUGGESTED, Listing
from midikg.server.pages.rendering import render
from midikg.server.site import Site, site_of
from midikg.steps.similar import held_vectors
from midikg.storage.collection import Collection

GRID = 10_000
_SKETCH_SAMPLE, _MOST_NAMED = 2000, 60


@dataclass(frozen=True)
class Layout:
    """The `sketch` is shown until the worker has the `places`."""

    sketch: Array
    places: asyncio.Task[Array]


def page(request: Request) -> Response:
    listing = site_of(request).listing()
    embedded = bool(listing.paths) and listing.collection.manifest.embedding is not None
    return render(request, "map.html", listing, embedded=embedded)


def _stamp(collection: Collection) -> str:
    return digest(collection.manifest.embedding, collection.manifest.files)


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


async def points(request: Request) -> Response:
    """Answer with x and y for each piece, in the order of their hashes."""
    site = site_of(request)
    collection = await run_in_threadpool(site.collection)
    if (stamp := _stamp(collection)) not in site.maps:
        values = np.asarray((await run_in_threadpool(held_vectors, collection)).values, np.float32)
        sketch = await run_in_threadpool(_sketch, values)
        if stamp not in site.maps:
            site.maps = {stamp: Layout(sketch, asyncio.create_task(_lay_out(site, values)))}
    layout = site.maps[stamp]
    if (is_final := layout.places.done()) and layout.places.exception():
        del site.maps[stamp]
    x, y = np.rint((layout.places.result() if is_final else layout.sketch).T * GRID).astype(int)
    return _json({"stamp": stamp, "x": x.tolist(), "y": y.tolist(), "final": is_final})


def _sketch(values: Array) -> Array:
    """Return the first two principal components of a sample, within the unit square."""
    sample = values[:: len(values) // _SKETCH_SAMPLE + 1]
    sample = sample - sample.mean(axis=0)
    axes = np.linalg.eigh(sample.T @ sample)[1]
    flat = values @ axes[:, [-1, -min(2, len(axes))]]
    return np.asarray((flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), 1e-9))


async def _lay_out(site: Site, values: Array) -> Array:
    # The visitor who asked gets the sketch before the vectors are copied.
    await asyncio.sleep(0.2)
    reply = await site.layouts.run(values.tobytes(), {"dimensions": values.shape[1]})
    return np.frombuffer(reply.body, np.float32).reshape(-1, 2)


def _listing(request: Request) -> Listing:
    listing = site_of(request).listing()
    if request.query_params.get("stamp") != _stamp(listing.collection):
        raise HTTPException(409, "the collection has changed; reload the map")
    return listing


def colours(request: Request) -> Response:
    """Answer with a field's values, the commonest first, and the points that have each."""
    listing, field = _listing(request), request.query_params.get("field", "")
    cells, guessed = listing.cells.get(field, {}), []
    counts = listing.counts.get(field, Counter[str]())
    rows: dict[str, list[int]] = {it: [] for it in sorted(counts, key=lambda it: (-counts[it], it))}
    for row, cell in enumerate(map(cells.get, listing.paths)):
        if cell and cell.standing != SUGGESTED:
            for value in cell.values:
                rows[value].append(row)
            if cell.standing not in ("stated", "linked"):
                guessed.append(row)
    return _json({"values": list(rows.items()), "guessed": guessed})


def names(request: Request) -> Response:
    """Answer with the hash and the title of each `row` of the points."""
    listing, asked = _listing(request), request.query_params.getlist("row")[:_MOST_NAMED]
    pieces = list(listing.paths)
    rows = [int(row[:9]) for row in asked if row.isdecimal() and int(row[:9]) < len(pieces)]
    return _json([(pieces[row], listing.title(pieces[row])) for row in rows])
