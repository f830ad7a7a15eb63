"""Linking songs to recordings and works."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from midikg.linking.match.comparison import REVIEW, Comparison, decide
from midikg.linking.match.songs import Song, compare_songs, describe_song
from midikg.linking.records import Record
from midikg.model.links import Evidence, Link
from midikg.text.people import display_name

MAX_CANDIDATES = 20  # from one block
MAX_BLOCK = 20_000


class SongLinker:
    """Blocks by exact title, artist and album, so one of them may be misspelt."""

    def __init__(self, targets: Sequence[Record]) -> None:
        self._songs = [song for song in map(describe_song, targets) if song.segments]
        self._blocks: dict[str, list[int]] = defaultdict(list)
        for position, song in enumerate(self._songs):
            for key in _keys(song):
                self._blocks[key].append(position)

    def link(self, record: Record) -> list[Link]:
        """Return the best recording and the best work, or candidates to review."""
        source = describe_song(record)
        by_kind: dict[bool, list[Comparison]] = defaultdict(list)
        for position in sorted(set(self._candidates(source))):
            target = self._songs[position]
            result = compare_songs(source, target, position)
            if not result.vetoed and result.weight >= REVIEW:
                by_kind["/work/" in target.record.id].append(result)
        # One artist's recordings of a song are equally right, so they are no rivals.
        outcomes = [decide(found, lambda one, other: False) for found in by_kind.values()]
        certain = [outcome for outcome in outcomes if outcome[0]]
        return [
            _link(record, self._songs[result.target].record, result, accepted)
            for accepted, chosen in certain or outcomes
            for result in chosen
        ]

    def _candidates(self, source: Song) -> Iterator[int]:
        """Yield, from each block, the songs whose title and artist are nearest."""
        titles = source.segments[:2]
        for key in _keys(source) if titles else ():
            block = self._blocks.get(key, [])[:MAX_BLOCK]
            if key in titles and len(block) <= MAX_CANDIDATES:
                yield from block
            elif key in titles:
                texts = [_text(self._songs[position]) for position in block]
                yield from _nearest(_text(source), texts, block, 0)
            for title in set(titles) - {key}:
                yield from _nearest(title, [_title(self._songs[p], key) for p in block], block, 65)


def _nearest(text: str, texts: list[str], block: list[int], cutoff: int) -> list[int]:
    found = process.extract(
        text, texts, scorer=fuzz.ratio, score_cutoff=cutoff, limit=MAX_CANDIDATES
    )
    return [block[match[2]] for match in found]


def _keys(song: Song) -> set[str]:
    return {*song.segments[:2], *song.artists, song.album} - {""}


def _title(song: Song, key: str) -> str:
    """Return the first segment that is not the artist or album by which the song was found."""
    return song.segments[song.segments[0] == key and len(song.segments) > 1]


def _text(song: Song) -> str:
    return "".join([*song.artists[:1], *song.segments[:2], song.album])


def _link(source: Record, target: Record, result: Comparison, accepted: bool) -> Link:
    def show(name: str, record: Record) -> str:
        if name == "artist":
            return "; ".join(record.artists or record.composers) or record.label
        return (record.album if name == "album" else "") or record.label

    facts = {
        "artist": target.artists[:1],
        "composer": tuple(map(display_name, target.composers)),
        "genre": target.genres if target.artists and "/work/" not in target.id else (),
    }
    return Link(
        source=source.id,
        target=target.id,
        target_label=target.label,
        status="accepted" if accepted else "review",
        score=result.score,
        evidence=tuple(
            Evidence(name, show(name, source), show(name, target), verdict, round(weight, 2))
            for name, (verdict, weight) in result.fields.items()
        ),
        facts={name: labels for name, labels in facts.items() if labels},
        source_label=source.label,
        reason=result.doubt,
    )
