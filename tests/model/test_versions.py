from hypothesis import given
from hypothesis import strategies as st

from midikg.model.versions import Match, Passage, Relation, Versions, connect, tell_wholes


def cover(first, stop):
    return 2**stop - 2**first


def relations(*covers):
    """Of the matches of one piece, given their covers of it and of the other."""
    matches = [Match("w", str(n), Relation.VERSION, 1, 0, (), *it) for n, it in enumerate(covers)]
    return [match.relation for match in tell_wholes(matches)]


def test_a_piece_that_holds_two_works_is_a_version_of_neither():
    whole = cover(0, 60)

    assert relations((cover(0, 45), whole)) == ["version"]
    assert relations((cover(0, 45), whole), (cover(5, 50), whole)) == ["version"] * 2
    assert relations((cover(0, 45), whole), (cover(23, 60), whole), (whole, whole)) == [
        "whole",
        "whole",
        "version",
    ]


def test_versions_that_were_not_compared_are_as_sure_as_the_weakest_link_of_the_best_chain():
    links = {"ab": 0.99, "bc": 0.96, "ac": 0.6, "cd": 0.98}
    matches = tuple(Match(*pair, Relation.VERSION, chance) for pair, chance in links.items())
    versions = Versions(0.95, (*matches, Match("d", "e", Relation.PART, 1)), (tuple("abcd"),))

    assert versions.confidences("a") == {"b": 0.99, "c": 0.96, "d": 0.96}
    assert versions.held_together({"e": ["x"], "f": ["x"]}) == dict.fromkeys("abcdef", "a")


def test_a_match_reads_from_either_side():
    match = Match("a", "b", Relation.PART, 1, 2, (Passage(0, 1, 5, 7),), 3, 4)

    assert match.seen_from("b") == Match("b", "a", Relation.WHOLE, 1, -2, ((5, 7, 0, 1),), 4, 3)


@given(st.lists(st.tuples(*[st.sampled_from("abcdefgh")] * 2)))
def test_links_connect_the_same_groups_in_any_order(links):
    groups = connect(links)

    assert groups == connect(reversed(links))
    assert all(sum(a in group and b in group for group in groups) == 1 for a, b in links)
