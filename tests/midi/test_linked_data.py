import hashlib
import io
import random

import mido
import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given
from rdflib import RDF, RDFS, Literal

from midikg.convert import to_midi, to_midi_bytes, to_midi_files, to_rdf, write_rdf
from midikg.errors import InputError, LimitError
from midikg.mappings.events import descriptions, event_triples
from midikg.mappings.events.triples import turtle_preamble
from midikg.midi.score import read
from midikg.ontology import namespaces
from tests.midi.smf import ODDITIES, TWO_NOTES, meta, midi_files, mutate, riff, smf
from tests.songs import song

MIDI, MK, NOTE = map(rdflib.Namespace, (namespaces.MIDI, namespaces.MK, namespaces.NOTE))
TUNE = smf(meta(3, b"Tune") + meta(0x51, b"\x09\x27\xc0") + "00 c049" + TWO_NOTES)


def piece(data):
    return rdflib.URIRef(namespaces.PIECE + hashlib.md5(data).hexdigest())


def event(data, index):
    return piece(data) + f"/track00/event{index:04}"


def lines(data, **options):
    return b"".join(event_triples(read(data), **options))


def through_store(text):
    store = ox.Store()
    store.load(text, ox.RdfFormat.N_TRIPLES)
    return store.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.DefaultGraph())


@given(midi_files)
def test_any_file_comes_back_through_the_store(data):
    assert to_midi_bytes(through_store(lines(data))) == data


@given(midi_files)
def test_turtle_and_n_triples_say_the_same(data):
    turtle = ox.parse(turtle_preamble() + lines(data, turtle=True), ox.RdfFormat.TURTLE)

    assert list(turtle) == list(ox.parse(lines(data), ox.RdfFormat.N_TRIPLES))


def test_mutated_files_come_back():
    chance, readable = random.Random(1), 0
    for data, *_ in list(ODDITIES.values()) * 15:
        data = mutate(data, chance)
        try:
            text = lines(data)
        except InputError:
            continue
        readable += 1
        assert to_midi_bytes(text) == data
    assert readable > 300


@pytest.mark.parametrize("name", ODDITIES)
def test_odd_files_come_back_through_rdflib_with_their_warnings_stated(name):
    data, _, _, warnings = ODDITIES[name]
    graph = to_rdf(data)

    assert to_midi_bytes(graph.serialize(format="turtle").encode()) == data
    assert set(map(str, graph.objects(piece(data), MK.warning))) == set(warnings.split())


@pytest.mark.parametrize("suffix", [".ttl", ".nt.gz", ".trig", ".nq", ".jsonld", ".rdf"])
def test_many_pieces_come_back_from_every_syntax(tmp_path, suffix):
    files = [data for data, *_ in ODDITIES.values()]

    written = write_rdf(files + files[:1], tmp_path / f"all{suffix}")

    assert len(written) == len(files)
    assert to_midi_files(tmp_path / f"all{suffix}") == {str(piece(d)): d for d in files}
    assert to_midi_bytes(tmp_path / f"all{suffix}", piece=written[3]) == files[3]


def test_a_query_written_for_the_cloud_works_and_notes_have_times():
    rows = to_rdf(TUNE).query(
        """PREFIX midi: <http://purl.org/midi-ld/midi#>
        SELECT ?name ?bpm ?tick ?onsetBeats ?beats ?onset ?seconds WHERE {
            ?piece a midi:Piece ; midi:resolution 480 ; midi:hasTrack ?track .
            ?track midi:hasEvent [ a midi:TrackNameEvent ; rdfs:label ?name ] ,
                [ a midi:SetTempoEvent ; midi:bpm ?bpm ; midi:mpqn 600000 ] ,
                [ midi:program <http://purl.org/midi-ld/programs/73> ] , ?event .
            ?event a midi:NoteOnEvent ; midi:note <http://purl.org/midi-ld/notes/64> ;
                midi:channel 0 ; midi:velocity 100 ; midi:scaleDegree 3 ; midi:tick 0 ;
                mk:index 5 ; mk:absoluteTick ?tick ; mk:onsetBeats ?onsetBeats ;
                mk:durationBeats ?beats ; mk:onsetSeconds ?onset ; mk:durationSeconds ?seconds .
        }"""
    )

    assert [list(map(str, row)) for row in rows] == [
        ["Tune", "100.0", "480", "1", "1", "0.6", "0.6"]
    ]


