import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from midikg import Project
from midikg.cli.main import app
from tests.commands import midikg

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
COMMANDS = typer.main.get_command(app).commands


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


@pytest.fixture
def workplace(built, tmp_path, monkeypatch):
    shutil.copytree(built / "midi", tmp_path / "midi")
    shutil.copy(built / "labels.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_tutorial_runs_as_written(workplace):
    lines = "".join(blocks("docs/tutorial.md", "sh")).splitlines()

    outputs = [midikg(*shlex.split(line)[1:]).stdout for line in lines]

    assert len(outputs) > 8
    assert all(outputs)
    assert "https://example.org/music/value/genre/waltz" in (workplace / "music.ttl").read_text()


def test_the_python_examples_run_as_written(workplace):
    names = {}

    exec("\n".join(blocks("docs/python.md", "python")), names)

    assert names["why"].value == "Blues"
    assert (workplace / "copy.mid").read_bytes() == (workplace / "midi/waltz/0.mid").read_bytes()


def test_every_command_and_method_is_in_the_manual():
    commands, python = (
        (ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("commands", "python")
    )
    methods = [name for name in dir(Project) if not name.startswith("_")]

    assert not [name for name in COMMANDS if not re.search(rf"`{name}[ `]", commands)]
    assert not [name for name in methods if f"`{name}`" not in python]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_their_options(page):
    text = page.read_text("utf-8")

    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", text):
        assert anchor in anchors(page.parent / target if target else page), (target, anchor)
    for name, rest in re.findall(
        r"(?:^|`|\$ )midikg ([a-z-]+)((?: [^`#|\n]*)?)", text, re.MULTILINE
    ):
        if options := re.findall(r" (--[a-z-]+)", rest):
            known = {o for p in COMMANDS[name].params for o in (*p.opts, *p.secondary_opts)}
            assert set(options) <= known | {"--help"}, (name, rest)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [it.name for it in ROOT.glob("docs/*.md") if f"(docs/{it.name})" not in readme] == []


def test_examples_import_from_the_top_or_as_the_first_release_did():
    text = "".join(block for page in PAGES for block in blocks(page, "python"))
    deep = re.findall(r"^(?:from|import) midikg\.(\w+\.[\w.]+)", text, re.MULTILINE)

    kept = "embed.settings", "embed.sources", "linking.jobs", "predict.roles."
    assert [name for name in deep if not name.startswith(kept)] == []
