import ast
import inspect
from collections import Counter
from pathlib import Path

import pytest

import midikg
from midikg import Project

PIECE = "http://purl.org/midi-ld/piece/"


@pytest.fixture(scope="module")
def project(built):
    return Project(built / "music.kg")


@pytest.mark.parametrize(
    "ask",
    [
        lambda it: it.table(),
        lambda it: it.predictions(),
        lambda it: it.similar("blues/0.mid"),
        lambda it: it.folds(),
        lambda it: it.review_queue(),
        lambda it: it.evaluate("genre", folds=2),
        lambda it: it.query("SELECT ?piece { ?piece a midi:Piece }"),
    ],
    ids=["table", "predictions", "similar", "folds", "review_queue", "evaluate", "query"],
)
def test_results_become_frames_that_join_on_the_pieces_iri(project, ask):
    pieces = project.vectors().to_frame().index

    frame = ask(project).to_frame()

    assert pieces.str.startswith(PIECE).all()
    assert set(frame.piece) <= set(pieces)


def test_other_tables_become_frames(project, built):
    why = project.explain("blues/0.mid")
    iri = midikg.inspect(built / "midi" / why[0].neighbours[0].path).piece

    assert list(why.to_frame().value) == [it.value for it in why]
    assert why[0].neighbours[0].piece == iri
    assert project.info().to_frame().set_index("field").stated["genre"] == 65
    assert list(midikg.validate(project.folder).to_frame()) == [
        "shape",
        "rule",
        "count",
        "examples",
    ]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ('SELECT ?n ?t ?none { VALUES (?n ?t) { (1.5 "007") } }', [[1.5, "007", None]]),
        ("SELECT ?none {}", [[None]]),
        ("SELECT ?none { FILTER (false) }", []),
        ("ASK {}", [[True]]),
        ("CONSTRUCT { <a:s> <a:p> 2 } {}", [["a:s", "a:p", 2]]),
        ("CONSTRUCT {} {}", []),
    ],
)
def test_any_answer_becomes_a_frame_of_plain_values(project, query, rows):
    assert project.query(query).to_frame().values.tolist() == rows


def test_everything_public_has_a_docstring():
    public = [getattr(midikg, name) for name in dir(midikg) if not name.startswith("_")]
    methods = [it for name, it in inspect.getmembers(Project) if not name.startswith("_")]

    assert len(public) > 10
    assert [it for it in public + methods if not it.__doc__] == []


def test_no_class_name_means_two_things():
    names = Counter(
        node.name
        for path in Path(midikg.__file__).parent.rglob("*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )

    # Programs written for 0.1.0 import node2vec's and the roles' settings by one name.
    assert [name for name, count in names.items() if count > 1] == ["Settings"]
