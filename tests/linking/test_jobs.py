import subprocess
import sys

import pytest
import rdflib

from midikg.errors import InputError
from midikg.io.tables import read_table, write_table
from midikg.linking.formats.alignment import ALIGNMENT, read_alignment
from midikg.linking.formats.outputs import write_links
from midikg.linking.formats.reference import Scores, read_reference
from midikg.linking.formats.review_table import read_decisions
from midikg.linking.jobs import Job, match
from midikg.model.links import Link
from midikg.ontology.namespaces import MK, PIECE, SKOS

MINE = """title,composer
Symphony No. 5 in C minor Op. 67,Beethoven
Nocturne in E flat major,Chopin
Boléro,Ravel
"""
WORKS = """id,title,composer
b67,"Sinfonie Nr. 5 c-Moll, op. 67",Ludwig van Beethoven
b68,"Sinfonie Nr. 6 F-Dur, op. 68",Ludwig van Beethoven
c9,"Nocturne in E-flat major, op. 9 no. 2",Frédéric Chopin
c55,"Nocturne in E-flat major, op. 55 no. 2",Frédéric Chopin
"""
AWKWARD = [
    Link("https://example.org/a%20b/é", "urn:isbn:1", 'C# "x"\tand\ny', source_label="=1+1"),
    Link("https://example.org/x?q=1&r=2", "https://example.org/w/", relation="part", score=0.5),
    Link(PIECE + "0" * 32, "https://example.org/w#1"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.csv").write_text(MINE, encoding="utf-8")
    (tmp_path / "works.csv").write_text(WORKS, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(**options):
    return match("mine.csv", "works.csv", output="links.sssom.tsv", **options)


def short(pairs):
    return sorted((source.split("/")[-1], target.split("/")[-1]) for source, target in pairs)


def written():
    return short(read_reference("links.sssom.tsv"))


def decide(save_as="links.review.tsv", **verdicts):
    table = read_table("links.review.tsv")
    for row in table.rows:
        row["decision"] = verdicts.get(row["target"].split("/")[-1], row["decision"])
    write_table(save_as, table.columns, table.rows)


def test_accepted_links_are_written_and_candidates_go_to_review():
    result = run()
    assert written() == [("1", "b67")]
    assert short((it.source, it.target) for it in result.candidates) == [("2", "c55"), ("2", "c9")]
    assert [iri[-2:] for iri in result.unmatched] == ["/3"]
    statuses = [row["status"] for row in read_table(result.review).rows]
    assert statuses == ["review", "review", "accepted"]


@pytest.mark.parametrize("copy", [None, "copy.xlsx"])
def test_decisions_survive_every_rerun(folder, copy):
    run()
    decide(copy or "links.review.tsv", c9="Accept", b67="reject")
    assert not run(decisions=copy).candidates
    assert written() == [("2", "c9")]
    (folder / "mine.csv").write_text("title,composer\nPavane,Fauré\n", encoding="utf-8")
    assert not run(method="paper").links
    (folder / "mine.csv").write_text(MINE, encoding="utf-8")
    run()
    assert written() == [("2", "c9")]


def test_a_copy_that_is_imported_on_every_run_overrides_no_later_decision(caplog):
    run()
    decide("copy.csv", c9="accept", b67="reject")
    run(decisions="copy.csv")
    decide(c9="reject", b67="")

    for _ in range(2):
        run(decisions="copy.csv")
        assert written() == [("1", "b67")]
    assert "decided again since" in caplog.text
    decide("copy.csv", c9="accept")
    run(decisions="copy.csv")
    assert written() == [("1", "b67"), ("2", "c9")]


def test_decisions_follow_rows_that_move(folder):
    run()
    decide(c9="accept", b67="reject")
    header, *rows = MINE.splitlines()
    (folder / "mine.csv").write_text("\n".join([header, *rows[1:], rows[0]]), encoding="utf-8")
    for _ in range(2):
        run()
        assert written() == [("1", "c9")]


def test_a_decision_does_not_pass_to_the_row_that_takes_its_number(folder):
    run()
    decide(c9="accept")
    other = MINE.replace("Nocturne in E flat major", "Notturno in Mi bemolle maggiore")
    (folder / "mine.csv").write_text(other, encoding="utf-8")
    for _ in range(2):
        assert len(run().candidates) == 2
        assert written() == [("1", "b67")]


NUMBERED = WORKS.replace("b67", "1").replace("b68", "2").replace("c9", "3").replace("c55", "4")


@pytest.mark.parametrize(
    ("edited", "accepted"),
    [
        (NUMBERED.replace("3,", "5,", 1).replace("4,", "3,", 1), [("2", "5")]),
        (NUMBERED.replace("op. 9 no. 2", "op. 9 no. 1"), []),
    ],
)
def test_a_decision_does_not_follow_a_numeric_id_to_another_work(folder, edited, accepted):
    (folder / "works.csv").write_text(NUMBERED, encoding="utf-8")
    run()
    decide(**{"3": "accept"})
    (folder / "works.csv").write_text(edited, encoding="utf-8")
    for _ in range(2):
        run()
        assert written() == [("1", "1"), *accepted]
    (folder / "works.csv").write_text(NUMBERED, encoding="utf-8")
    run()
    assert written() == [("1", "1"), ("2", "3")]


def test_results_are_tuples_that_become_tables():
    result = run()
    assert result.links == (result.links[0],)
    assert list(result.candidates.to_frame().status) == ["review", "review"]
    assert list(result.unmatched.to_frame().source) == list(result.unmatched)


def test_a_mistyped_decision_stops_the_run_and_loses_nothing(folder):
    run()
    decide(c9="acept", b67="reject")
    before = (folder / "links.review.tsv").read_bytes()
    with pytest.raises(InputError, match=r"line \d: write accept, reject or nothing"):
        run()
    assert (folder / "links.review.tsv").read_bytes() == before


def test_contradictory_decisions_are_reported(folder):
    (folder / "r.csv").write_text("Decision;Source;Target\nyes;urn:a;urn:b\nno;urn:a;urn:b\n")
    with pytest.raises(InputError, match="lines 2 and 3"):
        read_decisions("r.csv")


@pytest.mark.parametrize(
    "reference",
    [
        "source,target\n1,b67\n2,c9\n3,\n",
        "title,iri\nx,b67\ny,c9\nz,\n",
        "target,source\n1,b67\n2,c9",
        "subject_id,object_id\n1,b67\n2,c9\n3,sssom:NoTermFound\nsssom:NoTermFound,b68",
    ],
)
def test_a_reference_table_gives_the_scores(folder, reference):
    (folder / "gold.csv").write_text(reference)
    scores = run(reference="gold.csv").scores
    assert scores == Scores(correct=1, found=1, expected=2)
    assert (scores.precision, scores.recall, round(scores.f1, 3)) == (1, 0.5, 0.667)


def test_a_reference_about_other_records_is_refused(folder):
    (folder / "gold.csv").write_text("source,target\nx,y\n")
    with pytest.raises(InputError, match="names no record"):
        run(reference="gold.csv")


@pytest.mark.parametrize("links", [AWKWARD, []])
def test_sssom_py_finds_the_table_valid_and_reads_the_same_links(links):
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    write_links("a.sssom.tsv", links)
    mappings = parse_sssom_table("a.sssom.tsv")
    validate(mappings, fail_on_error=True)
    expand = mappings.converter.expand
    pairs = {(expand(row.subject_id), expand(row.object_id)) for row in mappings.df.itertuples()}
    assert pairs == {(link.source, link.target) for link in links}


def test_turtle_and_alignment_hold_the_accepted_links():
    for name in ("a.ttl", "a.rdf"):
        write_links(name, [*AWKWARD, Link("urn:a", "urn:b", status="review")])
    pairs = [(link.source, link.target) for link in AWKWARD]
    assert read_alignment("a.rdf") == pairs
    assert len(rdflib.Graph().parse("a.rdf")) > 5 * len(pairs)
    graph = rdflib.Graph().parse("a.ttl")
    predicates = [str(graph.value(rdflib.URIRef(s), None, rdflib.URIRef(o))) for s, o in pairs]
    assert predicates == [SKOS + "exactMatch", SKOS + "broadMatch", MK + "encodes"]
    confidences = graph.objects(None, rdflib.URIRef("https://w3id.org/sssom/confidence"))
    assert {it.datatype for it in confidences} == {rdflib.XSD.double}


def test_an_alignment_names_its_two_sides():
    match("mine.csv", "works.csv", output="a.rdf")
    graph = rdflib.Graph().parse("a.rdf")
    sides = [next(graph.objects(None, rdflib.URIRef(f"{ALIGNMENT}onto{n}"))) for n in (1, 2)]
    assert [side.split("/")[-2] for side in sides] == ["mine", "works"]


def test_a_job_file_runs_from_any_folder(folder, monkeypatch):
    (folder / "mine.csv").write_text(MINE.replace("title,composer", "Werk,Wer"), encoding="utf-8")
    (folder / "job.toml").write_text(
        'target = "works.csv"\noutput = ["links.sssom.tsv", "links.rdf"]\n'
        '[source]\nsource = "mine.csv"\nfields = { title = "Werk", composer = "Wer" }\n'
    )
    monkeypatch.chdir(folder.parent)
    Job.load(folder / "job.toml").run()
    assert short(read_alignment(folder / "links.rdf")) == [("1", "b67")]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('ouput = "a.ttl"', "'ouput' is not one of"),
        ('method = "best"', "default or paper"),
        ("review = 3", "quotation marks"),
        ('output = "a.csv"', "cannot tell the format"),
        ('review = "mine.csv"', "also an input"),
        ("output = a.ttl", "not TOML"),
    ],
)
def test_a_mistake_in_a_job_is_named(folder, lines, cause):
    (folder / "job.toml").write_text(f'source = "mine.csv"\ntarget = "works.csv"\n{lines}\n')
    with pytest.raises(InputError, match=cause):
        Job.load("job.toml").run()


def test_the_command_writes_links_and_prints_scores(folder):
    (folder / "gold.csv").write_text("source,target\n1,b67\n2,c9\n")
    arguments = ["match", "mine.csv", "works.csv", "-o", "links.sssom.tsv", "--reference=gold.csv"]
    program = [sys.executable, "-c", "from midikg.cli.main import run; run()"]
    done = subprocess.run([*program, *arguments], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("precision 1.0000  recall 0.5000  F1 0.6667")
    assert "1 accepted, 1 to review in links.review.tsv, 1 with no match" in done.stderr
    assert written() == [("1", "b67")]
