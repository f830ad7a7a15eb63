"""Versions of one work as triples."""

from collections.abc import Iterable, Iterator

from midikg.mappings.statements import prediction_lines, run_term
from midikg.model.claims import Run
from midikg.model.versions import VersionPair
from midikg.ontology.terms import minted, piece_term, term


def version_lines(pairs: Iterable[VersionPair], run: Run) -> Iterator[str]:
    made_by = run_term(run)
    for pair in pairs:
        for one, other in ((pair.piece, pair.other), (pair.other, pair.piece)):
            triple = (piece_term(one), term("mk:versionOf"), piece_term(other))
            address = minted("version", one, other)
            yield from prediction_lines(address, triple, pair.confidence, True, made_by)
