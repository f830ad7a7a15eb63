from hypothesis import given
from hypothesis import strategies as st

from midikg.model.claims import Claim
from midikg.model.decisions import Decision
from midikg.model.links import Link
from midikg.model.resolver import Facts, values_of
from midikg.text.meanings import meanings


def composer(value, source, confidence=1.0, asserted=True):
    return Claim("p", "composer", value, source, confidence, asserted)


LINK = Link("p", "http://example.org/1", facts={"composer": ("Handel",)})


def winner(facts):
    return [(claim.value, claim.source) for claim in facts.asserted["composer"]["p"]]


def test_stated_beats_linked_which_beats_inferred():
    stated, inferred = [composer("Bach", "stated")], [composer("Byrd", "predicted", 0.99)]
    assert winner(Facts(stated, [LINK], inferred)) == [("Bach", "stated")]
    assert winner(Facts((), [LINK], inferred)) == [("Handel", "linked")]
    assert winner(Facts((), (), inferred)) == [("Byrd", "predicted")]


def test_a_rejected_link_takes_its_facts_with_it():
    assert not Facts((), [LINK], (), [Decision.on_link(LINK, "rejected")]).asserted


def test_an_unlikely_value_is_not_suggested():
    claims = [composer("Bach", "predicted", 0.6, False), composer("Byrd", "predicted", 0.1, False)]
    assert [claim.value for claim in Facts(inferred=claims).suggested] == ["Bach"]


def test_a_key_from_any_source_is_spelled_as_the_table_does():
    labels = [Claim(piece, "key", key, "stated") for piece, key in (("a", "Des"), ("b", "c"))]
    heard = [Claim("p", "key", "D-flat major", "predicted"), Claim("q", "key", "C major", "text")]
    keys = values_of(Facts(labels, (), heard, (), meanings).asserted)["key"]
    assert keys == {"a": ("Des",), "b": ("c",), "p": ("Des",), "q": ("C major",)}


PIECES, VALUES = st.sampled_from("pq"), st.sampled_from(["Bach", "BACH", "Byrd", "Sor"])
SOURCES = st.sampled_from(["text", "name", "version", "predicted"])
FIELD = st.just("composer")


@given(
    st.lists(st.builds(Claim, PIECES, FIELD, VALUES, SOURCES, st.floats(0, 1), st.booleans())),
    st.lists(st.builds(Decision, PIECES, FIELD, VALUES, st.just("rejected"))),
)
def test_one_source_wins_and_never_with_a_rejected_value(inferred, decisions):
    facts = Facts(inferred=inferred, decisions=decisions)
    refused = {(it.piece, it.value.lower()) for it in decisions}
    sure = {c.piece for c in inferred if c.asserted and (c.piece, c.value.lower()) not in refused}
    cells = facts.asserted.get("composer", {})
    assert cells.keys() == sure
    for claims in cells.values():
        assert len({claim.source for claim in claims}) == 1
        assert refused.isdisjoint((claim.piece, claim.value.lower()) for claim in claims)
    assert not facts.training("composer")


VERDICTS = st.sampled_from(["accepted", "rejected"])


@given(
    st.lists(st.builds(Claim, PIECES, FIELD, VALUES, st.just("stated")), max_size=2),
    st.lists(st.builds(Claim, PIECES, FIELD, VALUES, SOURCES, st.floats(0, 1), st.booleans())),
    st.lists(st.builds(Decision, PIECES, FIELD, VALUES, VERDICTS, beside=SOURCES), max_size=3),
)
def test_one_piece_has_the_facts_that_it_has_in_the_whole(labels, inferred, decisions):
    before, whole = (Facts(labels, [LINK], inferred, given) for given in ((), decisions))
    recent = before if before.spellings.hold_under(decisions) else whole
    for piece in "pq":
        alone = recent.about([piece], [it for it in decisions if it.piece == piece])
        assert alone.suggested == [claim for claim in whole.suggested if claim.piece == piece]
        cells = (facts.asserted.get("composer", {}).get(piece) for facts in (alone, whole))
        assert len(set(cells)) == 1
