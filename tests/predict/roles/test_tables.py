import pytest

from midikg.errors import InputError
from midikg.predict.roles import BASS, MELODY_SOLO
from midikg.predict.roles.labels import UNLABELLED, read_labelled_files
from tests.predict.roles.bands import band, midi_bytes

HEADER = "path,track,channel,role\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "midi").mkdir()
    (tmp_path / "midi" / "a.mid").write_bytes(midi_bytes(*band().values()))

    def write(text):
        (tmp_path / "roles.csv").write_text(text)
        return tmp_path / "roles.csv"

    return write


def test_a_spreadsheets_spelling_is_understood(table):
    text = "Role;Path;Track;Channel\nMelody + Solo;midi\\a.mid;0;0\nBASS;./midi/a.mid;3.0;2\n"
    (file,) = read_labelled_files(table(text + ";midi/a.mid;4;9\n"))
    assert file.roles.tolist() == [MELODY_SOLO, UNLABELLED, UNLABELLED, BASS, UNLABELLED]


def test_paths_may_start_from_a_given_folder(table, tmp_path):
    (file,) = read_labelled_files(table(HEADER + "a.mid,3,2,bass\n"), [tmp_path / "midi"])
    assert file.roles[3] == BASS


def test_missing_files_and_parts_are_left_out_with_a_warning(table, caplog):
    rows = "midi/a.mid,3,2,bass\nmidi/a.mid,4,10,drums\ngone.mid,0,0,solo\nroles.csv,0,0,solo\n"
    assert len(read_labelled_files(table(HEADER + rows))) == 1
    assert "no notes in track 4, channel 10" in caplog.text
    assert "cannot read gone.mid" in caplog.text
    assert "cannot read roles.csv" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,track,role\nmidi/a.mid,0,bass\n", "has no column channel"),
        (HEADER + "midi/a.mid,0,0,lead\n", "line 2: 'lead' is not a role"),
        (HEADER + "midi/a.mid,1.5,0,bass\n", "line 2: the track must be a whole number"),
        (HEADER + "midi/a.mid,0,0,bass\nmidi/a.mid,0,0,solo\n", "line 3: an earlier line calls"),
        (HEADER + "midi/a.mid,1,1,melody\n", "count from 0"),
        (
            "path,track,channel,role,group\nmidi/a.mid,0,0,melody,x\nmidi/a.mid,3,2,bass,y\n",
            "line 3: an earlier line puts this file in the group 'x'",
        ),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(table, text, message):
    with pytest.raises(InputError, match=message):
        read_labelled_files(table(text))
