"""The `events` layer: a MIDI file as MIDI Linked Data, and the way back."""

from midikg.mappings.events.triples import event_triples

__all__ = ["event_triples"]
