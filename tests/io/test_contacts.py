import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg.io.contacts import has_contact, without_contacts


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("Sequenced by Ann Lee (ann.lee@example.org)", "Sequenced by Ann Lee"),
        ("E-mail: ann @ example.org", ""),
        ("ann(at)example(dot)org", ""),
        ("write to ann at example.org", "write to"),
        ("annlee@", ""),
        ("@example.org", ""),
        ("Ann Lee, CIS 71234,567", "Ann Lee, CIS"),
        ("Ann Lee, 12 Elm Street, Springfield", "Ann Lee"),
        ("4410 N. Maple Ave.", ""),
        ("P.O. Box 7", ""),
        ("Springfield, IL 62704", ""),
        ("Lindenstraße 12, 10115 Berlin", ""),
        ("3, rue des Lilas", ""),
        ("Via Roma 5", ""),
        ("London SW1A 2BB", "London"),
        ("Call (555) 010-4477", ""),
        ("Ann Lee +44 20 7946 0000", "Ann Lee"),
        ("Tel. 030/1234567", ""),
        ("555-0104", ""),
    ],
)
def test_an_address_or_a_number_is_taken_out(line, left):
    assert without_contacts(line) == left


@pytest.mark.parametrize(
    "line",
    [
        "Franz Schubert (1797-1828)",
        "Copyright 1994, 1995, 1996 Ann Lee",
        "Prelude BWV 846",
        "Sequenced 02/11/1998",
        "30 Over Drive",
        "Music Box 2",
        "Middle of the Road",
        "Live at the Harbour",
        "Sonata Op. 27 No. 2",
    ],
)
def test_dates_catalogue_numbers_and_instruments_stay(line):
    assert without_contacts(line) == line


@given(st.text(max_size=30), st.from_regex(r"[a-z][a-z0-9._]{1,12}", fullmatch=True))
def test_no_text_before_an_address_hides_it(before, name):
    line = f"{before} {name}@example.org"

    assert has_contact(line)
    assert f"{name}@example" not in without_contacts(line)
