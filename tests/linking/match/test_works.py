import math
import random

import msgspec
import pytest

from midikg.errors import InputError
from midikg.linking.match import linker, works
from midikg.linking.match.linker import match_records
from midikg.linking.records import Record
from midikg.model.links import Link
from tests.manual.test_docs import blocks


def outcome(title, *targets, composer="Ann Author", method="default"):
    """Return what became of a title, as "same 0", "part 1", "review" or "none"."""
    people = (composer,) if composer else ()
    records = [
        target if isinstance(target, Record) else Record(str(n), (target,), people)
        for n, target in enumerate(targets)
    ]
    links = match_records([Record("source", (title,), people)], records, method=method)
    if links and links[0].status == "accepted":
        return f"{links[0].relation} {links[0].target}"
    return "review" if links else "none"


@pytest.mark.parametrize(
    ("title", "target"),
    [
        ("Messe h-Moll", "Mass in B minor"),
        ("Symphonie n° 5 en ut mineur", "Symphony no. 5 in C minor, op. 67"),
        ("5th Symphony", "Symphony no. 5 in C minor, op. 67"),
        ("Impromptu in F-sharp major op. 90", "Impromptu Ges-Dur op. 90"),
        ("Moonlight Sonata", "Klaviersonate Nr. 14 cis-Moll op. 27 Nr. 2 „Mondschein“"),
        ("Sonata op. 27 no. 2", "Piano Sonata no. 14 in C-sharp minor, op. 27 no. 2"),
        ("Prelude No. 15 Op. 28", "Prélude en ré bémol majeur, op. 28 n° 15"),
        ("Hungarian Dance No. 5", "Ungarischer Tanz, WoO 1 Nr. 5"),
        ("Concierto de Brandenburgo n.º 3", "Brandenburgisches Konzert Nr. 3 G-Dur, BWV 1048"),
        ("Concerto pour violon", "Violin Concerto in D minor, op. 47"),
        ("Requiem", "Requiem in D minor, K. 626"),
        ("Sonata K. 331", "Sonate A-Dur KV 300i"),
        ("Kreislerianna", "Kreisleriana, op. 16"),
        ("Wichtige Begebenheit", "Kinderszenen, op. 15: No. 6. Wichtige Begebenheit"),
        ("Iberia: Fête-Dieu à Séville", "Fête-Dieu à Séville"),
        ("12 Études, Op. 10: No. 3 in E major", "Étude op. 10 no. 3"),
        ("Three-Part Invention No. 8", "Sinfonia Nr. 8 F-Dur, BWV 794"),
        ("Six Bagatelles op. 126", "6 Bagatellen, op. 126"),
    ],
)
def test_one_work_in_other_words_is_accepted(title, target):
    assert outcome(title, "Serenade no. 2 in A major, op. 160", target) == "same 1"


@pytest.mark.parametrize(
    ("title", "target"),
    [
        ("Symphony no. 5 in C minor", "Symphony no. 5 in C major"),
        ("Symphony no. 5", "Symphony no. 6"),
        ("Sonata in A major, D. 664", "Sonata in A major, D. 959"),
        ("Sonata in G major, op. 14 no. 2", "Sonata in G major, op. 49 no. 2"),
        ("Étude op. 10 no. 3", "Étude op. 10 no. 4"),
        ("Sonata Hob. XVI:20", "Trio Hob. XV:20"),
        ("Minuet BWV Anh. 114", "Cantata BWV 114"),
        ("Prelude and Fugue in C major, WTC I", "Prelude and Fugue in C major, WTC II"),
        ("Images, Book 1", "Images, Book 2"),
        ("Sequenza IX", "Sequenza XI"),
        ("Sonata no. 2", "Symphony no. 2"),
        ("Piano Sonata no. 2", "Sonata no. 14, op. 27 no. 2"),
    ],
)
def test_a_conflict_in_key_number_or_catalogue_vetoes(title, target):
    assert outcome(title, target) == "none"


