"""Review, on a server with a base of its own, so that the rebased store must follow each write."""

import html
import re

import pytest
import rdflib

from midikg.ontology.namespaces import BASE, MK
from midikg.storage.workspace import Workspace
from tests.server.serving import MARKUP, serving

PUBLIC = "https://music.example/data/"


@pytest.fixture(scope="module")
def desk(copy):
    copy.load("standard")
    with serving(copy.folder, "--review", "--base", PUBLIC) as server:
        yield server


def post(desk, action, headers=(), **form):
    token = re.search(r'name="token" content="(.*?)"', desk.http.get("/query").text)[1]
    headers = {"Accept": "application/json", "Origin": desk.url, **dict(headers)}
    return desk.http.post(f"/review/{action}", data={"token": token, **form}, headers=headers)


def accepting(desk, piece, typed="Waltz", field="genre"):
    seen = re.search(r'name="seen" value="(.*?)"', desk.http.get(f"/piece/{piece}").text)[1]
    return {"piece": piece, "field": field, "typed": typed, "verdict": "accepted", "seen": seen}


def assert_serves_what_is_exported(desk, project, folder):
    project.export(folder / "all.nt", base=PUBLIC)
    exported = rdflib.Graph().parse(folder / "all.nt")
    for described in list(exported.subjects(rdflib.RDF.type, rdflib.VOID.Dataset)):
        exported.remove((described, None, None))
    served = rdflib.Graph().parse(data=desk.query("CONSTRUCT WHERE { ?s ?p ?o }").text)
    served.remove((None, rdflib.URIRef(MK + "lyrics"), None))
    assert set(served) == set(exported)


def test_the_base_holds_in_queries_results_and_pages(desk):
    waltz = PUBLIC + "value/genre/waltz"
    assert desk.ask(f"GRAPH <{PUBLIC}layer/stated> {{ ?piece mk:genre <{waltz}> }}")
    assert desk.ask(f"GRAPH layer:stated {{ ?s mk:genre ?o FILTER(STR(?o) = '{waltz}') }}")
    assert desk.query(f"ASK {{ GRAPH <{PUBLIC}layer/notes> {{ ?s ?p ?o }} }}").status_code == 400
    page = "/data/value/genre/waltz"
    for path in (page, page + "?format=ttl", "/data/dataset", "/sparql", "/query"):
        text = desk.http.get(path, headers={"Host": "music.example"}).text
        assert PUBLIC in text
        assert BASE not in text
    assert "<https://music.example/sparql>" in desk.http.get("/.well-known/void").text


def test_the_desk_comes_to_every_piece_of_the_queue_once(desk, copy):
    shown, address = [], "/review"
    while onward := re.search(r'id="next" href="(.*?)"', page := desk.http.get(address).text):
        shown.append(re.search(r'data-piece="(\w+)"', page)[1])
        address = html.unescape(onward[1])
    assert sorted(shown) == sorted({item.piece[-32:] for item in copy.review_queue()}) != []


def test_a_correction_is_stated_feeds_training_and_can_be_undone(desk, copy, piece, tmp_path):
    odd = piece("odd0.mid")
    stated = f"SELECT ?name {{ GRAPH layer:stated {{ piece:{odd} mk:genre/rdfs:label ?name }} }}"
    made = post(desk, "decide", **accepting(desk, odd, f"waltz | {MARKUP}")).json()["decision"]
    assert set(desk.column(stated)) == {"Waltz", MARKUP}
    assert copy.collection().facts.training("genre")[odd] == ("Waltz", MARKUP)
    assert "midikg complete" in desk.http.get("/").text
    assert_serves_what_is_exported(desk, copy, tmp_path)
    assert post(desk, "undo", decision=made).status_code == 200
    assert desk.column(stated) == []
    assert_serves_what_is_exported(desk, copy, tmp_path)


def test_an_accepted_link_is_stated(desk, piece):
    work = "https://works.example/1"
    made = post(desk, "decide", **accepting(desk, piece("unsure.mid"), work, field="")).json()
    assert desk.ask(f"GRAPH layer:stated {{ piece:{piece('unsure.mid')} mk:encodes <{work}> }}")
    assert made["decision"] in desk.http.get(f"/piece/{piece('unsure.mid')}").text


def test_a_form_works_without_scripts_and_returns_to_its_piece(desk, piece):
    form = accepting(desk, piece("waltz23.mid")) | {"verdict": "rejected"}
    response = post(desk, "decide", {"Accept": "text/html"}, **form)
    assert "Rejected in review" in desk.http.get(response.headers["location"]).text


@pytest.mark.parametrize(
    ("status", "headers", "changed"),
    [
        (403, {"Origin": "https://other.example"}, {}),
        (403, {"Origin": "null"}, {}),
        (403, {"Sec-Fetch-Site": "cross-site"}, {}),
        (403, {"Host": "other.example", "Origin": "http://other.example"}, {}),
        (403, {}, {"token": "guessed é"}),
        (400, {}, {"typed": " | "}),
        (409, {}, {"seen": ""}),
        (400, {}, {"verdict": "maybe"}),
        (400, {}, {"field": "unknown"}),
        (400, {}, {"piece": "odd1.mid"}),
    ],
)
def test_a_refused_write_changes_nothing(desk, copy, piece, status, headers, changed):
    before = copy.collection().state.name
    response = post(desk, "decide", headers, **accepting(desk, piece("odd1.mid")) | changed)
    assert response.status_code == status
    assert copy.collection().state.name == before


def test_while_a_command_writes_reads_go_on_and_decisions_say_why_not(desk, copy, piece):
    with Workspace(copy.folder).write():
        assert desk.ask("?piece a midi:Piece")
        response = post(desk, "decide", **accepting(desk, piece("odd1.mid")))
    assert response.status_code == 503
    assert "another command is writing" in response.text
    assert copy.folder not in response.text


def test_other_commands_work_and_their_changes_are_served(desk, copy, tmp_path):
    copy.remove("chant0.mid")
    copy.load("notes")
    assert not desk.ask("?piece mk:path 'chant0.mid'")
    assert desk.ask("?piece mk:hasNoteGroup ?group")
    copy.unload("notes")
    assert_serves_what_is_exported(desk, copy, tmp_path)
