"""The home page: what the collection holds, how complete it is, and search."""

from starlette.requests import Request
from starlette.responses import Response

from midikg.server.pages.listing import SOURCES, listing_of, page_of
from midikg.server.pages.rendering import render
from midikg.server.site import site_of

_FILTER = "f."


def home(request: Request) -> Response:
    site, asked = site_of(request), request.query_params
    collection = site.collection()
    listing, text = listing_of(collection), asked.get("q", "")
    filters = {
        name.removeprefix(_FILTER): wanted
        for name, wanted in asked.items()
        if name.startswith(_FILTER) and wanted
    }
    info = site.project.info()
    return render(
        request,
        "home.html",
        info=info,
        listing=listing,
        records=collection.pieces,
        page=page_of(listing.find(text, filters), asked.get("page", "")),
        text=text,
        filters=filters,
        sources=SOURCES,
    )
