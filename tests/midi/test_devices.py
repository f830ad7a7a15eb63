import pytest
import rdflib

from midikg.convert import inspect, to_midi_bytes, to_rdf
from midikg.midi.score import read
from tests.midi.smf import meta, smf

GS_RESET, XG_ON, GM2_ON = "4110421240007f0041f7", "43104c00007e00f7", "7e7f0903f7"
BEAT, TUNE = (36, 42, 38, 42), (60, 64, 67, 72)


def sysex(payload, delta=0):
    return f"{delta:02x} f0{len(payload) // 2:02x}{payload}"


def gs_rhythm(part, mode, block=0x40):
    body = bytes([block, 0x10 + part, 0x15, mode])
    return sysex(f"41104212{body.hex()}{-sum(body) % 128:02x}f7")


def select(channel, bank, program):
    return f"00 b{channel:x}00{bank:02x} 00 c{channel:x}{program:02x}"


def play(channel, pitches=BEAT):
    return "".join(f"00 9{channel:x}{p:02x}64 60 8{channel:x}{p:02x}40" for p in pitches)


def port(number):
    return meta(0x21, bytes([number]))


@pytest.mark.parametrize(
    ("set_up", "channel", "is_drum"),
    [
        ("", 9, True),
        ("", 10, False),
        (sysex(GS_RESET) + gs_rhythm(10, 2), 10, True),
        (gs_rhythm(1, 1), 0, True),
        (gs_rhythm(10, 2) + sysex(GS_RESET), 10, True),
        (gs_rhythm(10, 2, block=0x50), 10, False),
        (gs_rhythm(0, 0), 9, False),
        (sysex("41104212401a14020100f7"), 10, True),
        (sysex(XG_ON) + select(3, 127, 0), 3, True),
        (sysex(XG_ON) + select(3, 126, 1), 3, True),
        (sysex(XG_ON) + "00 b3007f", 3, False),
        (sysex(XG_ON) + select(9, 0, 40), 9, False),
        (sysex(XG_ON) + select(3, 127, 0) + select(3, 0, 0), 3, False),
        (sysex(XG_ON) + sysex("43104c08040701f7"), 4, True),
        (sysex(XG_ON) + sysex("43104c08090700f7"), 9, False),
        (sysex(GM2_ON) + select(10, 120, 0), 10, True),
        (sysex(GM2_ON) + select(9, 121, 40), 9, False),
        (select(10, 120, 0), 10, True),
        (select(10, 127, 0), 10, True),
        (select(9, 0, 16), 9, True),
        (sysex(GS_RESET) + select(9, 0, 16), 9, True),
        (sysex(GS_RESET) + select(3, 127, 0), 3, False),
    ],
)
def test_drums_are_where_the_set_up_messages_put_them(set_up, channel, is_drum):
    score = read(smf(set_up, play(channel)))
    assert score.notes.is_drum.tolist() == [is_drum] * 4
    assert [part.is_drum for part in score.parts] == [is_drum]


def test_bank_127_without_a_reset_leaves_a_tune_pitched():
    assert not read(smf(select(0, 127, 0) + play(0, TUNE))).notes.is_drum.any()


def test_a_later_reset_makes_the_channel_pitched_again():
    score = read(smf(gs_rhythm(1, 1) + play(0) + sysex(GS_RESET, 1) + "00 c028" + play(0, [60])))
    assert score.notes.is_drum.tolist() == [True] * 4 + [False]
    assert (score.parts[0].is_drum, score.parts[0].programs) == (True, (0,))


def test_moved_drums_have_no_say_in_the_key_and_no_scale_degrees():
    tune = play(0, (60, 62, 64, 65, 67, 64, 60, 55, 60))
    data = smf(sysex(GS_RESET) + gs_rhythm(10, 1), tune, play(10, (43, 42, 38, 47) * 9))
    graph, midi = to_rdf(data), rdflib.Namespace("http://purl.org/midi-ld/midi#")
    assert inspect(data).key == inspect(smf(tune)).key == "C major"
    assert {int(graph.value(e, midi.channel)) for e in graph.subjects(midi.scaleDegree)} == {0}
    assert to_midi_bytes(graph) == data


@pytest.mark.parametrize(
    "marks", [(port(0), port(1)), ("", port(1)), (meta(9, b"Out A"), meta(9, b"Out B"))]
)
def test_each_port_keeps_its_own_programs(marks):
    score = read(smf(marks[0] + "00 c049" + play(0), marks[1] + "00 c02b" + play(0)))
    assert [part.programs for part in score.parts] == [(73,), (43,)]


def test_drums_move_on_one_port_alone():
    score = read(smf(port(0) + play(10), port(1) + gs_rhythm(10, 1) + play(10)))
    assert [part.is_drum for part in score.parts] == [False, True]


def test_a_set_up_track_with_no_port_reaches_the_port_that_plays():
    assert read(smf("00 c049", port(2) + play(0))).parts[0].programs == (73,)
