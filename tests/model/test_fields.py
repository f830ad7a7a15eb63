import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.model.fields import value_key


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("key", "C", "c"),
        ("tonart", "Es", "es"),
        ("key", "Bb", "bb"),
        ("chord", "CM7", "Cm7"),
        ("chord", "C7", "c7"),
        ("chords", "C Am F G", "C AM F G"),
        ("progression", "I-IV-V", "i-iv-v"),
        ("interval", "M3", "m3"),
    ],
)
def test_letter_case_tells_major_from_minor(field, one, other):
    assert value_key(field, one) != value_key(field, other)


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("composer", "BACH", "Bach"),
        ("artist", "ABBA", "Abba"),
        ("artist", "AC/DC", "ac/dc"),
        ("key", "C Major", "c major"),
        ("chord", "Am", "am"),
        ("chord", "CMaj7", "Cmaj7"),
        ("movement", "II", "ii"),
        ("catalogue", "D 960", "d 960"),
        ("catalogue", "D960", "d960"),
        ("level", "1.0", "1"),
    ],
)
def test_elsewhere_it_means_nothing(field, one, other):
    assert value_key(field, one) == value_key(field, other)


@given(st.text("ABCGHabcghmMiIvV#-/ 0179.é", max_size=8))
def test_a_key_is_its_own_key(text):
    assert value_key("x", value_key("x", text)) == value_key("x", text)
