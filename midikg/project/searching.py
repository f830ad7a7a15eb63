"""Finding pieces by what is in them."""

import pkgutil

from midikg.errors import InputError
from midikg.project.base import ProjectBase, Where
from midikg.reports import Found, Rows

# For each kind of query, a function of the collection, the query and the count.
SEARCHES = {
    "melody": "steps.melodies:search_melody",
    "chords": "steps.progressions:search_chords",
    "lyrics": "steps.lyrics:search_lyrics",
}


class Searching(ProjectBase):
    def search(
        self,
        *,
        melody: Where | None = None,
        chords: str | None = None,
        lyrics: str | None = None,
        count: int = 10,
    ) -> Rows[Found]:
        """Return the `count` pieces that fit one query best, each with its best place.

        Parameters
        ----------
        melody
            From 4 to 64 notes, such as "E4 D4 C4 D4 E4", or a short MIDI file. It is found in any
            key and despite a wrong, missing or extra note. Lengths, as in "E4:1.5 D4:0.5", help.
        chords
            Roman numerals, such as "I V vi IV" or "i VI III VII". The score is the share of the
            piece that they cover, or half of it if they are found in the relative key.
        lyrics
            Some words of a song. Case, accents, punctuation and a slip in ten letters do not count.

        Raises
        ------
        InputError
            Unless exactly one query is given, or if it cannot be read.
        """
        queries = {"melody": melody, "chords": chords, "lyrics": lyrics}
        given = [(kind, query) for kind, query in queries.items() if query is not None]
        if len(given) != 1:
            raise InputError(f"give one thing to search for: {' or '.join(queries)}")
        if count < 1:
            raise InputError(f"count must be at least 1, got {count}")
        [(kind, query)] = given
        search = pkgutil.resolve_name(f"midikg.{SEARCHES[kind]}")
        return Rows(Found, search(self.collection(analysed=True), query, count))
