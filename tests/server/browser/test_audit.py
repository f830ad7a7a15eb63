"""The audit's findings on the desk, in a project whose labels have mistakes."""

import shutil

import pytest

from midikg import Project
from tests.server.browser.test_desk import Desk, answer, press, saved, shows
from tests.server.serving import serving, wait_until

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def desk(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    project = Project(shutil.copytree(built / "music.kg", folder / "music.kg"), workers=1)
    rows = ["waltz/9.mid,Blues", "march/9.mid,Marhc|Waltz", "blues/9.mid,Chant"]
    (folder / "slips.csv").write_text("\n".join(["path,genre", *rows]))
    project.add(labels=folder / "slips.csv")
    project.decide("blues/9.mid", "genre", "Blues", "accepted")
    with serving(project.folder, "--review") as server:
        wait_until(lambda: "field=Audit" in server.http.get("/review").text)
        yield Desk(project, server.url)


def test_a_finding_is_accepted_or_rejected_and_comes_back_with_undo(desk, page):
    page.goto(f"{desk.url}/review?field=Audit&piece={desk.piece('waltz/9')}")
    shows(page, "waltz no. 9")
    expect(page.get_by_role("link", name="Audit 2")).to_be_visible()
    expect(answer(page, "Waltz")).to_contain_text("Sounds like other pieces whose genre is Waltz")
    page.keyboard.press("w")
    expect(answer(page, "Waltz")).to_contain_text("What speaks for Waltz")

    desk.open(page, "waltz/9", "piece")
    for button, genre in (("Accept", "Waltz"), ("Reject", "Blues")):
        press(page, "Waltz", button)
        saved(page)
        assert desk.values("waltz/9", "genre") == {genre}
        expect(page.locator(".badge.audit")).to_have_count(0)
        press(page, "Waltz", "Undo")
        saved(page)
        assert desk.values("waltz/9", "genre") == {"Blues"}
        expect(answer(page, "Waltz").locator(".badge.audit")).to_be_visible()


def test_mending_a_spelling_keeps_the_other_values_of_the_cell(desk, page):
    press(desk.open(page, "march/9", "piece"), "March", "Accept")
    saved(page)
    assert desk.values("march/9", "genre") == {"March", "Waltz"}


def test_a_finding_that_was_answered_before_the_audit_comes_back_too(desk, page):
    press(desk.open(page, "blues/9", "piece"), "Blues", "Undo")
    saved(page)
    wait_until(lambda: page.reload() and answer(page, "Blues").locator(".badge.audit").count())
    expect(answer(page, "Chant").locator(".badge.stated")).to_be_visible()
