import io
from importlib.resources import files
from urllib.parse import unquote_plus, urlencode

import openpyxl
import pytest

from midikg.ontology.namespaces import PREFIXES
from tests.server.serving import MARKUP, RUNAWAY, wait_until

expect = pytest.importorskip("playwright.sync_api").expect
HAS_EDITOR = (files("midikg.server") / "static/yasgui/yasqe.min.js").is_file()


@pytest.fixture
def box(page, server):
    """The query page as an install without the editor has it."""
    page.route("**/yasqe.min.js", lambda route: route.abort())
    page.goto(server.url + "/query")
    return page.get_by_role("textbox", name="Query")


def run(box, query):
    box.fill(query)
    box.press("Control+Enter")
    expect(box.page.locator("#stop")).to_be_hidden()
    return box.page.locator("#results")


@pytest.mark.skipif(not HAS_EDITOR, reason="the package was built without the editor")
def test_the_editor_knows_our_prefixes(page, server):
    for prefix, errors in (("mk", 0), ("nobody", 1)):
        query = f"SELECT * {{ ?piece {prefix}:path ?path }}"
        page.goto(f"{server.url}/query?{urlencode({'query': query})}")
        expect(page.locator(".cm-keyword").first).to_have_text("SELECT")
        expect(page.locator(".parseErrorIcon")).to_have_count(errors)
    page.get_by_role("button", name="The commonest keys").click()
    expect(page.locator("#results")).to_contain_text("major")


def test_text_in_results_stays_text(box, page):
    results = run(box, "SELECT * { ?p dcterms:title ?title OPTIONAL { ?p mk:encodes ?work } }")
    expect(results).to_contain_text(MARKUP)
    expect(results).to_contain_text("javascript:alert(1)")
    assert page.locator("a[href^=javascript], img[src=x]").count() == 0


def test_a_spreadsheet_has_the_rows_on_screen_with_text_as_text(box, page):
    values = "('02 March' AS ?a) ('3/4' AS ?b) ('007' AS ?c) ('=1+1' AS ?d) (7 AS ?e)"
    results = run(box, f"SELECT {values} (STRUUID() AS ?f) {{}} # {'long ' * 20_000}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Excel").click()
    sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active
    once = results.locator("td").last.inner_text()
    assert [cell.value for cell in sheet[2]] == ["02 March", "3/4", "007", "=1+1", 7, once]
    assert sheet["D2"].data_type == "s"


def test_a_slip_is_named_with_its_place_and_the_nearest_term(box):
    expect(run(box, "ASK { ?p mk:path ?a\n?p mk:genre ?b }")).to_contain_text(
        "2:1: a dot is missing"
    )
    expect(run(box, "ASK { ?p mk:compser ?c }")).to_contain_text("did you mean mk:composer?")


def test_every_iri_in_a_result_can_be_opened_and_pasted(box, page, server, piece):
    own = f"piece:{piece('waltz0.mid')}"
    deep = f"{own} {own}\\/track01 {own}\\/track01\\/event0001"
    unloaded = "layer:notes <https://w3id.org/midikg/id/motif/0123456789abcdef>"
    query = f"SELECT ?x {{ {{ ?p mk:genre ?x }} UNION {{ BIND(IRI(STR({own})) AS ?x) }} }} LIMIT 1"
    shown = run(box, query).locator("td").inner_text()
    expect(run(box, f"ASK {{ ?p ?field {shown} }}")).to_contain_text("true")
    for name in f"{deep} {unloaded} mk:composer".split():
        prefix, _, rest = name.replace("\\", "").strip("<>").partition(":")
        iri = PREFIXES.get(prefix, prefix + ":") + rest
        href = run(box, f"SELECT (IRI('{iri}') AS ?x) {{}}").locator("td a").get_attribute("href")
        assert href.startswith(server.url)
        assert page.request.get(href).ok, href


def test_the_address_follows_the_query_and_back_finds_results_and_edits(box, page):
    first = "SELECT ?piece (STRUUID() AS ?once) { ?piece mk:path 'waltz1.mid' }"
    once = run(box, first).locator("td").last.inner_text()
    assert unquote_plus(page.url).endswith(first)
    box.fill(edited := first + " LIMIT 1")
    page.get_by_role("link", name="Map").click()
    page.go_back()
    expect(box).to_have_value(edited)
    page.go_back()
    expect(box).to_have_value(first)
    page.locator("#results a").click()
    expect(page.locator("h1")).to_have_text("waltz1")
    page.go_back()
    expect(page.locator("#results")).to_contain_text(once)


def test_a_running_query_can_be_stopped(box, page, server):
    run(box, "ASK {}")
    workers = len(server.process.children())
    box.fill(RUNAWAY)
    with page.expect_request("**/sparql"):
        page.get_by_role("button", name="Run").click()
    wait_until(lambda: any(it.status() == "running" for it in server.process.children()))
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#results")).to_have_text("Stopped.")
    wait_until(lambda: len(server.process.children()) < workers)


def test_wide_results_show_their_last_column(box, page):
    columns = " ".join(f"('{'x' * 30}' AS ?column{n})" for n in range(20))
    last = run(box, f"SELECT {columns} {{}}").locator("td").last
    wait_until(
        lambda: sum(map(last.bounding_box().get, ("x", "width"))) < page.viewport_size["width"]
    )