@pytest.mark.parametrize(
    ("title", "target"),
    [
        ("English Suite no. 3", "French Suite no. 3"),
        ("Suite no. 3", "English Suite no. 3"),
        ("Violin Sonata no. 5", "Piano Sonata no. 5"),
        ("Sonata no. 5", "Cello Sonata no. 5"),
        ("Piano Trio no. 1", "String Trio no. 1"),
        ("Piano Quartet in E-flat major", "String Quartet in E-flat major"),
        ("Concerto for 2 Violins in D minor", "Violin Concerto in D minor"),
        ("Prelude in C minor, BWV 846", "Prelude in C major, BWV 846"),
        ("Prelude and Fugue, BWV 532", "Prelude and Fugue, BWV 532a"),
        ("Oboe Concerto op. 11 no. 6 3mov RV 461", "Oboe Concerto op. 11 no. 6, RV 460"),
        ("Nocturne op. 9", "Nocturne op. 9 no. 2"),
        ("Hungarian Rhapsody", "Hungarian Rhapsody no. 2"),
        ("Moments musicaux", "Moments musicaux, op. 16 no. 4"),
        ("Anthèmes", "Anthèmes II"),
        ("Carmen", "Carmen Suite"),
        ("Nutcracker Suite", "The Nutcracker"),
        ('Sacred Song "Rest, my soul"', 'Sacred Song "Morning has come"'),
        ("Variations on a Theme of Haydn", "Variations on a Theme of Handel"),
        ("Sonata in C major", "Sonata no. 50 in C major"),
        ("Sonata", "Sonata no. 2"),
        ("Orchestral Suite no. 3", "Cello Suite no. 3"),
        ("Sonata no. 1 for solo violin", "Sonata no. 1 for violin and harpsichord"),
        ("String Symphony no. 4", "Symphony no. 4"),
        ("Trout Quintet", "Die Forelle"),
        ("Prelude and Fugue in C major, WTC", "Prelude and Fugue in C major, WTC I"),
        ("Vocalise", "Vocalise (arr. for cello)"),
        ("Chemins IIb", "Chemins IIc"),
        ("Chemins IIb", "Chemins II"),
        ("Tempi A", "Tempi B"),
        ("Kinderszenen op. 15 no. 5", "Kinderszenen"),
        ("Canon a 2 perpetuus", "Canon a 4 perpetuus"),
        ("Night Music (1952)", "Night Music (1953)"),
        ("Ritual Dances of Many Winds 1952", "Ritual Dances of Many Winds 1971"),
        ("Cello Suite no. 4 in E-flat major", "French Suite no. 4 in E-flat major"),
        ('Sacred Song "So rest, my soul"', 'Sacred Song "So morning has come"'),
        ("Sonata no. 7, op. 10 no. 3", "Sonata no. 5, op. 10"),
    ],
)
def test_a_near_twin_is_not_accepted_in_the_works_absence(title, target):
    assert outcome(title, target) in ("review", "none")


@pytest.mark.parametrize(
    ("work", "other"),
    [
        ("Mass in B minor, BWV 232", "Mass in B minor, BWV 232: XVII. Crucifixus"),
        ("Mass in B minor, BWV 232", "Crucifixus, BWV 232"),
        ("Suite no. 1, BWV 1007", "Sarabande, BWV 1007"),
        ("Kinderszenen", "Kinderszenen: Träumerei"),
        ("Raymonda", "Raymonda : Grand adagio en ré majeur"),
        ("Enigma Variations op. 36", "Nimrod (from Enigma Variations op. 36)"),
        ("Cantata BWV 29", "Sinfonia de la Cantate BWV 29"),
        ("Les Huguenots", "Les Huguenots « Nobles seigneurs »"),
        ("Otello, Act 1: Già nella notte densa", "Otello: Fuoco di gioia (Act 1)"),
        ("12 Études, op. 10", "Étude op. 10 no. 3"),
        ("Symphony no. 5: II. Andante", "Symphony no. 5: III. Allegro"),
    ],
)
def test_a_work_is_neither_its_movement_nor_its_collection(work, other):
    assert outcome(work, other) in ("review", "none")
    assert outcome(work, other, work) == "same 1"


