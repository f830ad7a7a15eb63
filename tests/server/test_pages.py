import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import rdflib

from midikg.analysis.analysers import ROLES
from midikg.midi.notes import Notes
from midikg.ontology.namespaces import BASE, MK, PIECE
from midikg.project import Project
from midikg.server.palette import MUTED, ROLE_COLOURS
from midikg.server.workers.layout import lay_out
from midikg.server.workers.roll import draw
from midikg.storage.workspace import Workspace
from tests.server.serving import serving
from tests.songs import song

ODD_NAME = 'Dvořák; "<b>.mid'


def found(server, **parameters):
    page = server.http.get("/", params=parameters).text
    return re.findall(r'href="/piece/(\w+)"', page), int(re.search(r'"found">(\d+)', page)[1])


def local(iri):
    return iri.replace(PIECE, "/piece/").replace(BASE, "/id/")


def test_search_ignores_case_and_accents_and_needs_every_word(server, piece):
    assert found(server, q="DVORAK") == ([piece(ODD_NAME)], 1)
    assert found(server, q="frederic nocturne") == ([piece("unsure.mid")], 1)
    assert found(server, q="frederic prelude") == ([], 0)


def test_filters_agree_with_the_graph_and_with_info(server, project):
    [genre] = (field for field in project.info().fields if field.field == "genre")
    for source, count in (("stated", genre.stated), ("predicted", genre.asserted)):
        assert found(server, **{"f.genre": source})[1] == count > 0
    in_graph = server.column('SELECT ?piece { ?piece mk:genre/rdfs:label "Sacré" }')
    assert {PIECE + p for p in found(server, **{"f.genre": "=sacré"})[0]} == set(in_graph)


def test_paging_shows_every_piece_once(server, project):
    shown = [piece for page in ("x", 2, 99) for piece in found(server, page=page)[0]]
    assert sorted(shown) == list(project.collection().paths)


def test_a_resource_of_every_kind_dereferences(server):
    subjects = server.column("SELECT DISTINCT ?s { ?s ?p ?o }")
    kinds = {local(s).split("/")[2]: s for s in subjects if s.startswith(BASE)}
    values = server.column("SELECT ?s { ?s a mk:Value }")
    assert {"part", "value", "prediction", "link", "run"} <= kinds.keys()
    for iri in (*kinds.values(), *values, max(s for s in subjects if s.startswith(PIECE))):
        stored = set(rdflib.Graph().parse(data=server.query(f"DESCRIBE <{iri}>").text))
        for syntax in ("text/turtle", "application/ld+json"):
            response = server.http.get(local(iri), headers={"Accept": syntax})
            assert stored <= set(rdflib.Graph().parse(data=response.text, format=syntax))
        page = server.http.get(local(iri), headers={"Accept": "text/html"})
        assert (page.status_code, page.headers["vary"]) == (200, "Accept")
        assert iri in page.text


def test_a_genre_lists_its_pieces(server, piece):
    address = "/id/value/genre/r%26b%2Fblues"
    assert f"/piece/{piece('blues0.mid')}" in server.http.get(address).text
    graph = rdflib.Graph().parse(data=server.http.get(address + "?format=ttl").text)
    assert (rdflib.URIRef(PIECE + piece("blues0.mid")), rdflib.URIRef(MK + "genre"), None) in graph


@pytest.mark.parametrize("path", ["/piece/0", "/piece/0/file", "/id/", "/id/part/0/%ff", "/id/%3E"])
def test_what_is_not_there_is_a_404(server, path):
    for accept in ("text/html", "text/turtle"):
        assert server.http.get(path, headers={"Accept": accept}).status_code == 404


def test_a_download_is_the_file_under_its_own_name(server, piece, project):
    response = server.http.get(f"/piece/{piece(ODD_NAME)}/file")
    assert response.content == (Path(project.folder).parent / "midi" / ODD_NAME).read_bytes()
    assert response.headers["content-disposition"].endswith(
        "''Dvo%C5%99%C3%A1k%3B%20%22%3Cb%3E.mid"
    )


def test_a_catalogue_iri_is_a_link_only_if_it_is_a_web_address(server, piece):
    page = server.http.get(f"/piece/{piece('sure.mid')}").text
    assert "In works.ttl" in page
    assert "javascript:" not in page
    [link] = server.column("SELECT ?link { ?link mk:work <javascript:alert(1)> }")
    assert 'href="javascript' not in server.http.get(local(link)).text
    assert 'href="https://works.example/1"' in server.http.get(f"/piece/{piece('unsure.mid')}").text


def test_the_roll_is_coloured_by_role(server, piece, project):
    def colours(query=""):
        picture = server.http.get(f"/piece/{piece('waltz0.mid')}/roll.svg{query}").text
        return {
            path.get("stroke") for path in ElementTree.fromstring(picture).findall(".//{*}path")
        }

    parts = project.collection().analysis(ROLES)[piece("waltz0.mid")].parts
    assert colours() == {ROLE_COLOURS[part.role] for part in parts}
    assert colours("?part=1-0") == {ROLE_COLOURS[parts[0].role], ROLE_COLOURS[MUTED]}


@pytest.mark.parametrize("count", [0, 1, 1_000_000])
def test_a_roll_stays_small_however_many_notes_there_are(count):
    chance = np.random.default_rng(0)
    onsets, columns = (
        chance.random(count) * 1e5,
        dict.fromkeys(Notes.__dataclass_fields__, np.zeros(count, np.int32)),
    )
    pitches, channels = chance.integers(128, size=count), chance.integers(16, size=count)
    columns["is_drum"] = channels == 9
    notes = Notes(
        **columns | {"onset_s": onsets, "end_s": onsets + 1, "pitch": pitches, "channel": channels}
    )
    picture = draw(notes, ["melody"])
    assert len(picture) < 2_000_000
    assert bool(ElementTree.fromstring(picture).findall(".//{*}path")) == bool(count)


def test_the_map_keeps_clusters_together_beyond_its_sample():
    chance = np.random.default_rng(0)
    cluster = chance.integers(3, size=900)
    points = lay_out(np.eye(8)[cluster] + chance.normal(0, 0.05, (900, 8)), landmarks=90)
    centres = np.array([points[cluster == c].mean(axis=0) for c in range(3)])
    assert (np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1) == cluster).all()


@pytest.mark.parametrize("count", [1, 4, 9])
def test_the_map_places_few_or_identical_pieces(count):
    points = lay_out(np.ones((count, 8), np.float32))
    assert ((points >= 0) & (points <= 1)).all()


def test_pages_follow_a_project_from_empty_to_added(tmp_path):
    Workspace(tmp_path / "new.kg").create()
    (tmp_path / "one.mid").write_bytes(song())
    with serving(tmp_path / "new.kg", "--review") as server:
        client = server.http
        pages = ["/", "/map", "/query", "/review", "/sparql", "/sparql?query=ASK{}"]
        assert [client.get(page).status_code for page in pages] == [200] * len(pages)
        Project(tmp_path / "new.kg", workers=1).add(tmp_path / "one.mid")
        [address] = re.findall(r"/piece/\w+", client.get("/").text)
        assert "midikg embed" in client.get(address).text
        assert server.ask("?piece a midi:Piece")


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's /proc")
def test_the_server_itself_never_loads_numba(server, piece):
    for page in ("", "/why?field=genre", "/roll.svg"):
        assert server.http.get(f"/piece/{piece('odd0.mid')}{page}").status_code == 200
    libraries = " ".join(mapped.path for mapped in server.process.memory_maps())
    assert "pyoxigraph" in libraries
    assert "numba" not in libraries
