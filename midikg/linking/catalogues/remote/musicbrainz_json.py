"""Records from MusicBrainz's JSON, which the web service and the dumps share."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from midikg.linking.catalogues.remote.wanted import plain_words
from midikg.linking.catalogues.triples import distinct
from midikg.linking.records import Record

Entity = Mapping[str, Any]
# What an entity of another shape raises in this module.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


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


def _credited(recording: Entity) -> list[str]:
    """Return the whole credit, then each artist's own name."""
    credit = recording.get("artist-credit") or ()
    names = [part.get("name") or part["artist"]["name"] for part in credit]
    joins = [part.get("joinphrase") or " " for part in credit]
    whole = "".join(name + join for name, join in zip(names, joins, strict=True)).strip()
    return [whole, *(part["artist"]["name"] for part in credit)]


def work_record(work: Entity, performed_in: Iterable[Entity] = ()) -> Record:
    """Return a work. A song's artists come from its recordings, and from `performed_in`."""
    composing = related(work, "artist", "composer") or related(work, "artist", "writer")
    composers = [relation["artist"] for relation in composing]
    recordings = [it["recording"] for it in related(work, "recording", "performance")]
    is_song = work.get("type") in ("Song", None)
    wholes = [it for it in related(work, "work", "parts") if it.get("direction") == "backward"]
    return Record(
        id=entity_iri("work", work),
        titles=_titles(work),
        composers=distinct(_latin_name(person) for person in composers),
        composer_ids=distinct(entity_iri("artist", person) for person in composers),
        artists=distinct(
            name
            for recording in [*performed_in, *(recordings if is_song else ())]
            for name in _credited(recording)
        ),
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
        artists=distinct(_credited(recording)),
        genres=distinct(genre["name"] for genre in genres[:1]),
        album=releases[0]["title"] if releases else "",
        notes=distinct([recording.get("disambiguation") or ""]),
    )


def song_key(recording: Entity) -> tuple[str, str]:
    """Recordings with one key are takes, mixes and reissues that a MIDI file cannot tell apart."""
    return plain_words(recording["title"]), plain_words(_credited(recording)[0])


def originality(recording: Entity) -> tuple[bool, bool, str, str]:
    """Sort first the earliest recording that is no video and has no remark such as "live"."""
    released = recording.get("first-release-date") or "~"
    is_remarked = bool(recording.get("disambiguation"))
    return bool(recording.get("video")), is_remarked, released, recording["id"]