@pytest.mark.parametrize(
    ("title", "target"),
    [
        ("Symphony no. 5: II. Andante con moto", "Symphony no. 5 in C minor, op. 67"),
        ("Crucifixus BWV 232", "h-Moll-Messe, BWV 232"),
        ("Fugue BWV 846", "Prelude and Fugue in C major, BWV 846"),
        ("Minuet in D minor BWV 1007", "Cello Suite no. 1 in G major, BWV 1007"),
        ("Kinderszenen op. 15 no. 7", "Kinderszenen, op. 15"),
        ("Egmont Overture", "Egmont, op. 84"),
    ],
)
def test_a_movement_without_a_record_is_a_part_of_its_work(title, target):
    assert outcome(title, target) == "part 0"


@pytest.mark.parametrize(
    ("work", "collection"),
    [
        ("Étude op. 10 no. 3", "12 Études, op. 10"),
        ("Études, op. 10: Étude no. 5", "Douze études op. 10"),
        ("Nocturne op. 9 no. 2", "Nocturnes, op. 9"),
        ("Sieben Bagatellen, Opus 33, No. 1", "7 Bagatelles, op. 33"),
        ("Prelude and Fugue, BWV 872", "The Well-Tempered Clavier, Book 2, BWV 870-893"),
        ("Brandenburg Concerto no. 3", "Brandenburg Concertos"),
        ("Impromptu D. 899 no. 3", "4 Impromptus, D. 899"),
        ("Mazurka op. 67 no. 3", "Mazurkas op. 67 n° 1 et 3"),
    ],
)
def test_a_work_is_a_part_of_its_collection_until_it_has_a_record(work, collection):
    assert outcome(work, collection) == "part 0"
    assert outcome(work, collection, work) == "same 1"


def test_a_movement_goes_to_its_own_record_and_the_work_to_the_whole():
    people = ("Ann Author",)
    whole = Record("whole", ("Mass in B minor",), people, catalogue_numbers=("BWV 232",))
    parts = [Record(name, (name,), parent="whole") for name in ("Crucifixus", "Sanctus")]

    assert outcome("Messe BWV 232", *parts, whole) == "same whole"
    assert outcome("Mass BWV 232: Crucifixus", *parts, whole) == "same Crucifixus"
    assert outcome("Mass BWV 232: Agnus Dei", *parts, whole) == "part whole"


def test_a_movements_record_brings_in_its_cleaned_label():
    title = "Sonata in A major, BWV 1015: II. Allegro in E major"

    (link,) = match_records([Record("s", ("bwv1015 2mov.mid",))], [Record("t", (title,))])

    assert (link.facts["movement"], link.facts["key"]) == (("Allegro",), ("A major",))


def test_two_works_that_fit_equally_are_left_to_review():
    targets = ["Sonata in A major, D. 664", "Sonata in A major, D. 959"]
    records = [Record(str(n), (title,), ("Schubert",)) for n, title in enumerate(targets)]

    links = match_records([Record("s", ("Sonata in A major",), ("Schubert",))], records)

    assert [(link.target, link.status) for link in links] == [("0", "review"), ("1", "review")]
    assert all(link.reason for link in links)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("chpn_op10_e12", "part 0"),
        ("Etudes_op_25/10/DANILO02.mid", "same 1"),
        ("Chopin/Etudes_op_25/11/Lee02M.mid", "none"),
        ("Piano_Sonatas_14-2", "part 3"),
        ("Chopin/Piano_Sonatas/14-2/LeeS03.mid", "part 3"),
        ("Sonata op 35 1.mid", "part 3"),
        ("Polonaises_53", "same 4"),
        ("noct_op9_2.mid.gz", "same 5"),
        ("Sonata number fourteen, second movement", "part 3"),
    ],
)
def test_collectors_names_find_the_record_and_the_relation(name, expected):
    targets = [
        "Douze Études op. 10",
        "Étude op. 25 n° 10",
        "Étude op. 25 n° 2",
        "Sonate pour piano n° 14 op. 35",
        "Polonaise n°6 op 53",
        "3 nocturnes op 9 (extrait) : 2. Nocturne en Mi bémol Majeur",
    ]

    assert outcome(name, *targets, composer="Frédéric Chopin") == expected


