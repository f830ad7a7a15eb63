"""What all requests share: the project, its workers, and where its IRIs lie on this server."""

import asyncio
import secrets
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import Request

from midikg.io.workers import core_count
from midikg.kg.dataset import checked_base, titled
from midikg.model.digests import digest
from midikg.ontology.namespaces import BASE, MIDI, MK, PIECE
from midikg.project import Project
from midikg.project.base import Where
from midikg.server.auditor import Auditor
from midikg.server.listing import Listing
from midikg.server.public_store import PublicStore, Served
from midikg.server.settings import ServerSettings
from midikg.server.workers.pool import Pool
from midikg.storage.collection import Collection


class Site:
    def __init__(self, folder: Where, settings: ServerSettings) -> None:
        self.folder = Path(folder).absolute()
        # A page keeps a decision that finds the project busy, and sends it again.
        self.project = Project(folder, patience_s=0.2)
        if settings.base is None:
            settings = replace(settings, base=self.collection().manifest.dataset.base or None)
        self.settings, self.base = settings, checked_base(settings.base)
        self.collection()
        self.writing, self.undone = asyncio.Lock(), set[str]()
        self.auditor = Auditor(self.folder)
        self._listing: Listing | None = None
        self._revising, self._indexing = threading.Lock(), threading.Lock()
        # A browser keeps unsaved decisions under this name, as one port may serve many projects.
        self.key = digest(str(self.folder.resolve()))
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
        self.scores = Pool("score", size=2, timeout_s=120, memory_mb=4096)
        self.layouts = Pool("layout", size=1, timeout_s=600, memory_mb=4096)
        self.maps: dict[str, Any] = {}
        public = urlsplit(self.base)
        resolves = settings.base and public.scheme in ("http", "https") and self.base[-1] == "/"
        self.resources_path = public.path if resolves else "/id/"
        terms = {MK: "/ontology#mk:", MIDI: "/ontology#midi:"}
        self.pages = {PIECE: "/piece/", **terms, self.base: self.resources_path}

    @property
    def title(self) -> str:
        return titled(self.project.collection().state).title

    def collection(self) -> Collection:
        return self.project.collection(analysed=True)

    def listing(self) -> Listing:
        with self._revising:
            collection, findings, held = self.collection(), self.auditor.findings, self._listing
            if held is None or held.collection is not collection or held.findings is not findings:
                held = self._listing = (held.revised if held else Listing)(collection, findings)
            return held

    def served(self) -> Served:
        with self._indexing:
            return self.store.of(self.project.collection(analysed=True, indexed=True).state)

    def public(self, address: str) -> str:
        """Return one of our IRIs as this server publishes it."""
        return self.base + address.removeprefix(BASE) if address.startswith(BASE) else address

    def href(self, address: str) -> str | None:
        """Return where a link to an IRI leads: a page here, the web, or nowhere."""
        address = self.public(address)
        for start, path in self.pages.items():
            if address.startswith(start):
                return path + address.removeprefix(start).lstrip("/")
        return address if address.lower().startswith(("http://", "https://")) else None

    async def stop_workers(self) -> None:
        for pool in (self.queries, self.sheets, self.scores, self.layouts):
            await pool.close()


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
