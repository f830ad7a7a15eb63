"""Listening on a port until told to stop."""

import asyncio
import gc
import logging
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from midikg.errors import InputError, MidikgError, ProjectError
from midikg.ontology.namespaces import PIECE
from midikg.project.base import Where
from midikg.server.app import create_app
from midikg.server.descriptions import resource_triples
from midikg.server.guards import MOST_BODY_BYTES, is_loopback
from midikg.server.pages.piece import about_piece
from midikg.server.pages.rendering import compile_templates
from midikg.server.settings import ServerSettings
from midikg.server.site import Site
from midikg.steps.deciding import open_fields

_FOLLOW_EVERY_S = 2


def serve(folder: Where, settings: ServerSettings, announce: Callable[[str], object]) -> None:
    """Serve until Ctrl-C. `announce` is given the address once requests are answered."""
    app = create_app(folder, settings)
    site = app.state.site
    if settings.review and not is_loopback(settings.host):
        logging.getLogger("midikg").warning(
            "review has no passwords: whoever reaches %s can record decisions", settings.host
        )

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            jobs = (_follow, _audit) if settings.review else (_follow,)
            self.following = [asyncio.create_task(job(site)) for job in jobs]
            host = f"[{settings.host}]" if ":" in settings.host else settings.host
            announce(f"http://{host}:{listener.getsockname()[1]}/")

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            for task in self.following:
                task.cancel()
            await asyncio.wait(self.following)
            # Otherwise it would wait for running queries.
            await site.stop_workers()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        loop="asyncio",
        http="h11",
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=10,
        h11_max_incomplete_event_size=MOST_BODY_BYTES,
    )
    with _listen(settings) as listener, suppress(KeyboardInterrupt):
        compile_templates()
        site.served()
        _read_ahead(site)
        Server(config).run([listener])


def _read_ahead(site: Site) -> None:
    """Read what the first requests need, so that no visitor waits for it."""
    listing = site.listing()
    len(listing.people), len(listing.links_to)
    open_fields(listing.collection)
    for piece in listing.pieces[:1]:
        about_piece(listing, piece)
        listing.collection.source(piece)
        resource_triples(site, PIECE + piece)
        with suppress(ProjectError):
            site.project.similar(PIECE + piece, 1)
    # To walk millions of claims for garbage would hold up a page now and then.
    gc.unfreeze()
    gc.collect()
    gc.freeze()


async def _follow(site: Site) -> None:
    """Read ahead again once another command has changed more than the decisions."""

    def renew(pieces: object) -> object:
        if site.listing().pieces is not pieces:
            _read_ahead(site)
        return site.listing().pieces

    pieces: object = site.listing().pieces
    while True:
        await asyncio.sleep(_FOLLOW_EVERY_S)
        # The next visitor is told what is wrong.
        with suppress(MidikgError, OSError):
            pieces = await asyncio.to_thread(renew, pieces)


async def _audit(site: Site) -> None:
    while True:
        with suppress(MidikgError, OSError):
            collection = (await asyncio.to_thread(site.listing)).collection
            if await asyncio.to_thread(site.auditor.is_due, collection):
                await site.auditor.audit(site.collection)
                continue
        await asyncio.sleep(_FOLLOW_EVERY_S)


def _listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {settings.host}, port {settings.port}: "
            f"{str(error.strerror).partition(' (')[0]}; try another --port or --host"
        ) from error
    # Without this, the body of each response waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
