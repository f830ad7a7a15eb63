"""The shapes that midi2rdf writes, in fixtures modelled on its source and example files."""

import pytest

from midikg.convert import to_midi_bytes
from midikg.errors import InputError
from midikg.midi.score import read
from midikg.ontology import namespaces
from tests.midi.smf import smf

END = ':EndOfTrackEvent ; :tick 0 ; :data "[]"'


def members(name, iris, order):
    """As midi2rdf's --order option gives them."""
    if order == "list":
        return f"a rdf:List ; :{name}s ({' '.join(iris)})"
    if order == "seq":
        items = sorted(f"rdf:_{place} {iri}" for place, iri in enumerate(iris, 1))
        return f"a rdf:Seq ; :{name}s [ {' ; '.join(items)} ]"
    return f":{name} {', '.join(sorted(iris))}"


def midi2rdf_shape(events, *, kind="Piece", namespace=namespaces.MIDI, order="uri", listed=None):
    base = f"http://purl.org/midi-ld/{kind.lower()}/abc"
    iris = [f"<{base}/track00/event{index:04}>" for index in range(len(events))]
    chosen = [iris[index] for index in listed] if listed else iris
    return f"""@prefix : <{namespace}> .
        @prefix rdf: <{namespaces.RDF}> . @prefix rdfs: <{namespaces.RDFS}> .
        @prefix note: <{namespaces.NOTE}> . @prefix program: <{namespaces.PROGRAM}> .
        <{base}> a :{kind} ; :format 1 ; :resolution 480 ;
            {members("hasTrack", [f"<{base}/track00>"], order)} .
        <{base}/track00> a :Track ; {members("hasEvent", chosen, order)} .
        {" ".join(f"{iri} a {text} ." for iri, text in zip(iris, events, strict=True))}""".encode()


@pytest.mark.parametrize("options", [{}, {"kind": "Pattern"}, {"order": "list"}, {"order": "seq"}])
def test_midi2rdfs_own_shape_is_read(options, caplog):
    events = [
        ':TrackNameEvent ; :tick 0 ; rdfs:label "Tune"',
        ":SetTempoEvent ; :tick 0 ; :bpm 1e+02 ; :mpqn 600000",
        ":KeySignatureEvent ; :tick 0 ; :alternatives -2 ; :minor 1",
        ":TimeSignatureEvent ; :tick 0 ; :numerator 6 ; :denominator 8 ; :metronome 24 ; "
        ":thirtyseconds 8",
        ':TextMetaEvent ; :tick 0 ; rdfs:label ""',
        ':MarkerEvent ; :tick 0 ; :data "[65]"',
        ':PortEvent ; :tick 0 ; :data "[1]"',
        ":SysexEvent ; :tick 7 ; :channel 0",
        ":ProgramChangeEvent ; :tick 3 ; :channel 1 ; :program program:73",
        ':NoteOnEvent ; :tick 0 ; :channel 1 ; :note note:60 ; :velocity 9 ; :scaleDegree "None"',
        ":PitchWheelEvent ; :tick 0 ; :channel 1 ; :pitch -8191",
        ":NoteOffEvent ; :tick 96 ; :channel 1 ; :note note:60 ; :velocity 0",
        END,
    ]
    metas = "00 ff030454756e65 00 ff51030927c0 00 ff5902fe01 00 ff580406031808"

    data = to_midi_bytes(midi2rdf_shape(events, **options))

    assert data == smf(
        metas + "00 ff0100 00 ff060141 00 ff210101 0a c149 00 913c09 00 e10100 60 813c00"
    )
    assert "left out 1 event" in caplog.text


def test_order_in_iris_holds_past_event_9999():
    pitches = [index % 127 for index in range(10_050)]
    # The first version of midi2rdf: another namespace, and pitches as plain numbers.
    events = [f":NoteOnEvent ; :tick 1 ; :channel 0 ; :pitch {p} ; :velocity 9" for p in pitches]

    data = to_midi_bytes(midi2rdf_shape(events, namespace="http://example.org/midi/"))

    assert read(data).notes.pitch.tolist() == pitches


@pytest.mark.parametrize("order", ["list", "seq"])
def test_a_list_decides_which_events_play_and_when(order):
    events = [
        f":NoteOnEvent ; :tick 1 ; :channel 0 ; :note note:{p} ; :velocity 9" for p in range(13)
    ]
    listed = [12, *range(1, 12)]

    data = to_midi_bytes(midi2rdf_shape(events, order=order, listed=listed), piece="abc")

    assert read(data).notes.pitch.tolist() == listed


def test_a_list_that_loops_is_refused():
    loop = b"<urn:piece> :hasTracks _:a . _:a rdf:first <urn:track00> ; rdf:rest _:a ."

    with pytest.raises(InputError, match="never ends"):
        to_midi_bytes(midi2rdf_shape([END]) + loop)


def test_data_bytes_above_127_come_back_as_midi2rdf_states_them():
    events = [
        ":ControlChangeEvent ; :tick 0 ; :channel 0 ; :control 7 ; :value 255",
        ":ProgramChangeEvent ; :tick 0 ; :channel 0 ; :program program:240",
        ":PitchWheelEvent ; :tick 0 ; :channel 0 ; :pitch 8192",
        END,
    ]

    assert to_midi_bytes(midi2rdf_shape(events)) == smf("00 b007ff 00 c0f0 00 e00080")
