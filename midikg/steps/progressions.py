"""Searching a project for a chord progression."""

import heapq

from midikg.analysis.analysers import HARMONY
from midikg.analysis.harmony.progressions import Progression
from midikg.analysis.harmony.tonality import chord_rows
from midikg.ontology.namespaces import PIECE
from midikg.reports import Found
from midikg.storage.collection import Collection


def search_chords(collection: Collection, query: str, count: int) -> list[Found]:
    progression, harmonies = Progression.parse(query), collection.analysis(HARMONY)
    hits = (
        (hit, collection.paths[piece][0], piece)
        for piece, harmony in harmonies.items()
        if (hit := progression.find(harmony))
    )
    found = []
    for hit, path, piece in heapq.nsmallest(count, hits, key=lambda it: (-it[0].score, it[1])):
        rows = chord_rows(harmonies[piece])
        first, names = rows[hit.spans[0]], " ".join(rows[span].chord for span in hit.spans)
        match = f"{names} in {first.key}, {'once' if hit.times == 1 else f'{hit.times} times'}"
        end_s = rows[hit.stop - 1].end_s
        found.append(Found(path, hit.score, first.start_s, end_s, match, None, None, PIECE + piece))
    return found
