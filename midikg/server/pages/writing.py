"""The only two requests that write."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from midikg.errors import InputError
from midikg.model.claims import PieceId
from midikg.model.decisions import with_decisions
from midikg.model.fields import LINK
from midikg.ontology.namespaces import PIECE
from midikg.server.batches import batches_of
from midikg.server.guards import Parameters, as_parameters, trusted_form
from midikg.server.listing import Listing
from midikg.server.pages.selection import select
from midikg.server.site import Site, site_of
from midikg.server.words import Query
from midikg.storage.label_rows import split_cell

_MOST_VALUES = 20
_LONGEST_BATCH = 40


async def decide(request: Request) -> Response:
    """Decide on a `piece`, with its `versions` if that is set, or on the pieces of a `list`.

    A `value` was shown on the page. What is `typed` may be several, or the name of a work.
    """
    form = await trusted_form(request)
    batch, field = form.get("batch", ""), form.get("field", "")
    if "seen" not in form:
        raise HTTPException(400, "a decision must name the state that was `seen`")
    if batch and not (batch.isascii() and batch.isalnum() and len(batch) <= _LONGEST_BATCH):
        raise HTTPException(400, f"a batch is named by up to {_LONGEST_BATCH} letters and digits")

    def write(site: Site) -> str:
        listing = site.listing()
        # Once it is saved, a list may well have other pieces, or none.
        if batch in batches_of(listing.collection):
            return batch
        pieces = _pieces(site, listing, form)
        return site.project.decide(
            [PIECE + piece for piece in pieces],
            field,
            _values(listing, pieces, form),
            cast(Any, form.get("verdict", "")),
            part=form.get("part", ""),
            others=cast(Any, form.get("others") or None),
            seen=form["seen"],
            batch=batch,
        ).id

    return await _write(request, form, write)


async def undo(request: Request) -> Response:
    form = await trusted_form(request)

    def write(site: Site) -> str:
        decision, own_name = form.get("decision", ""), form.get("batch", "")
        # A page that has missed the answer asks again.
        if not own_name or own_name not in site.undone:
            site.project.undo(decision)
            site.undone.add(own_name)
        return decision

    return await _write(request, form, write)


def _pieces(site: Site, listing: Listing, form: Parameters) -> Sequence[PieceId]:
    if "list" in form:
        return select(site, listing, as_parameters(form["list"].encode())).pieces
    # The project would also take a path, and look for it on this machine's disk.
    if (piece := form.get("piece", "")) not in listing.paths:
        raise InputError("this collection has no such piece")
    return (
        listing.collection.versions.group_of.get(piece, [piece]) if "versions" in form else [piece]
    )


def _values(listing: Listing, pieces: Sequence[PieceId], form: Parameters) -> list[str]:
    if "typed" not in form:
        return form.getlist("value")
    field, typed = form.get("field", ""), form["typed"].strip()
    values = [_work_named(listing, pieces, typed)] if field == LINK else split_cell(field, typed)
    if not 0 < len(values) <= _MOST_VALUES:
        raise InputError(f"give from 1 to {_MOST_VALUES} values, separated by |")
    return values


def _work_named(listing: Listing, pieces: Sequence[PieceId], typed: str) -> str:
    facts, query = listing.collection.facts_about(pieces), Query(typed)
    links = [link for link, _ in with_decisions(facts.found_links, facts.decisions)]
    works = {link.target for link in links if typed in (link.target, link.target_label)}
    works = works or {link.target for link in links if query.fits(link.target_label)}
    if len(works) != 1:
        raise InputError(
            f"“{typed}” names {len(works) or 'none'} of the works that the catalogues offer for "
            "this piece; if none is right, reject them, and state the title and the composer"
        )
    return works.pop()


async def _write(request: Request, form: Parameters, write: Callable[[Site], str]) -> Response:
    site = site_of(request)
    async with site.writing:
        decision = await run_in_threadpool(write, site)
        await run_in_threadpool(site.listing)
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse({"decision": decision})
    piece = form.get("piece", "")
    return RedirectResponse(f"/piece/{piece}" if piece.isalnum() else "/review/history", 303)
