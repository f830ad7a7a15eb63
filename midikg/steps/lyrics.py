"""Finding pieces by their words."""

import heapq
import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from rapidfuzz import fuzz

from midikg.analysis.analysers import LYRICS
from midikg.errors import InputError
from midikg.model.claims import PieceId
from midikg.ontology.namespaces import PIECE
from midikg.reports import Found
from midikg.storage.collection import Collection

_LONGEST_QUERY = 500
# A query may be a tenth wrong, so a short one must be exact.
_LEAST_SCORE, _SLIPS_FROM = 88, 10
_SIGNS = re.compile(r"[\W_]+")


def search_lyrics(collection: Collection, words: str, count: int) -> list[Found]:
    """Case, accents, punctuation and the breaks between words and lines do not count."""
    if len(words) > _LONGEST_QUERY or not (wanted := _letters(words)):
        raise InputError(f"give some words to search for, of up to {_LONGEST_QUERY} characters")
    scored = (
        (-score, collection.paths[piece][0], piece)
        for piece, lyrics in collection.analysis(LYRICS).items()
        if lyrics.text and (score := _score(words, wanted, lyrics.text))
    )
    best = heapq.nsmallest(count, scored)
    return [_found(collection, piece, words, -score) for score, _, piece in best]


def _letters(text: str, between: str = "") -> str:
    plain = unicodedata.normalize("NFKD", text).casefold()
    return _SIGNS.sub(between, re.sub("['’\u0300-\u036f]", "", plain))


def _score(words: str, wanted: str, lyrics: str) -> float:
    """Return 1 for the very words, and less for their letters or for a near miss."""
    spaced = f" {_letters(lyrics, ' ')} "
    if f" {_letters(words, ' ').strip()} " in spaced:
        return 1.0
    letters = spaced.replace(" ", "")
    if len(wanted) < _SLIPS_FROM:
        # Chinese and Japanese have no spaces to tell a word by.
        return float(min(wanted) >= "\u2e80" and wanted in letters)
    is_long_enough = len(letters) >= len(wanted)
    return (
        min(fuzz.partial_ratio(wanted, letters, score_cutoff=_LEAST_SCORE), 99)
        / 100
        * is_long_enough
    )


def _found(collection: Collection, piece: PieceId, words: str, score: float) -> Found:
    from midikg.text.lyrics import timed_lyrics

    lines = timed_lyrics(collection.score(piece))
    spaced = [f"{_letters(line.text, ' ').strip()} " for line in lines]
    whole, wanted = " " + "".join(spaced), _letters(words, " ").strip()
    start = whole.find(f" {wanted} ")
    if start < 0 and (near := fuzz.partial_ratio_alignment(wanted, whole[1:])):
        start = near.dest_start
    starts = [0, *accumulate(map(len, spaced))][:-1]
    first, last = (bisect_right(starts, place) - 1 for place in (start, start + len(wanted) - 1))
    quoted = " / ".join(line.text for line in lines[first : last + 1])
    times = round(lines[first].start_s, 2), round(lines[last].syllables[-1].start_s, 2)
    return Found(
        collection.paths[piece][0], round(score, 2), *times, quoted, None, None, PIECE + piece
    )
