"""A loose first test of whether a catalogue's entry may concern the records to be linked."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from midikg.linking.match.describe import describe, search_terms
from midikg.linking.records import Record
from midikg.text.folding import WORD, fold
from midikg.text.people import Directory, parse_people


def plain_words(text: str) -> str:
    """Return the words of `text` in lower case, without accents or punctuation."""
    return " ".join(WORD.findall(fold(text).replace("'", "")))


@lru_cache(maxsize=1 << 16)
def _artist_key(name: str) -> str:
    return " ".join(sorted(set(plain_words(name).split()) - {"the", "and"}))


class Wanted:
    """The composers, artists and, failing both, titles of some records."""

    def __init__(self, records: Sequence[Record]) -> None:
        terms = [search_terms(record) for record in records]
        self.composer_ids = {iri for record in records for iri in record.composer_ids}
        self.without_composer = sum(
            not (it.surnames or record.composer_ids)
            for it, record in zip(terms, records, strict=True)
        )
        people = {it for record in records for it in describe(record, is_source=True).people}
        self._find = cache(Directory(people).find)
        self._artists = {_artist_key(artist) for it in terms for artist in it.artists} - {""}
        self._titles = {plain_words(it.title) for it in terms if not it.surnames} - {""}

    def has_composer(self, names: Iterable[str]) -> bool:
        return any(self._find(person) for name in names for person in parse_people(name))

    def may_match(self, record: Record) -> bool:
        return (
            self.has_composer(record.composers)
            or not self.composer_ids.isdisjoint(record.composer_ids)
            or self.has_song(record.titles, record.artists + record.composers)
        )

    def has_song(self, titles: Iterable[str], artists: Iterable[str]) -> bool:
        return any(_artist_key(name) in self._artists for name in artists) or any(
            plain_words(title) in self._titles for title in titles
        )
