import pytest
import rdflib
from rdflib import RDF, RDFS, Literal

from midikg.convert import to_midi, to_midi_bytes, to_rdf
from midikg.errors import InputError
from midikg.midi.score import read
from tests.midi.graphs import MIDI, MK, NOTE, TUNE, event, piece
from tests.midi.smf import ODDITIES, ONE_NOTE, TWO_NOTES, meta, riff, smf


def add_controller(graph, data, address, index):
    graph.add((piece(data) + "/track00", MIDI.hasEvent, address))
    graph.add((address, RDF.type, MIDI.ControlChangeEvent))
    for name, value in {"tick": 0, "channel": 0, "control": 7, "value": 9}.items():
        graph.add((address, MIDI[name], Literal(value)))
    if index is not None:
        graph.add((address, MK["index"], Literal(index)))


def delete(graph, *events):
    for address in events:
        graph.remove((None, MIDI.hasEvent, address))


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
    add_controller(graph, data, added, 1.5)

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
        (lambda g, e: g.set((e, MIDI.velocity, Literal("1/2"))), "midi:velocity 1/2"),
        (lambda g, e: g.set((e, MIDI.velocity, Literal(50.5))), "must be an integer"),
        (lambda g, e: g.set((e, MK["index"], Literal(float("nan")))), "not a number"),
        (lambda g, e: g.set((e, RDF.type, MIDI.NoteOn)), "kind of event"),
        (lambda g, e: g.remove((e, None, None)), "event0003>, of which nothing is stated"),
        (
            lambda g, e: g.add((event(TUNE, 0), MK.textEncoding, Literal("rot13"))),
            "unknown text encoding",
        ),
        (lambda g, e: g.set((piece(TUNE), MIDI.resolution, Literal(0x8000))), "time division"),
        (lambda g, e: g.remove((None, MIDI.resolution, None)), "core layer"),
        (lambda g, e: g.remove((None, MIDI.hasTrack, None)), "no MIDI events"),
    ],
)
def test_a_bad_edit_is_named(edit, cause):
    graph = to_rdf(TUNE)
    edit(graph, event(TUNE, 3))

    with pytest.raises(InputError, match=cause):
        to_midi_bytes(graph)


@pytest.mark.parametrize("next_tick", [0, 480])
def test_deleting_a_note_does_not_move_the_later_ones(next_tick):
    graph = to_rdf(TUNE)
    delete(graph, event(TUNE, 3), event(TUNE, 4))
    graph.set((event(TUNE, 5), MIDI.tick, Literal(next_tick)))

    notes = read(to_midi_bytes(graph), strict=True).notes

    assert (notes.onset_tick.tolist(), notes.end_tick.tolist()) == ([480], [960])


def test_without_absolute_ticks_a_deletion_closes_the_gap():
    graph = to_rdf(TUNE)
    delete(graph, event(TUNE, 3), event(TUNE, 4))
    graph.remove((None, MK.absoluteTick, None))

    assert read(to_midi_bytes(graph)).notes.end_tick.tolist() == [480]


@pytest.mark.parametrize(("file_format", "onset"), [(1, 480), (2, 960)])
def test_deleting_the_start_of_a_track_does_not_move_the_rest(file_format, onset):
    data = smf(ONE_NOTE, TWO_NOTES, file_format=file_format)
    graph = to_rdf(data)
    delete(graph, *(piece(data) + f"/track01/event000{index}" for index in (0, 1)))

    assert read(to_midi_bytes(graph)).notes.onset_tick.tolist() == [0, onset]


def test_renumbered_events_follow_their_ticks():
    graph = to_rdf(TUNE)
    for index in range(8):
        graph.set((event(TUNE, index), MK["index"], Literal(10 * index)))
    graph.set((event(TUNE, 4), MIDI.tick, Literal(240)))

    assert read(to_midi_bytes(graph)).notes.end_tick.tolist() == [240, 720]


def test_an_event_added_last_comes_before_the_end_of_the_track():
    data = smf(TWO_NOTES)
    graph = to_rdf(data)
    add_controller(graph, data, rdflib.BNode(), 99)

    assert to_midi_bytes(graph) == smf(TWO_NOTES + "00 b00709")


def test_an_added_event_needs_a_place():
    graph = to_rdf(TUNE)
    add_controller(graph, TUNE, rdflib.BNode("N2"), None)

    with pytest.raises(InputError, match="has no mk:index"):
        to_midi_bytes(graph)


def test_a_chosen_piece_keeps_added_events_whatever_their_iris():
    data = smf(TWO_NOTES)
    graph = to_rdf(data) + to_rdf(TUNE)
    add_controller(graph, data, rdflib.URIRef("urn:added"), -1)

    assert to_midi_bytes(graph, piece=read(data).md5) == smf("00 b00709" + TWO_NOTES)


@pytest.mark.parametrize(
    ("before", "label", "after"),
    [
        (b"Piano  ", "Flûte", "Flûte".encode()),
        ("Prélude à deux".encode("cp1252"), "Étude", "Étude".encode("cp1252")),
        ("Prélude à deux".encode("cp1252"), "Вальс", "Вальс".encode()),
    ],
)
def test_an_edited_label_wins_over_the_bytes_of_the_old_text(caplog, before, label, after):
    data = smf(meta(3, before))
    graph = to_rdf(data)
    graph.set((event(data, 0), RDFS.label, Literal(label)))

    assert to_midi_bytes(graph) == smf(meta(3, after))
    assert "using rdfs:label" in caplog.text
    graph.remove((event(data, 0), RDFS.label, None))
    assert to_midi_bytes(graph) == data


def test_a_missing_delta_is_written_once_the_text_that_hid_it_changes():
    data = ODDITIES["text one too long"][0]
    graph = to_rdf(data)
    graph.set((event(data, 0), RDFS.label, Literal("b")))

    assert to_midi_bytes(graph) == smf(meta(3, b"b") + TWO_NOTES)


def test_an_impossible_meta_event_can_be_put_right():
    data = ODDITIES["zero tempo"][0]
    graph = to_rdf(data)
    graph.add((event(data, 0), MIDI.bpm, Literal(60)))

    assert read(to_midi_bytes(graph), strict=True).tempos == [(0, 1_000_000)]


def test_a_small_edit_of_bpm_alone_is_not_passed_over_in_silence(caplog):
    graph = to_rdf(TUNE)
    graph.set((event(TUNE, 1), MIDI.bpm, Literal(100.05)))

    assert to_midi_bytes(graph) == TUNE
    assert "using midi:mpqn; delete it to use midi:bpm" in caplog.text


def test_arithmetic_in_sparql_gives_usable_values():
    graph = to_rdf(TUNE)
    graph.update(
        "DELETE { ?e midi:tick ?t } INSERT { ?e midi:tick ?u } "
        "WHERE { ?e midi:tick ?t BIND (?t * 1.5e0 AS ?u) }"
    )

    assert read(to_midi_bytes(graph)).notes.end_tick.tolist() == [720, 1440]


def test_a_note_left_sounding_by_an_edit_is_reported(caplog):
    graph = to_rdf(TUNE)
    graph.set((event(TUNE, 3), MIDI.note, NOTE["67"]))

    assert read(to_midi_bytes(graph)).notes.pitch.tolist() == [67, 64]
    assert "unclosed-note" in caplog.text
