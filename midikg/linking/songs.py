"""Linking popular music, by artist and title."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from midikg.linking.filenames import split_path
from midikg.linking.people import display_name
from midikg.linking.records import Evidence, Link, Record, Verdict
from midikg.linking.text import ROMAN, WORD, fold
from midikg.linking.verdicts import REVIEW, Comparison, decide

MAX_CANDIDATES = 20
MAX_BLOCK = 1000
_SEGMENTS = re.compile(r" - |[()\[\]]| (?:feat|ft|featuring)\b\.?")
_TRACK_NUMBER = re.compile(r"^\d{1,3}(?:-|\. | - )(?=\D)")
_CREDITS = re.compile(r" (?:feat|ft|featuring|with|and|vs|&)\b\.?| & |[;/]")
_VERSION = re.compile(
    r"live|remix|mix|acoustic|demo|instrumental|edit|version|remaster|karaoke|reprise|mono"
)
_PART = re.compile(r"(?:part|pt|no|vol|chapter) ?(\d+|[ivx]+)$")
_UNKNOWN = frozenset(["", "unknown", "unk", "variousartists", "various", "untitled"])
_ARTICLES = frozenset(["the", "and"])


@dataclass(frozen=True, slots=True)
class Song:
    """Texts are reduced to their letters and digits, since spacing is the first thing to go."""

    record: Record
    segments: tuple[str, ...]  # of the title, any of which may be the artist or the album
    artists: tuple[str, ...]
    album: str
    words: frozenset[str]
    part: str  # the 2 of "Another Brick in the Wall (Part 2)"
    is_version: bool


def _words(folded: str) -> list[str]:
    words = WORD.findall(folded.replace("'", ""))
    return [word for word in words if word not in _ARTICLES] or words


def _squeeze(folded: str) -> str:
    return "".join(str(ROMAN.get(word, word)) if len(word) > 1 else word for word in _words(folded))


def describe_song(record: Record) -> Song:
    """Reduce a record to its title, artists and album; a file's folder stands for its artist."""
    title = next(iter(record.titles), "")
    path = split_path(title)
    names = record.artists or record.composers or (path.folders[:2] if path else ())
    folded = _TRACK_NUMBER.sub("", fold(path.stem if path else title))
    pieces = [piece.strip() for piece in _SEGMENTS.split(folded)]
    parts = [found[1] for piece in pieces if (found := _PART.search(piece))]
    artists = [
        _squeeze(credit)
        for name in names
        for spelling in (fold(name), fold(display_name(name)))
        for credit in (spelling, _CREDITS.split(spelling)[0])
    ]
    segments = [_squeeze(_PART.sub("", piece)) for piece in pieces]
    return Song(
        record,
        tuple(filter(None, segments)),
        tuple(name for name in dict.fromkeys(artists) if name not in _UNKNOWN),
        _squeeze(_SEGMENTS.split(fold(record.album))[0]),
        frozenset(_words(" ".join([folded, *map(fold, names)]))),
        str(ROMAN.get(parts[0], parts[0])) if parts else "",
        any(_VERSION.search(piece) for piece in [*pieces[1:], *map(fold, record.notes)]),
    )


def _similarity(left: str, right: str) -> float:
    """Allow about one slip in ten letters, but none in a number."""
    if left == right:
        return 1.0
    similarity = Indel.normalized_similarity(left, right, score_cutoff=0.88)
    if similarity and re.findall(r"\d+", left) != re.findall(r"\d+", right):
        return 0.0
    return similarity


def _mentions(names: Sequence[str], others: Sequence[str]) -> bool:
    return any(name and _similarity(name, other) for name in names for other in others)


def _own_segments(song: Song, other: Song) -> list[str]:
    """Leave out the segments that are really the artist."""
    first, *rest = song.segments
    return rest if rest and _mentions([first], song.artists + other.artists) else [first, *rest]


