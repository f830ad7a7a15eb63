"""What to ask MusicBrainz for: a composer's works, or an artist's recordings of a title."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import closing

from midikg import progress
from midikg.errors import InputError, ServiceError
from midikg.linking.catalogues.opening import Source
from midikg.linking.catalogues.remote import musicbrainz_json as entities
from midikg.linking.catalogues.remote.musicbrainz_client import Client, escape
from midikg.linking.catalogues.remote.musicbrainz_json import Entity
from midikg.linking.catalogues.remote.wanted import plain_words
from midikg.linking.match.describe import describe, search_terms
from midikg.linking.records import Catalogue, Record
from midikg.text.people import Agreement, compare_names

_WORK_DETAILS = "aliases artist-rels series-rels work-rels"
_RECORDING_DETAILS = "work-rels work-level-rels artist-rels"
_MOST_NAMESAKES = 3
_MOST_RECORDINGS = 500
_MOST_LOOSE_HITS = 25
_MOST_TAKES_LOOKED_UP = 3
_LONGEST_TERM = 200

log = logging.getLogger("midikg")


def takes(source: Source) -> bool:
    return bool(re.fullmatch(r".+/ws/2/?", source.location))


def read(source: Source) -> Catalogue:
    """Return the works and recordings that the wanted records may match."""
    if not (wanted := source.wanted):
        raise InputError("MusicBrainz is too large to fetch whole; match a file against it")
    composers: dict[tuple[tuple[str, ...], str], None] = {}
    songs: dict[tuple[str, tuple[str, ...]], None] = {}
    for record in wanted:
        terms = search_terms(record)
        if terms.surnames:
            composers[terms.surnames, describe(record, is_source=True).composer] = None
        if plain_words(terms.title) and (record.artists or not terms.surnames):
            songs[terms.title, terms.artists] = None
    with (
        closing(Client(source.location, source.cache_dir)) as client,
        progress.step("Asking MusicBrainz", len(composers) + len(songs)) as advance,
    ):
        found = _Findings(client)
        try:
            for surnames, name in composers:
                found.add_composer(surnames, name)
                advance(1)
            for title, artists in songs:
                found.add_song(title, artists)
                advance(1)
        except entities.MALFORMED as error:
            raise ServiceError(f"{client.name} sent an entry of an unknown shape") from error
    records = [found.records[iri] for iri in sorted(found.records)]
    return Catalogue(client.name, records, people=list(found.people.values()))


def _phrases(fields: Sequence[str], texts: Sequence[str]) -> str:
    clauses = (f'{field}:"{escape(text[:_LONGEST_TERM])}"' for field in fields for text in texts)
    return f"({' OR '.join(clauses)})"


def _bearers(artists: Sequence[Entity], name: str, verdict: Agreement) -> list[Entity]:
    """Return the people, not the choirs or quartets, whose names get this verdict."""

    def spellings(artist: Entity) -> list[str]:
        aliases = (alias["name"] for alias in artist.get("aliases") or ())
        return [artist.get("sort-name") or artist["name"], *aliases]

    return [
        artist
        for artist in artists
        if artist.get("type") in ("Person", None)
        and any(compare_names(name, spelling) == verdict for spelling in spellings(artist))
    ]


class _Findings:
    def __init__(self, client: Client) -> None:
        self.records: dict[str, Record] = {}
        self.people = entities.People()
        self._client = client
        self._has_works: dict[str, bool] = {}

    def _add(self, record: Record) -> None:
        self.records[record.id] = entities.merged(self.records.get(record.id, record), record)

    def add_composer(self, surnames: Sequence[str], name: str) -> None:
        """Add every work of the best-ranked people whom `name` may stand for."""
        words = plain_words(name[:_LONGEST_TERM])
        query = f"+{_phrases(('artist', 'alias'), surnames)} artist:({words}) alias:({words})"
        hits = self._client.search("artist", query, most=_MOST_LOOSE_HITS)
        people = _bearers(hits, name, "agree") or _bearers(hits, name, "partial")
        if not people:
            log.warning("MusicBrainz knows no composer named %r", name)
        for place, person in enumerate(people):
            mbid = person["id"]
            if place < _MOST_NAMESAKES and mbid not in self._has_works:
                works = self._client.browse("work", artist=mbid, inc=_WORK_DETAILS)
                self._has_works[mbid] = bool(works)
                for work in works:
                    self._add(self.people.work(work))
            # The search still finds a deleted artist, who has no works and is no one's IRI.
            if self._has_works.get(mbid, True):
                self.people.add(person)

    def add_song(self, title: str, artists: Sequence[str]) -> None:
        """Add the original recording of each song found, and the work of the best-named one."""
        songs = self._recordings(title, artists) if artists else []
        records = [self.people.recording(takes[0]) for takes in songs]
        records += self._works(songs[0]) if songs else ()
        if not records:
            records = list(map(self.people.work, self._works_named(title, artists)))
        for record in records:
            self._add(record)

    def _works_named(self, title: str, artists: Sequence[str]) -> list[Entity]:
        """A work's `artist` is its writer, whom a performer or a folder's name need not be."""
        query = _phrases(("work", "alias"), [title])
        if artists:
            written_by = f"{query} AND {_phrases(('artist',), artists)}"
            if hits := self._client.search("work", written_by, most=_MOST_LOOSE_HITS):
                return hits
        return self._client.search("work", query, most=_MOST_LOOSE_HITS)

    def _recordings(self, title: str, artists: Sequence[str]) -> list[list[Entity]]:
        """Return the recordings of each song, the original first; the best-named song leads."""
        by_artist = " AND " + _phrases(("artist", "artistname"), artists)
        exact = _phrases(("recording",), [title]) + by_artist
        words = plain_words(title)
        loose = f"recording:({words[:_LONGEST_TERM]}){by_artist}"
        hits = self._client.search("recording", exact, most=_MOST_RECORDINGS)
        hits = hits or self._client.search("recording", loose, most=_MOST_LOOSE_HITS)
        songs: dict[tuple[str, str], list[Entity]] = {}
        for hit in hits:
            songs.setdefault(entities.song_key(hit), []).append(hit)
        # Covers, duets and medleys are only of interest if the song itself is not there.
        credits = {plain_words(artist) for artist in artists}
        named = [key for key in songs if key[0] == words and key[1] in credits]
        ranked = named or sorted(songs, key=lambda key: key[0] != words)
        return [sorted(songs[key], key=entities.originality) for key in ranked]

    def _works(self, takes: Sequence[Entity]) -> Iterator[Record]:
        """Not every recording is tied to its work, so try a few."""
        for take in takes[:_MOST_TAKES_LOOKED_UP]:
            recording = self._client.lookup("recording", take["id"], inc=_RECORDING_DETAILS)
            if performed := entities.related(recording, "work", "performance"):
                yield from (self.people.work(it["work"], [take]) for it in performed)
                return
