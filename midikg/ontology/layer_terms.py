"""Which IRIs occur only in the big layers. A test holds this table to what the layers emit."""

import re

from midikg.ontology.namespaces import BASE, CHORD, EVENT, LAYER, MIDI, MK, NOTE, PIECE, TIMELINE

_NOTES = """NoteGroup DurationClass VelocityClass hasNoteGroup hasPitch hasDurationClass
    hasVelocityClass"""
_MOTIFS = "Motif MotifFamily hasMotif motifFamily"
_CHORDS = "hasChordEvent romanNumeral localKey startBeat endBeat nextChord"
_EVENTS = """EscapeEvent SystemMessageEvent index absoluteTick onsetBeats durationBeats onsetSeconds
    metaType statusByte runningStatus deltaWidth lengthWidth wrapperBytes wrappedLength headerLength
    trackCountError lengthError undecodedBytes followingBytes textEncoding"""
# The rest of the MIDI Linked Data vocabulary describes tracks and events.
_CORE_MIDI = "Piece Pattern MIDIFile Program format resolution key path"


def _any_of(names: str) -> str:
    return f"(?:{'|'.join(names.split())})$"


_PATTERNS = {
    "notes": {MK: _any_of(_NOTES), BASE: "(?:group|duration|velocity)/", NOTE: "", LAYER: "notes$"},
    "motifs": {MK: _any_of(_MOTIFS), BASE: "motif(?:-family)?/", LAYER: "motifs$"},
    "chords": {
        MK: _any_of(_CHORDS),
        BASE: "(?:chord|timeline)/",
        LAYER: "chords$",
        **dict.fromkeys((CHORD, EVENT, TIMELINE), ""),
    },
    "events": {
        MK: _any_of(_EVENTS),
        MIDI: f"(?!{_any_of(_CORE_MIDI)})",
        PIECE: "[0-9a-f]+/",
        NOTE: "",
        LAYER: "events$",
    },
}


def layers_using(address: str) -> list[str]:
    """Return the big layers that use an IRI, or none if a small layer may."""
    return [
        layer
        for layer, patterns in _PATTERNS.items()
        if any(
            address.startswith(namespace) and re.match(pattern, address.removeprefix(namespace))
            for namespace, pattern in patterns.items()
        )
    ]
