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
from midikg.text.lexicon import NUMBER_WORDS

NEAR = 0.86  # about one slip in eight letters
ARTIST_AGREES = ("artist", "artist_shared", "artist_within")
_DASH = re.compile(r" -+ ?|-+ |--+")
_ASIDE = re.compile(r"\(([^()]*)\)?|\[([^\[\]]*)\]?")
_GUESTS = re.compile(
    r"[ (\[](?:feat\.|ft\.|featuring |(?<=[(\[])(?:feat|ft|with) )[^()\[\]]*[)\]]?"
)
_MAYBE_GUESTS = re.compile(r" (?:feat|ft) (?!of ).*")  # but "A Feat of Clay" has none
_TRACK_NUMBER = re.compile(r"^[a-z]{0,2}\d{1,4}[a-z]?(?:-(?!\d+-)|\. | - )(?=.)|^0\d+ (?=.)")
_CREDITS = re.compile(r" (?:feat|ft|featuring|with|vs|and|x)\b|[;/&+]|,(?= \S+ \S)")
_TAKE = re.compile(r"\b(?:live|(?:re)?mix|acoustic|unplugged|demo|instrumental|karaoke|reprise)\b")
_EDITION = re.compile(r"\b(?:remaster\w*|radio|single|album|mono|stereo|edit|version|original)\b")
_PART = re.compile(rf"\b(?:part|pt|vol|chapter)\b\.? ?(\d+|[ivx]+|{'|'.join(NUMBER_WORDS)})\b")
_UNKNOWN = frozenset(["", "unknown", "unk", "variousartists", "various", "untitled"])
_JOINERS = frozenset(["the", "and", "n", "feat", "ft", "featuring"])
_NUMERALS = {roman: str(value) for roman, value in ROMAN.items() if len(roman) > 1} | NUMBER_WORDS


class Song(NamedTuple):
    """Texts are cut down to letters and digits, since spacing is the first thing to go."""

    record: Record
    segments: tuple[str, ...]  # between the title's dashes; one may be the artist or the album
    subtitle: str  # what its brackets say, other than which take or edition it is
    without_guests: str
    artists: tuple[str, ...]  # each credit as written, and with its words in alphabetical order
    members: tuple[str, ...]  # those who share a credit
    album: str
    part: str  # the 2 of "Another Brick in the Wall (Part 2)"
    take: frozenset[str]  # live, remix and so on; none for the plain recording
    edition: frozenset[str]  # of one take: radio edit, remaster


def _words(folded: str) -> list[str]:
    words = WORD.findall(folded.replace("'", ""))
    return [_NUMERALS.get(word, word) for word in words if word not in _JOINERS] or words


def _squeeze(folded: str) -> str:
    return "".join(_words(folded))


@lru_cache(maxsize=1 << 16)
def _spellings(folded: str) -> tuple[str, ...]:
    """Order does not matter in "Joel, Billy" or "Garfunkel & Simon"."""
    words = _words(folded)
    return tuple(dict.fromkeys({"".join(words), "".join(sorted(words))} - _UNKNOWN))


