import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.text.concepts import genres_in, media_in
from midikg.text.identities import identities


def count(names, *, composers=True):
    return len(set(identities(names, names if composers else ()).values()))


@pytest.mark.parametrize(
    "names",
    [
        "Bach|J.S. Bach|Bach, Johann Sebastian|Jean-Sébastien Bach|JS Bach|Bach J.S.|JSBach",
        "BACH,Johann Sebastian(1685-1750)|Bach Johann Sebastian|Johann Sebastian Bach",
        "C.P.E. Bach|Carl Philipp Emanuel Bach|Bach, K. P. E.",
        "Tchaikovsky|Piotr Ilitch Tchaïkovski|Пётр Ильич Чайковский|Peter Tschaikowsky",
        "Haydn|Joseph Haydn|Franz Josef Haydn",
        "Händel|G.F. Handel|George Frideric Handel|Haendel",
        "Beethoven|Ludwig van Beethoven|Beethoven, Ludwig van|L. v. Beethoven",
        "Mendelssohn|Felix Mendelssohn-Bartholdy|Mendelssohn, Felix",
        "Johann Strauss II|Strauss, Johann, Jr.|Strauss, Johann (1825-1899)",
        "The Beatles|Beatles, The|Beatles|BEATLES (THE)",
        "Earth, Wind & Fire|Earth Wind and Fire",
        "Tom Petty & The Heartbreakers|Petty, Tom and the Heartbreakers",
        "AC/DC|ACDC|AC-DC",
        "R.E.M.|REM",
        "Billy Joel|Joel, Billy|Joel Billy",
    ],
)
def test_spellings_of_one_name_are_one_in_any_field(names):
    assert count(names.split("|"), composers=False) == 1


@pytest.mark.parametrize(
    "names",
    [
        "J.S. Bach|J.C. Bach|C.P.E. Bach|Bach|J. Bach|Sebastian Bach",
        "Bach|C.P.E. Bach",
        "Johann Christian Bach|Johann Christoph Bach|J.C. Bach",
        "Johann Strauss|Johann Strauss II|Strauss, Johann (1804-1849)|Richard Strauss|Strauss",
        "Joplin|Janis Joplin",
        "Franz Schubert|François Schubert",
        "Richard Wagner|Reinhardt Wagner",
        "Weber|Webber|Webern",
        "Robert Schumann|Clara Schumann|Schumann|Robert Schumann (1950)",
        "Michael Jackson|Michelle Jackson|M. Jackson|Jackson 5",
        "John Adams|John Luther Adams",
        "Hank Williams|Hank Williams Jr.",
        "John Williams|John Williams (guitarist)",
        "John Smith|John Smyth|Jon Smith",
        "Miles Davis|Miles Davis Quintet",
        "A. Berg|Åberg",
        "!!!|???|-",
        "1.5|15|5.1",
    ],
)
def test_different_or_doubtful_names_stay_apart(names):
    assert count(names.split("|")) == len(names.split("|"))


def test_composers_are_cut_short_and_artists_are_not():
    for names in (["Field", "J. Field", "John Field"], ["R. Kelly", "Roberta Kelly", "Kelly"]):
        assert (count(names), count(names, composers=False)) == (1, 3)


WORDS = "J. S. C. John Johann Bach, Bach Field The & II (x) van"
NAMES = st.lists(st.sampled_from(WORDS.split()))


@given(st.lists(NAMES.map(" ".join) | st.text(max_size=12), max_size=8, unique=True))
def test_the_order_of_any_names_does_not_matter(names):
    def sets(found):
        return {frozenset(a for a in names if found[a] == found[b]) for b in names}

    assert sets(identities(names, names)) == sets(identities(names[::-1], names))


def test_concepts_are_english_and_unknown_ones_are_kept():
    assert genres_in(["Symphonie", "symphony", "Rock", "jig"]) == ("symphony", "Rock", "jig")
    assert media_in(["solo violon", "Clarinette en la (2)", "Sitar"]) == (
        "violin",
        "clarinet",
        "sitar",
    )
    assert media_in(["Soprano, alto et piano trio"]) == ("soprano", "contralto", "piano trio")
