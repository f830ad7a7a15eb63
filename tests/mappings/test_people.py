import pytest

from midikg import Project
from midikg.model.claims import Claim
from midikg.model.resolver import Facts
from midikg.ontology.namespaces import BASE
from midikg.text.meanings import meanings
from tests.songs import song

DOREMUS = "http://data.doremus.org/artist/"
PEOPLE = """SELECT ?label ?same { ?piece mk:composer|mk:artist ?value . ?value rdfs:label ?label
    OPTIONAL { ?value owl:sameAs ?same } }"""


@pytest.fixture
def people(tmp_path):
    """Label a piece with each row, link to these catalogues, and return who is the same as whom."""

    def build(labels, **catalogues):
        rows = labels.splitlines()
        for number in range(1, len(rows)):
            (tmp_path / f"{number}.mid").write_bytes(song(seed=number, bars=1))
        table = [f"path;{rows[0]}", *(f"{n}.mid;{rows[n]}" for n in range(1, len(rows)))]
        (tmp_path / "labels.csv").write_text("\n".join(table), encoding="utf-8")
        project.add(*sorted(tmp_path.glob("*.mid")), labels=tmp_path / "labels.csv")
        for name, text in catalogues.items():
            (path := tmp_path / name.replace("_", ".")).write_text(text, encoding="utf-8")
            project.link(path)
        found = {}
        for label, same in project.query(PEOPLE):
            found.setdefault(str(label), set()).update(map(str, filter(None, [same])))
        return found

    build.project = project = Project(tmp_path / "p.kg", workers=1)
    return build


def test_a_person_is_one_resource_with_the_iris_of_the_catalogues(people):
    found = people(
        "composer;artist;title\nBach;;\nBach, J.S.;;\n;Johann Sebastian Bach;\n;;Partita BWV 825",
        works_csv=f"title,composer,composer_iri\nPartita BWV 825,Jean Sébastien Bach,{DOREMUS}1",
        same_nt=f"<{DOREMUS}1> <http://www.w3.org/2002/07/owl#sameAs> <urn:mb:1> .",
    )

    composer, artist = "composer/bach", "artist/johann%20sebastian%20bach"
    assert found == {
        "Bach": {f"{DOREMUS}1", "urn:mb:1", f"{BASE}value/{artist}"},
        "Johann Sebastian Bach": {f"{DOREMUS}1", "urn:mb:1", f"{BASE}value/{composer}"},
    }
    other_spelling = f"<{BASE}value/composer/bach%2C%20j.s.>"
    assert (
        len(people.project.query(f"SELECT * {{ ?p mk:composer/^owl:sameAs {other_spelling} }}"))
        == 3
    )
    people.project.unlink("works.csv")
    assert not people.project.query(f"ASK {{ ?s ?p <{DOREMUS}1> }}")


def test_a_name_gets_an_iri_only_if_it_is_unambiguous(people):
    names = ["Chopin", "Ann Author", "Bach", "John Williams", "Field"]
    known = ["Frédéric Chopin", "Ann Author", "J.S. Bach", "C.P.E. Bach", "John Field"]
    known += ["John Williams"] * 2
    rows = (f"http://example.org/{number},{name}" for number, name in enumerate(known))

    found = people("\n".join(["composer", *names]), names_csv="\n".join(["composer,name", *rows]))

    iris = [{"http://example.org/0"}, {"http://example.org/1"}, set(), set(), set()]
    assert found == dict(zip(names, iris, strict=True))


@pytest.mark.parametrize(
    ("composers", "expected"),
    [
        (
            ["John Williams;http://e.org/a", "John Williams;http://e.org/b"],
            {
                "John Williams (id a)": {"http://e.org/a"},
                "John Williams (id b)": {"http://e.org/b"},
            },
        ),
        (
            ["Strauss, Johann (1804-1849);", "Strauss, Johann (1825-1899);"],
            {"Johann Strauss (1804)": set(), "Johann Strauss (1825)": set()},
        ),
        (
            [f"Ann Author;{DOREMUS}1", f"AUTHOR, Ann;{DOREMUS}2"],
            {"Ann Author": {f"{DOREMUS}1", f"{DOREMUS}2"}},
        ),
        (
            ["Ann Author;http://e.org/a", "Pen Name;http://e.org/a"],
            {"Ann Author": {"http://e.org/a"}},
        ),
    ],
)
def test_a_catalogue_tells_namesakes_from_other_names(people, composers, expected):
    works = f"title;composer;composer_iri\nBWV 1;{composers[0]}\nBWV 2;{composers[1]}"
    names = [it.partition(";")[0] for it in composers]
    people(f"title;composer\nBWV 1;{names[0]}\nBWV 2;{names[1]}", works_csv=works)

    assert people("title;composer\nBWV 1;\nBWV 2;") == expected


@pytest.mark.parametrize(("works", "iris"), [(1, set()), (2, {f"{DOREMUS}1"})])
def test_two_linked_works_name_a_composer_whom_the_catalogue_does_not(people, works, iris):
    titles = "Sonata in C major, op. 1 no. 2", "Concerto in D minor, op. 7 no. 4"
    labels = "".join(f"\n{title};Bach" for title in titles[:works])
    catalogue = "title;composer" + "".join(f"\n{title};{DOREMUS}1" for title in titles)

    assert people(f"title;composer{labels}", works_csv=catalogue) == {"Bach": iris}


@pytest.mark.parametrize(("asserted", "spelling"), [(False, "Bach"), (True, "J.S. Bach")])
def test_only_an_asserted_namesake_makes_a_surname_ambiguous(asserted, spelling):
    labels = [
        Claim("a", "composer", "Bach", "stated"),
        Claim("b", "composer", "J.S. Bach", "stated"),
    ]
    son = Claim("c", "creator", "C.P.E. Bach", "text", 0.5, asserted)

    assert Facts(labels, (), [son], (), meanings).known["composer"]["b"] == (spelling,)
