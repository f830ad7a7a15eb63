import hashlib
import io
import random

import mido
import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given

from midikg.convert import to_midi, to_midi_bytes, to_midi_files, to_rdf, write_rdf
from midikg.errors import InputError, LimitError
from midikg.mappings.events import descriptions, event_triples
from midikg.mappings.events.triples import turtle_preamble
from midikg.midi.score import read
from tests.midi.graphs import MK, TUNE, piece
from tests.midi.smf import ODDITIES, TWO_NOTES, meta, midi_files, mutate, riff, smf
from tests.songs import song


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


@pytest.mark.parametrize(
    ("syntax", "suffix"),
    [("pretty-xml", ".rdf"), ("json-ld", ".jsonld"), ("trig", ".trig"), ("longturtle", ".ttl")],
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_files_come_back_from_what_rdflib_writes(tmp_path, caplog, syntax, suffix):
    texts = (b" la ", b"\r", b"\t", b"a\r\nb", b"\x85", "夜 ".encode("cp932"), b"\xef\xbb\xbfa")
    data = riff(smf("".join(meta(5, text) for text in texts) + meta(0x51, b"\x07\xa1\x21")))

    to_rdf(data).serialize(tmp_path / f"again{suffix}", syntax)

    assert to_midi_bytes(tmp_path / f"again{suffix}") == data
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "iso2022_jp", "utf-7"])
def test_text_keeps_its_bytes_under_any_encoding(encoding):
    data = smf("".join(meta(1, text) for text in (b"\xc2\xe0", b"abc", b"\x1b$BLk", b"+2AA-")))

    assert to_midi_bytes(to_rdf(data, encoding=encoding)) == data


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


def test_the_clouds_ways_to_a_file_name_and_its_older_class_work(tmp_path):
    write_rdf([("songs/tune.mid", TUNE)], tmp_path / "tune.ttl")
    query = """SELECT ?name {
        ?piece a midi:Pattern ; midi:resolution 480 ;
            <http://www.w3.org/ns/prov#wasDerivedFrom> [ a midi:MIDIFile ; midi:path ?name ] }"""

    rows = rdflib.Graph().parse(tmp_path / "tune.ttl").query(query)

    assert [str(name) for (name,) in rows] == ["songs/tune.mid"]


@pytest.mark.parametrize("name", ["saved.ttl", "saved.n3"])
def test_rdf_saved_with_a_byte_order_mark_comes_back(tmp_path, name):
    (tmp_path / name).write_text(to_rdf(TUNE).serialize(format="turtle"), "utf-8-sig")

    assert to_midi_bytes(tmp_path / name) == to_midi_bytes((tmp_path / name).read_bytes()) == TUNE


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
