"""What link discovery reads: the records of a catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass

from midikg.model.people import Musician


@dataclass(frozen=True, slots=True)
class Record:
    """One work, movement or recording, in the words of its source. Nothing here is parsed yet.

    Only `id`, an absolute IRI, is required. A title may be a file's path.
    """

    id: str
    titles: tuple[str, ...] = ()  # the preferred one first
    composers: tuple[str, ...] = ()  # names, in any spelling and order
    composer_ids: tuple[str, ...] = ()  # IRIs, which count even where the name is unknown
    artists: tuple[str, ...] = ()  # performers of popular music
    catalogue_numbers: tuple[str, ...] = ()  # "BWV 846", "Op. 10 no. 3"
    numbers: tuple[str, ...] = ()  # the 5 of "Symphony no. 5"
    keys: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    casting: tuple[str, ...] = ()  # "2 violins", "orchestra"
    movement: str = ""  # "II. Adagio", where the titles name the whole work
    parent: str = ""  # the id of the work or collection that this is a part of
    dates: tuple[str, ...] = ()  # of composition: "1793/1794"
    album: str = ""
    notes: tuple[str, ...] = ()  # subtitles and disambiguations
    artist_ids: tuple[str, ...] = ()  # IRIs

    @property
    def label(self) -> str:
        """A name to show. A title such as "Concertos" needs its catalogue number."""
        title = next(iter(self.titles + self.genres), "")
        if self.catalogue_numbers and not any(map(str.isdigit, title)):
            return f"{title}, {self.catalogue_numbers[0]}".lstrip(", ")
        return title or self.id


@dataclass(frozen=True, slots=True)
class Catalogue:
    """The records of one source. `name` holds no absolute path, so it can be published."""

    name: str
    records: Sequence[Record]
    namespace: str = ""  # for a table: what was put before a row's identifier to make its IRI
    people: Sequence[Musician] = ()  # those who have an IRI
