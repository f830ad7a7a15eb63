"""Linking songs to recordings and works."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from rapidfuzz import fuzz, process

from midikg.linking.match.comparison import Comparison, Outcome, decide, outcomes, reason
from midikg.linking.match.features import Weights
from midikg.linking.match.songs import ARTIST_AGREES, Song, compare_songs, describe_song
from midikg.linking.records import Record
from midikg.model.links import Link
from midikg.text.people import display_name

_ALIKE = 70  # of 100: looser than any comparison that can succeed, since it sees whole titles


class SongLinker:
    """Blocks by exact title, artist and album, so one of them may be misspelt."""

    def __init__(self, targets: Sequence[Record], weights: Weights, precision: float) -> None:
        self._weights, self._precision = weights, precision
        self._songs = [song for song in map(describe_song, targets) if song.segments]
        self._blocks: dict[str, list[int]] = defaultdict(list)
        self._texts: dict[str, list[str]] = {}
        for position, song in enumerate(self._songs):
            for key in _keys(song):
                self._blocks[key].append(position)

    def link(self, record: Record, trust: float = 1.0) -> list[Link]:
        """Return the best recording and the best work, or candidates to review."""
        by_kind: dict[bool, list[Comparison[Song]]] = defaultdict(list)
        for result in self.candidates(record):
            by_kind["/work/" in result.target.record.id].append(result)
        decided = [
            decide(outcomes(found, are_rivals, trust), self._precision)
            for found in by_kind.values()
        ]
        certain = [decision for decision in decided if decision[0]]
        return [
            self._link(record, outcome, accepted)
            for accepted, chosen in certain or decided
            for outcome in chosen
        ]

    def candidates(self, record: Record) -> list[Comparison[Song]]:
        """Return the weighed comparisons that no veto has dropped."""
        source = describe_song(record)
        positions = {p for key in _keys(source) for p in self._alike(source, key)}
        results = [compare_songs(source, self._songs[p]) for p in sorted(positions)]
        found = [result for result in results if not result.vetoed]
        for result in found:
            result.weigh(self._weights)
        return found

    def _alike(self, source: Song, key: str) -> list[int]:
        """Return the songs of one block: all with the title, or an artist's with a like title."""
        block = self._blocks.get(key, [])
        if not block or not source.segments:
            return []
        if key not in self._texts:
            self._texts[key] = [_title(self._songs[position], key) for position in block]
        titles = {*source.segments[:2], source.subtitle + source.segments[0]} - {key}
        near = [
            block[found[2]]
            for title in titles
            for found in process.extract(
                title, self._texts[key], scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=None
            )
        ]
        is_title = key in (source.segments[-1], source.without_guests) or (
            key in source.segments[:2] and key not in source.artists
        )
        return near + [p for p in block if is_title and key not in self._songs[p].artists]

    def _link(self, source: Record, outcome: Outcome, accepted: bool) -> Link:
        target: Record = outcome.comparison.target.record
        facts = {
            "artist": performers(target, _named(describe_song(source), target)),
            "composer": tuple(map(display_name, target.composers)),
            "genre": target.genres if target.artists and "/work/" not in target.id else (),
        }
        evidence = outcome.evidence(
            self._weights, lambda it: (_show(it, source), _show(it, target))
        )
        return Link(
            source=source.id,
            target=target.id,
            target_label=target.label,
            status="accepted" if accepted else "review",
            score=round(outcome.probability, 4),
            evidence=tuple(evidence),
            facts={name: labels for name, labels in facts.items() if labels},
            source_label=source.label,
            reason="" if accepted else reason(outcome),
        )


def _named(source: Song, target: Record) -> Iterator[str]:
    for name in target.artists:
        alone = describe_song(replace(target, artists=(name,)))
        if compare_songs(source, alone).has(*ARTIST_AGREES):
            yield name


def performers(target: Record, named: Iterable[str]) -> tuple[str, ...]:
    """Return all who made a recording. Of all who recorded a work, only the `named` one counts."""
    if len(target.artists) < 2:
        return target.artists
    is_work = "/work/" in target.id
    if is_work or len(target.artist_ids) == 1:  # one artist may have several names
        return tuple(islice(named, 1)) or target.artists[: not is_work]
    return target.artists[-len(target.artist_ids) :]  # a joint credit comes first, and has no IRI


def are_rivals(one: Comparison[Song], other: Comparison[Song]) -> bool:
    """One artist's recordings of a song are equally right, so they are no rivals."""
    left, right = one.target, other.target
    if one.has("artist") and other.has("artist"):
        return one.has("song_title") != other.has("song_title") or left.part != right.part
    if any(a.has("artist") and b.has("artist_differs") for a, b in ((one, other), (other, one))):
        return False  # however many others have a song of this title
    return set(left.members).isdisjoint(right.members)


def _keys(song: Song) -> set[str]:
    titles = [*song.segments[:2], song.without_guests]
    titles += [song.subtitle + titles[0], titles[0] + song.subtitle] if song.subtitle else []
    return {*titles, *song.artists, *song.members, song.album} - {""}


def _title(song: Song, key: str) -> str:
    """Return the first segment that is not the artist or album by which the song was found."""
    return song.segments[song.segments[0] == key and len(song.segments) > 1]


def _show(field: str, record: Record) -> str:
    """Titles are left out, as the link has both labels."""
    people = "; ".join(record.artists or record.composers)
    return {"artist": people, "album": record.album}.get(field, "")
