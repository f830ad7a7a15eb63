"""What a decision replaces, what it leaves, and what undoing it restores."""

import shutil
from pathlib import Path

import pytest

from midikg import InputError, Project, validate
from midikg.errors import ConflictError
from midikg.model.claims import Claim, Run
from midikg.model.links import Link
from midikg.storage.manifest import CatalogueEntry
from tests.songs import song

ONE, TWO = "https://works.example/1", "https://works.example/2"


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """`table` has a table's two composers, `linked` a link's two, and `open` has only doubts."""
    folder = tmp_path_factory.mktemp("deciding")
    (folder / "midi").mkdir()
    for seed, name in enumerate(("table", "linked", "open")):
        (folder / "midi" / f"{name}.mid").write_bytes(song(seed=seed, bars=2))
    (folder / "labels.csv").write_text("path,composer\ntable.mid,Bach|Gounod\n")
    project = Project(folder / "p.kg", workers=1)
    project.add(folder / "midi", labels=folder / "labels.csv")
    with project._editing() as edit:
        linked, doubted = map(edit.piece_named, ("linked.mid", "open.mid"))
        edit.manifest.catalogues["works"] = CatalogueEntry(None, "works", None, "")
        links = [Link(linked, ONE, "One", "works", facts={"composer": ("Lennon", "McCartney")})]
        links += [Link(doubted, work, work, "works", "review", score=0.5) for work in (ONE, TWO)]
        edit.set_links("works", links)
        guess = Claim(doubted, "composer", "Sor", "predicted", 0.6, asserted=False)
        edit.set_claims("guesses", [guess], Run("a guess", {}, None, "0"))
    return folder


@pytest.fixture
def project(start, tmp_path):
    return Project(shutil.copytree(start, tmp_path / "copy") / "p.kg", workers=1)


def composers(project, name):
    collection = project.collection()
    cell = collection.facts.asserted.get("composer", {}).get(collection.piece_named(name), ())
    return {claim.value: claim.source for claim in cell}


def column(project, query):
    return sorted(str(row[0]) for row in project.query(query))


def test_a_correction_replaces_and_undoing_it_restores(project):
    first = project.decide("open.mid", "composer", "Sor", "accepted")
    second = project.decide("open.mid", "composer", ["Giuliani", "Carulli"], "accepted")
    assert composers(project, "open.mid").keys() == {"Giuliani", "Carulli"}
    with pytest.raises(ConflictError, match="undo that first"):
        project.undo(first.id)

    project.undo(second.id)

    names = "SELECT ?name { ?p mk:path 'open.mid' ; mk:composer/rdfs:label ?name }"
    assert column(project, names) == ["Sor"]
    project.undo(first.id)
    assert not project.decisions()
    assert "Sor" in {item.value for item in project.review_queue()}


def test_a_decision_on_what_has_changed_since_is_refused(project):
    items = {item.value: item for item in project.review_queue()}
    guess, link = items["Sor"], items[ONE]
    made = Project(project.folder).decide(guess.piece, "composer", "Sor", "accepted")

    with pytest.raises(ConflictError, match="since you saw it"):
        project.decide(guess.piece, "composer", "Sor", "rejected", seen=guess.state)

    assert [it.id for it in project.decisions()] == [made.id]
    assert project.decide(link.piece, "", ONE, "accepted", seen=link.state).verdict == "accepted"


def test_a_decision_that_is_sent_twice_counts_once(project):
    [state] = {item.state for item in project.review_queue()}
    for _ in range(2):
        project.decide("open.mid", "composer", "Sor", "accepted", seen=state, batch="mine")
    assert [it.id for it in project.decisions()] == ["mine"]


@pytest.mark.parametrize(("name", "source"), [("linked.mid", "linked"), ("table.mid", "stated")])
def test_to_confirm_or_add_a_value_leaves_the_others_as_they_are(project, name, source):
    one, other = composers(project, name)
    project.decide(name, "composer", one, "accepted")
    project.decide(name, "composer", "Ives", "accepted", others="keep")
    assert composers(project, name) == {one: "stated", "Ives": "stated", other: source}
    assert min(field.missing for field in project.info().fields) == 0
    project.decide(name, "composer", other, "rejected")
    assert composers(project, name).keys() == {one, "Ives"}


def test_a_decision_overrules_a_table_until_that_cell_is_edited(project):
    labels = Path(project.folder).with_name("labels.csv")
    project.decide("table.mid", "composer", "Zelenka", "accepted")
    project.add(labels=labels)
    assert composers(project, "table.mid").keys() == {"Zelenka"}

    labels.write_text("path,composer\ntable.mid,Handel\n")
    project.add(labels=labels)

    assert composers(project, "table.mid").keys() == {"Handel"}
    assert not project.decisions()


def test_a_piece_encodes_one_work_of_a_catalogue(project):
    works = "SELECT ?work { ?p mk:path 'open.mid' ; mk:encodes ?work }"
    project.decide("open.mid", "", ONE, "accepted")
    rival = project.decide("open.mid", "", TWO, "accepted")
    assert column(project, works) == [TWO]
    project.undo(rival.id)
    assert column(project, works) == [ONE]

    rejection = project.decide("open.mid", "", ONE, "rejected")
    project.decide("open.mid", "", TWO, "accepted")
    with pytest.raises(ConflictError):
        project.undo(rejection.id)


def test_one_decision_covers_many_pieces_and_is_undone_as_one(project):
    names = ["table.mid", "linked.mid", "open.mid"]
    before = [composers(project, name) for name in names]
    made = project.decide(names, "composer", "Ives", "accepted")
    assert [composers(project, name) for name in names] == [{"Ives": "stated"}] * 3
    project.undo(made.id)
    assert [composers(project, name) for name in names] == before
    project.decide(names, "composer", [], "accepted")
    assert composers(project, "open.mid") == {"Sor": "stated"}
    assert composers(project, "linked.mid") == {"Lennon": "stated", "McCartney": "stated"}


def test_a_part_has_the_one_role_that_was_decided_last(project):
    part = "?p mk:path 'open.mid' ; mk:hasPart ?part . ?part mk:trackIndex 1"
    roles = f"SELECT ?role {{ {part} ; mk:role/rdfs:label ?role }}"
    project.decide("open.mid", "role", "bass", "accepted", part="1-0")
    project.decide("open.mid", "role", "Solo", "accepted", part="1-0")
    assert column(project, roles) == ["solo"]
    assert validate(project.folder).conforms


@pytest.mark.parametrize(
    ("field", "value", "part"),
    [
        ("composer", "?", ""),
        ("composer", "Unknown", ""),
        ("role", "tuba", "1-0"),
        ("role", "bass", "9-9"),
    ],
)
def test_what_is_no_value_is_refused(project, field, value, part):
    with pytest.raises(InputError):
        project.decide("open.mid", field, value, "accepted", part=part)
    assert not project.decisions()


def test_every_reader_of_triples_sees_a_decision_at_once(project, tmp_path):
    triples = sum(project.info().layers.values())
    project.decide("open.mid", "composer", "Zelenka", "accepted")
    reader = Project(project.folder)
    reader.export(tmp_path / "all.nt")
    assert "Zelenka" in (tmp_path / "all.nt").read_text()
    assert triples != sum(reader.info().layers.values()) == validate(project.folder).triples