def test_a_number_is_not_taken_for_that_of_another_series():
    numbered = [(2, "op. 27 Clair de lune"), (3, "op 12 n°3"), (5, "op 10"), (8, "op 13")]
    numbered += [(8, "op 30 n°3"), (9, "op 14 n°1"), (13, "op 27 n°1"), (18, "op 31 n°3")]
    targets = [f"Sonate n°{number} {rest}" for number, rest in numbered]

    assert outcome("Piano Sonata no. 8", *targets) == "same 3"
    assert outcome("Piano Sonata no. 3", *targets) in ("review", "none")
    assert outcome("Piano Sonata no. 2", *targets) in ("review", "none")


def test_one_record_teaches_the_others_of_its_work():
    whole, excerpt = "Sonate op. 57", "Sonate n°23 op 57 « Appassionata » (extrait) : 3. Presto"

    assert outcome("Appassionata Sonata no. 23", whole) in ("review", "none")
    assert outcome("Appassionata Sonata no. 23", whole, excerpt) == "same 0"


def dated(name, title, year):
    return Record(name, (title,), ("Ann Author",), dates=(str(year),))


def test_namesakes_are_told_apart_by_their_years():
    early, late = dated("early", "Night Music", 1951), dated("late", "Night Music", 1953)

    def accepted(source, *targets):
        return [it.target for it in match_records([source], targets) if it.status == "accepted"]

    assert accepted(dated("s", "Night Music", 1953), early, late) == ["late"]
    assert accepted(dated("s", "Night Music", 1962), early, late) == []
    assert accepted(dated("s", "Night Music", 1953), early) == []
    assert accepted(dated("s", "Night Music II", 1951), early) == []
    assert accepted(early, dated("t", "Night Music II", 1951)) == []
    assert accepted(dated("s", "Piano Sonata", 1952), dated("t", "Piano Sonata", 1951)) == []
    assert accepted(dated("s", "Piano Sonata no. 2", 1951), dated("t", "Piano Sonata", 1951)) == []
    assert outcome("Night Music", early, late) == "review"


def test_the_score_is_the_probability_that_the_evidence_adds_up_to():
    targets = [
        Record(it, (f"Sonata in A major, D. {it}",), ("Ann Author",)) for it in ("664", "959")
    ]

    for title in ("Sonata D. 664", "Sonata in A major"):
        link = match_records([Record("s", (title,), ("Ann Author",))], targets)[0]
        log_odds = sum(item.weight for item in link.evidence)

        assert link.score == pytest.approx(1 / (1 + math.exp(-log_odds)), abs=0.01)
        assert all(item.meaning in link.explanation for item in link.evidence)


def test_a_link_is_accepted_at_the_precision_asked_for():
    pair = (
        [Record("s", ("Kreisleriana",), ("Schumann",))],
        [Record("t", ("Kreisleriana",), ("Schumann",))],
    )
    (link,) = match_records(*pair)

    assert match_records(*pair, precision=link.score - 0.001)[0].status == "accepted"
    assert match_records(*pair, precision=link.score + 0.001)[0].status == "review"
    with pytest.raises(InputError, match="probability"):
        match_records(*pair, precision=95)


@pytest.mark.parametrize("copies", [1, 24, 25, 400, 600, 2000])
@pytest.mark.parametrize("title", ["bwv846.mid", "Goldberg Variations"])
def test_no_number_of_records_makes_a_link_vanish(title, copies):
    targets = ["Prelude in C major, BWV 846"] * copies + ["Goldberg Variations, BWV 988"] * copies

    assert outcome(title, *targets, composer="Bach").startswith("same")


