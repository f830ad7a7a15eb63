"""The review desk, and the only two requests that write."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import cast

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from midikg.model.decisions import Verdict
from midikg.model.fields import LINK
from midikg.ontology.namespaces import PIECE
from midikg.project import Project
from midikg.server.guards import trusted_form
from midikg.server.pages.listing import listing_of, whole_number
from midikg.server.pages.rendering import render
from midikg.server.site import site_of
from midikg.steps.review import all_links, review_queue
from midikg.storage.label_rows import split_cell

_ITEMS_AT_ONCE = 30
_LATEST_DECISIONS = 10
_MOST_VALUES = 20


def desk(request: Request) -> Response:
    """`?field=` narrows the queue to one field, or if it is empty, to links. `?skip=` pages it."""
    site, only = site_of(request), request.query_params.get("field")
    collection = site.collection()
    queue = [replace(it, piece=it.piece.removeprefix(PIECE)) for it in review_queue(collection)]
    chosen = [item for item in queue if only in (None, item.field)]
    skip = whole_number(request.query_params.get("skip", ""))
    skip = skip if skip < len(chosen) else 0
    items = chosen[skip : skip + _ITEMS_AT_ONCE]
    return render(
        request,
        "review.html",
        items=items,
        waiting=len(chosen),
        skip=skip,
        only=only,
        kinds=sorted(Counter(item.field for item in queue).items()),
        brings={
            (item.piece, item.value): [
                (c.field, c.value) for c in all_links(collection)[item.piece, item.value].claims()
            ]
            for item in items
            if item.field == LINK
        },
        listing=listing_of(collection),
        explained=[name for name, made in collection.manifest.models.items() if made.file],
        latest=[d for d in collection.decisions if d.verdict][::-1][:_LATEST_DECISIONS],
    )


async def decide(request: Request) -> Response:
    form = await trusted_form(request)
    piece, field, typed = (form.get(name, "") for name in ("piece", "field", "value"))
    verdict = cast(Verdict, form.get("verdict", ""))
    values = [typed] if field == LINK else split_cell(field, typed)
    if not 0 < len(values) <= _MOST_VALUES:
        raise HTTPException(400, f"give from 1 to {_MOST_VALUES} values, separated by |")
    # The project would also take a path, and look for it on this machine's disk.
    if not piece.isalnum():
        raise HTTPException(400, "name the piece by its MD5")
    return await _write(
        request,
        form.get("back", ""),
        lambda project: [project.decide(PIECE + piece, field, values, verdict).id],
    )


async def undo(request: Request) -> Response:
    form = await trusted_form(request)

    def take_back(project: Project) -> list[str]:
        for decision in dict.fromkeys(form.getlist("decision")):
            project.undo(decision)
        return []

    return await _write(request, form.get("back", ""), take_back)


async def _write(request: Request, back: str, change: Callable[[Project], list[str]]) -> Response:
    site = site_of(request)
    async with site.writing:
        decisions = await run_in_threadpool(change, site.writer)
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse({"decisions": decisions})
    return RedirectResponse(f"/piece/{back}" if back.isalnum() else "/review", 303)
