"""The `chords` layer: each piece's chords in order, in the terms of the Chord Ontology."""

from collections.abc import Iterator, Mapping
from functools import cache

from midikg.analysis.harmony.reading import Harmony
from midikg.analysis.harmony.tonality import Chord, chord_rows
from midikg.model.claims import PieceId
from midikg.ontology.namespaces import CHORD
from midikg.ontology.terms import describe, iri, line, literal, minted, piece_term, term


def chord_triples(harmonies: Mapping[PieceId, Harmony]) -> Iterator[bytes]:
    """Yield N-Triples, a piece at a time. A stretch without a chord has no event."""
    labels: set[str] = set()
    for piece, harmony in harmonies.items():
        chords = chord_rows(harmony)
        labels.update(chord.chord for chord in chords)
        yield "".join(_event_lines(piece, chords)).encode()
    for label in sorted(labels - {"N"}):
        yield "".join(_symbol_lines(label)).encode()


def _event_lines(piece: PieceId, chords: list[Chord]) -> Iterator[str]:
    base, timeline = minted("chord", piece), iri(minted("timeline", piece))
    events = {at: f"<{base}/{at}>" for at, chord in enumerate(chords) if chord.chord != "N"}
    if events:
        yield line(timeline, term("rdf:type"), term("tl:TimeLine"))
    for at, event in events.items():
        chord, interval = chords[at], f"<{base}/{at}/time>"
        yield line(piece_term(piece), term("mk:hasChordEvent"), event)
        yield from describe(
            event,
            ("rdf:type", term("chord:ChordEvent")),
            ("chord:chord", _symbol(chord.chord)),
            ("mk:romanNumeral", literal(chord.numeral)),
            ("mk:localKey", literal(chord.key)),
            ("mk:startBeat", literal(chord.start_beat)),
            ("mk:endBeat", literal(chord.end_beat)),
            ("mk:nextChord", events.get(at + 1)),
            ("event:time", interval),
        )
        yield from describe(
            interval,
            ("rdf:type", term("tl:Interval")),
            ("tl:timeline", timeline),
            ("tl:start", literal(chord.start_s)),
            ("tl:end", literal(chord.end_s)),
        )


@cache
def _symbol(label: str) -> str:
    return iri(f"{CHORD}symbol/{label.replace('#', 's')}")


def _symbol_lines(label: str) -> list[str]:
    root, quality = label.replace("#", "s").split(":")
    return describe(
        _symbol(label),
        ("rdf:type", term("chord:Chord")),
        ("rdfs:label", literal(label)),
        ("chord:root", iri(f"{CHORD}note/{root}")),
        ("chord:base_chord", iri(CHORD + ("seventh" if quality == "7" else quality))),
    )
