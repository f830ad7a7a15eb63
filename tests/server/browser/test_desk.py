"""The review desk, on a project whose doubts are set by hand."""

import re

import pytest

from midikg import Project
from midikg.model.claims import SOURCES, Claim, Run
from midikg.model.links import Evidence, Link
from midikg.ontology.namespaces import BASE
from midikg.storage.collection import weighed_origin
from midikg.storage.manifest import CatalogueEntry
from midikg.storage.workspace import Workspace
from tests.server.serving import serving
from tests.songs import song

expect = pytest.importorskip("playwright.sync_api").expect
SONATA, SUITE = BASE + "row/works/sonata", "https://works.example/suite"
RUN = Run("a guess", {}, None, "0")
STYLES = {"first": "waltz", "second": "blues", "third": "chant", "rivals": "etude"}


def guesses(piece):
    def guess(name, value, confidence):
        return Claim(piece(name), "composer", value, "predicted", confidence, asserted=False)

    said = [guess("first", "Sor", 0.9), guess("second", "Byrd", 0.6), guess("second", "Bull", 0.3)]
    said += [guess("third", "Ives", 0.4), guess("tune", "Foster", 0.3)]
    sources = {"year": "text", "artist": "name", "title": "version", "mood": "predicted"}
    return said + [
        Claim(piece("duo"), field, field.upper(), source, 0.99, reasons=(f"so says the {source}",))
        for field, source in sources.items()
    ]


def put(project, claims):
    """In an edit that changes no source, nothing is weighed anew."""
    with project._editing() as edit:
        for field in {claim.field for claim in claims}:
            edit.set_claims(weighed_origin(field), [it for it in claims if it.field == field], RUN)


