import math
import re
import shutil
from dataclasses import replace

import pytest

from midikg.storage.workspace import Workspace
from tests.server.serving import MARKUP, serving

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def tab():
    expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(60_000)
        yield tab


@pytest.fixture
def page(tab):
    """Fails its test on a script error, a dialog, or an attempt to load anything from elsewhere."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda m: "Content Security Policy" in m.text and faults.append(m.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def test_search_leads_to_a_piece_whose_markup_stays_text(page, server):
    page.goto(server.url)
    page.get_by_role("searchbox").fill("dvorak")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_contain_text("1 piece")
    page.locator(".pieces a").click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#facts .claim").first).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_a_piece_shows_its_roll_its_prediction_and_the_reasons(page, server):
    page.goto(server.url)
    with page.expect_navigation():
        page.locator("[name='f.genre']").select_option("predicted")
    page.get_by_role("link", name="waltz22").click()
    expect(page.locator("#facts .badge")).to_have_text(re.compile(r"predicted \d+%"))
    expect(page.locator("#similar a").first).to_contain_text(
        re.compile("waltz|Nocturne|Prelude|img")
    )
    page.get_by_text("Why?").click()
    expect(page.locator(".reasons")).to_contain_text("What speaks for Waltz")
    assert page.locator(".roll img").evaluate("image => image.decode().then(() => true)")


def test_the_editor_highlights_runs_and_shows_text_as_text(page, server, piece):
    def run(query):
        page.locator(".CodeMirror").evaluate("(e, query) => e.CodeMirror.setValue(query)", query)
        page.locator(".CodeMirror").click()
        page.keyboard.press("Control+Enter")

    page.goto(server.url + "/query")
    page.get_by_role("button", name="Pieces whose melody is on a flute").click()
    expect(page.locator(".cm-keyword").first).to_have_text("PREFIX")
    expect(page.locator("#results")).to_contain_text("waltz1.mid")
    run("SELECT * { ?piece dcterms:title ?title OPTIONAL { ?piece mk:encodes ?work } }")
    expect(page.locator("#results")).to_contain_text(MARKUP)
    expect(page.locator("#results")).to_contain_text("javascript:alert(1)")
    expect(page.locator(f"#results a[href$='/piece/{piece('sure.mid')}']")).to_be_visible()
    assert page.locator("a[href^=javascript], img[src=x]").count() == 0
    run("SELECT ('=1+1' AS ?x) {}")
    expect(page.locator("#results")).to_contain_text("=1+1")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig") == "x\n'=1+1\n"
    run("SELECT * { ?s ?p }")
    expect(page.locator("#results")).to_contain_text("error at 1:")


def test_a_click_on_the_map_opens_the_piece(page, server):
    page.goto(server.url + "/map?field=genre")
    expect(page.locator("#legend")).to_contain_text("R&B/Blues")
    box = page.locator("canvas").bounding_box()
    places = {
        piece: (14 + x * (box["width"] - 28), 14 + y * (box["height"] - 28))
        for piece, x, y, *_ in server.http.get("/map/points").json()
    }
    x, y = max(places.values())
    page.locator("canvas").click(position={"x": x, "y": y})
    page.wait_for_url("**/piece/*")
    assert math.dist(places[page.url[-32:]], (x, y)) < 3


def test_decisions_made_by_keyboard_survive_a_restart(page, copy):
    first, second, third = [
        replace(item, piece=item.piece[-32:])
        for item in copy.review_queue()
        if item.field == "genre"
    ][:3]
    with serving(copy.folder, "--review") as server:
        page.goto(server.url + "/review?field=genre")
        with Workspace(copy.folder).write():
            page.keyboard.press("a")
            expect(page.get_by_role("alert")).to_contain_text("another command is writing")
        expect(page.locator(".decided")).to_have_count(0)
        # Nothing here waits for a write: accept, reject, undo that, correct, and reject the third.
        page.keyboard.type("karucPolka\nr")
        assert page.locator(".decided").count() == 3
        expect(page.locator("#saving")).to_have_text("All saved")
    assert [(d.piece, d.value, d.verdict) for d in copy.collection().decisions if d.verdict] == [
        (first.piece, first.value, "accepted"),
        (second.piece, "Polka", "accepted"),
        (third.piece, third.value, "rejected"),
    ]
    with serving(copy.folder, "--review") as server:
        page.goto(f"{server.url}/piece/{second.piece}")
        claim = page.locator(".claim", has_text="Polka")
        expect(claim.locator(".badge")).to_have_text("stated")
        claim.get_by_role("button", name="Undo").click()
        expect(page.locator("#facts .badge").first).to_contain_text("suggested")
