import csv
import random

import pytest

from benchmarks.round_trip import midi_paths, mido_note_count, survives_rdf
from midikg.errors import InputError
from midikg.midi.score import read
from midikg.midi.writer import encode


@pytest.mark.parametrize("folder", ["made", "public"])
def test_odd_files_are_read_as_expected_and_come_back(corpora, folder):
    folder = corpora / "odd-midi" / folder
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        data = (folder / row["path"]).read_bytes()
        if row["expected"] == "refuse":
            with pytest.raises(InputError):
                read(data)
            continue
        score = read(data)
        assert len(score.notes) == int(row["notes"]), row
        if row.get("duration_s"):
            assert score.duration_s == pytest.approx(float(row["duration_s"]), abs=1e-6), row
        assert survives_rdf(score), row


def test_a_sample_of_real_files_comes_back_and_agrees_with_mido(corpora):
    paths = random.Random(0).sample(midi_paths(corpora / "lakh"), 500)
    scores = [read(path.read_bytes()) for path in paths]

    assert all(encode(score.file) == score.data for score in scores)
    damaged = sorted((s for s in scores if s.warnings), key=lambda score: len(score.data))
    assert damaged and all(map(survives_rdf, damaged[:5]))
    for score in [s for s in scores if not s.warnings][:15]:
        assert len(score.notes) == mido_note_count(score.data)
