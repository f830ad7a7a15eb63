"""The ASGI application: its routes, and how errors are told."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import unquote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from midikg.errors import BusyProjectError, MidikgError, ProjectError
from midikg.project.base import Where
from midikg.server import descriptions, endpoint
from midikg.server.guards import Guard
from midikg.server.media import HTML
from midikg.server.pages import (
    desk,
    editor,
    embedding,
    home,
    ontology,
    piece,
    resources,
    subjects,
    writing,
)
from midikg.server.pages.rendering import render
from midikg.server.settings import ServerSettings
from midikg.server.site import Site, site_of


def create_app(folder: Where, settings: ServerSettings) -> Starlette:
    """Return the application for a project folder. It follows the project as that changes."""
    site = Site(folder, settings)
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.allow_origins,
        allow_methods=["*"],
        allow_headers=["*"],
    )
    routes = [
        Route("/", home.home),
        Route("/sparql", endpoint.sparql, methods=["GET", "POST", "OPTIONS"], middleware=[cors]),
        Route("/.well-known/void", descriptions.void),
        Route("/query", editor.editor),
        Route("/query/results.{format}", editor.sheet, methods=["POST"]),
        Route("/map", embedding.page),
        Route("/map/points", embedding.points),
        Route("/map/colours", embedding.colours),
        Route("/map/names", embedding.names),
        Route("/table.{format}", home.table),
        Route("/values", subjects.values),
        Route("/versions", subjects.version_groups),
        Route("/ontology", ontology.page),
        Route("/piece/{piece}", piece.page),
        Route("/piece/{piece}/file", piece.download),
        Route("/piece/{piece}/music", piece.music),
        Route("/piece/{piece}/why", piece.why),
        Route("/piece/{piece}/{name:path}", resources.event),
        Mount("/static", StaticFiles(packages=[("midikg.server", "static")])),
    ]
    if settings.review:
        routes += [
            Route("/review", desk.desk),
            Route("/review/history", desk.history),
            Route("/review/list", desk.confirm),
            Route("/review/decide", writing.decide, methods=["POST"]),
            Route("/review/undo", writing.undo, methods=["POST"]),
        ]
    routes.append(Route(unquote(site.resources_path) + "{name:path}", resources.resource))

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        await site.stop_workers()
        site.store.close()

    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guard, site.settings)],
        exception_handlers=dict.fromkeys((HTTPException, MidikgError, ClientDisconnect), _tell),
        lifespan=lifespan,
    )
    app.state.site = site
    return app


def _tell(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        # Visitors need not learn where the project lies on this machine.
        folder = site_of(request).folder
        message = str(error).replace(str(folder), folder.name)
        if isinstance(error, BusyProjectError):
            error = HTTPException(503, message, {"Retry-After": "1"})
        else:
            error = HTTPException(409 if isinstance(error, ProjectError) else 400, message)
    if HTML in request.headers.get("accept", "") and request.url.path != "/sparql":
        page = render(request, "error.html", error=error)
        page.status_code = error.status_code
        page.headers.update(error.headers or {})
        return page
    return PlainTextResponse(error.detail, error.status_code, error.headers)
