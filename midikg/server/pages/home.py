"""The home page, with search and how complete each field is; and any list as a table."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.errors import InputError
from midikg.project.searching import SEARCHES
from midikg.server.media import TABLE_TYPES, attachment, table_bytes
from midikg.server.pages.rendering import render
from midikg.server.pages.selection import Selection, select
from midikg.server.site import site_of
from midikg.steps.table import piece_table


def home(request: Request) -> Response:
    site = site_of(request)
    listing, problem = site.listing(), None
    try:
        selection = select(site, listing, request.query_params)
    except InputError as error:
        selection, problem = Selection.named(listing, request.query_params), str(error)
    manifest = listing.collection.manifest
    return render(
        request,
        "home.html",
        listing,
        info=manifest.info or site.project.info(),
        is_behind=manifest.index.behind,
        selection=selection,
        problem=problem,
        searches=list(SEARCHES),
    )


def table(request: Request) -> Response:
    site, suffix = site_of(request), "." + request.path_params["format"]
    if suffix not in TABLE_TYPES:
        raise HTTPException(404, f"a table can be had as {', '.join(TABLE_TYPES)}")
    listing = site.listing()
    found = piece_table(listing.collection, select(site, listing, request.query_params).pieces)
    body = table_bytes(found.columns, found.rows, suffix)
    return Response(body, 200, attachment(site.title + suffix), TABLE_TYPES[suffix])
