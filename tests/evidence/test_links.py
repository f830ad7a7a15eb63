import pytest

from midikg.evidence.links import passed_links
from midikg.model.links import Link
from midikg.model.versions import Match, Relation, Versions


@pytest.mark.parametrize(("own", "passes"), [((), True), (("Bach",), True), (("Handel",), False)])
def test_a_link_does_not_pass_to_a_version_that_names_another_composer(own, passes):
    facts = {"composer": ("Johann Sebastian Bach",)}
    link = Link("a", "http://example.org/air", score=0.99, status="accepted", facts=facts)
    versions = Versions(0.95, (Match("a", "b", Relation.VERSION, 0.999),), (("a", "b"),))
    people = {"artist": {}, "composer": {"b": own}}

    passed = passed_links([link], versions, {"a": ["a.mid"], "b": ["b.mid"]}, people, 0.95)

    assert [(it.source, it.status) for it in passed] == [("b", "accepted")] * passes
