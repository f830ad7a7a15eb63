"""What all requests share: the project, its workers, and where its IRIs lie on this server."""

import asyncio
import secrets
from pathlib import Path
from urllib.parse import urlsplit

from starlette.requests import Request

from midikg.io.workers import core_count
from midikg.kg.export import checked_base
from midikg.ontology.namespaces import BASE, PIECE
from midikg.project import Project
from midikg.project.base import Where
from midikg.server.public_store import PublicStore, Served
from midikg.server.settings import Settings
from midikg.server.workers.pool import Pool
from midikg.storage.collection import Collection


class Site:
    def __init__(self, folder: Where, settings: Settings) -> None:
        self.settings, self.base = settings, checked_base(settings.base)
        self.folder = Path(folder).absolute()
        self.title = Path(folder).resolve().name.removesuffix(".kg")
        self.project = Project(folder)
        self.collection()
        # A project of its own, so that pages keep their tables while a decision is written.
        self.writer, self.writing = Project(folder), asyncio.Lock()
        self.token = secrets.token_urlsafe()
        self.store = PublicStore(self.base)
        # More workers than cores, so that a runaway query or two leave room for the others.
        self.queries = Pool(
            "query",
            size=core_count() + 2,
            timeout_s=settings.timeout_s,
            memory_mb=settings.memory_mb,
        )
        self.sheets = Pool("sheet", size=1, timeout_s=120, memory_mb=settings.memory_mb)
        self.rolls = Pool("roll", size=2, timeout_s=120, memory_mb=4096)
        self.layouts = Pool("layout", size=1, timeout_s=600, memory_mb=4096)
        self.maps: dict[str, asyncio.Task[bytes]] = {}
        public = urlsplit(self.base)
        resolves = settings.base and public.scheme in ("http", "https") and self.base[-1] == "/"
        self.resources_path = public.path if resolves else "/id/"

    def collection(self) -> Collection:
        return self.project.collection(analysed=True)

    def served(self) -> Served:
        return self.store.of(self.project.collection(analysed=True, indexed=True).state)

    def public(self, address: str) -> str:
        """Return one of our IRIs as this server publishes it."""
        return self.base + address.removeprefix(BASE) if address.startswith(BASE) else address

    def href(self, address: str) -> str | None:
        """Return where a link to an IRI leads: a page here, the web, or nowhere."""
        address = self.public(address)
        if address.startswith(PIECE) and "/" not in address.removeprefix(PIECE):
            return "/piece/" + address.removeprefix(PIECE)
        if address.startswith(self.base):
            return self.resources_path + address.removeprefix(self.base).lstrip("/")
        return address if address.lower().startswith(("http://", "https://")) else None

    async def stop_workers(self) -> None:
        for pool in (self.queries, self.sheets, self.rolls, self.layouts):
            await pool.close()


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
