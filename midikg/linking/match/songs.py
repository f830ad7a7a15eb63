"""Comparing popular music, by artist and title."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from midikg.linking.match.comparison import Comparison
from midikg.linking.records import Record
from midikg.text.filenames import split_path
from midikg.text.folding import ROMAN, WORD, fold
from midikg.text.people import Agreement, display_name

NEAR = 0.88  # about one slip in ten letters
_DASH = re.compile(r" -+ ?|-+ |--+")
_ASIDE = re.compile(r"\(([^()]*)\)?|\[([^\[\]]*)\]?| (?:feat|ft|featuring)\b(.*)")
_TRACK_NUMBER = re.compile(r"^[a-z]{0,2}\d{1,4}[a-z]?(?:-(?!\d+-)|\. | - )(?=.)")
_CREDITS = re.compile(r" (?:feat|ft|featuring|with|vs)\b|[;/]")
_VERSION = re.compile(r"live|mix|acoustic|demo|instrumental|edit|version|karaoke|reprise")
_PART = re.compile(r"\b(?:part|pt|vol|chapter)\b\.? ?(\d+|[ivx]+)\b")
_UNKNOWN = frozenset(["", "unknown", "unk", "variousartists", "various", "untitled"])
_ARTICLES = frozenset(["the", "and"])
_NUMERALS = {roman: str(value) for roman, value in ROMAN.items() if len(roman) > 1}


class Song(NamedTuple):
    """Texts are cut down to letters and digits, since spacing is the first thing to go."""

    record: Record
    segments: tuple[str, ...]  # between the title's dashes; one may be the artist or the album
    asides: tuple[str, ...]  # in its brackets
    artists: tuple[str, ...]
    album: str
    part: str  # the 2 of "Another Brick in the Wall (Part 2)"
    is_version: bool


def _squeeze(folded: str) -> str:
    words = WORD.findall(folded.replace("'", ""))
    return "".join([_NUMERALS.get(w, w) for w in words if w not in _ARTICLES] or words)


@lru_cache(maxsize=1 << 16)
def _artists(name: str) -> tuple[str, ...]:
    """Return a credit, the same without its guests, and "Joel Billy" as "Billy Joel"."""
    words = fold(name).split()
    spellings = [fold(name), fold(display_name(name)), " ".join(words[1:] + words[:1])]
    credits = [_squeeze(text) for whole in spellings for text in (whole, _CREDITS.split(whole)[0])]
    return tuple(credit for credit in dict.fromkeys(credits) if credit not in _UNKNOWN)


def describe_song(record: Record) -> Song:
    """Reduce a record to its title, artists and album. A file's folders may name its artist."""
    title = next(iter(record.titles), "")
    path = split_path(title)
    names = record.artists or record.composers or (path.folders[:2] if path else ())
    folded = _TRACK_NUMBER.sub("", fold(path.stem if path else title))
    part = _PART.search(folded)
    folded = _PART.sub("", folded) if part else folded
    asides = ["".join(groups) for groups in _ASIDE.findall(folded)]
    segments = [_squeeze(_ASIDE.sub(" ", piece)) for piece in _DASH.split(_closed(folded))]
    return Song(
        record,
        tuple(filter(None, segments)),
        tuple(map(_squeeze, asides)),
        tuple(artist for name in names for artist in _artists(name)),
        _squeeze(_ASIDE.sub(" ", fold(record.album))) if record.album else "",
        str(ROMAN.get(part[1], part[1])) if part else "",
        any(map(_VERSION.search, [*asides, *segments[1:], *map(fold, record.notes)])),
    )


def _closed(folded: str) -> str:
    """Remove brackets first, so that a dash within them splits nothing."""
    return re.sub(r"\([^()]*\)", " ", folded) if "(" in folded else folded


def _similarity(left: str, right: str, cutoff: float = NEAR) -> float:
    if left == right:
        return 1.0
    similarity = Indel.normalized_similarity(left, right, score_cutoff=cutoff)
    if similarity and re.findall(r"\d+", left) != re.findall(r"\d+", right):
        return 0.0
    return similarity


def _mentions(names: Sequence[str], others: Sequence[str], cutoff: float = NEAR) -> bool:
    return any(name and _similarity(name, other, cutoff) for name in names for other in others)


def _read_title(song: Song, other: Song) -> tuple[str, tuple[str, ...]]:
    """Return the song's title and its artists, reading "Artist - Title" where that fits."""
    first, *rest = song.segments
    if rest and _mentions([first], song.artists + other.artists):
        return rest[0], (first, *song.artists)
    if rest and not song.record.artists and not _mentions([first], other.segments):
        return rest[0], (first, *song.artists)
    if rest and not song.artists and first == other.segments[0] and len(other.segments) > 1:
        return rest[0], (first,)
    return first, song.artists + (tuple(rest[:1]) if not song.record.artists else ())


def compare_songs(source: Song, target: Song, position: int = 0) -> Comparison:
    """Weigh title, artist and album. The title alone is never enough."""
    result = Comparison(position)
    (left, left_artists), (right, right_artists) = (
        _read_title(source, target),
        _read_title(target, source),
    )
    # "(I Can't Get No) Satisfaction" is also written without its brackets.
    similarity = max(
        _similarity(one, other)
        for one in _with_asides(left, source)
        for other in _with_asides(right, target)
    )
    if not similarity or (source.part and target.part and source.part != target.part):
        result.vetoed = True
        return result
    result.add("title", "agree", 4.0 * similarity)
    if source.part != target.part:
        result.question("only one side says which part")
    # A folder may be anything, and a work's writers need not be its performers.
    stated = source.record.artists and target.record.artists and source.artists and target.artists
    artist: Agreement = "differ" if stated else "missing"
    if _mentions(left_artists, right_artists):
        artist = "agree"
    elif any(
        len(a) > 3 < len(b) and (a in b or b in a) for a in left_artists for b in right_artists
    ):
        artist = "partial"
    result.add("artist", artist, {"agree": 3.0, "partial": 1.0, "differ": -2.0}.get(artist, 0.0))
    albums = [[song.album] if song.album else song.segments[1:] for song in (source, target)]
    if (source.album or target.album) and _mentions(albums[0], albums[1], 0.8):
        result.add("album", "agree", 2.5)
    if source.is_version != target.is_version:
        result.add("version", "differ", -0.25)
    return result


def _with_asides(title: str, song: Song) -> list[str]:
    return [title, *(text for aside in song.asides[:1] for text in (title + aside, aside + title))]