@pytest.fixture(scope="module")
def music(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    files = {name: song(style, bars=2) for name, style in STYLES.items()}
    files |= {"duo": song("march", bars=2), "tune": song(seed=9), "copy": song(seed=9, title="A")}
    (folder / "midi").mkdir()
    for name, data in files.items():
        (folder / "midi" / f"{name}.mid").write_bytes(data)
    (folder / "labels.csv").write_text("path,genre\nduo.mid,Pop\n")
    project = Project(folder / "desk.kg", workers=1)
    project.add(folder / "midi", labels=folder / "labels.csv")
    with project._editing() as edit:
        rivals, duo = edit.piece_named("rivals.mid"), edit.piece_named("duo.mid")
        edit.manifest.catalogues["works.csv"] = CatalogueEntry(None, "works", None, "")
        key = (Evidence("key", "C major", "A minor", "differ"),)
        links = [
            Link(rivals, SONATA, "Sonata by Haydn", "works.csv", "review", "part", 0.6, key),
            Link(rivals, SUITE, "Suite by Handel", "works.csv", "review", score=0.5),
            Link(duo, "urn:song", "Song", "works.csv", facts={"composer": ("Lennon", "McCartney")}),
        ]
        edit.set_links("works.csv", links)
    put(project, guesses(lambda name: project.collection().piece_named(f"{name}.mid")))
    return project


@pytest.fixture(scope="module")
def served(music):
    with serving(music.folder, "--review") as server:
        yield server


class Desk:
    def __init__(self, project, url):
        self.project, self.url = project, url

    def piece(self, name):
        return self.project.collection().piece_named(f"{name}.mid")

    def open(self, tab, name=None, page="review"):
        where = "review?field=composer" if name is None else f"review?piece={self.piece(name)}"
        tab.goto(f"{self.url}/{where if page == 'review' else 'piece/' + self.piece(name)}")
        return tab

    def values(self, name, field="composer"):
        cell = self.project.collection().facts.asserted.get(field, {}).get(self.piece(name), ())
        return {claim.value for claim in cell}

    def said(self):
        return [(it.value, it.verdict) for it in self.project.collection().decisions if it.verdict]


@pytest.fixture
def desk(music, served):
    with music._editing(only_decisions=True) as edit:
        edit.set_decisions([])
    return Desk(music, served.url)


def answer(tab, label):
    return tab.locator(f".answer[data-label='{label}']")


def press(tab, label, button):
    answer(tab, label).get_by_role("button", name=button).click()


def shows(tab, title):
    """Wait for the desk to have a piece ready for the keys."""
    expect(tab.locator("h1")).to_have_text(title)
    expect(tab.locator("#outbox")).to_be_visible()


def saved(tab):
    expect(tab.locator("#saving")).to_have_text("All saved")
    expect(tab.locator(".waiting")).to_have_count(0)


def test_the_keys_work_through_the_queue_piece_by_piece(desk, page):
    shows(desk.open(page), "first")
    page.keyboard.press("a")
    shows(page, "second")
    page.keyboard.type("rcTallis | Tye\n")
    shows(page, "third")
    page.keyboard.press("n")
    shows(page, "tune")
    page.keyboard.press("p")
    shows(page, "third")
    assert [desk.values(name) for name in ("first", "second")] == [{"Sor"}, {"Tallis", "Tye"}]
    assert ("Byrd", "rejected") in desk.said()


@pytest.mark.parametrize("keys", ["r", "cGiuliani\n"])
def test_a_tab_cannot_overwrite_what_it_has_not_seen(desk, new_tab, keys):
    one, other = desk.open(new_tab()), desk.open(new_tab())
    shows(other, "first")
    press(one, "Sor", "Accept")
    shows(one, "second")
    other.keyboard.type(keys)
    expect(other.get_by_role("alert")).to_contain_text("changed since you saw it")
    expect(answer(other, "Sor")).to_contain_text("Accepted in review")
    assert desk.said() == [("Sor", "accepted")]


def test_a_correction_replaces_and_only_its_own_undo_restores(desk, new_tab):
    desk.project.decide("first.mid", "composer", "Sor", "accepted")
    one, stale = (desk.open(new_tab(), "first", page="piece") for _ in range(2))
    one.locator("[data-name=Composer] summary", has_text="Correct").click()
    one.get_by_label("The right composer").fill("Giuliani")
    one.get_by_role("button", name="Replace").click()
    saved(one)
    assert desk.values("first") == {"Giuliani"}
    press(stale, "Sor", "Undo")
    expect(stale.get_by_role("alert")).to_contain_text("decided again since")
    press(one, "Giuliani", "Undo")
    expect(answer(one, "Sor")).to_contain_text("Accepted in review")
    assert desk.values("first") == {"Sor"}


def test_decisions_made_during_a_build_are_kept_and_saved_after_it(desk, page):
    shows(desk.open(page), "first")
    with Workspace(desk.project.folder).write():
        page.keyboard.press("a")
        shows(page, "second")
        page.keyboard.press("r")
        page.reload()
        expect(page.locator(".waiting")).to_contain_text("Byrd, rejected")
        page.keyboard.press("a")
        expect(page.locator("#saving")).to_contain_text("another command is writing")
        assert not desk.said()
    saved(page)
    assert desk.said() == [("Sor", "accepted"), ("Byrd", "rejected"), ("Bull", "accepted")]


def test_accepting_or_adding_one_value_keeps_the_others(desk, phone):
    press(desk.open(phone, "duo", page="piece"), "Lennon", "Accept")
    saved(phone)
    phone.get_by_label("Field").select_option("composer")
    phone.get_by_placeholder("Another value").fill("Starr")
    phone.get_by_role("button", name="State").click()
    expect(answer(phone, "Starr")).to_contain_text("stated")
    expect(answer(phone, "McCartney")).to_contain_text("linked")
    assert desk.values("duo") == {"Lennon", "McCartney", "Starr"}


def test_typing_after_c_on_a_link_decides_nothing_by_its_letters(desk, page):
    shows(desk.open(page, "rivals"), "rivals")
    page.keyboard.type("cBrahms\n")
    expect(page.get_by_role("alert")).to_contain_text("names none of the works")
    assert not desk.said()
    answer(page, "Sonata by Haydn").focus()
    page.keyboard.type("cHandel\n")
    page.wait_for_url(lambda url: desk.piece("rivals") not in url)
    assert desk.said() == [(SUITE, "accepted")]


def test_a_double_click_decides_once(desk, page):
    shows(desk.open(page, "second"), "second")
    answer(page, "Byrd").get_by_role("button", name="Reject").hover()
    page.mouse.down()
    page.mouse.up()
    undo = answer(page, "Byrd").get_by_role("button", name="Undo")
    undo.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    saved(page)
    assert desk.said() == [("Byrd", "rejected")]


def test_undo_outlasts_a_reload_and_shows_what_is_suggested_now(desk, page):
    shows(desk.open(page), "first")
    page.keyboard.press("a")
    shows(page, "second")
    before = guesses(desk.piece)
    for claims in (before[1:], before):
        put(desk.project, claims)
        if claims is not before:
            page.reload()
            shows(page, "second")
            page.keyboard.press("u")
            shows(page, "first")
            expect(page.locator("#open")).to_contain_text("None is left")
    assert not desk.said()


def test_every_decision_can_be_found_again(desk, page):
    for year in range(1900, 1945):
        desk.project.decide("third.mid", "year", str(year), "rejected")
    page.goto(desk.url + "/review/history")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".batch").last).to_contain_text("1900")
    page.get_by_role("searchbox").fill("1901")
    page.keyboard.press("Enter")
    expect(page.locator(".batch")).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".batch")).to_have_count(0)
    assert len(desk.said()) == 44


