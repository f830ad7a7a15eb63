"""MusicBrainz JSON dumps of works, releases or recordings, streamed."""

import gzip
import json
import logging
import lzma
import re
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from midikg import progress
from midikg.errors import InputError, LimitError
from midikg.io.archives import DAMAGE
from midikg.linking.catalogues.opening import Source
from midikg.linking.catalogues.remote import musicbrainz_json as entities
from midikg.linking.catalogues.remote.musicbrainz_json import Entity
from midikg.linking.catalogues.remote.wanted import Wanted
from midikg.linking.records import Catalogue, Record

MAX_LINE_BYTES = 2**27
# Of a larger dump, only the entries that may match are kept in memory.
MAX_BYTES_KEPT_WHOLE = 2**23
_MEMBERS = ("mbdump/work", "mbdump/release", "mbdump/recording")
_NAME = re.compile(
    r"(\.tar(\.\w+)?|\.(jsonl|ndjson)(\.gz|\.xz)?|(^|[/\\])(work|release|recording))$"
)
_RELEASE_KEYS = frozenset(["media", "release-group", "text-representation"])
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}

log = logging.getLogger("midikg")


def takes(source: Source) -> bool:
    return bool(_NAME.search(source.location.lower()))


def read(source: Source) -> Catalogue:
    """Return the dump's works, and the original recording of each song."""
    path = source.path
    try:
        is_large = path.stat().st_size > MAX_BYTES_KEPT_WHOLE
        found = _Findings(Wanted(source.wanted) if source.wanted and is_large else None)
        with progress.step(f"Reading {path.name}") as advance:
            for stream in _streams(path):
                for number, line in _lines(path, stream):
                    _add_line(found, line, f"{path}, line {number}")
                    advance(1)
    except InputError:
        raise
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise InputError(f"cannot read the MusicBrainz dump {path}: {cause}") from error
    if not found.has_releases and any(it.artists and not it.composers for it in source.wanted):
        log.warning("%s lacks released recordings; for songs, name release.tar.xz", path.name)
    records = [*found.works.values(), *(record for _, record in found.songs.values())]
    return Catalogue(path.name, records, people=list(found.people.values()))


class _Findings:
    def __init__(self, sieve: Wanted | None) -> None:
        self.works: dict[str, Record] = {}
        self.songs: dict[tuple[str, str], tuple[Any, Record]] = {}
        self.people, self.has_releases = entities.People(), False
        self._sieve = sieve

    def add(self, entity: Entity) -> None:
        if not _RELEASE_KEYS.isdisjoint(entity):
            self.has_releases = True
            for recording in entities.recordings_on(entity):
                self._add_recording(recording)
        elif "artist-credit" in entity:
            self._add_recording(entity)
        elif not self._sieve or self._sieve.may_match(entities.work_record(entity)):
            self._add_work(entity)

    def _add_work(self, work: Entity, *performed_in: Entity) -> None:
        record = self.people.work(work, performed_in)
        self.works[record.id] = entities.merged(self.works.get(record.id, record), record)

    def _add_recording(self, take: Entity) -> None:
        if self._sieve and not self._sieve.has_song([take["title"]], entities.credited(take)):
            return
        key, rank = entities.song_key(take), entities.originality(take)
        if key not in self.songs or rank < self.songs[key][0]:
            self.songs[key] = rank, self.people.recording(take)
        # A medley performs several works, and is none of them.
        performed = entities.related(take, "work", "performance")
        if "releases" in take and len(performed) == 1 and entities.is_song(performed[0]["work"]):
            self._add_work(performed[0]["work"], take)


def _add_line(found: _Findings, line: bytes, place: str) -> None:
    try:
        found.add(json.loads(line))
    except (*entities.MALFORMED, RecursionError) as error:
        raise InputError(f"{place}: not a MusicBrainz work, release or recording") from error


def _streams(path: Path) -> Iterator[IO[bytes]]:
    if ".tar" not in (suffix.lower() for suffix in path.suffixes):
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
        return
    with tarfile.open(path) as archive:
        for member in archive:
            if member.name.endswith(_MEMBERS) and (inner := archive.extractfile(member)):
                yield inner
                return
    raise InputError(f"{path} is no MusicBrainz dump: it lacks {' or '.join(_MEMBERS)}")


def _lines(path: Path, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    lines = iter(lambda: stream.readline(MAX_LINE_BYTES), b"")
    for number, line in enumerate(lines, start=1):
        if len(line) == MAX_LINE_BYTES:
            raise LimitError(f"{path}, line {number}: longer than {MAX_LINE_BYTES >> 20} MiB")
        if not line.isspace():
            yield number, line
