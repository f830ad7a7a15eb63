import pytest

from midikg.linking.match.linker import match_records
from midikg.linking.records import Record

RECORDING, WORK = (f"https://musicbrainz.org/{kind}/" for kind in ("recording", "work"))
TARGETS = [
    Record(RECORDING + "live", ("Yesterday (live)",), artists=("The Beatles",)),
    Record(RECORDING + "studio", ("Yesterday",), artists=("The Beatles",)),
    Record(RECORDING + "cover", ("Yesterday",), artists=("Ray Charles",)),
    Record(RECORDING + "wall", ("Another Brick in the Wall, Part 2",), artists=("Pink Floyd",)),
    Record(RECORDING + "stones", ("(I Can't Get No) Satisfaction",), artists=("Rolling Stones",)),
    Record(RECORDING + "piano", ("Piano Man",), artists=("Billy Joel",)),
]


def accepted(source, targets=TARGETS):
    links = match_records([source], targets)
    return [link.target.rpartition("/")[2] for link in links if link.status == "accepted"]


@pytest.mark.parametrize(
    ("title", "artist", "expected"),
    [
        ("Yesterday", "Beatles", ["studio"]),
        ("The Beatles/Yesterday.2.mid", "", ["studio"]),
        ("pop/Ray Charles - Yesterday.mid", "", ["cover"]),
        ("I cant get no satisfaction", "The Rolling Stones", ["stones"]),
        ("Another Brick In The Wall (Pt. II)", "Pink Floyd", ["wall"]),
        ("JOEL BILLY/Piano Man.mid", "", ["piano"]),
        ("Piano Mann", "Joel, Billy", ["piano"]),
        ("Another Brick in the Wall, Part 1", "Pink Floyd", []),
        ("Yesterday", "Foreigner", []),
        ("Yesterday", "", []),
        ("Help", "The Beatles", []),
    ],
)
def test_songs_link_by_artist_and_title(title, artist, expected):
    assert accepted(Record("s", (title,), artists=(artist,) if artist else ())) == expected


def test_a_song_links_to_its_recording_and_to_its_work():
    work = Record(WORK + "song", ("Yesterday",), ("Paul McCartney",), artists=("The Beatles",))

    links = match_records([Record("s", ("Yesterday",), artists=("Beatles",))], [*TARGETS, work])

    assert [dict(link.facts) for link in links] == [
        {"artist": ("The Beatles",)},
        {"artist": ("The Beatles",), "composer": ("Paul McCartney",)},
    ]


def test_a_work_with_only_the_title_in_common_is_left_to_review():
    work = Record(WORK + "song", ("Yesterday",), ("Paul McCartney",))

    links = match_records([Record("s", ("Yesterday",), artists=("Beatles",))], [work])

    assert [link.status for link in links] == ["review"]


VOSS = [
    Record(RECORDING + name, (title,), artists=(artist,))
    for name, title, artist in [
        ("live", "Harbour Lights (live)", "Mira Voss"),
        ("plain", "Harbour Lights", "Mira Voss"),
        ("kites", "Winter Kites", "Mira Voss feat. Otto Brandl"),
        ("clay", "A Feat of Clay", "Mira Voss"),
        ("forever", "Live Forever Young", "Mira Voss"),
        ("seven", "7 Seconds", "Voss & The Brandls"),
        ("glass", "ガラス", "Mira Voss"),
    ]
]


@pytest.mark.parametrize(
    ("title", "artist", "expected"),
    [
        ("Harbour Lights (Album Version)", "Mira Voss", ["plain"]),
        ("Harbour Lights - Radio Edit", "Mira Voss", ["plain"]),
        ("Harbour Lights - 2011 Remaster", "Mira Voss", ["plain"]),
        ("Harbour Lights - Live", "Mira Voss", ["live"]),
        ("Winter Kites (feat. Otto Brandl)", "Mira Voss", ["kites"]),
        ("Winter Kites ft Otto Brandl", "Mira Voss", ["kites"]),
        ("Winter Kites", "Otto Brandl, Mira Voss", ["kites"]),
        ("Seven Seconds", "The Brandls and Voss", ["seven"]),
        ("A Feat of Strength", "Mira Voss", []),
        ("Forever Young", "Mira Voss", []),
        ("カラス", "Mira Voss", []),
    ],
)
def test_takes_editions_and_guests_are_told_from_the_title(title, artist, expected):
    assert accepted(Record("s", (title,), artists=(artist,)), VOSS) == expected


@pytest.mark.parametrize("namesakes", [10, 30, 3000])
def test_no_number_of_namesakes_hides_the_artists_song(namesakes):
    others = [Record(f"r/{n}", ("Intro",), artists=(f"Band {n}",)) for n in range(namesakes)]
    own = Record("r/own", ("Intro",), artists=("Mira Voss",))

    assert accepted(Record("s", ("Intro",), artists=("Mira Vos",)), [*others, own]) == ["own"]


@pytest.mark.parametrize(
    ("kind", "names", "people", "expected"),
    [
        (RECORDING, ("Otto Brandl", "Mira Voss"), 0, ("Otto Brandl", "Mira Voss")),
        (RECORDING, ("Otto & Mira", "Otto Brandl", "Mira Voss"), 2, ("Otto Brandl", "Mira Voss")),
        (RECORDING, ("Мира Фосс", "Mira Voss"), 1, ("Mira Voss",)),
        (WORK, ("Otto Brandl", "Mira Voss"), 2, ("Mira Voss",)),
    ],
)
def test_a_recording_brings_in_all_its_performers(kind, names, people, expected):
    iris = tuple(f"urn:artist:{n}" for n in range(people))
    target = Record(kind + "kites", ("Winter Kites",), artists=names, artist_ids=iris)

    (link,) = match_records([Record("s", ("Mira Voss/Winter Kites.mid",))], [target])

    assert link.facts["artist"] == expected
    assert ".mid" not in link.explanation
