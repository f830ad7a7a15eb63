import io
import subprocess
import sys

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.errors import InputError
from midikg.midi.score import read
from midikg.predict.roles import MELODY_SOLO, ROLES
from midikg.predict.roles.chords import MAX_PARTS
from midikg.predict.roles.evaluation import evaluate_model
from midikg.predict.roles.extraction import extract_role
from midikg.predict.roles.labels import read_labelled_files
from midikg.predict.roles.model import SHIPPED_WEIGHTS, predict_roles, shipped_model
from tests.predict.roles.bands import band, midi_bytes, on_channel, score_of

BAND = band()


def asserted(score):
    return [part.role if part.asserted else None for part in predict_roles(score)]


def test_the_shipped_model_names_each_part_of_a_band():
    assert asserted(score_of(*BAND.values())) == list(BAND)


def test_a_solo_on_the_melodys_channel_makes_melody_plus_solo_far_likelier():
    backing = BAND["harmony"], BAND["bass"], BAND["drums"]
    theme, both = (
        shipped_model().confidences(score_of(lead, *backing))[0, MELODY_SOLO]
        for lead in (BAND["melody"], BAND["melody"] + on_channel(BAND["solo"], 0))
    )
    assert theme < 0.05
    assert both > 0.3


def test_a_tune_alone_is_a_melody():
    pitches = (64, 64, 65, 67, 67, 65, 64, 62, 60, 60, 62, 64, 64, 62, 62) * 2
    assert asserted(score_of([(0, p, beat, 1) for beat, p in enumerate(pitches)])) == ["melody"]


def test_without_drums_neither_a_lone_piano_nor_a_run_gets_a_band_role():
    backing = BAND["harmony"], BAND["bass"]
    assert asserted(score_of(BAND["harmony"])) == [None]
    assert asserted(score_of(BAND["melody"], BAND["solo"], *backing)) == [
        *("melody", None, "harmony", "bass")
    ]


def test_a_format_0_file_has_the_roles_of_its_format_1_twin():
    merged = predict_roles(score_of([note for notes in BAND.values() for note in notes]))
    apart = {part.channel: part for part in predict_roles(score_of(*BAND.values()))}
    assert [part.channel for part in merged] == [0, 1, 2, 3, 9]
    for part in merged:
        assert (part.track, part.role) == (0, apart[part.channel].role)
        assert part.confidence == pytest.approx(apart[part.channel].confidence, abs=1e-3)


def test_drums_are_found_off_the_drum_channel():
    moved = BAND | {"drums": on_channel(BAND["drums"], 10)}
    assert predict_roles(score_of(*moved.values()))[-1].role == "drums"


def test_track_names_change_nothing():
    data = midi_bytes(*BAND.values())
    renamed = mido.MidiFile(file=io.BytesIO(data))
    for track in renamed.tracks:
        track.name = "Bass"
    assert predict_roles(read(renamed)) == predict_roles(read(data))


def test_fills_effects_and_doublings_are_not_asserted():
    fill = [(4, 72, 30, 1), (4, 74, 31, 1)]
    seashore = [(5, 60, beat, 8) for beat in range(0, 160, 12)]
    doubling = on_channel(BAND["melody"], 6)
    score = score_of(*BAND.values(), fill, seashore, doubling, programs={5: 122})
    assert asserted(score) == [*BAND, None, None, None]


def test_a_file_without_notes_has_no_roles():
    assert predict_roles(score_of([])) == []


def test_a_stray_note_far_past_the_end_changes_no_role():
    stray = BAND | {"bass": [*BAND["bass"], (2, 36, 500_000, 1)]}
    assert [part.role for part in predict_roles(score_of(*stray.values()))] == list(BAND)


def test_parts_past_the_limit_are_listed_with_no_confidence():
    crowd = [[(channel, 60, 0, 1) for channel in range(16)]] * (MAX_PARTS // 16)
    parts = predict_roles(score_of(*crowd, BAND["drums"]))
    assert len(parts) == MAX_PARTS + 1
    assert parts[-2].confidence == 0
    assert (parts[-1].role, parts[-1].asserted) == ("drums", True)


times = st.integers(0, 8) | st.integers(0, 2**27 - 1)
notes = st.tuples(st.integers(0, 15), st.integers(0, 127), times, times)


@pytest.mark.filterwarnings("error")
@given(st.lists(st.lists(notes, max_size=12), min_size=1, max_size=3))
def test_any_notes_give_each_part_a_role_and_a_probability(tracks):
    score = score_of(*tracks, ticks_per_beat=1)
    parts = predict_roles(score)
    assert [(p.track, p.channel) for p in parts] == [(p.track, p.channel) for p in score.parts]
    assert all(part.role in ROLES and 0 <= part.confidence <= 1 for part in parts)


def test_prediction_does_not_import_scikit_learn():
    program = (
        "import sys; from midikg.midi.score import read;"
        "from midikg.predict.roles.model import predict_roles;"
        "assert predict_roles(read(sys.stdin.buffer.read())); sys.exit('sklearn' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", program], input=midi_bytes(*BAND.values()))
    assert run.returncode == 0


def test_the_shipped_model_is_under_two_megabytes():
    assert SHIPPED_WEIGHTS.stat().st_size < 2_000_000


def test_extraction_keeps_only_the_role_and_its_timing():
    score = score_of(*BAND.values())
    melody = read(extract_role(score, "Melody")).notes
    assert melody.pitch.tolist() == [pitch for _, pitch, _, _ in BAND["melody"]]
    assert melody.onset_s.tolist() == score.notes.onset_s[score.notes.channel == 0].tolist()


def test_extraction_warns_when_it_has_to_guess(caplog):
    extracted = read(extract_role(score_of(*BAND.values()), "melody", threshold=1))
    assert [part.channel for part in extracted.parts] == [0]
    assert "no part is surely melody" in caplog.text


def test_extracting_an_absent_role_says_what_there_is():
    with pytest.raises(InputError, match="no part looks like drums; the file has bass, melody"):
        extract_role(score_of(BAND["melody"], BAND["bass"]), "drums")


def test_the_shipped_model_carries_over_to_a_corpus_it_never_saw(corpora):
    result = evaluate_model(read_labelled_files(corpora / "roles-pop909" / "roles.csv"))
    assert result.accuracy > 0.98
    assert result.melody_first > 0.97


def test_no_voice_of_a_real_chorale_but_the_highest_is_asserted_as_the_melody(corpora):
    melodies = []
    for path in sorted((corpora / "classical/Bach").glob("*Chorales/*.mid"))[:25]:
        score = read(path.read_bytes())
        notes = score.notes
        heights = [notes.pitch[notes.part == at].mean() for at in range(len(score.parts))]
        roles = zip(heights, predict_roles(score), strict=True)
        melodies += [h == max(heights) for h, it in roles if it.asserted and it.role == "melody"]
    assert len(melodies) > 3
    assert all(melodies)
