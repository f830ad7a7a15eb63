"""The review desk, the history of decisions, and the page that confirms one on a whole list."""

from bisect import bisect_right
from collections import Counter
from contextlib import suppress
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.model.claims import PieceId
from midikg.model.fields import ROLE
from midikg.server.batches import batches_of
from midikg.server.listing import AUDIT, MISSING, SUGGESTED
from midikg.server.pages.piece import about_piece
from midikg.server.pages.rendering import render
from midikg.server.pages.selection import page_of, select
from midikg.server.site import site_of
from midikg.server.words import Query
from midikg.steps.deciding import state_of

Place = tuple[float, PieceId]


def desk(request: Request) -> Response:
    """Show a `piece`, or the first `after` a place in the queue.

    `field` narrows the queue to one field, to the audit, or if it is empty, to links.
    """
    site, asked = site_of(request), request.query_params
    listing, only = site.listing(), asked.get("field")
    queue, piece = listing.queue(only), asked.get("piece")
    place = _place(asked.get("after", ""))
    ahead = bisect_right(queue, place) if place else 0
    if piece is None and ahead < len(queue):
        place, piece, ahead = queue[ahead], queue[ahead][1], ahead + 1
    if piece is not None and piece not in listing.paths:
        raise HTTPException(404, "this collection has no such piece")
    kept = {} if only is None else {"field": only}
    onward = kept | ({"after": f"{place[0]!r}_{place[1]}"} if place else {})
    kinds = {field: len(uses) for field, uses in listing.uses.items() if uses or field == only}
    return render(
        request,
        "review.html" if piece else "review_done.html",
        listing,
        only=only,
        kinds=dict(
            sorted(kinds.items(), key=lambda kind: (kind[0] == ROLE, kind[0] == AUDIT, kind))
        ),
        is_auditing=site.auditor.is_due(listing.collection),
        audit=AUDIT,
        waiting=len(listing.queue(None)),
        doubted=[field for field, uses in listing.uses.items() if piece in uses and field != ROLE],
        passed=ahead,
        queued=len(queue),
        start="/review?" + urlencode(kept),
        onward="/review?" + urlencode(onward),
        here="/review?" + urlencode(onward | ({"piece": piece} if piece else {})),
        **(about_piece(listing, piece) if piece else {}),
    )


def _place(text: str) -> Place | None:
    use, _, piece = text.partition("_")
    with suppress(ValueError):
        return float(use), piece
    return None


def history(request: Request) -> Response:
    listing, typed = site_of(request).listing(), request.query_params.get("q", "")
    batches = list(batches_of(listing.collection).values())
    if typed:
        query, decided = Query(typed), list(listing.collection.decision_log_by_piece)
        pieces = set(query.ranked(decided, listing.words))
        batches = [
            it
            for it in batches
            if not pieces.isdisjoint(it.pieces) or query.fits(" ".join(it.values + it.replaced))
        ]
    page = page_of(batches, request.query_params.get("page", ""))
    return render(request, "history.html", listing, page=page, typed=typed)


def confirm(request: Request) -> Response:
    """Say what a decision on a whole list would do, and ask."""
    site, asked = site_of(request), request.query_params
    listing, field = site.listing(), asked.get("field", "")
    selection = select(site, listing, asked)
    cells = [listing.cell(field, piece) for piece in selection.pieces]
    return render(
        request,
        "confirm.html",
        listing,
        selection=selection,
        field=field,
        value=asked.get("value", "").strip(),
        verdict=asked.get("verdict", "accepted"),
        held=Counter(v for it in cells if it.standing != SUGGESTED for v in it.values),
        suggested=Counter(v for it in cells if it.standing == SUGGESTED for v in it.values),
        empty=sum(it.standing == MISSING for it in cells),
        seen=state_of(listing.collection, selection.pieces),
    )
