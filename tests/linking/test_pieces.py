from dataclasses import replace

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


def linked(tmp_path, rows, piece):
    (tmp_path / "works.csv").write_text("\n".join(rows), encoding="utf-8")
    return [it for it in link_pieces([piece], [tmp_path / "works.csv"]) if it.status == "accepted"]


def test_a_track_name_is_no_title_but_a_reading_is(tmp_path):
    rows = ["title,composer", "Instruments I,Morton Feldman", "Rothko Chapel,Morton Feldman"]

    def found(**text):
        return [
            it.target_label
            for it in linked(tmp_path, rows, PieceDescription("p", ["x.mid"], **text))
        ]

    composer = [("Morton Feldman", 0.999)]
    assert found(texts=["Instrument 1"], readings={"composer": composer}) == []
    assert found(readings={"title": [("Rothko Chapel", 0.999)], "composer": composer}) == [
        "Rothko Chapel"
    ]
    assert found(readings={"title": [("Rothko Chapel", 0.6)], "composer": composer}) == []


def test_a_composer_named_in_the_text_keeps_out_anothers_work(tmp_path):
    rows = ["title,composer", "Pastoral Symphony no. 6 in F major,Beethoven"]
    piece = PieceDescription("p", ["Pastoral Symphony no. 6 in F major.mid"])

    assert linked(tmp_path, rows, piece)
    assert not linked(
        tmp_path, rows, replace(piece, readings={"composer": [("G. F. Handel", 0.9)]})
    )


def test_the_music_has_its_say(tmp_path):
    rows = ["title,composer", "Symphony no. 5 op. 67,Beethoven"]
    rows += ["Sonata in A major D. 664,Beethoven", "Sonata in C minor D. 958,Beethoven"]

    def best(name, **music):
        (tmp_path / "works.csv").write_text("\n".join(rows), encoding="utf-8")
        return link_pieces(
            [PieceDescription("p", [f"Beethoven/{name}.mid"], **music)], [tmp_path / "works.csv"]
        )[0]

    assert best("Symphony op 67", seconds=1900).relation == "same"
    assert best("Symphony op 67", seconds=300).relation == "part"
    assert best("Sonata D664", key="A major").score > best("Sonata D664", key="F minor").score


@pytest.mark.parametrize(
    ("row", "facts"),
    [
        ("Sinfonia Nr. 8 BWV 794,,", {"genre": ("sinfonia",)}),
        (
            "X BWV 794,Poème symphonique,clavecin",
            {"genre": ("symphonic poem",), "casting": ("harpsichord",)},
        ),
        (
            "X BWV 794,Messe,Flûte et violoncelle",
            {"genre": ("mass",), "casting": ("flute", "cello")},
        ),
    ],
)
def test_forms_and_instruments_have_one_english_name(tmp_path, row, facts):
    (link,) = linked(tmp_path, ["title,genre,casting", row], PieceDescription("p", ["bwv794.mid"]))

    assert {name: link.facts[name] for name in facts} == facts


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


@pytest.mark.parametrize("ending", [".mid", ".MID.gz", ".abc", ""])
def test_folders_count_whatever_the_files_ending(tmp_path, ending):
    works = ["title,composer", "Kreisleriana op. 16,Robert Schumann"]
    songs = ["title,artist", "Harbour Lights,Mira Voss", "Harbour Lights,Otto Brandl"]

    for rows, path in (works, "Schumann/Kreisleriana"), (songs, "Mira Voss/Harbour Lights"):
        (link,) = linked(tmp_path, rows, PieceDescription("p", [path + ending]))
        assert link.target_label == rows[1].partition(",")[0]
