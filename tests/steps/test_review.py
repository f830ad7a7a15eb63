import csv

import pytest

from midikg import InputError, Project
from midikg.io.tables import read_table, write_table
from midikg.model.fields import LINKED_FIELDS
from midikg.model.links import Link
from midikg.steps.linking import _own_key
from tests.commands import midikg
from tests.songs import song

WORKS = """iri,title,composer
http://example.org/846,"Prelude and Fugue in C major, BWV 846",Johann Sebastian Bach
http://example.org/847,"Prelude and Fugue in C minor, BWV 847",Johann Sebastian Bach
"""


def test_an_accepted_value_is_stated_and_learned_from_until_undone(project):
    decision = project.decide("waltz/0.mid", "genre", "march", "accepted")

    ask = "ASK { ?p mk:path 'waltz/0.mid' GRAPH layer:stated { ?p mk:genre/rdfs:label 'March' } }"
    assert project.query(ask).askAnswer
    assert "waltz/0.mid" not in {p.path for p in project.predictions()}
    assert project.complete("genre").targets[0].labelled == 66
    project.undo(decision.id)
    assert not project.query(ask).askAnswer


def test_a_rejected_value_is_not_predicted_again(project):
    project.decide("waltz/0.mid", "genre", "Waltz", "rejected")
    project.complete("genre")

    [now] = [p for p in project.predictions() if p.path == "waltz/0.mid"]
    assert now.value != "Waltz"
    assert not now.asserted
    assert now.piece not in {item.piece for item in project.review_queue()}  # as it is unlikely


@pytest.fixture
def linked(tmp_path):
    (tmp_path / "midi").mkdir()
    for seed, name in enumerate(("Bach BWV 846 Prelude and Fugue.mid", "untitled.mid")):
        (tmp_path / "midi" / name).write_bytes(song(seed=seed))
    (tmp_path / "works.csv").write_text(WORKS)
    project = Project(tmp_path / "p.kg")
    project.build(tmp_path / "midi", catalogues=tmp_path / "works.csv")
    return project


def works(project, layer):
    query = f"SELECT ?w {{ GRAPH layer:{layer} {{ ?p mk:encodes|mk:encodesPartOf ?w }} }}"
    return {str(row.w) for row in project.query(query)}


def test_a_link_brings_facts_that_a_stated_value_beats(linked, tmp_path):
    composers = "SELECT ?name { ?p mk:composer/rdfs:label ?name }"
    assert works(linked, "linked") == {"http://example.org/846"}
    assert [str(row.name) for row in linked.query(composers)] == ["Johann Sebastian Bach"]

    (tmp_path / "labels.csv").write_text("path,composer\nBach BWV 846 Prelude and Fugue.mid,Gounod")
    linked.add(labels=tmp_path / "labels.csv")

    assert [str(row.name) for row in linked.query(composers)] == ["Gounod"]
    assert "midikg link" in linked.stale()[0]


def test_decisions_in_a_review_table_survive_a_rerun(linked, tmp_path):
    table = tmp_path / "review.csv"
    linked.write_review_table(table)
    with table.open(encoding="utf-8-sig") as stream:
        [row] = csv.DictReader(stream)
    with table.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, row, delimiter=";")
        writer.writeheader()
        writer.writerow(row | {"decision": "Reject"})
        writer.writerow(
            {"decision": "accept", "source": "untitled.mid", "target": "http://example.org/847"}
        )

    assert linked.import_review_table(table) == 2
    linked.link(tmp_path / "works.csv")

    assert works(linked, "linked") == set()
    assert works(linked, "stated") == {"http://example.org/847"}
    assert "composer" not in linked.collection().facts.linked
    (tmp_path / "truth.csv").write_text("source,target\nuntitled.mid,http://example.org/847\n")
    assert linked.score_links(tmp_path / "truth.csv").f1 == 1


