"""The ontology's individuals for the 128 notes, and for the General MIDI programs and families."""

from collections.abc import Iterator

from midikg.midi import names
from midikg.ontology.namespaces import MK, NOTE, PROGRAM
from midikg.ontology.terms import describe, iri, literal, term


def family_iri(family: str) -> str:
    """Return the IRI of a family of programs.

    >>> family_iri("Synth Lead")
    'https://w3id.org/midikg/ontology#SynthLeadFamily'
    """
    return f"{MK}{family.replace(' ', '')}Family"


def general_midi_lines() -> Iterator[str]:
    yield from program_lines()
    yield from _note_lines()


def program_lines() -> Iterator[str]:
    for number, family in enumerate(names.FAMILY_NAMES):
        definition = f"The General MIDI programs {8 * number} to {8 * number + 7}, counted from 0."
        yield from _individual(family_iri(family), "mk:ProgramFamily", family, definition)
    for program, name in enumerate(names.PROGRAM_NAMES):
        yield from _individual(
            f"{PROGRAM}{program}",
            "midi:Program",
            name,
            f"General MIDI program {program}, counted from 0.",
            ("mk:programNumber", literal(program)),
            ("mk:programFamily", iri(family_iri(names.family_name(program)))),
        )


def _note_lines() -> Iterator[str]:
    for pitch in range(128):
        drum = names.DRUM_NAMES.get(pitch)
        yield from _individual(
            f"{NOTE}{pitch}",
            "midi:Note",
            names.note_name(pitch),
            f"MIDI key number {pitch}.",
            ("midi:pitch", literal(pitch)),
            ("mk:pitchClass", literal(pitch % 12)),
            ("mk:octave", literal(pitch // 12 - 1)),
            ("mk:drumName", drum and literal(drum)),
        )


def _individual(
    address: str, kind: str, label: str, definition: str, *more: tuple[str, str | None]
) -> list[str]:
    return describe(
        iri(address),
        ("rdf:type", term("owl:NamedIndividual")),
        ("rdf:type", term(kind)),
        ("rdfs:label", literal(label)),
        ("rdfs:comment", literal(definition)),
        *more,
    )
