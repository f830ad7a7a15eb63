from hypothesis import given
from hypothesis import strategies as st

from midikg.server.words import Query, Words


@given(st.text(max_size=40))
def test_any_title_finds_itself_and_is_shown_unchanged(title):
    query = Query(title)
    assert query.ranked(["it"], {"it": Words.of(title, [], "")}) == ["it"]
    assert "".join(stretch for stretch, _ in query.marked(title)) == title


@given(st.integers(0, 999), st.integers(0, 999))
def test_a_number_matches_only_whole(asked, held):
    assert Query(f"op. {asked}").fits(f"Op{held:03}") == (asked == held)
