"""The `core` layer: what a file says about itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from midikg.mappings.iris import ROLE_IRIS, part_iri
from midikg.ontology.namespaces import FILE, PROGRAM
from midikg.ontology.terms import describe, iri, literal, piece_term, term


@dataclass(frozen=True)
class PartRecord:
    """One channel of one track, with its best role. Drums have no programs."""

    track: int
    channel: int
    note_count: int
    programs: Sequence[int]
    name: str | None
    role: str
    confidence: float
    asserted: bool


@dataclass(frozen=True)
class PieceRecord:
    """What is kept of a file besides its bytes and edges. `encoding` is one that the user named."""

    md5: str
    encoding: str | None
    title: str | None
    texts: Sequence[str]
    format: int
    resolution: int
    key: str | None
    duration_s: float
    note_count: int
    warnings: Sequence[str]
    parts: Sequence[PartRecord]

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "PieceRecord":
        parts: dict[str, Any] = {"parts": [PartRecord(**part) for part in row["parts"]]}
        return cls(**row | parts)


def piece_lines(piece: PieceRecord) -> Iterator[str]:
    parts = [iri(part_iri(piece.md5, part.track, part.channel)) for part in piece.parts]
    yield from describe(
        piece_term(piece.md5),
        ("rdf:type", term("midi:Piece")),
        ("rdf:type", term("midi:Pattern")),
        ("mk:embeddedTitle", literal(piece.title) if piece.title else None),
        ("midi:format", literal(piece.format)),
        ("midi:resolution", literal(piece.resolution)),
        ("midi:key", literal(piece.key) if piece.key else None),
        ("mk:durationSeconds", literal(piece.duration_s)),
        ("mk:noteCount", literal(piece.note_count)),
        *(("mk:warning", literal(name)) for name in piece.warnings),
        *(("mk:hasPart", part) for part in parts),
    )
    for subject, part in zip(parts, piece.parts, strict=True):
        yield from describe(
            subject,
            ("rdf:type", term("mk:Part")),
            ("mk:trackIndex", literal(part.track)),
            ("mk:channelIndex", literal(part.channel)),
            ("mk:noteCount", literal(part.note_count)),
            ("mk:partName", literal(part.name) if part.name else None),
            *(("mk:playedOn", iri(f"{PROGRAM}{program}")) for program in part.programs),
        )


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
