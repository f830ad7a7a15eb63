import html
import re
from collections import Counter
from pathlib import Path

import pytest
import rdflib

from midikg.server.pages.editor import EXAMPLES


@pytest.fixture(scope="module")
def exported(project, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "graph.ttl"
    project.export(path, layers=project.layers())
    return rdflib.Graph().parse(path)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_rdflib_gives_the_same_answers_on_the_exported_turtle(project, exported, example):
    ours = Counter(project.query(example.query))
    assert ours
    assert ours == Counter(exported.query(example.in_full()))


def test_the_cookbook_has_the_examples():
    page = (Path(__file__).parents[2] / "docs" / "cookbook.md").read_text("utf-8")
    sections = re.findall(r"^## ([^\n]*)\n\n([^#]*?)\n\n```sparql\n(.*?)```", page, re.M | re.S)
    assert [(title, " ".join(about.split()), query) for title, about, query in sections] == [
        (example.title, example.about, example.query) for example in EXAMPLES
    ]


def test_the_editor_offers_the_examples(server):
    offered = re.findall(r'data-query="(.*?)"', server.http.get("/query").text, re.S)
    assert list(map(html.unescape, offered)) == [example.in_full() for example in EXAMPLES]