def test_the_layer_leaves_out_only_what_the_core_layer_states():
    data = ODDITIES["no end"][0]
    whole, layer = (set(lines(data, header=header).splitlines()) for header in (True, False))

    assert layer < whole
    assert {line.split()[1].rpartition(b"#")[2].decode()[:-1] for line in whole - layer} == {
        "type",
        "format",
        "resolution",
        "key",
        "durationSeconds",
        "noteCount",
        "warning",
    }


def test_edits_in_the_graph_change_the_music():
    graph = to_rdf(TUNE)
    for index in (3, 4):
        graph.set((event(TUNE, index), MIDI.note, NOTE["67"]))
    graph.set((event(TUNE, 0), RDFS.label, Literal("Mélodie")))
    graph.remove((event(TUNE, 1), MIDI.mpqn, None))
    graph.set((event(TUNE, 1), MIDI.bpm, Literal(60)))
    graph.set((event(TUNE, 6), MIDI.tick, Literal(48_000)))

    score = read(to_midi_bytes(graph), strict=True)

    assert score.notes.pitch.tolist() == [67, 64]
    assert (score.title, score.duration_s) == ("Mélodie", 101)


def test_events_can_be_added_and_removed_around_running_status():
    data = smf("00 903c64 00 4064 8360 3c00 00 4000")
    graph, added = to_rdf(data), rdflib.URIRef("urn:added")
    graph.remove((None, MIDI.hasEvent, event(data, 0)))
    graph.add((piece(data) + "/track00", MIDI.hasEvent, added))
    graph.add((added, RDF.type, MIDI.ControlChangeEvent))
    graph.add((added, MK["index"], Literal(1.5)))
    for name, value in {"tick": 0, "channel": 0, "control": 7, "value": 9}.items():
        graph.add((added, MIDI[name], Literal(value)))

    assert to_midi_bytes(graph) == smf("00 904064 00 b00709 8360 903c00 00 4000")


def test_a_wrapper_stays_only_while_its_lengths_are_right():
    data = riff(smf(TWO_NOTES))
    graph = to_rdf(data)

    graph.set((event(data, 0), MIDI.velocity, Literal(99)))
    assert to_midi_bytes(graph) == data.replace(b"\x3c\x64", b"\x3c\x63")
    graph.set((event(data, 0), MIDI.tick, Literal(960)))
    assert to_midi(graph).length == 2
    assert to_midi_bytes(graph).startswith(b"MThd")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda g, e: g.add((e, MIDI.note, NOTE["61"])), "more than one midi:note"),
        (lambda g, e: g.set((e, MIDI.note, NOTE["128"])), "from 0 to 127"),
        (lambda g, e: g.set((e, MIDI.tick, Literal("soon"))), "midi:tick soon"),
        (lambda g, e: g.remove((e, MIDI.channel, None)), "event0003> has no midi:channel"),
        (lambda g, e: g.set((e, RDF.type, MIDI.Track)), "not an event"),
        (lambda g, e: g.set((e, MIDI.data, Literal("[999]"))), "not a list of bytes"),
        (lambda g, e: g.remove((None, MIDI.resolution, None)), "core layer"),
        (lambda g, e: g.remove((None, MIDI.hasTrack, None)), "no MIDI events"),
    ],
)
def test_a_bad_edit_is_named(edit, cause):
    graph = to_rdf(TUNE)
    edit(graph, event(TUNE, 3))

    with pytest.raises(InputError, match=cause):
        to_midi_bytes(graph)


def test_rdf_past_a_limit_is_refused(monkeypatch, tmp_path):
    write_rdf(TUNE + bytes(2**23 + 1), tmp_path / "long.ttl")
    with pytest.raises(LimitError, match="literal"):
        to_midi_bytes(tmp_path / "long.ttl")

    monkeypatch.setattr(descriptions, "_MAX_SUBJECTS", 12)
    two = lines(TUNE) + lines(smf(TWO_NOTES))
    with pytest.raises(LimitError, match="--piece"):
        to_midi_files(two)
    assert to_midi_bytes(two, piece=hashlib.md5(TUNE).hexdigest()) == TUNE


