"""Finding, for each source record, the target that it is."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Protocol

import msgspec

from midikg import progress
from midikg.errors import InputError
from midikg.io.memory import collector_paused
from midikg.io.workers import Cluster, core_count, map_ordered
from midikg.linking.match.describe import Account, composer_of, describe
from midikg.linking.match.features import WEIGHTS, Weights
from midikg.linking.match.paper import PaperLinker
from midikg.linking.match.recordings import SongLinker
from midikg.linking.match.works import WorkLinker
from midikg.linking.records import Record
from midikg.model.links import Link
from midikg.model.options import PRECISION
from midikg.text.people import parse_people

_BATCH = 2000  # sources; fewer than a few batches are not worth starting other processes


class Matcher(Protocol):
    """What a method makes of some targets."""

    def link(self, account: Account) -> list[Link]: ...


class Linker:
    """Sends a record to the linker for classical works or for songs, each built on first use."""

    def __init__(
        self, targets: Sequence[Record], precision: float = PRECISION, weights: Weights = WEIGHTS
    ) -> None:
        self._targets, self._settings = targets, (weights, precision)
        self._has_artists = any(target.artists for target in targets)

    @cached_property
    def works(self) -> WorkLinker:
        targets = self._targets
        if self._has_artists:
            targets = [it for it in targets if not it.artists or composer_of(it)]
        return WorkLinker(targets, *self._settings)

    @cached_property
    def songs(self) -> SongLinker:
        return SongLinker(self._targets, *self._settings)

    def link(self, account: Account) -> list[Link]:
        record, music, trust = account
        if record.artists and not composer_of(record):
            return self.songs.link(record, trust)
        source = describe(record, is_source=True)
        source.music = music
        links = self.works.link(source, trust)
        if is_settled(links) or not (record.artists or self._has_artists):
            return links
        if source.people and (source.codes or source.forms) and not record.album:
            return links  # one composer's "Prelude" is not the same song as another
        songs = self.songs.link(record, trust)
        return songs if is_settled(songs) else links or songs

    def can_split(self, sources: Sequence[Record]) -> bool:
        """Say whether each source needs the records of its own composer and no others."""
        is_classical = not self._has_artists and not any(source.artists for source in sources)
        return is_classical and not self.works.library.records(frozenset([None]))


METHODS: dict[str, Callable[[Sequence[Record], float], Matcher]] = {
    "default": Linker,
    "paper": lambda targets, precision: PaperLinker(targets),
}


def is_settled(links: Sequence[Link]) -> bool:
    return any(link.status == "accepted" for link in links)


def check_settings(method: str, precision: float = PRECISION) -> None:
    """Raise `InputError` for a method or a precision that there is not."""
    if method not in METHODS:
        raise InputError(f"unknown linking method {method!r}; choose {' or '.join(METHODS)}")
    if not isinstance(precision, int | float) or not 0 <= precision <= 1:
        raise InputError(f"the precision is a probability, such as 0.95, not {precision!r}")


def make_linker(targets: Sequence[Record], method: str, precision: float = PRECISION) -> Matcher:
    check_settings(method, precision)
    return METHODS[method](targets, precision)


@collector_paused()
def match_records(
    sources: Sequence[Record],
    targets: Sequence[Record],
    *,
    method: str = "default",
    precision: float = PRECISION,
    catalogue: str = "",
    workers: int | None = None,
) -> list[Link]:
    """Return links in the order of the sources, each marked with the name `catalogue`.

    A source gets a link whose probability is at least `precision`, or up to three candidates to
    review, or nothing. A song may get two accepted links: to a recording and to a work. Many
    sources may share one target. The result does not depend on the number of `workers`.
    """
    linker = make_linker(targets, method, precision)
    found: list[list[Link]] = [[] for _ in sources]
    order = by_composer(sources)
    with progress.step("Linking", len(sources)) as advance:
        is_large = len(sources) > 4 * _BATCH and core_count(workers) > 1
        if is_large and isinstance(linker, Linker) and linker.can_split(sources):
            named = [p for p in order if parse_people(composer_of(sources[p]))]
            order = sorted(set(order).difference(named))
            batches = [named[start : start + _BATCH] for start in range(0, len(named), _BATCH)]
            link_batch = partial(_link_batch, precision=precision, catalogue=catalogue)
            tasks = _tasks(batches, sources, linker)
            for batch, done in zip(
                batches, map_ordered(link_batch, tasks, Cluster(workers)), strict=True
            ):
                for position, links in zip(batch, _LINKS.decode(done), strict=True):
                    found[position] = links
                advance(len(batch))
        for position in order:
            links = linker.link(Account(sources[position]))
            found[position] = [replace(link, catalogue=catalogue) for link in links]
            advance(1)
    return [link for links in found for link in links]


_TASK = msgspec.msgpack.Decoder(tuple[list[Record], list[Record]])
_LINKS = msgspec.msgpack.Decoder(list[list[Link]])


def _tasks(batches: list[list[int]], sources: Sequence[Record], linker: Linker) -> Iterator[bytes]:
    """Yield each batch of sources with the records of their composers."""
    library = linker.works.library
    for batch in batches:
        records = [sources[position] for position in batch]
        people = {parse_people(composer_of(record)) for record in records}
        holders = frozenset().union(*map(library.holders, people))
        yield msgspec.msgpack.encode((records, library.records(holders, with_parents=True)))


@collector_paused()
def _link_batch(task: bytes, precision: float, catalogue: str) -> bytes:
    sources, targets = _TASK.decode(task)
    linker = Linker(targets, precision)
    found = [linker.link(Account(source)) for source in sources]
    return msgspec.msgpack.encode(
        [[replace(it, catalogue=catalogue) for it in links] for links in found]
    )


def by_composer(records: Sequence[Record]) -> list[int]:
    """Return an order in which each shelf of targets is indexed once and then let go."""
    places: dict[str, list[int]] = defaultdict(list)
    for position, record in enumerate(records):
        people = parse_people(composer_of(record))
        places[min(people[0].surnames) if people else ""].append(position)
    return [position for surname in sorted(places) for position in places[surname]]