def test_a_link_says_what_it_is_and_closes_its_rivals(desk, page):
    link = answer(desk.open(page, "rivals", page="piece"), "Sonata by Haydn")
    for words in ("Part of", "works.csv", "“C major” here, “A minor” in the catalogue"):
        expect(link).to_contain_text(words)
    press(page, "Sonata by Haydn", "Accept")
    expect(answer(page, "Suite by Handel")).to_have_count(0)
    assert desk.said() == [(SONATA, "accepted")]
    page.get_by_role("link", name="Sonata by Haydn").click()
    expect(page.locator(".pieces a")).to_have_text("rivals")


def test_unknown_is_no_value_and_the_page_goes_on(desk, page):
    desk.open(page, "duo", page="piece").get_by_label("Field").select_option("genre")
    for typed in ("?", "Skiffle"):
        page.get_by_placeholder("Another value").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("“?” is no value")
    expect(answer(page, "Skiffle")).to_contain_text("stated")
    press(page, "Pop", "Reject")
    expect(answer(page, "Pop")).to_contain_text("rejected")
    assert desk.values("duo", "genre") == {"Skiffle"}


def test_one_decision_covers_the_versions_and_is_undone_as_one(desk, page):
    shows(desk.open(page, "tune"), "tune")
    page.locator("#versions [data-play]").last.click()
    expect(page.locator(".visitor")).to_contain_text("copy")
    expect(page.locator(".play")).to_have_text("Pause")
    answer(page, "Foster").focus()
    page.keyboard.type("va")
    page.wait_for_url(lambda url: desk.piece("tune") not in url)
    assert desk.values("tune") == desk.values("copy") == {"Foster"}
    expect(page.locator("#outbox")).to_be_visible()
    page.keyboard.press("u")
    shows(page, "tune")
    saved(page)
    assert not desk.said()


def test_one_decision_covers_a_filtered_list(desk, page):
    page.goto(desk.url + "/?f.composer=suggested")
    page.get_by_text("Decide for all 4 pieces").click()
    page.get_by_role("button", name="Accept…").click()
    page.get_by_role("button", name="Accept for all").click()
    expect(page.locator(".batch")).to_have_count(1)
    assert {value for value, _ in desk.said()} == {"Sor", "Byrd", "Ives", "Foster"}
    page.get_by_role("button", name="Undo for 4 pieces").click()
    expect(page.locator(".batch")).to_have_count(0)
    assert not desk.said()


def test_a_role_is_corrected_on_the_desk(desk, page):
    page.goto(f"{desk.url}/review?field=role&piece={desk.piece('first')}")
    part = page.locator(".question[data-question$='/role/1-0']")
    part.get_by_text("Correct").click()
    part.get_by_label("The right role").select_option("drums")
    part.get_by_role("button", name="Replace").click()
    expect(page.locator("#saving")).to_have_text("All saved")
    assert [(it.part, it.value) for it in desk.project.collection().facts.roles] == [
        ("1-0", "drums")
    ]


def test_every_source_is_named_with_its_reasons(desk, page):
    badges = desk.open(page, "duo", page="piece").locator("#facts .badge").all_inner_texts()
    assert {re.match(r"\w+", text)[0] for text in badges} >= set(SOURCES)
    expect(answer(page, "YEAR")).to_contain_text("So says the text")


def test_a_value_that_is_only_suggested_leads_to_its_pieces(desk, page):
    desk.open(page, "third", page="piece").get_by_role("link", name="Ives").click()
    expect(page.locator("#capacities")).to_have_text("Suggested as the composer of 1 piece")
    expect(page.locator(".pieces a")).to_have_text("third")


def test_the_desk_fits_a_phone(desk, phone):
    for path in ("/review?field=", "/review?field=role", "/review/history"):
        phone.goto(desk.url + path)
        assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
