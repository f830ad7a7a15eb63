"""Linking pieces to songs whose titles stand anywhere in their text or lyrics."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from midikg.linking.match.recordings import performers
from midikg.linking.records import Record
from midikg.linking.song_titles import Sighting, SongTitles, song_key
from midikg.model.links import Evidence, Link
from midikg.model.texts import TextReading
from midikg.text.calibration import TextCalibration, assertable, shipped_calibration
from midikg.text.values import name_key
from midikg.text.words import word_keys

_LEAST_TO_REVIEW = 0.3
_SURE = 0.8
# The weights were fitted with this many titles. A larger catalogue has more that fit by chance.
_FITTED_TITLES = 10_000


class Witness(NamedTuple):
    """A piece's text and lyrics, and its stated or read titles and names with their chances."""

    text: TextReading
    lyrics: str = ""
    titles: Sequence[tuple[str, float]] = ()
    names: Sequence[tuple[str, float]] = ()
    stated_artists: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        text: TextReading,
        lyrics: str,
        labels: Mapping[str, Sequence[str]],
        readings: Mapping[str, Sequence[tuple[str, float]]],
    ) -> "Witness":
        def said(field: str) -> Sequence[tuple[str, float]]:
            return [(value, 1.0) for value in labels.get(field, ())] or readings.get(field, ())

        is_stated = labels.get("artist") or labels.get("composer")
        names = [*said("artist"), *said("composer")] if is_stated else said("creator")
        return cls(text, lyrics, said("title"), names, labels.get("artist", ()))


class Possibility(NamedTuple):
    record: Record
    sighting: Sighting
    named: list[str]  # those of its artists whom the piece names
    evidence: list[float]


def link_by_text(
    pieces: Mapping[str, Witness],
    records: Sequence[Record],
    wanted: Container[str],
    precision: float,
    calibration: TextCalibration | None = None,
) -> dict[str, Link]:
    """Return the likeliest song of each `wanted` piece that has one. Its score is a probability."""
    weights = (calibration or shipped_calibration()).weights["song"]
    titles, best = SongTitles(records), {}
    crowding = math.log(max(len(titles.songs) / _FITTED_TITLES, 1))
    for piece, found in possibilities(pieces, titles):
        if piece not in wanted:
            continue
        evidence = np.array([it.evidence for it in found])
        scores = evidence @ weights[:-1] + weights[-1] - crowding * (1 - evidence[:, 0])
        odds = np.exp(scores.clip(-30, 30))
        if (chance := float(odds.max() / (1 + odds.sum()))) >= _LEAST_TO_REVIEW:
            best[piece] = min(chance, 0.99), found[int(odds.argmax())]
    bar = assertable([chance for chance, _ in best.values()], precision)
    return {piece: _link(piece, it, chance, chance >= bar) for piece, (chance, it) in best.items()}


def _link(piece: str, it: Possibility, chance: float, is_sure: bool) -> Link:
    record, sighting = it.record, it.sighting
    is_written = sighting.in_text or sighting.begun or sighting.is_respelled
    is_exact = sighting.in_text or sighting.sung
    field, named = "text" if is_written else "lyrics", "; ".join(it.named)
    artists = performers(record, it.named)
    return Link(
        piece,
        record.id,
        record.label,
        status="accepted" if is_sure else "review",
        score=chance,
        evidence=(
            Evidence(field, sighting.line, record.titles[0], "agree" if is_exact else "partial"),
            Evidence("artist", named, "; ".join(record.artists), "agree" if named else "missing"),
        ),
        facts={"artist": artists} if artists else {},
        reason="" if is_sure else "the file may mean another song, or another artist's",
    )


def possibilities(
    pieces: Mapping[str, Witness], titles: SongTitles
) -> Iterator[tuple[str, list[Possibility]]]:
    """Yield for each piece the songs that it may be, with the numbers that decide."""
    if not titles.songs:
        return
    seen = {
        piece: titles.sightings(it.text, it.lyrics, [title for title, _ in it.titles])
        for piece, it in pieces.items()
    }
    written: dict[str, set[int]] = defaultdict(set)
    sung: dict[str, set[int]] = defaultdict(set)
    for piece, sightings in seen.items():
        for key, sighting in sightings.items():
            (sung if sighting.sung else written)[key].add(pieces[piece].text.tune)
    # How much of the collection the catalogue knows tells a find from a namesake.
    sure = {song_key(title) for it in pieces.values() for title, p in it.titles if p > _SURE}
    coverage = (sum(key in titles.songs for key in sure) + 1) / (len(sure) + 2)
    for piece, sightings in seen.items():
        witness, found = pieces[piece], []
        words = {word for line in witness.text.lines for word in word_keys(line)}
        words.update(word for name, _ in witness.names for word in word_keys(name))
        most_sung = max((it.sung * len(key) for key, it in sightings.items()), default=0)
        for key, sighting in sightings.items():
            if len(key) < 3 or (sighting.sung == 1 and not sighting.in_text and len(key) < 8):
                continue
            of_title = [
                *_as_read(key, sighting, witness),
                *_as_seen(key, sighting, most_sung),
                math.log(max(len(written[key]), 1)),
                math.log(max(len(sung[key]), 1)) * (not sighting.in_text),
                math.log(coverage),
            ]
            songs = titles.songs[key]
            found_artists = {artist: _named(song, words) for artist, song in songs.items()}
            named = {artist: bool(names) for artist, names in found_artists.items()}
            for artist, song in songs.items():
                if witness.stated_artists and not named[artist]:
                    continue
                others = [p for name, p in witness.names if name_key(name) != artist]
                of_artist = [
                    named[artist],
                    named[artist] * -math.log(coverage),
                    0 if named[artist] else max(others, default=0),
                    any(named.values()) and not named[artist],
                    math.log(len(songs)) * (not named[artist]),
                    name_key(song.titles[0]) in map(name_key, (name for name, _ in witness.names)),
                ]
                found.append(
                    Possibility(song, sighting, found_artists[artist], of_title + of_artist)
                )
        if found:
            yield piece, found


def _named(song: Record, words: set[str]) -> list[str]:
    """The words of the title do not name the artist, even where they are the same."""
    title = set(word_keys(song.titles[0]))
    names = ((artist, set(word_keys(artist)) - {"the", "and"}) for artist in song.artists)
    return [artist for artist, own in names if own <= words and not own <= title]


def _as_read(key: str, sighting: Sighting, witness: Witness) -> list[float]:
    """Return the chances that the title read is this one, holds it, or is another."""
    same = holding = other = 0.0
    for title, chance in witness.titles:
        read = song_key(title)
        if key in (read, song_key(title.partition("(")[0])):
            same = max(same, chance)
        elif key in read and not sighting.is_respelled:
            holding = max(holding, chance)
        elif not sighting.is_respelled and not sighting.begun:
            other = max(other, chance)
    return [same, holding, other]


def _as_seen(key: str, it: Sighting, most_sung: int) -> list[float]:
    length, is_sung_only = math.log(len(key)), bool(it.sung) and not it.in_text
    is_cut = bool(it.begun) and not it.in_text
    return [
        *(it.in_text, it.fills_line, it.stands_apart, it.in_text * length),
        *(is_sung_only, is_sung_only * length, math.log1p(it.sung), it.opens_song),
        it.sung * len(key) / max(most_sung, 1),
        *(bool(it.begun), is_cut, is_cut * it.begun, is_cut * math.log(len(key) * it.begun or 1)),
        is_cut * math.log(it.completions or 1),
        *(it.is_respelled, it.is_respelled * length),
    ]
