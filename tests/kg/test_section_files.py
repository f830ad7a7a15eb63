import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from midikg.kg.section_files import difference, read_sections, write_section
from midikg.storage.state import State

LINES = st.lists(st.sampled_from([f'<a:s> <a:p> "{word}" .\n' for word in "abcdéф"]), max_size=9)


def lines_of(chunks):
    return b"".join(chunks).decode().splitlines(True)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(LINES, LINES)
def test_sections_hold_each_line_once_and_differ_as_their_sets_do(old, new):
    with tempfile.TemporaryDirectory() as folder:
        state = State(Path(folder))
        state.place.mkdir()
        (before, _), (now, count) = write_section(state, old), write_section(state, new)

        added, removed, removals = difference(state, [before], state, [now])

        assert lines_of(read_sections(state, [now])) == list(dict.fromkeys(new))
        assert count == len(set(new))
        assert sorted(lines_of(added)) == sorted(set(new) - set(old))
        assert sorted(lines_of(removed)) == sorted(set(old) - set(new))
        assert removals == len(set(old) - set(new))
