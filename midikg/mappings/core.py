"""The `core` layer: what a file says about itself."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from midikg.mappings.iris import ROLE_IRIS, part_iri
from midikg.model.claims import PieceId
from midikg.model.pieces import PieceSummary, marked_facts, part_key
from midikg.model.texts import Lyrics
from midikg.ontology.namespaces import FILE, PROGRAM
from midikg.ontology.terms import describe, iri, literal, piece_term, term


def fact_lines(piece: PieceId, result: object) -> list[str]:
    """State the attributes of an analyser's result that are marked with a term."""
    facts = marked_facts(result)
    return describe(piece_term(piece), *((t, literal(v)) for _, t, values in facts for v in values))


def piece_lines(piece: PieceId, summary: PieceSummary) -> Iterator[str]:
    parts = [iri(part_iri(piece, part_key(part.track, part.channel))) for part in summary.parts]
    programs = sorted({program for part in summary.parts for program in part.programs})
    yield from describe(
        piece_term(piece),
        ("rdf:type", term("midi:Piece")),
        ("rdf:type", term("midi:Pattern")),
        *(("mk:hasPart", part) for part in parts),
        *(("mk:usesProgram", iri(f"{PROGRAM}{program}")) for program in programs),
    )
    for subject, part in zip(parts, summary.parts, strict=True):
        yield from describe(
            subject,
            ("rdf:type", term("mk:Part")),
            ("mk:trackIndex", literal(part.track)),
            ("mk:channelIndex", literal(part.channel)),
            ("mk:noteCount", literal(part.note_count)),
            ("mk:partName", literal(part.name) if part.name else None),
            *(("mk:playedOn", iri(f"{PROGRAM}{program}")) for program in part.programs),
        )


def lyrics_lines(lyrics: Mapping[PieceId, Lyrics]) -> Iterator[str]:
    """State the `lyrics` layer."""
    for piece, it in lyrics.items():
        yield from describe(piece_term(piece), ("mk:lyrics", literal(it.text) if it.text else None))


def path_lines(paths: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for piece, names in paths.items():
        label = PurePosixPath(names[0]).stem.strip() or names[0]
        yield from describe(piece_term(piece), ("rdfs:label", literal(label)))
        yield from file_lines(piece, names)


def file_lines(piece: str, paths: Sequence[str]) -> list[str]:
    """State a piece's paths on the piece, and again where the MIDI Linked Data Cloud has them."""
    file, names = iri(FILE + piece), list(map(literal, paths))
    own = describe(
        piece_term(piece), *(("mk:path", name) for name in names), ("prov:wasDerivedFrom", file)
    )
    return own + describe(
        file, ("rdf:type", term("midi:MIDIFile")), *(("midi:path", name) for name in names)
    )


def role_name_lines() -> Iterator[str]:
    for role, address in ROLE_IRIS.items():
        yield from describe(iri(address), ("rdfs:label", literal(role)))
