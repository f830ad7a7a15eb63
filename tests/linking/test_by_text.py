import pytest

from midikg.linking.by_text import Witness, link_by_text
from midikg.linking.records import Record
from midikg.model.texts import TextReading
from tests.worded import ARTISTS, TITLES

SONGS = [
    Record(f"urn:song:{n}", (title,), artists=(ARTISTS[n % 6],)) for n, title in enumerate(TITLES)
]
COVER = Record("urn:cover", (TITLES[0],), artists=("The Tin Roofs",))


def titled(title, *lines, **more):
    return Witness(TextReading((title, *lines), name=title), titles=[(title, 0.97)], **more)


def link(witness, records=SONGS, others=TITLES[1:]):
    pieces = {title: titled(title) for title in others} | {"it": witness}
    return link_by_text(pieces, records, {"it"}, 0.95).get("it")


@pytest.mark.parametrize(
    "witness",
    [
        titled("PAPER LANTERNS"),
        Witness(TextReading(("here is paper lanterns, as mira voss sang it",))),
        Witness(TextReading(("PAPERLAN",), name="PAPERLAN")),
        Witness(TextReading(), "Paper lanterns\non the bay\n" * 8),
    ],
)
def test_a_title_is_found_whole_within_a_line_cut_short_or_sung(witness):
    found = link(witness)

    assert (found.target, found.facts) == ("urn:song:0", {"artist": ("Mira Voss",)})
    assert found.score > 0.6


def test_of_two_songs_with_one_title_only_a_named_artist_decides():
    assert link(titled(TITLES[0]), [*SONGS, COVER]).status == "review"
    named = link(titled(TITLES[0], "Tin Roofs"), [*SONGS, COVER])
    assert named.target == "urn:cover"
    assert named.score > 0.7


def test_a_namesake_in_a_catalogue_that_knows_little_of_the_collection_is_not_accepted():
    strangers = [f"Level {n} Theme" for n in range(200)]

    assert link(titled(TITLES[0])).status == "accepted"
    found = link(titled(TITLES[0]), others=strangers)
    assert not found or found.status == "review"


def test_a_stated_artist_rules_out_the_songs_of_others():
    text = TextReading((TITLES[0],))

    assert (
        link(Witness.of(text, "", {"artist": ["Tom Harlan"]}, {"title": [(TITLES[0], 1)]})) is None
    )