def test_other_processes_find_the_same_links(monkeypatch):
    chance = random.Random(0)
    people = [("".join(chance.choices("bdgklmrstaeiou", k=8)).title(),) for _ in range(6)]
    titles = [f"Sonata no. {n}, op. {n + 4}" for n in range(1, 6)]
    targets = [Record(f"{who[0]}{it}", (it,), who) for who in people for it in titles]
    sources = [*targets[::2], Record("nobody's", (titles[0],))]
    monkeypatch.setattr(linker, "_BATCH", 3)

    assert match_records(sources, targets, workers=2) == match_records(sources, targets, workers=1)


def test_one_work_listed_twice_is_no_rival_to_itself():
    assert outcome("Arabeske op. 18", "Arabesque, op. 18", "Arabeske op. 18").startswith("same")


def test_a_key_does_not_single_out_one_of_scarlattis_sonatas():
    assert (
        outcome("Sonata in E major", "Sonata in E major, K. 380", composer="Scarlatti") == "review"
    )


@pytest.mark.parametrize(
    ("composer", "title", "target"),
    [
        ("Handel", "Suite no. 1 in G major", "Suite no. 1 in G major, BWV 1007"),
        ("C.P.E. Bach", "Magnificat in D major", "Magnificat in D major, BWV 243"),
        ("Scarlatti", "Sonata K. 331", "Sonata in A major, K. 331"),
        ("Handel", "Concerto grosso op. 6 no. 6", "Concerto grosso in F major, op. 6 no. 6"),
        ("Brahms", "Symphony no. 1 in C minor", "Symphony no. 1 in C minor"),
    ],
)
def test_a_catalogue_without_composers_is_not_taken_on_trust(composer, title, target):
    assert outcome(title, Record("0", (target,)), composer=composer) in ("review", "none")


def test_many_sources_share_a_target_and_each_link_shows_its_evidence():
    target = Record("t", ("Englische Suite Nr. 1 A-Dur, BWV 806",))
    sources = [Record(f"s{n}", (f"Bach/Bwv0806 English Suite n1 0{n}mov .mid",)) for n in (1, 2)]

    links = match_records(sources, [target], catalogue="bwv")

    assert [(link.source, link.target, link.catalogue) for link in links] == [
        ("s1", "t", "bwv"),
        ("s2", "t", "bwv"),
    ]
    agreed = {(item.field, item.target) for item in links[0].evidence if item.verdict == "agree"}
    assert agreed >= {("catalogue", "BWV 806"), ("number", "1"), ("title", "english")}
    assert msgspec.json.decode(msgspec.json.encode(links[0]), type=Link) == links[0]


def test_the_papers_method_makes_the_papers_mistake():
    crucifixus = "Crucifixus, BWV 232"

    assert outcome("Mass in B minor, BWV 232", crucifixus, method="paper") == "same 0"
    assert (
        outcome("Italian Concerto", crucifixus, "Italian Concerto in F", method="paper") == "same 1"
    )
    assert (
        outcome("Mass BWV 232", Record("0", (crucifixus,), ("A. Author",)), method="paper")
        == "none"
    )


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="default or paper"):
        match_records([], [], method="best")


def test_comparisons_grow_with_the_sources_and_not_with_the_targets(monkeypatch):
    chance = random.Random(0)
    names = ["".join(chance.choices("bdfgklmnprstaeiou", k=9)) for _ in range(3000)]
    targets = [Record(name, (name,), ("Ann Author",)) for name in names]
    compared = []
    compare = works.compare_works
    monkeypatch.setattr(works, "compare_works", lambda *a: compared.append(1) or compare(*a))

    links = match_records(targets[:100], targets)

    assert [link.target for link in links] == names[:100]
    assert len(compared) < 500


def test_the_manuals_new_method_needs_one_class(monkeypatch):
    (code,) = (it for it in blocks("docs/extending.md", "python") if "ExactLinker" in it)
    monkeypatch.setattr(linker, "METHODS", dict(linker.METHODS))
    exec(code, dict(vars(linker)))

    assert outcome("Sonata", "Suite", "Sonata", method="exact") == "same 1"
