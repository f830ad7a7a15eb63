import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from midikg.linking.match.describe import describe, search_terms
from midikg.linking.records import Record
from midikg.text.codes import parse_codes
from midikg.text.folding import extended_jaccard
from midikg.text.keys import parse_key
from midikg.text.movements import clean_movement
from midikg.text.titles import parse_title


@pytest.mark.parametrize(
    "text",
    [
        "Violin Sonata No. 3 in B minor, Op. 12 No. 2",
        "Sonate pour violon n° 3 en si mineur, op. 12 n° 2",
        "Violinsonate Nr. 3 h-Moll op. 12/2",
        "Sonata per violino n. 3 in si minore, op. 12 n. 2",
        "Sonata para violín n.º 3 en si menor, Op. 12 n.º 2",
        "Third Violin Sonata in B min, opus 12, no 2",
        "3ème sonate pour violon en si mineur op.12 no.2",
        "3. Violinsonate in h-moll, op. 12,2",
    ],
)
def test_five_languages_parse_to_the_same_fields(text):
    title = parse_title(text)

    assert (title.forms, title.number, title.instruments) == (["sonata"], 3, {"violin": 1})
    assert (str(title.key), [str(code) for code in title.codes]) == ("B minor", ["Op. 12 no. 2"])
    assert (title.name, title.nickname, title.movement) == ([], [], None)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("B-Dur", "B-flat major"),
        ("B major", "B major"),
        ("H-Dur", "B major"),
        ("b-Moll", "B-flat minor"),
        ("Es-Dur", "E-flat major"),
        ("As-Dur", "A-flat major"),
        ("fis-Moll", "F-sharp minor"),
        ("mi bémol majeur", "E-flat major"),
        ("ut dièse mineur", "C-sharp minor"),
        ("la bemolle maggiore", "A-flat major"),
        ("fa sostenido menor", "F-sharp minor"),
        ("E♭ major", "E-flat major"),
        ("Bb", "B-flat"),
        ("C#m", "C-sharp minor"),
    ],
)
def test_keys_are_read_in_every_notation(text, key):
    assert str(parse_key(text)) == key


@pytest.mark.parametrize(
    "text", ["In a Landscape", "Noche en la ciudad", "Ursa Major", "Asia Minor"]
)
def test_ordinary_words_are_no_keys(text):
    assert parse_title(text).key is None


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Bwv0806", ["BWV 806"]),
        ("BWV Anh. 114", ["BWV Anh. 114"]),
        ("BWV 846–869", ["BWV 846-869"]),
        ("Hob.XVI:52", ["Hob. XVI:52"]),
        ("Hob XVI/52", ["Hob. XVI:52"]),
        ("KV 300i", ["K 331"]),
        ("K. 375a", ["K 448"]),
        ("op. 67 n° 1 et 3", ["Op. 67 no. 1", "Op. 67 no. 3"]),
        ("BWV 846 à 869", ["BWV 846-869"]),
        ("D.899 No.3", ["D 899 no. 3"]),
        ("Op. posth. 142", ["Op. 142"]),
        ("Gustafson 99", ["GUSTAFSON 99"]),
    ],
)
def test_catalogue_numbers_are_normalised(text, codes):
    assert [str(code) for code in parse_codes(text).codes] == codes


@pytest.mark.parametrize(
    ("text", "number", "words"),
    [
        ("Symphony no. 5: II. Andante con moto", 2, ["andante"]),
        ("Symphony no. 5 - 2. Andante", 2, ["andante"]),
        ("Symphony no. 5, 2nd movement", 2, []),
        ("Sinfonie Nr. 5, 2. Satz", 2, []),
        ("Symphony n5 02mov", 2, []),
        ("Andante from Symphony no. 5", 0, ["andante"]),
        ("Symphony No 5 Andante", 0, ["andante"]),
    ],
)
def test_movements_are_split_from_their_work(text, number, words):
    title = parse_title(text)

    assert (title.forms, title.number) == (["symphony"], 5)
    assert (title.movement_number, title.movement) == (number, words)


def test_a_movements_key_is_not_the_works():
    assert str(parse_title("Sonata in C major: II. Andante in F major").key) == "C major"


@pytest.mark.parametrize(
    ("label", "clean"),
    [
        ("I. Allegro in E Major", "Allegro"),
        ("3. Aria for soprano and oboe (da capo)", "Aria"),
        ("No. 2 Menuet en sol majeur", "Menuet"),
        ("IV. Allegro ma non troppo", "Allegro ma non troppo"),
    ],
)
def test_movement_labels_are_cleaned_as_in_the_paper(label, clean):
    assert clean_movement(label) == clean


def test_collectors_file_names_are_understood():
    suite = describe(Record("a", ("Bach/Bwv0806 English Suite n1 02mov .mid",)))
    sonata = describe(Record("b", ("Schubert/Piano Sonata n04 D537 op164 1mov.mid",)))

    assert (suite.composer, suite.numbers, suite.movement_number) == ("Bach", (1,), 2)
    assert [str(code) for code in suite.codes] == ["BWV 806"]
    assert (sonata.composer, sonata.numbers, sonata.movement_number) == ("Schubert", (4,), 1)
    assert [str(code) for code in sonata.codes] == ["D 537", "Op. 164"]


def test_a_folder_names_the_work_of_its_movements():
    work = describe(Record("a", ("Mozart/Symphony no 40 K550/02 Andante.mid",)))

    assert (work.forms, work.numbers, work.movement) == (("symphony",), (40,), ("andante",))
    assert work.movement_number == 2


def test_search_terms_come_from_folders_and_catalogue_numbers():
    assert "Bach" in search_terms(Record("a", ("misc/bwv846.mid",))).surnames
    assert search_terms(Record("a", ("ABBA/Waterloo.2.mid",))) == ((), ("ABBA",), "Waterloo")


_PIECES = """op no BWV K. Hob XVI 1 23 2nd ² ٣ II : - / ( ) " ' . , in en a la minor mov Sonata from
    Book nos -- .mid Bach"""


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(_PIECES.split()) | st.text(max_size=4),
        max_size=12,
    ),
    st.sampled_from([" ", ""]),
)
def test_any_text_can_be_described(words, gap):
    text = gap.join(words)
    fields = (text,)

    work = describe(
        Record("a", fields, fields, (), fields, fields, fields, fields, fields, fields, text)
    )

    assert all(number > 0 for number in work.numbers)


@pytest.mark.parametrize(("one", "other"), [("カラス", "ガラス"), ("мой", "мои"), ("कल", "काल")])
def test_a_mark_that_makes_another_word_is_kept(one, other):
    assert parse_title(one).name == [one] != parse_title(other).name == [other]


@pytest.mark.parametrize(
    ("text", "number"), [("Symphony No. Five", 5), ("Twenty-first Piano Concerto", 21)]
)
def test_numbers_are_read_in_words(text, number):
    assert parse_title(text).number == number


def test_only_the_start_of_an_enormous_title_is_read():
    assert parse_title("Sonata no. 2 " + "a: (1. " * 200_000).number == 2


def test_extended_jaccard_counts_near_matches_by_their_similarity():
    assert extended_jaccard(["a", "b"], ["b", "c"]) == pytest.approx(1 / 3)
    assert extended_jaccard(["kreisleriana"], ["kreislerianna"]) == pytest.approx(24 / 25)
    assert extended_jaccard(["1812"], ["1813"]) == 0
