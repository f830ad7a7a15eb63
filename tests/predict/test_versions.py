from midikg.analysis.content import ContentGraph
from midikg.predict.similar import similar
from midikg.predict.versions import find_versions
from tests.predict.pieces import lift, played, rearranged
from tests.songs import song


def test_songs_in_one_style_are_not_versions(styled):
    assert find_versions(styled[0]) == []


def test_a_rearranged_song_is_a_version_whether_stored_or_new(styled, space):
    cover = lift(rearranged(song("waltz", 3), 5))

    [new] = find_versions(cover, space.tunes)
    [stored] = find_versions(ContentGraph.concat([styled[0], cover]))

    pair = sorted([styled[0].pieces[3], *cover.pieces])
    assert [new.piece, new.other] == [stored.piece, stored.other] == pair
    assert min(new.score, stored.score) > 0.5


def test_scales_and_silence_are_not_versions():
    scale = [(200 * step, 100, 60 + key, 80, 0) for step, key in enumerate((0, 2, 4, 5, 7, 9, 11))]

    assert find_versions(lift(played(scale), played(scale[:-1]), played([]))) == []


def test_similar_gives_versions_first_and_then_the_style(styled, space):
    later = lift(rearranged(song("blues", 14), 2))
    original = styled[0].take(styled[0].pieces[14:15])

    [near] = similar(space, original, 4, later=later).values()

    assert (near[0].piece, near[0].version) == (later.pieces[0], True)
    assert [(styled[1][n.piece], n.version) for n in near[1:]] == [(("blues",), False)] * 3


def test_similar_keeps_to_the_pieces_allowed(styled, space):
    query, allowed = styled[0].take(styled[0].pieces[:1]), styled[0].pieces[-2:]

    [near] = similar(space, query, 5, among=allowed).values()

    assert {neighbour.piece for neighbour in near} == set(allowed)
