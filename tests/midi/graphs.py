"""Terms for looking into and editing the graph of a file."""

import hashlib

import rdflib

from midikg.ontology import namespaces
from tests.midi.smf import TWO_NOTES, meta, smf

MIDI, MK, NOTE = map(rdflib.Namespace, (namespaces.MIDI, namespaces.MK, namespaces.NOTE))
TUNE = smf(meta(3, b"Tune") + meta(0x51, b"\x09\x27\xc0") + "00 c049" + TWO_NOTES)


def piece(data):
    return rdflib.URIRef(namespaces.PIECE + hashlib.md5(data).hexdigest())


def event(data, index):
    return piece(data) + f"/track00/event{index:04}"
