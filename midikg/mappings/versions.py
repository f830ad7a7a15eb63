"""Versions of one work as triples."""

from collections.abc import Iterator, Sequence

from midikg.mappings.statements import prediction_lines, run_term
from midikg.model.claims import PieceId, Run
from midikg.model.versions import Match, Relation, Versions
from midikg.ontology.terms import describe, iri, line, literal, minted, piece_term, term

# A piece is stated to be a version of the best so many of its group, which keeps the triples of a
# huge group from growing with the square of its size.
STATED_VERSIONS = 500
_PROPERTIES = {Relation.PART: "mk:containedIn", Relation.OVERLAP: "mk:overlaps"}


def group_iri(group: Sequence[PieceId]) -> str:
    return minted("versions", min(group))


def version_lines(versions: Versions, run: Run) -> Iterator[str]:
    made_by = run_term(run)
    stated = {piece for group in versions.groups for piece in group[:STATED_VERSIONS]}
    for group in versions.groups:
        yield from _group_lines(group, made_by)
    for match in versions.matches:
        asserted = versions.is_asserted(match)
        # The plain triples of most versions stand with their group.
        repeated = (
            asserted and match.relation.is_version and bool({match.piece, match.other} & stated)
        )
        for seen in (match, match.seen_from(match.other)):
            if seen.relation is not Relation.WHOLE:
                yield from list(_match_lines(seen, asserted, made_by))[repeated:]


def _group_lines(group: Sequence[PieceId], made_by: str) -> Iterator[str]:
    pieces, version_of = list(map(piece_term, group)), term("mk:versionOf")
    yield from describe(
        iri(group_iri(group)),
        ("rdf:type", term("mk:VersionGroup")),
        ("mk:preferredVersion", pieces[0]),
        ("prov:wasGeneratedBy", made_by),
        *(("mk:hasVersion", piece) for piece in pieces),
    )
    for rank, piece in enumerate(pieces):
        for other in pieces[: min(rank, STATED_VERSIONS)]:
            yield line(piece, version_of, other)
            yield line(other, version_of, piece)


def _match_lines(match: Match, asserted: bool, made_by: str) -> Iterator[str]:
    field = term(_PROPERTIES.get(match.relation, "mk:versionOf"))
    triple = piece_term(match.piece), field, piece_term(match.other)
    address = minted("version", match.piece, match.other)
    yield from prediction_lines(address, triple, match.confidence, asserted, made_by)
    yield from describe(
        iri(address),
        ("mk:relation", literal(match.relation.value)),
        ("mk:semitones", None if match.semitones is None else literal(match.semitones)),
        ("mk:passages", literal(" ".join(map(str, match.passages))) if match.passages else None),
    )
