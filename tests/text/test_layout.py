import pytest
from hypothesis import given
from hypothesis import strategies as st

from midikg import InputError
from midikg.text.layout import read_paths
from midikg.text.patterns import Pattern
from midikg.text.sources import asserted_findings
from midikg.text.values import Finding
from tests.worded import ARTISTS, TITLES

SONGS = [(ARTISTS[n % 6], title) for n, title in enumerate(TITLES)]
SILENT = ("The Tin Roofs", "Half Past Seven")


def asserted(paths, witnesses=(), catalogued=()):
    """Return what the last path gives."""
    pieces = {str(n): [path] for n, path in enumerate(paths)}
    found = asserted_findings({"name": read_paths(pieces, witnesses, catalogued)}, [], 0.95)["name"]
    return {it.field: it.value for it, is_sure in found if is_sure and it.piece == list(pieces)[-1]}


def said(songs):
    return [
        Finding(str(n), field, value, 0.95, ())
        for n, song in enumerate(songs)
        for field, value in zip(("artist", "title"), song, strict=True)
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "midi/{a}/{t}.2.mid",
        "midi/{a} - {t}.mid",
        "midi/{t} - {a}.kar",
        "midi/Slow/{t} ({a}).mid",
        "midi/{a}/Disc 1/07 - {t}.mid",
    ],
)
@pytest.mark.parametrize("case", [str, lambda path: path.lower().replace(" ", "_")])
def test_a_layout_that_other_files_bear_out_names_a_file_with_no_text(layout, case):
    paths = [case(layout.format(a=artist, t=title)) for artist, title in (*SONGS, SILENT)]

    assert asserted(paths, said(SONGS)) == {"artist": SILENT[0], "title": SILENT[1]}
    assert asserted(paths, catalogued=said(SONGS)) == {"artist": SILENT[0], "title": SILENT[1]}
    assert asserted(paths) == {}


def test_a_folder_that_the_text_contradicts_is_no_artist():
    paths = [f"midi/{('Party', 'Wedding')[n % 2]}/{t}.mid" for n, (_, t) in enumerate(SONGS)]

    assert asserted(paths, said(SONGS)) == {"title": TITLES[-1]}


@pytest.mark.parametrize("folder", ["misc", "a", "Various Artists", "example.org", "1998"])
@pytest.mark.parametrize("name", ["halfpast", "track07", "0042", "9f86d081884c7d65", "untitled"])
def test_sorting_folders_and_cryptic_names_give_nothing_in_any_layout(folder, name):
    paths = [f"midi/{artist}/{title}.mid" for artist, title in SONGS]

    assert asserted([*paths, f"midi/{folder}/{name}.mid"], said(SONGS)) == {}


def test_a_well_known_composer_needs_no_witness_and_vouches_for_no_neighbour():
    assert asserted(["bach/bwv772.mid"]) == {"composer": "Bach"}
    assert asserted(["m/Bach/1.mid", "m/Mozart/1.mid", "m/Ragtime/1.mid"]) == {}
    assert asserted(["m/Barber of Seville.mid"]) == {}


@given(st.lists(st.text("ab /-_.(1)@é", max_size=25), min_size=1, max_size=5))
def test_any_path_can_be_read(paths):
    found = asserted([path + ".mid" for path in paths], said([("a b", "a b")] * len(paths)))

    assert all(found.values())


@pytest.mark.parametrize(
    ("pattern", "path", "values"),
    [
        ("{artist} - {title}", "x/A - B - C.mid", {"artist": "A", "title": "B - C"}),
        (
            "{genre}/*/{title} ({year}).mid",
            "x/pop/a/B (1999).kar",
            {"genre": "pop", "title": "B", "year": "1999"},
        ),
        ("{title}", "Sonata No.2.mid", {"title": "Sonata No.2"}),
        ("{artist} - {title}", "x/Help.mid", None),
        ("{a}/{b}/{c}", "x/y.mid", None),
    ],
)
def test_a_pattern_describes_the_end_of_a_path(pattern, path, values):
    assert Pattern.parse(pattern).read(path) == values


@pytest.mark.parametrize("pattern", ["artist/title", "{artist}{title}", "{artist/{title}", "*"])
def test_a_pattern_that_says_nothing_clear_is_refused(pattern):
    with pytest.raises(InputError, match="pattern"):
        Pattern.parse(pattern)


@pytest.mark.parametrize(
    ("path", "composer"),
    [
        ("site/BWV788.mid", "Johann Sebastian Bach"),
        ("site/sonata_kv331.mid", "Wolfgang Amadeus Mozart"),
        ("site/Busoni/bwv1004.mid", "Busoni"),
        ("site/bwv_anh114.mid", None),
        ("site/rv2.mid", None),
        ("site/hob1.mid", None),
    ],
)
def test_a_catalogue_number_names_its_composer(path, composer):
    found = [it.value for it in read_paths({"0": [path]}, []) if it.field == "composer"]

    assert found == [composer] * bool(composer)
