"""Records from MusicBrainz's JSON, which the web service and the dumps share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from midikg.linking.catalogues.remote.wanted import plain_words
from midikg.linking.catalogues.triples import distinct
from midikg.linking.records import Record
from midikg.model.people import Musician, MusicianKind

Entity = Mapping[str, Any]
# What an entity of another shape raises in this module.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
_KINDS: dict[str, MusicianKind] = {"Person": "person"}
_KINDS |= dict.fromkeys(("Group", "Orchestra", "Choir"), "group")


def entity_iri(kind: str, entity: Entity) -> str:
    return f"https://musicbrainz.org/{kind}/{UUID(entity['id'])}"


def related(entity: Entity, kind: str, *types: str) -> list[Entity]:
    """Return the relations of these types to entities of one kind."""
    relations = entity.get("relations") or ()
    return [it for it in relations if it.get("type") in types and it.get(kind)]


def _titles(entity: Entity) -> tuple[str, ...]:
    return distinct([entity["title"], *(alias["name"] for alias in entity.get("aliases") or ())])


def _latin_name(person: Entity) -> str:
    """A name is in its own script, as "Пётр Ильич Чайковский"; its sort name is in Latin."""
    is_latin = plain_words(person["name"]).isascii()
    return person["name"] if is_latin else person.get("sort-name") or person["name"]


def credited(recording: Entity) -> list[str]:
    """Return the whole credit, then each artist's own name."""
    credit = recording.get("artist-credit") or ()
    names = [part.get("name") or part["artist"]["name"] for part in credit]
    joins = [part.get("joinphrase") or " " for part in credit]
    whole = "".join(name + join for name, join in zip(names, joins, strict=True)).strip()
    return [whole, *(part["artist"]["name"] for part in credit)]


def _composers(work: Entity) -> list[Entity]:
    composing = related(work, "artist", "composer") or related(work, "artist", "writer")
    return [relation["artist"] for relation in composing]


def _performers(recordings: Iterable[Entity]) -> list[Entity]:
    return [part["artist"] for it in recordings for part in it.get("artist-credit") or ()]


def _artist_iris(artists: Iterable[Entity]) -> tuple[str, ...]:
    return distinct(entity_iri("artist", artist) for artist in artists)


def is_song(work: Entity) -> bool:
    return work.get("type") in ("Song", None)


def _takes(work: Entity, performed_in: Iterable[Entity]) -> list[Entity]:
    recordings = [it["recording"] for it in related(work, "recording", "performance")]
    return [*performed_in, *(recordings if is_song(work) else ())]


def work_record(work: Entity, performed_in: Iterable[Entity] = ()) -> Record:
    """Return a work. A song's artists come from its recordings, and from `performed_in`."""
    composers, takes = _composers(work), _takes(work, performed_in)
    wholes = [it for it in related(work, "work", "parts") if it.get("direction") == "backward"]
    return Record(
        id=entity_iri("work", work),
        titles=_titles(work),
        composers=distinct(_latin_name(person) for person in composers),
        composer_ids=_artist_iris(composers),
        artists=distinct(name for recording in takes for name in credited(recording)),
        artist_ids=_artist_iris(_performers(takes)),
        catalogue_numbers=distinct(
            (relation.get("attribute-values") or {}).get("number", "")
            for relation in related(work, "series", "part of")
            if relation["series"].get("type") == "Catalogue"
        ),
        keys=distinct(it["value"] for it in work.get("attributes") or () if it["type"] == "Key"),
        genres=distinct([work.get("type") or ""]),
        parent=min((entity_iri("work", it["work"]) for it in wholes), default=""),
        notes=distinct([work.get("disambiguation") or ""]),
    )


def recording_record(recording: Entity) -> Record:
    releases = sorted(recording.get("releases") or (), key=lambda it: it.get("date") or "~")
    genres = sorted(recording.get("genres") or (), key=lambda it: -it.get("count", 0))
    return Record(
        id=entity_iri("recording", recording),
        titles=_titles(recording),
        artists=distinct(credited(recording)),
        artist_ids=_artist_iris(_performers([recording])),
        genres=distinct(genre["name"] for genre in genres[:1]),
        album=releases[0]["title"] if releases else "",
        notes=distinct([recording.get("disambiguation") or ""]),
    )


def merged(known: Record, record: Record) -> Record:
    """A search tells less than a browse, and each performer of a song comes separately."""
    return replace(
        max(known, record, key=lambda it: len(it.catalogue_numbers + it.keys + it.titles)),
        artists=distinct(known.artists + record.artists),
        artist_ids=distinct(known.artist_ids + record.artist_ids),
    )


class People(dict[str, Musician]):
    """The artists that were met, by MBID. Its methods return a record, and note its people."""

    def add(self, artist: Entity) -> None:
        known = self.get(artist["id"], Musician())
        # A search hint may be any slip of the pen, or another artist's name.
        aliases = (it for it in artist.get("aliases") or () if it.get("type") != "Search hint")
        names = [_latin_name(artist), artist["name"], *(alias["name"] for alias in aliases)]
        self[artist["id"]] = Musician(
            _artist_iris([artist]),
            distinct([*known.names, *names]),
            known.kind or _KINDS.get(artist.get("type") or "", ""),
            known.remark or artist.get("disambiguation") or "",
        )

    def work(self, work: Entity, performed_in: Sequence[Entity] = ()) -> Record:
        for artist in _composers(work) + _performers(_takes(work, performed_in)):
            self.add(artist)
        return work_record(work, performed_in)

    def recording(self, recording: Entity) -> Record:
        for artist in _performers([recording]):
            self.add(artist)
        return recording_record(recording)


def recordings_on(release: Entity) -> Iterator[Entity]:
    """Yield the recordings of a release's tracks, each with what the release says of it."""
    kinds = (release.get("release-group") or {}).get("secondary-types") or ()
    is_live = "Live" in kinds or release.get("status") == "Bootleg"
    album = [{"title": release["title"], "date": release.get("date")}]
    for medium in release.get("media") or ():
        for track in medium.get("tracks") or ():
            recording = track["recording"]
            credits = (it.get("artist-credit") for it in (recording, track, release))
            yield {
                **recording,
                "artist-credit": next(filter(None, credits), ()),
                "first-release-date": recording.get("first-release-date") or release.get("date"),
                "releases": album,
                "on-live-release": is_live,
            }


def song_key(recording: Entity) -> tuple[str, str]:
    """Recordings with one key are takes, mixes and reissues that a MIDI file cannot tell apart."""
    return plain_words(recording["title"]), plain_words(credited(recording)[0])


def originality(recording: Entity) -> tuple[bool, bool, str, str, str]:
    """Sort first the earliest recording that is no video and has no remark such as "live"."""
    released = recording.get("first-release-date") or "~"
    is_remarked = bool(recording.get("disambiguation") or recording.get("on-live-release"))
    album = min((it.get("date") or "~" for it in recording.get("releases") or ()), default="~")
    return bool(recording.get("video")), is_remarked, released, recording["id"], album
