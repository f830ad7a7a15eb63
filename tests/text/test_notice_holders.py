import pytest

from midikg.model.texts import TextReading
from midikg.text.notice_holders import with_notice_holders
from midikg.text.values import Finding


def last_sequencers(holder, tunes, *more):
    """Files with these tunes suggest the holder as their sequencer; one more has only a notice."""
    readings = {str(at): TextReading(tune=tune) for at, tune in enumerate([*tunes, 99])}
    found = [Finding(piece, "rights", f"© 1996 by {holder}", 0.97, ("why",)) for piece in readings]
    found += [Finding(str(at), "sequencer", holder, 0.7, ()) for at in range(len(tunes))]
    every = with_notice_holders([*found, *more], readings)
    return [(it.piece, it.value) for it in every if it.field == "sequencer" and it.confidence > 0.9]


def test_the_holder_of_unrelated_files_is_the_sequencer_of_each_once():
    assert last_sequencers("Peter Quill", [1, 2, 3]) == [(at, "Peter Quill") for at in "0123"]


@pytest.mark.parametrize(
    ("holder", "tunes", "more"),
    [
        ("Quill Music", [1, 2, 3], []),
        ("Peter Quill", [1, 1, 2], []),
        ("Helen Marsh", [1, 2, 3], [Finding("x", "creator", "Helen Marsh", 0.9, ())]),
    ],
)
def test_a_firm_a_songwriter_or_copies_of_one_tune_prove_nothing(holder, tunes, more):
    assert not last_sequencers(holder, tunes, *more)
