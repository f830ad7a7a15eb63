import random
import re
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

from midikg import InputError, Project
from midikg.errors import MissingExtraError
from midikg.predict.metrics import CrossValidation, FoldOutcome
from midikg.predict.opinions import Guess
from midikg.predict.report import figures
from midikg.steps.report import write_report
from tests.songs import write_collection

MARKUP = '</title><script>alert(1)</script>"><img src=x>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(" ".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def made_up(pieces, names, right=0.7):
    chance, outcomes = random.Random(0), []
    for number, piece in enumerate(pieces):
        truth = names[number % len(names)]
        value = truth if chance.random() < right else chance.choice(names)
        best = Guess(piece, value, chance.random(), asserted=False)
        outcomes.append(FoldOutcome(piece, str(number % 3), (truth,), (best,), names[0]))
    return CrossValidation(tuple(outcomes), unseen=False, multi_valued=False)


def test_the_page_shows_the_evaluation_and_needs_nothing_else(project, tmp_path):
    result = project.evaluate("genre", folds=2, report=tmp_path / "report.html")

    page = Page(tmp_path / "report.html")
    assert f"Accuracy {result.accuracy:.1%}" in page.text
    assert {given["aria-label"] for tag, given in page.tags if tag == "svg"} == {
        *("Reliability plot", "Precision against coverage", "Confusion matrix", "t-SNE map")
    }
    assert len(re.findall(r"\.mid True: ", page.text)) == len(result.outcomes) == 65
    assert "Commonest confusions" in page.text
    assert "Corpus statistics The 65 pieces" in page.text
    assert not [tag for tag, given in page.tags if {"src", "href"} & given.keys()]


def test_users_text_stays_text(project, tmp_path):
    collection = project.collection()
    evaluation = made_up(collection.paths, [MARKUP, "R&B"])

    write_report(tmp_path / "report.html", collection, MARKUP, MARKUP, evaluation)

    page = Page(tmp_path / "report.html")
    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert f"R&B → {MARKUP}" in page.text


def test_a_project_without_vectors_gets_a_map_and_stays_unchanged(tmp_path):
    write_collection(tmp_path, per_style=1, withheld=0)
    project = Project(tmp_path / "p.kg", workers=1)
    project.add(tmp_path / "midi")
    collection = project.collection()

    write_report(tmp_path / "r.html", collection, "x", "paper", made_up(collection.paths, "ab", 1))

    assert "vectors of 5 pieces" in Page(tmp_path / "r.html").text
    assert "Every prediction was right" in Page(tmp_path / "r.html").text
    assert project.collection().manifest.embedding is None


@pytest.mark.parametrize("classes", [2, 100, 120, 121, 500])
def test_the_matrix_is_bounded_and_counts_every_piece(classes):
    evaluation = made_up(map(str, range(3000)), [f"class {n}" for n in range(classes)])

    matrix = figures.confusion_matrix(evaluation)

    assert len(matrix.names) == min(classes, figures.MAX_MATRIX_CLASSES)
    assert sum(cell.pieces for cell in matrix.cells) == 3000
    assert sum(cell.share for cell in matrix.cells) == pytest.approx(len(matrix.names))
    if not matrix.merged:
        diagonal = sum(cell.pieces for cell in matrix.cells if cell.row == cell.column)
        assert diagonal / 3000 == pytest.approx(evaluation.accuracy)


def test_the_map_is_of_a_bounded_sample():
    evaluation = made_up(map(str, range(20_000)), "ab")

    assert len(figures.map_sample(evaluation)) == figures.MAX_MAP_PIECES


@pytest.mark.parametrize("count", [2, 30])
def test_pieces_with_no_notes_still_have_a_place(count):
    outcomes = made_up(map(str, range(count)), "ab").outcomes

    points = figures.piece_map(outcomes, np.zeros((count, 8)), {o.piece: ["p"] for o in outcomes})

    assert [0 <= p.x <= 1 and 0 <= p.y <= 1 for p in points["a"] + points["b"]] == [True] * count


@pytest.fixture
def no_evaluation(monkeypatch):
    monkeypatch.setattr(
        "midikg.steps.evaluation.cross_validate", lambda *_, **__: pytest.fail("it started")
    )


@pytest.mark.parametrize("name", ["missing/report.html", "."])
def test_an_unwritable_path_fails_before_the_evaluation(project, tmp_path, no_evaluation, name):
    with pytest.raises(InputError, match="cannot write"):
        project.evaluate("genre", report=tmp_path / name)


def test_a_missing_extra_fails_before_the_evaluation(project, tmp_path, no_evaluation, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)

    with pytest.raises(MissingExtraError, match=r"\[plots\]"):
        project.evaluate("genre", report=tmp_path / "report.html")