def test_notes_in_a_review_table_survive_and_a_removed_piece_stops_nothing(linked, tmp_path):
    table = tmp_path / "review.csv"
    table.write_text(
        "decision,source,target,note\n"
        "accept,untitled.mid,http://example.org/847,checked by ear\n"
        ",Bach BWV 846 Prelude and Fugue.mid,http://example.org/846,ask Ann\n"
        "reject,gone.mid,http://example.org/846,\n"
    )

    assert linked.import_review_table(table) == 1
    linked.write_review_table(table)

    rows = {(row["decision"], row["note"]) for row in read_table(table).rows}
    assert rows == {("accept", "checked by ear"), ("", "ask Ann"), ("reject", "")}


def mark(table, verdict):
    held = read_table(table)
    write_table(table, held.columns, [row | {"decision": verdict} for row in held.rows])


def verdicts(project):
    return [decision.verdict for decision in project.collection().decisions if decision.verdict]


@pytest.mark.parametrize("later", ["desk", "undo", "table"])
def test_an_old_review_table_overrides_no_later_decision(linked, tmp_path, later, caplog):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    linked.write_review_table(old)
    mark(old, "accept")
    assert linked.import_review_table(old) == 1
    [decision] = linked.collection().decisions
    if later == "desk":
        linked.decide(decision.piece, "", decision.value, "rejected")
    elif later == "undo":
        linked.undo(decision.id)
    else:
        linked.write_review_table(new)
        mark(new, "reject")
        linked.import_review_table(new)

    assert linked.import_review_table(old) == 0

    assert verdicts(linked) == ([] if later == "undo" else ["rejected"])
    assert "decided again since" in caplog.text
    linked.write_review_table(old)
    mark(old, "accept")
    assert linked.import_review_table(old) == 1
    assert verdicts(linked) == ["accepted"]


def test_a_table_may_be_corrected_and_is_not_overwritten_before_it_is_imported(linked, tmp_path):
    table = tmp_path / "review.csv"
    linked.write_review_table(table)
    mark(table, "accept")
    linked.import_review_table(table)
    mark(table, "reject")

    linked.write_review_table(table)

    assert linked.import_review_table(table) == 1
    assert verdicts(linked) == ["rejected"]


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_review_table_finds_its_works_after_rows_without_identifiers_move(
    linked, tmp_path, verdict
):
    header, first, second = (line.partition(",")[2] for line in WORKS.splitlines())
    table, review = tmp_path / "bach.works.csv", tmp_path / "review.csv"
    table.write_text("\n".join([header, first, second]))
    linked.unlink("works.csv")
    linked.link(table)
    [link] = linked.links()
    linked.write_review_table(review)
    mark(review, verdict)
    for rows in ([second, first], [second], [first]):
        table.write_text("\n".join([header, *rows]))
        linked.link(table)
        linked.import_review_table(review)
        assert [it.value for it in linked.collection().decisions] == [link.target]
        accepted = [it.target_label for it in linked.links() if it.status == "accepted"]
        assert accepted == ([link.target_label] if verdict == "accept" else [])


def test_a_decision_keeps_its_work_when_numeric_ids_pass_to_other_rows(linked, tmp_path):
    header, first, second = (line.partition(",")[2] for line in WORKS.splitlines())
    table = tmp_path / "numbered.csv"
    linked.unlink("works.csv")
    table.write_text(f"id,{header}\n1,{first}\n2,{second}")
    linked.link(table)
    [link] = linked.links()
    linked.decide(link.source, "", link.target, "accepted")
    for rows, ending in ((f"1,{second}", "/1-was-"), (f"1,{second}\n2,{first}", "/2")):
        table.write_text(f"id,{header}\n{rows}")
        linked.link(table)
        [kept] = (it for it in linked.links() if it.status == "accepted")
        assert (kept.target_label, ending in kept.target) == (link.target_label, True)


def test_a_catalogue_of_the_same_name_replaces_only_an_edition_of_itself(linked, tmp_path):
    for folder, text in ("moved", WORKS), ("other", "title,composer\nClair de lune,Debussy\n"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "works.csv").write_text(text)
    linked.link(tmp_path / "moved" / "works.csv")
    assert linked.info().catalogues == ["works.csv"]
    for _ in range(2):
        linked.link(tmp_path / "other" / "works.csv")
        assert linked.info().catalogues == ["works-2.csv", "works.csv"]
    assert works(linked, "linked") == {"http://example.org/846"}
    linked.unlink(tmp_path / "other" / "works.csv")
    assert linked.info().catalogues == ["works.csv"]


