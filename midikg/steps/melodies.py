"""Searching a project for a melody."""

import os

from midikg.analysis import melody_search
from midikg.analysis.analysers import FINGERPRINT
from midikg.midi.notation import MIDI_SUFFIXES, NOTATION_SUFFIXES
from midikg.ontology.namespaces import PIECE
from midikg.reports import Found
from midikg.storage.analysing import analysis_of
from midikg.storage.collection import Collection


def search_melody(collection: Collection, query: str | os.PathLike[str], count: int) -> list[Found]:
    if isinstance(query, str) and not query.lower().endswith((*MIDI_SUFFIXES, *NOTATION_SUFFIXES)):
        melody = melody_search.parse_melody(query)
    else:
        melody = melody_search.melody_of(analysis_of(collection, query, FINGERPRINT)[1])
    return [
        Found(
            collection.paths[hit.piece][0],
            hit.score,
            hit.start_s,
            hit.end_s,
            f"{'exact' if hit.exact else 'close'}, {hit.semitones:+} semitones",
            hit.track,
            hit.channel,
            PIECE + hit.piece,
        )
        for hit in melody_search.search(melody, collection.analysis(FINGERPRINT), count)
    ]
