"""The facts again, in Music Ontology and schema.org, for readers who know none of our terms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from midikg.mappings import doremus
from midikg.mappings.iris import value_iri
from midikg.mappings.people import Agent, people_of
from midikg.mappings.works import (
    GENRE_FIELDS,
    LINKED,
    RANKED_LAYERS,
    WORKS,
    PublishedWork,
    Works,
    layer_of,
)
from midikg.model.claims import PieceId
from midikg.model.digests import digest
from midikg.model.fields import PERSON_FIELDS, TITLE
from midikg.model.texts import Lyrics
from midikg.ontology.doremus_concepts import key_iri
from midikg.ontology.namespaces import PIECE
from midikg.ontology.terms import describe, iri, line, literal, minted, piece_term, term
from midikg.storage.collection import Collection
from midikg.text.credited_names import parse_name
from midikg.text.keys import KeyName
from midikg.text.meanings import named_key
from midikg.text.people import display_name, is_nobody

# A line, after the rank of its layer.
Ranked = tuple[int, str]
_PIECE_TEXTS = {
    TITLE: ("schema:name",),
    "genre": ("schema:genre",),
    "rights": ("schema:copyrightNotice",),
    "year": ("dcterms:date", "schema:temporal"),
}
# A `creator` is the composer or the artist, and so a contributor to the file in either case.
_PIECE_PEOPLE = {
    "sequencer": ("dcterms:creator", "schema:creator"),
    "creator": ("dcterms:contributor", "schema:contributor"),
}
_CLASSES = {
    "person": ("foaf:Person", "schema:Person"),
    "group": ("foaf:Group", "mo:MusicGroup", "schema:MusicGroup"),
    "": (),
}


def _typed(subject: str, *classes: str) -> list[str]:
    return describe(subject, *(("rdf:type", term(name)) for name in classes))


def _each(subject: str, predicates: Iterable[str], value: str) -> list[str]:
    return [line(subject, term(name), value) for name in predicates]


def _ranked(layer: int, *lines: Iterable[str]) -> Iterator[Ranked]:
    return ((layer, it) for it in chain(*lines))


class Standard:
    """What the facts of some layers come to. Suggestions and candidates play no part."""

    def __init__(
        self, collection: Collection, layers: Sequence[str], *, doremus: bool = False
    ) -> None:
        self._facts, self._pieces = collection.facts, collection.paths
        self._groups, self._everyone = collection.versions.groups, people_of(collection)
        self._with_doremus = doremus
        self._layers = {rank for rank, name in enumerate(RANKED_LAYERS) if name in layers}

    @cached_property
    def works(self) -> Works:
        return Works(self._facts, self._groups, self._layers)

    def lines(self, layer: str) -> Iterator[str]:
        """Yield the triples that lie in one layer."""
        if layer == "core":
            for piece in self._pieces:
                yield from self._file_lines(piece)
        elif layer in RANKED_LAYERS:
            pieces = map(self._piece_facts, self._pieces)
            works = map(self._about_work, self.works.by_key.values())
            rank = RANKED_LAYERS.index(layer)
            for ranked in chain(pieces, works, self._values.values()):
                yield from (it for of, it in ranked if of == rank)

    def lyrics_lines(self, lyrics: Mapping[PieceId, Lyrics]) -> Iterator[str]:
        """Each file has its own words for its work, since no two type them alike."""
        for piece in (piece for piece in self._pieces if lyrics[piece].text):
            node = iri(minted("lyrics", piece))
            yield from _typed(node, "mo:Lyrics", "schema:CreativeWork")
            yield from describe(node, ("schema:text", literal(lyrics[piece].text)))
            yield from describe(piece_term(piece), ("schema:hasPart", node))
            if work := self.works.by_piece.get(piece):
                yield from _each(work.term(), ("mo:lyrics", "schema:lyrics"), node)

    def about(self, address: str) -> list[str]:
        """Describe a piece, a work or a node of one, a person or a genre, and whom they name."""
        piece, lines = address.removeprefix(PIECE), []
        work = self.works.by_piece.get(piece)
        if piece in self._pieces:
            lines = self._file_lines(piece) + [it for _, it in self._piece_facts(piece)]
        elif address.startswith(WORKS):
            work = self.works.by_key.get(address.removeprefix(WORKS).partition("/")[0])
        if work:
            lines += (it for _, it in self._about_work(work))
            encoders = [] if piece in self._pieces else map(piece_term, work.pieces)
            lines += (line(it, term("schema:encodesCreativeWork"), work.term()) for it in encoders)
        named = dict.fromkeys([iri(address), *(it[:-3].split(" ", 2)[2] for it in lines)])
        lines += (it for value in named for _, it in self._values.get(value, ()))
        return lines if any(it.startswith(iri(address)) for it in lines) else []

    def _file_lines(self, piece: PieceId) -> list[str]:
        subject = piece_term(piece)
        encoding = describe(subject, ("schema:encodingFormat", literal("audio/midi")))
        return _typed(subject, "mo:MusicalExpression", "schema:MediaObject") + encoding

    def _piece_facts(self, piece: PieceId) -> Iterator[Ranked]:
        subject, claims = piece_term(piece), self.works.claims
        for name, predicates in _PIECE_TEXTS.items():
            for it in claims(piece, name):
                yield from _ranked(layer_of(it), _each(subject, predicates, literal(it.value)))
        for it in claims(piece, "genre"):
            yield layer_of(it), line(subject, term("mo:genre"), iri(value_iri("genre", it.value)))
        for name, predicates in _PIECE_PEOPLE.items():
            for it in claims(piece, name):
                if person := self._agent(name, it.value):
                    yield from _ranked(layer_of(it), _each(subject, predicates, person))
        if work := self.works.by_piece.get(piece):
            encodes = _each(
                subject, ("frbr:realizationOf", "schema:encodesCreativeWork"), work.term()
            )
            if self._with_doremus:
                encodes += doremus.piece_lines(subject, work)
            yield from _ranked(work.pieces[piece], encodes)

    def _about_work(self, work: PublishedWork) -> Iterator[Ranked]:
        """Yield each line once, in the strongest layer that has it."""
        composers = [
            (person, layer)
            for value, layer in self.works.values(work, "composer")
            if (person := self._agent("composer", value))
        ]
        parts = [self._work(work), self._composition(work, composers), self._performances(work)]
        if self._with_doremus:
            parts.append(doremus.work_lines(self.works, work, composers))
        layers: dict[str, int] = {}
        for layer, it in chain(*parts):
            layers[it] = min(layer, layers.get(it, layer))
        return ((layer, it) for it, layer in layers.items())

    def _work(self, work: PublishedWork) -> Iterator[Ranked]:
        subject, works = work.term(), self.works
        yield from _ranked(work.layer, _typed(subject, "mo:MusicalWork", "schema:MusicComposition"))
        for title, layer in works.title(work):
            names = ("rdfs:label", "dcterms:title", "schema:name")
            yield from _ranked(layer, _each(subject, names, literal(title)))
        for record, layer in work.records.items():
            is_recording = "musicbrainz.org/recording/" in record
            predicate = term("schema:recordedAs" if is_recording else "schema:sameAs")
            yield layer, line(subject, predicate, iri(record))
        for whole, layer in work.wholes.items():
            yield from _ranked(
                layer,
                _each(subject, ("frbr:partOf", "schema:isPartOf"), whole.term()),
                _each(whole.term(), ["schema:includedComposition"], subject),
            )
        for name in GENRE_FIELDS:
            text = "schema:musicCompositionForm" if name == "form" else "schema:genre"
            for value, layer in works.values(work, name):
                genre = ("mo:genre", iri(value_iri(name, value))), (text, literal(value))
                yield from _ranked(layer, describe(subject, *genre))
        for value, layer in works.key(work):
            key = named_key(value)
            about = ("schema:musicalKey", literal(str(key or value))), ("mo:key", _key_term(key))
            yield from _ranked(layer, describe(subject, *about))

    def _composition(
        self, work: PublishedWork, composers: Sequence[tuple[str, int]]
    ) -> Iterator[Ranked]:
        subject, event = work.term(), work.term("composition")
        for person, layer in composers:
            yield from _ranked(
                layer,
                describe(subject, ("schema:composer", person), ("mo:composed_in", event)),
                _each(subject, ["dcterms:creator"], person),
                _typed(event, "mo:Composition"),
                describe(event, ("mo:composer", person), ("mo:produced_work", subject)),
            )

    def _performances(self, work: PublishedWork) -> Iterator[Ranked]:
        """An artist did not make the file, but performed and recorded the work that it encodes."""
        for piece, member in work.pieces.items():
            claims = self.works.claims(piece, "artist")
            if artists := sorted({it for c in claims if (it := self._agent("artist", c.value))}):
                key, subject = digest(artists), work.term()
                event, recording = work.term("performance", key), work.term("recording", key)
                yield from _ranked(
                    max(member, *map(layer_of, claims)),
                    _typed(event, "mo:Performance"),
                    describe(event, ("mo:performance_of", subject)),
                    describe(event, *(("mo:performer", it) for it in artists)),
                    _typed(recording, "schema:MusicRecording"),
                    describe(recording, ("schema:recordingOf", subject)),
                    describe(recording, *(("schema:byArtist", it) for it in artists)),
                    describe(subject, ("mo:performed_in", event), ("schema:recordedAs", recording)),
                    describe(piece_term(piece), ("schema:isBasedOn", recording)),
                )

    @cached_property
    def _people(self) -> dict[tuple[str, str], Agent]:
        """Each person by the field and label of every value. Those who share an IRI are one."""
        by_iri, found = dict[str, Agent](), dict[tuple[str, str], Agent]()
        for person in self._everyone:
            has_iri = LINKED in self._layers and person.iris
            first = by_iri.setdefault(person.iris[0], person) if has_iri else person
            found |= {(value.field, value.label): first for value in person.values}
        return found

    def _agent(self, field: str, value: str) -> str | None:
        """Return the one resource for a person, whatever the field. "Anonymous" is nobody."""
        if is_nobody(value):
            return None
        person = self._people.get((field, value))
        return person.values[0].term if person else iri(value_iri(field, value))

    @cached_property
    def _values(self) -> dict[str, list[Ranked]]:
        """What is said of each person and genre, by its term."""
        layers: dict[tuple[str, str], int] = {}
        for name in (*PERSON_FIELDS, "sequencer", *GENRE_FIELDS):
            for piece in self._facts.asserted.get(name, ()):
                for it in self.works.claims(piece, name):
                    layers[name, it.value] = min(layer_of(it), layers.get((name, it.value), 9))
        found: dict[str, list[Ranked]] = {}
        for (name, value), layer in sorted(layers.items(), key=lambda pair: (pair[1], pair[0])):
            if name in GENRE_FIELDS:
                genre = iri(value_iri(name, value))
                found[genre] = list(_ranked(layer, _typed(genre, "mo:Genre")))
            elif (agent := self._agent(name, value)) and agent not in found:
                person = self._people.get((name, value)) or Agent((), (), (), "")
                found[agent] = list(self._agent_lines(agent, value, person, layer))
        return found

    def _agent_lines(self, agent: str, label: str, person: Agent, layer: int) -> Iterator[Ranked]:
        has_links = LINKED in self._layers
        name = max([label, *(person.spellings if has_links else ())], key=_fullness)
        name = display_name(name) if person.kind == "person" else name
        classes = ["foaf:Agent", "mo:MusicArtist", *_CLASSES[person.kind]]
        classes += [doremus.ACTORS[person.kind]] if self._with_doremus else []
        names = _each(agent, ("foaf:name", "schema:name"), literal(name))
        yield from _ranked(layer, _typed(agent, *classes), names)
        for address in person.iris if has_links else ():
            yield max(layer, LINKED), line(agent, term("schema:sameAs"), iri(address))


def _fullness(text: str) -> tuple[int, bool, bool]:
    return (
        sum(len(word) > 1 for word in parse_name(text).words),
        "," not in text,
        not text.isupper(),
    )


def _key_term(key: KeyName | None) -> str | None:
    if key is None or not key_iri(key.name, key.mode):
        return None
    return term("keys:" + str(key).title().replace("-", "").replace(" ", ""))


def standard_of(collection: Collection) -> Standard:
    """Return the triples for all of a project's facts, as its store and its server have them."""
    stamp = standard_stamp(collection)
    return collection.remember("standard", stamp, lambda: Standard(collection, RANKED_LAYERS))


def standard_stamp(collection: Collection) -> str:
    return digest(collection.facts_stamp, collection.manifest.versions, collection.manifest.files)
