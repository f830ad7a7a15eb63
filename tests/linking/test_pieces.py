import pytest

from midikg.linking.match.facts import instrument_class
from midikg.linking.pieces import PieceDescription, link_pieces

CATALOGUE = """mbid\ttitle\tdisambiguation\tseries_number
a\tViolin Concerto in E major, BWV 1042\t\tBWV 1042
b\tSuite für Violoncello solo no. 1 G-Dur, BWV 1007\t\tBWV 1007
c\tMenuet in G major, BWV Anh. 114\t\tBWV Anh. 114
d\tSonata in G minor, BWV 1020\tformerly attributed to Bach\tBWV 1020
"""


@pytest.fixture
def link(tmp_path):
    (tmp_path / "bwv.tsv").write_text(CATALOGUE, encoding="utf-8")

    def accepted(*pieces):
        links = link_pieces(pieces, [tmp_path / "bwv.tsv"])
        return {link.source: link for link in links if link.status == "accepted"}

    return accepted


def test_a_link_brings_in_composer_genre_key_and_casting(link):
    found = link(PieceDescription("p", ["x/bwv1042_2mov.mid"]))["p"]

    assert (found.catalogue, found.relation) == ("bwv.tsv", "part")
    assert found.facts == {
        "composer": ("Johann Sebastian Bach",),
        "genre": ("concerto",),
        "key": ("E major",),
        "casting": ("violin",),
        "instrument_class": ("O+S",),
    }


@pytest.mark.parametrize("name", ["BWV Anh 114.mid", "bwv1020.mid"])
def test_a_disputed_work_brings_in_no_composer(link, name):
    assert "composer" not in link(PieceDescription("p", [name]))["p"].facts


def test_other_composers_stay_out_whether_a_label_or_a_folder_names_them(link):
    title = "Cello Suite no. 1 in G major"

    found = link(
        PieceDescription("label", [f"{title}.mid"], {"composer": ["Reger"]}),
        PieceDescription("folder", ["Reger/1.mid"], {"title": [title]}),
        PieceDescription("nobody", [f"{title}.mid"]),
        PieceDescription("bach", [f"Bach, J.S/{title}.mid"]),
    )

    assert list(found) == ["bach"]


def test_labels_come_before_the_file_name_and_that_before_embedded_text(link):
    found = link(
        PieceDescription("label", ["bwv1042.mid"], {"title": ["Suite BWV 1007"]}),
        PieceDescription("name", ["bwv1042.mid"], texts=["Suite BWV 1007"]),
        PieceDescription("text", ["track01.mid"], texts=["Cello", "Suite BWV 1007"]),
        PieceDescription("unlisted", ["bwv1043.mid"], texts=["Concerto BWV 1042"]),
        PieceDescription("tracks", ["Bach/x.mid"], texts=["Violin", "Violin Concerto"]),
    )

    assert {piece: found[piece].target[-1] for piece in found} == {
        "label": "b",
        "name": "a",
        "text": "b",
    }


@pytest.mark.parametrize(
    ("instruments", "expected"),
    [
        (["piano"], "P"),
        (["harpsichord"], "P"),
        (["violin", "viola", "cello"], "I"),
        (["violin", "piano"], "I"),
        (["choir"], "V"),
        (["orchestra"], "O"),
        (["voice", "choir", "orchestra"], "O+V"),
        (["piano", "orchestra"], "O+S"),
        ([], ""),
    ],
)
def test_castings_fall_into_the_papers_six_classes(instruments, expected):
    assert instrument_class(instruments) == expected
