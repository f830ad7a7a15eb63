from itertools import combinations

import pytest

from midikg.text.people import compare_names, display_name

SPELLINGS = [
    "Johann Sebastian Bach|Bach, J.S.|JS Bach|BACH Johann Sebastian|Jean-Sébastien Bach|Bach",
    "Carl Philipp Emanuel Bach|C.P.E. Bach|CPE Bach|Bach, Carl Philipp Emanuel (1714-1788)",
    "Johann Christian Bach|Bach, Johann Christian",
    "Johann Christoph Bach",
    "Wilhelm Friedemann Bach|W. F. Bach",
    "Pyotr Ilyich Tchaikovsky|Tschaikowsky, Peter|Čajkovskij, Pëtr Il'ič|P. I. Tchaïkovski",
    "Dmitri Shostakovich|Chostakovitch, Dmitri|Šostakovič, Dmitrij|Шостакович, Дмитрий",
    "Sergei Rachmaninoff|Rahmaninov, Sergej|S. Rachmaninow",
    "George Frideric Handel|Händel, Georg Friedrich|G. F. Haendel",
    "Ludwig van Beethoven|Beethoven, Ludwig van|L. v. Beethoven|Bethoven",
    "Felix Mendelssohn|Mendelssohn Bartholdy, Felix|Felix Mendelssohn-Bartholdy",
    "Fanny Mendelssohn",
    "Joseph Haydn|Franz Joseph Haydn|Haydn, F.J.",
    "Michael Haydn|Johann Michael Haydn",
    "Robert Schumann|R. Schumann",
    "Clara Schumann",
    "William Schuman",
    "Johann Strauss II|Johann Strauss Jr.",
    "Johann Strauss I",
    "Richard Strauss",
    "Ralph Vaughan Williams|Vaughan Williams, Ralph",
    "Anton Webern|Webern",
    "Carl Maria von Weber|Weber",
    "Franz Schubert|Schubert",
    "Johann Schobert|Schobert",
]


@pytest.mark.parametrize("names", [line.split("|") for line in SPELLINGS if "|" in line])
def test_spellings_of_one_composer_agree(names):
    for pair in combinations(names, 2):
        assert compare_names(*pair) == "agree", pair


def test_different_composers_never_agree():
    for one, other in combinations((line.split("|") for line in SPELLINGS), 2):
        for pair in ((left, right) for left in one for right in other):
            assert compare_names(*pair) != "agree", pair


def test_a_surname_alone_may_be_any_of_its_family():
    assert compare_names("Strauss", "Richard Strauss") == "partial"
    assert compare_names("Bach", "C.P.E. Bach") == "partial"


def test_anonymous_is_nobody():
    assert compare_names("Anonymous", "Anonymous") == "missing"


def test_library_headings_are_turned_round_for_display():
    assert display_name("HINDEMITH,Paul(1895-1963)") == "Paul Hindemith"
    assert display_name("Bach") == "Bach"
