"""Finding, for each source record, the target that it is."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from midikg import progress
from midikg.errors import InputError
from midikg.io.memory import collector_paused
from midikg.linking.match.describe import composer_of, describe
from midikg.linking.match.paper import PaperLinker
from midikg.linking.match.recordings import SongLinker
from midikg.linking.match.works import WorkLinker
from midikg.linking.records import Record
from midikg.model.links import Link
from midikg.text.people import parse_people


class Linker:
    """Sends a record to the linker for classical works or for songs, each built on first use."""

    def __init__(self, targets: Sequence[Record]) -> None:
        self._targets = targets
        self._has_artists = any(target.artists for target in targets)

    @cached_property
    def _works(self) -> WorkLinker:
        return WorkLinker([t for t in self._targets if not t.artists or composer_of(t)])

    @cached_property
    def _songs(self) -> SongLinker:
        return SongLinker(self._targets)

    def link(self, record: Record) -> list[Link]:
        if record.artists and not composer_of(record):
            return self._songs.link(record)
        source = describe(record, is_source=True)
        links = self._works.link(source)
        if _is_settled(links) or not (record.artists or self._has_artists):
            return links
        if source.people and (source.codes or source.forms) and not record.album:
            return links  # one composer's "Prelude" is not the same song as another
        songs = self._songs.link(record)
        return songs if _is_settled(songs) else links or songs


def _is_settled(links: list[Link]) -> bool:
    return any(link.status == "accepted" for link in links)


def make_linker(targets: Sequence[Record], method: str) -> Linker | PaperLinker:
    if method not in ("default", "paper"):
        raise InputError(f"unknown linking method {method!r}; choose default or paper")
    return PaperLinker(targets) if method == "paper" else Linker(targets)


@collector_paused()
def match_records(
    sources: Sequence[Record],
    targets: Sequence[Record],
    *,
    method: str = "default",
    catalogue: str = "",
) -> list[Link]:
    """Return links in the order of the sources, each marked with the name `catalogue`.

    A source gets an accepted link, or up to three candidates to review, or nothing. A song may get
    two accepted links: to a recording and to a work. Many sources may share one target.
    """
    linker = make_linker(targets, method)
    found: list[list[Link]] = [[] for _ in sources]
    with progress.step("Linking", len(sources)) as advance:
        for position in by_composer(sources):
            found[position] = linker.link(sources[position])
            advance(1)
    return [replace(link, catalogue=catalogue) for links in found for link in links]


def by_composer(records: Sequence[Record]) -> list[int]:
    """Return an order in which each shelf of targets is indexed once and then let go."""
    people = (parse_people(composer_of(record)) for record in records)
    surnames = [min(persons[0].surnames) if persons else "" for persons in people]
    return sorted(range(len(records)), key=surnames.__getitem__)
