"""Tempo classes and time signatures, which pieces share, in the `core` layer."""

from collections.abc import Iterator

from midikg.model.claims import PieceId
from midikg.model.music import Timing
from midikg.ontology.terms import describe, iri, literal, minted, piece_term, term


def timing_nodes(timing: Timing) -> list[str]:
    """Return the names of a piece's tempo classes, such as "12", and of its time signatures."""
    return [*map(str, timing.tempo_classes), *timing.time_signatures]


def timing_lines(piece: PieceId, timing: Timing) -> list[str]:
    statements = (
        ("mk:hasTimeSignature" if "/" in name else "mk:hasTempoClass", _node(name))
        for name in timing_nodes(timing)
    )
    return describe(piece_term(piece), *statements)


def timing_node_lines(name: str) -> Iterator[str]:
    count, _, unit = name.partition("/")
    if unit:
        kind, label = "mk:TimeSignature", f"{name} time"
        numbers = {"mk:numerator": int(count), "mk:denominator": int(unit)}
    else:
        kind, label = "mk:TempoClass", f"about {10 * int(name)} bpm"
        numbers = {"mk:beatsPerMinute": 10 * int(name)}
    yield from describe(_node(name), ("rdf:type", term(kind)), ("rdfs:label", literal(label)))
    yield from describe(_node(name), *((key, literal(value)) for key, value in numbers.items()))


def _node(name: str) -> str:
    return iri(minted("time-signature" if "/" in name else "tempo", name.replace("/", "-")))
