import io
import re

import openpyxl
import pytest

from midikg import Project
from midikg.midi.names import note_name
from midikg.ontology.namespaces import BASE
from tests.server.serving import MARKUP, serving
from tests.songs import song

expect = pytest.importorskip("playwright.sync_api").expect


def search(page, typed):
    with page.expect_navigation():
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
    return page.locator(".pieces td:first-child > a").all_inner_texts()


def test_search_leads_to_a_piece_whose_markup_stays_text(page, server):
    page.goto(server.url)
    assert search(page, "dvorak") == [MARKUP]
    page.locator(".pieces a").click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#facts")).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_back_forgets_the_filter_that_led_away_and_arrows_load_nothing(page, server):
    page.goto(server.url)
    composers = page.locator("[name='f.composer']")
    with page.expect_navigation():
        composers.select_option("=Composer 1")
    page.go_back()
    expect(composers).to_have_value("")
    assert search(page, "Rondo") == ["Rondo"]
    address = page.url
    for key in ("ArrowDown", "ArrowDown"):
        composers.press(key)
    chosen = composers.input_value()
    assert chosen and page.url == address
    with page.expect_navigation():
        composers.press("Enter")
    expect(composers).to_have_value(chosen)


def test_search_forgives_punctuation_ranks_and_shows_what_matched(page, server):
    page.goto(server.url)
    assert search(page, "“Don’t, stop”") == ["Don't Stop"]
    assert search(page, "lutoslawski mala") == ["Lutosławski, Mała suita"]
    assert search(page, "norgard") == ["Nørgård"]
    assert search(page, "Chopin Op. 9") == ["Chopin op9 Nocturnes", "Chopin Op. 28 no. 9"]
    assert page.locator(".pieces a").first.locator("mark").all_inner_texts() == [
        "Chopin",
        "op",
        "9",
    ]


def test_a_melody_is_found_and_opens_at_its_place(page, server, piece):
    notes = server.http.get(f"/piece/{piece('waltz7.mid')}/music").json()["notes"]
    tune = [pitch for pitch, part in zip(notes["pitch"], notes["part"], strict=True) if not part]
    page.goto(server.url)
    page.get_by_label("Search by").select_option("melody")
    assert search(page, " ".join(map(note_name, tune[20:40])))[0] == "waltz7"
    page.locator(".pieces a").first.click()
    expect(page.locator(".clock")).to_contain_text("0:08 /")
    page.go_back()
    search(page, "/etc/tune.mid")
    expect(page.get_by_role("alert")).to_contain_text("Type the notes")


def test_a_list_downloads_as_the_table(page, server):
    page.goto(server.url + "/?q=Chopin+Op.+9")
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").click()
    sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active
    paths = [row[0] for row in sheet.values]
    assert paths == ["path", "Chopin op9 Nocturnes.mid", "Chopin Op. 28 no. 9.mid"]


def test_why_explains_the_value_that_it_stands_under(page, server, piece):
    page.goto(f"{server.url}/piece/{piece('chant22.mid')}")
    for value in ("Chant", "Sacré"):
        answer = page.locator(f".answer[data-label='{value}']")
        answer.get_by_text("Why?").click()
        expect(answer.locator(".reasons")).to_contain_text(f"What speaks for {value}")


def test_a_score_downloads_under_a_midi_name(page, server, piece):
    page.goto(f"{server.url}/piece/{piece('reel.abc')}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download MIDI").click()
    assert download.value.suggested_filename == "reel.mid"
    assert download.value.path().read_bytes().startswith(b"MThd")


def test_the_map_picks_any_value_lists_hidden_pieces_and_keeps_its_view(page, server):
    page.goto(server.url + "/map")
    expect(page.locator("#field")).to_have_value("genre")
    page.locator("#field").select_option("composer")
    expect(page.locator("#legend")).to_contain_text("Composer 12")
    swatches = page.locator("#legend i").evaluate_all("all => all.map(i => i.style.background)")
    assert len(set(swatches)) == len(swatches) > 13
    page.get_by_role("button", name="Johann Sebastian Bach").click()
    for key in ("+", "+", "ArrowLeft", "Enter"):
        page.locator("canvas").press(key)
    expect(page.locator("#here a")).to_have_text("Prelude in C major, BWV 846")
    view = page.url
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.go_back()
    expect(page.locator("#legend [aria-pressed=true]")).to_have_text("Johann Sebastian Bach")
    page.locator("canvas").press("Enter")
    assert page.url == view and "zoom=2.56" in view


def test_a_click_on_a_shared_point_lists_its_pieces(page, server):
    places = server.http.get("/map/points").json()
    x = [0, 0, *[10_000] * (len(places["x"]) - 3), 5000]
    page.route(
        "**/points?", lambda route: route.fulfill(json=places | {"x": x, "y": x, "final": True})
    )
    page.goto(server.url + "/map")
    expect(page.locator("#legend")).to_contain_text("Waltz")
    page.locator("canvas").click(position={"x": 14, "y": 14})
    expect(page.locator("#here a")).to_have_count(2)
    with page.expect_navigation(url="**/piece/*"):
        page.locator("canvas").click()


def test_completeness_gives_counts_and_a_prediction_and_its_run_lead_on(page, server, piece):
    page.goto(server.url)
    expect(page.locator("#completeness")).to_contain_text(re.compile(r"66 stated · \d+ predicted"))
    node = f"{piece('waltz22.mid')}/genre/waltz"
    [run] = server.column(f"SELECT ?run {{ <{BASE}prediction/{node}> prov:wasGeneratedBy ?run }}")
    page.goto(run.replace(BASE, server.url + "/id/"))
    expect(page.locator("dt", has_text="labelled").first).to_be_visible()
    page.locator("#mentions").get_by_role("link", name="of waltz22").click()
    expect(page.locator("h1")).to_have_text("Is Waltz the genre of waltz22?")


def test_people_version_groups_and_terms_have_pages(page, server, piece):
    page.goto(f"{server.url}/piece/{piece('sure.mid')}")
    page.get_by_role("link", name="Johann Sebastian Bach").click()
    expect(page.locator("#capacities")).to_contain_text("The composer of 1 piece")
    page.goto(f"{server.url}/piece/{piece('waltz0.mid')}")
    page.get_by_role("link", name="All 2").click()
    expect(page.locator("#found")).to_have_text("2 pieces")
    page.goto(server.url + "/ontology#mk:composer")
    expect(page.locator(".term:target")).to_contain_text("property")


def test_the_pages_fit_a_phone(phone, server, piece):
    for path in ("/", f"/piece/{piece('waltz0.mid')}", "/map", "/query", "/ontology", "/versions"):
        phone.goto(server.url + path)
        assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


def test_an_imported_model_has_its_reasons_too(page, project, tmp_path):
    (tmp_path / "new.mid").write_bytes(song("blues", 99))
    other = Project(tmp_path / "other.kg", workers=1)
    other.add(tmp_path / "new.mid")
    project.save_model(tmp_path / "genre.model")
    other.apply_model(tmp_path / "genre.model")
    with serving(other.folder) as server:
        page.goto(f"{server.url}/piece/{other.collection().piece_named('new.mid')}")
        page.locator("[data-name=Genre] .why summary").first.click()
        expect(page.locator(".reasons")).to_contain_text("What speaks for R&B/Blues")
