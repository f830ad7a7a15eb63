import pytest

from midikg.evidence.audit import contradicted
from midikg.evidence.testimony import Dossier
from midikg.model.claims import Claim
from midikg.model.versions import Versions


@pytest.mark.parametrize(
    ("label", "text", "is_doubted"),
    [
        ("Mozart", "W. A. Mozart", False),
        ("Mozart", "Haydn", True),
        ("L. Mozart", "W. A. Mozart", True),
    ],
)
def test_a_fuller_name_does_not_contradict_a_surname(label, text, is_doubted):
    stated, read = {"a": (label,)}, {"a": [Claim("a", "composer", text, "text", 0.99, True)]}
    paths, versions = {"a": ["a.mid"]}, Versions(0.95, (), ())

    doubts = contradicted(Dossier("composer", paths, stated, stated, read, {}, versions, {}), {})

    assert [it.suggested for it in doubts] == [text] * is_doubted