def test_mido_files_go_in_and_come_out():
    file = mido.MidiFile(file=io.BytesIO(song(bars=2)))

    back = to_midi(to_rdf(file))

    assert (back.tracks, back.ticks_per_beat) == (file.tracks, file.ticks_per_beat)


def test_mido_keeps_the_time_of_an_unknown_meta_event():
    assert to_midi(to_rdf(smf("8360 ff4b0101" + TWO_NOTES))).length == 1.5


def test_chunks_stay_small_however_long_the_piece():
    chunks = list(event_triples(read(smf(TWO_NOTES * 5000))))

    assert max(map(len, chunks)) < 2**20 < sum(map(len, chunks)) / 20
    assert all(chunk.endswith(b" .\n") for chunk in chunks)


def midi2rdf_shape(events, *, kind="Piece", namespace=namespaces.MIDI, as_list=False):
    base = f"http://purl.org/midi-ld/{kind.lower()}/abc"
    iris = [f"<{base}/track00/event{index:04}>" for index in range(len(events))]
    members = f"s ({' '.join(iris)})" if as_list else " " + ", ".join(sorted(iris))
    tracks = f"s (<{base}/track00>)" if as_list else f" <{base}/track00>"
    return f"""@prefix : <{namespace}> . @prefix rdfs: <{RDFS}> .
        @prefix note: <{NOTE}> . @prefix program: <{namespaces.PROGRAM}> .
        <{base}> a :{kind} ; :format 1 ; :resolution 480 ; :hasTrack{tracks} .
        <{base}/track00> a :Track ; :hasEvent{members} .
        {" ".join(f"{iri} a {text} ." for iri, text in zip(iris, events, strict=True))}""".encode()


@pytest.mark.parametrize("options", [{}, {"kind": "Pattern"}, {"as_list": True}])
def test_midi2rdfs_own_shape_is_read(options, caplog):
    events = [
        ':TrackNameEvent ; :tick 0 ; rdfs:label "Tune"',
        ":SetTempoEvent ; :tick 0 ; :bpm 1e+02 ; :mpqn 600000",
        ":KeySignatureEvent ; :tick 0 ; :alternatives -2 ; :minor 1",
        ":TimeSignatureEvent ; :tick 0 ; :numerator 6 ; :denominator 8 ; :metronome 24 ; "
        ":thirtyseconds 8",
        ':PortEvent ; :tick 0 ; :data "[1]"',
        ":SysexEvent ; :tick 7 ; :channel 0",
        ":ProgramChangeEvent ; :tick 3 ; :channel 1 ; :program program:73",
        ':NoteOnEvent ; :tick 0 ; :channel 1 ; :note note:60 ; :velocity 9 ; :scaleDegree "None"',
        ":PitchWheelEvent ; :tick 0 ; :channel 1 ; :pitch -8191",
        ":NoteOffEvent ; :tick 96 ; :channel 1 ; :note note:60 ; :velocity 0",
        ':EndOfTrackEvent ; :tick 0 ; :data "[]"',
    ]
    metas = "00 ff030454756e65 00 ff51030927c0 00 ff5902fe01 00 ff580406031808 00 ff210101"

    data = to_midi_bytes(midi2rdf_shape(events, **options))

    assert data == smf(metas + "0a c149 00 913c09 00 e10100 60 813c00")
    assert "left out 1 event" in caplog.text


def test_order_in_iris_holds_past_event_9999():
    pitches = [index % 127 for index in range(10_050)]
    # The first version of midi2rdf: another namespace, and pitches as plain numbers.
    events = [f":NoteOnEvent ; :tick 1 ; :channel 0 ; :pitch {p} ; :velocity 9" for p in pitches]

    data = to_midi_bytes(midi2rdf_shape(events, namespace="http://example.org/midi/"))

    assert read(data).notes.pitch.tolist() == pitches