@pytest.mark.parametrize("has_ids", [False, True])
def test_catalogues_with_one_stem_share_no_iri(linked, tmp_path, has_ids):
    (tmp_path / "midi" / "Bach BWV 847 Prelude and Fugue.mid").write_bytes(song(seed=5))
    linked.add(tmp_path / "midi")
    linked.unlink("works.csv")
    for name, row in zip(("works.csv", "works.tsv"), WORKS.splitlines()[1:], strict=True):
        text = f"{'id' if has_ids else 'x'},title,composer\n1,{row.partition(',')[2]}"
        (tmp_path / name).write_text(text)
        linked.link(tmp_path / name)
    assert len(works(linked, "linked")) == 2


def test_unlinking_drops_one_catalogue_and_keeps_what_was_decided(linked, tmp_path):
    (tmp_path / "more.csv").write_text(WORKS.replace("example.org", "example.com"))
    linked.link(tmp_path / "more.csv")
    assert linked.info().catalogues == ["more.csv", "works.csv"]
    (tmp_path / "more.csv").unlink()

    midikg("unlink", linked.folder, tmp_path / "more.csv")

    assert works(linked, "linked") == {"http://example.org/846"}
    with pytest.raises(InputError, match=r"not linked to more\.csv; it is linked to works\.csv"):
        linked.unlink("more.csv")
    linked.decide("Bach BWV 846 Prelude and Fugue.mid", "", "http://example.org/846", "accepted")
    assert linked.unlink("works.csv").accepted == 1
    assert works(linked, "stated") == {"http://example.org/846"}


@pytest.mark.parametrize(("own", "field"), [("Rock", "work_genre"), ("Prelude and Fugue", "genre")])
def test_linked_genres_of_another_taxonomy_fill_no_gap(linked, tmp_path, own, field):
    (tmp_path / "labels.csv").write_text(f"path,genre\nuntitled.mid,{own}\n")

    linked.add(labels=tmp_path / "labels.csv")

    assert {row.field for row in linked.info().fields if row.linked and "genre" in row.field} == {
        field
    }
    assert linked.collection().facts.linked.keys() <= set(LINKED_FIELDS)


def test_a_misspelled_target_is_refused_although_a_catalogue_brings_columns(linked, tmp_path):
    with pytest.raises(InputError, match="no labels have a column 'compser'"):
        linked.build(tmp_path / "midi", catalogues=tmp_path / "works.csv", targets="compser")


def test_what_one_composers_catalogue_says_is_not_spread_to_others_unasked(tmp_path):
    (tmp_path / "midi").mkdir()
    rows = ["iri,title,composer"]
    for n in range(12):
        form, style = ("Suite", "waltz") if n % 2 else ("Cantata", "chant")
        rows.append(f'http://example.org/{n},"{form}, BWV {100 + n}",Johann Sebastian Bach')
        (tmp_path / "midi" / f"Bach {form} BWV {100 + n}.mid").write_bytes(song(style, n))
    (tmp_path / "midi" / "jam.mid").write_bytes(song("blues"))
    (tmp_path / "works.csv").write_text("\n".join(rows))
    project = Project(tmp_path / "p.kg")

    report = project.build(tmp_path / "midi", catalogues=tmp_path / "works.csv")

    assert "one composer" in report.completed.passed_over["genre"]
    assert project.complete("genre").targets[0].predicted == 1
    project.unlink("works.csv")
    assert not (project.predictions() or project.stale() or project.to_rdflib("linked"))


@pytest.mark.parametrize(("key", "kept"), [("E major", True), ("B-flat minor", False)])
def test_a_movement_takes_the_key_of_its_work_only_if_it_sounds_so(key, kept):
    link = Link("piece", "http://example.org/1", relation="part", facts={"key": (key,)})

    assert ("key" in _own_key(link, "E major").facts) == kept
