from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.evidence.testimony import Dossier
from midikg.evidence.weighing import weigh
from midikg.model.claims import Claim
from midikg.model.versions import Match, Relation, Versions


def said(piece, value, chance, source="text", field="composer"):
    return Claim(piece, field, value, source, chance, chance >= 0.9, reasons=(source,))


def weighed(field="composer", stated=None, claims=(), groups=(), relation=Relation.VERSION, **more):
    """Return the claims by piece. A group is a list of versions, or of `relation`s."""
    stated = {piece: (value,) for piece, value in (stated or {}).items()}
    matches = [Match(*pair, relation, 0.999) for group in groups for pair in pairwise(group)]
    related = {
        name: {p: (v,) for p, v in it.items()} for name, it in more.get("related", {}).items()
    }
    pieces = {*stated, *(it.piece for it in claims), *(it for group in groups for it in group)}
    pieces |= {*more.get("others", ()), *(piece for it in related.values() for piece in it)}
    read, heard, found = {}, {}, {}
    for claim in claims:
        (heard if claim.source == "predicted" else read).setdefault(claim.piece, []).append(claim)
    versions = Versions(0.95, tuple(matches), tuple(map(tuple, groups)))
    paths = {piece: [f"{piece}.mid"] for piece in pieces}
    for claim in weigh(
        Dossier(field, paths, stated, stated, read, heard, versions, related), 0.95, {}
    ):
        found.setdefault(claim.piece, []).append(claim)
    return found


def test_a_composer_passes_to_a_version_with_its_reason():
    [claim] = weighed(stated={"a": "Chopin"}, groups=["ab"])["b"]
    assert (claim.value, claim.source, claim.asserted) == ("Chopin", "version", True)
    assert claim.reasons == ("a version of “a.mid”",)


@pytest.mark.parametrize("field", ["sequencer", "rights"])
def test_a_fact_about_a_file_does_not_pass(field):
    assert not weighed(field, {"a": "Peter Quill"}, groups=["ab"], relation=Relation.SAME_NOTES)


def test_a_piece_has_one_title_but_may_have_two_composers():
    for field, count in ("title", 1), ("composer", 2):
        claims = [said("a", value, 0.99, field=field) for value in ("Marsh", "Quill")]
        assert sum(claim.asserted for claim in weighed(field, claims=claims)["a"]) == count


def test_two_weak_sources_that_agree_are_sure_and_two_that_differ_are_not():
    text = said("a", "Chopin", 0.8)
    assert not weighed(claims=[text])["a"][0].asserted
    assert weighed(claims=[text, said("a", "Chopin", 0.8, "predicted")])["a"][0].asserted
    rivals = weighed(claims=[said("a", "Chopin", 0.98), said("a", "Liszt", 0.98, "predicted")])
    assert [claim.asserted for claim in rivals["a"]] == [False, False]


@pytest.mark.parametrize(
    ("relation", "is_sure"), [(Relation.EDIT, False), (Relation.VERSION, True)]
)
def test_copies_of_one_text_do_not_confirm_each_other(relation, is_sure):
    found = weighed(
        claims=[said(p, "Chopin", 0.8) for p in "abc"], groups=["abc"], relation=relation
    )
    assert found["a"][0].asserted == is_sure


def test_neither_a_name_nor_the_classifier_confirms_what_it_has_from_another():
    assert (
        weighed(claims=[said("a", "Sor", 0.8), said("a", "Sor", 0.8, "name")])["a"][0].confidence
        == 0.8
    )
    echo = said("b", "Abba", 0.99, "predicted", "artist")
    alone, both = (weighed("artist", {"a": "Abba"}, it, ["ab"]) for it in ([], [echo]))
    assert both == alone


def pairs(count, agreeing):
    """Labelled pairs of versions, and as many again of which one is blank."""
    stated = {f"{n}{side}": f"v{n}" + side * (n >= agreeing) for n in range(count) for side in "ab"}
    stated |= {f"{n}c": f"w{n}" for n in range(count)}
    return stated, [
        [f"{n}{one}", f"{n}{other}"] for n in range(count) for one, other in ("ab", "cd")
    ]


@pytest.mark.parametrize(("agreeing", "is_sure"), [(150, True), (100, False)])
def test_labels_teach_how_well_a_field_passes(agreeing, is_sure):
    stated, groups = pairs(150, agreeing)
    assert weighed("mood", stated, groups=groups)["0d"][0].asserted == is_sure


def test_the_covers_of_a_wholly_labelled_band_are_not_given_to_it():
    stated = {f"{n}{side}": "The Tin Roofs" for n in range(100) for side in "ab"}
    groups = [[f"{n}a", f"{n}b", *[f"cover{n}"] * (n < 10)] for n in range(100)]
    found = weighed("artist", stated, groups=groups, others=map(str, range(1000)))
    assert found["cover0"][0].value == "The Tin Roofs"
    assert not found["cover0"][0].asserted


def test_a_genre_comes_from_the_artists_other_pieces_once_labels_show_that_it_does():
    artists = {f"{n}-{m}": f"artist {n}" for n in range(60) for m in range(5)}
    by_artist = {p: f"genre {int(a[-1]) % 4}" for p, a in artists.items() if not p.endswith("-0")}
    at_random = {piece: f"genre {n % 3}" for n, piece in enumerate(by_artist)}
    sure, unsure = (
        weighed("genre", it, related={"artist": artists}) for it in (by_artist, at_random)
    )
    assert (sure["7-0"][0].value, sure["7-0"][0].asserted) == (by_artist["7-1"], True)
    assert not any(claim.asserted for claims in unsure.values() for claim in claims)


CLAIMS = st.builds(
    said,
    st.sampled_from("abcde"),
    st.sampled_from(["Bach", "Sor", "Byrd"]),
    st.floats(0.01, 1),
    st.sampled_from(["text", "name"]),
)


@given(st.lists(CLAIMS, max_size=8), st.dictionaries(st.sampled_from("ab"), st.just("Sor")))
def test_what_is_asserted_is_likely_and_never_of_a_labelled_piece(claims, stated):
    found = weighed(stated=stated, claims=claims, groups=["ac", "bde"])
    assert found.keys().isdisjoint(stated)
    assert all(it.confidence >= 0.8 for claims in found.values() for it in claims if it.asserted)