def describe_song(record: Record) -> Song:
    """Reduce a record to its title, artists and album. A file's folders may name its artist."""
    title = next(iter(record.titles), "")
    path = split_path(title)
    names = [
        fold(it) for it in record.artists or record.composers or (path.folders[:2] if path else ())
    ]
    folded = _GUESTS.sub(" ", _TRACK_NUMBER.sub("", fold(path.stem if path else title)))
    part = _PART.search(folded)
    folded = _PART.sub("", folded) if part else folded
    asides = ["".join(groups) for groups in _ASIDE.findall(folded)]
    pieces = _DASH.split(_ASIDE.sub(" ", folded))
    # After a dash, only a remark that opens or ends with such a word: not "Oasis - Live Forever".
    tails = [
        piece.strip() for piece in pieces[1:] if not _spellings(pieces[0]) or _is_remark(piece)
    ]
    remarks = " , ".join([*asides, *tails, *map(fold, record.notes)])
    subtitles = [aside for aside in asides if not (_TAKE.search(aside) or _EDITION.search(aside))]
    return Song(
        record,
        tuple(filter(None, map(_squeeze, pieces))),
        _squeeze(subtitles[0]) if subtitles else "",
        _squeeze(_MAYBE_GUESTS.sub("", pieces[0])),
        tuple(sorted({artist for name in names for artist in _spellings(name)})),
        tuple(it for name in names for one in _CREDITS.split(name) for it in _spellings(one)),
        _squeeze(_ASIDE.sub(" ", fold(record.album))) if record.album else "",
        _NUMERALS.get(part[1], str(ROMAN.get(part[1], part[1]))) if part else "",
        frozenset(take.removeprefix("re") for take in _TAKE.findall(remarks)),
        frozenset(word[:6] for word in _EDITION.findall(remarks)) - {"versio", "album", "origin"},
    )


def _is_remark(piece: str) -> bool:
    words = piece.split()
    is_placed = words[:1] == ["live"] and words[1:2] in (["at"], ["in"], ["from"], ["on"])
    return is_placed or any(pattern.match(words[-1]) for pattern in (_TAKE, _EDITION) if words)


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


def compare_songs(source: Song, target: Song) -> Comparison[Song]:
    """Compare title, artist, album and take. The title alone is never enough."""
    result = Comparison(target, {"song": 1.0})
    title, artists = _read_title(source, target)
    other_title, other_artists = _read_title(target, source)
    _compare_titles(source, target, title, other_title, result)
    if source.part and target.part and source.part != target.part:
        result.veto()
    if result.vetoed:
        return result
    result.note("song_part_unknown", source.part != target.part)
    _compare_artists(source, target, artists, other_artists, result)
    albums = [[song.album] if song.album else song.segments[1:] for song in (source, target)]
    if (source.album or target.album) and _mentions(albums[0], albums[1], 0.8):
        result.note("album")
    elif source.album and target.album:
        result.note("album_differs")
    if not result.has(*ARTIST_AGREES, "album", "artist_differs"):
        result.note("song_title_alone")
    result.note("take_differs", source.take != target.take)
    result.note("take", bool(source.take) and source.take == target.take)
    result.note("edition_differs", source.edition != target.edition)
    return result


def _compare_titles(
    source: Song, target: Song, title: str, other: str, result: Comparison[Song]
) -> None:
    # "(I Can't Get No) Satisfaction" is also written without its brackets.
    spellings = [
        {text, text + song.subtitle, song.subtitle + text}
        for text, song in ((title, source), (other, target))
    ]
    similarity = max(_similarity(left, right) for left in spellings[0] for right in spellings[1])
    if source.without_guests == other or target.without_guests == title:
        similarity = 1.0
    result.vetoed = not similarity
    result.note("song_title" if similarity == 1 else "song_title_near")
    result.note("song_title_long", min(len(title) / 10, 2.0))
    if (
        source.subtitle
        and target.subtitle
        and not _similarity(source.subtitle, target.subtitle, 0.7)
    ):
        result.note("song_subtitle_differs")


def _compare_artists(
    source: Song,
    target: Song,
    left: tuple[str, ...],
    right: tuple[str, ...],
    result: Comparison[Song],
) -> None:
    if _mentions(left, right):
        result.note("artist")
    elif _mentions(left + source.members, right + target.members):
        result.note("artist_shared")
    elif any(len(a) > 3 < len(b) and (a in b or b in a) for a in left for b in right):
        result.note("artist_within")
    elif source.record.artists and target.record.artists and source.artists and target.artists:
        result.note("artist_differs")
    elif left and target.record.artists and target.artists:
        # A folder may be anything, and a work's writers need not be its performers.
        result.note("artist_not_named")