def compare_songs(source: Song, target: Song, position: int = 0) -> Comparison:
    """Weigh title, artist and album. The title alone is never enough."""
    result = Comparison(position)
    left, right = _own_segments(source, target), _own_segments(target, source)
    similarity = max(_similarity(left[0], right[0]), _similarity("".join(left), "".join(right)))
    if not similarity and not source.artists and len(left) > 1:
        similarity = _similarity(
            left[1], right[0]
        )  # "Artist - Title", and the target has no artist
    if not similarity and not target.artists and len(right) > 1:
        similarity = _similarity(left[0], right[1])
    if not similarity or (source.part and target.part and source.part != target.part):
        result.vetoed = True
        return result
    result.add("title", "agree", 4.0 * similarity)
    if source.part != target.part:
        result.question("only one side says which part")
    artist = _compare_artists(source, target)
    result.add("artist", artist, {"agree": 3.0, "differ": -2.0}.get(artist, 0.0))
    albums = [[song.album] if song.album else song.segments[1:] for song in (source, target)]
    if (source.album or target.album) and _mentions(*albums):
        result.add("album", "agree", 2.5)
    if source.is_version != target.is_version:
        result.add("version", "differ", -0.25)
    return result


def _compare_artists(source: Song, target: Song) -> Verdict:
    left, right = (
        song.artists or song.segments[: len(song.segments) - 1][:1] for song in (source, target)
    )
    if (source.artists or target.artists) and _mentions(left, right):
        return "agree"
    if (
        not source.artists
        and not target.artists
        and len(source.segments) > 1
        and _mentions(left, right)
    ):
        return "missing"
    # A folder may be anything, and a work's writers need not be its performers.
    return (
        "differ"
        if source.record.artists
        and target.record.artists
        and left
        and right
        and source.artists
        and target.artists
        else "missing"
    )


class SongLinker:
    """Links songs to a fixed set of recordings and works."""

    def __init__(self, targets: Sequence[Record]) -> None:
        self._songs = [song for song in map(describe_song, targets) if song.segments]
        self._blocks: dict[str, list[int]] = defaultdict(list)
        for position, song in enumerate(self._songs):
            for key in _keys(song):
                self._blocks[key].append(position)

    def link(self, record: Record) -> list[Link]:
        """Return the best recording and the best work, each accepted or to review."""
        source = describe_song(record)
        votes: Counter[int] = Counter()
        for key in sorted(_keys(source)) if source.segments else ():
            block = self._blocks.get(key, ())
            if 0 < len(block) <= MAX_BLOCK:
                votes.update(dict.fromkeys(block, 1 + 30 // len(block)))
        kinds: dict[bool, list[Comparison]] = defaultdict(list)
        for position, _ in votes.most_common(MAX_CANDIDATES):
            result = compare_songs(source, self._songs[position], position)
            if not result.vetoed and result.weight >= REVIEW:
                kinds["/work/" in self._songs[position].record.id].append(result)
        # One artist's recordings of a song are equally right, so they are no rivals.
        outcomes = [decide(found, lambda best, other: False) for found in kinds.values()]
        certain = [outcome for outcome in outcomes if outcome[0]]
        return [
            _link(record, self._songs[result.target].record, result, accepted)
            for accepted, chosen in certain or outcomes
            for result in chosen
        ]


def _keys(song: Song) -> set[str]:
    segments = song.segments[:3]
    pairs = {
        f"{artist[:6]}:{text[:6]}" for artist in song.artists or segments[:1] for text in segments
    }
    ends = {f"{text[:8]}-" for text in segments} | {f"-{text[-8:]}" for text in segments}
    return {*song.words, *pairs, *ends}


def _link(source: Record, target: Record, result: Comparison, accepted: bool) -> Link:
    def show(name: str, record: Record) -> str:
        if name == "artist":
            return "; ".join(record.artists or record.composers)
        return record.album if name == "album" else record.label

    facts = {
        "artist": target.artists,
        "composer": tuple(map(display_name, target.composers)),
        "genre": target.genres,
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
