import re
from pathlib import Path

import numpy as np
import pytest
import rdflib
from mido import Message, MidiFile, MidiTrack

from midikg.midi.score import read
from midikg.ontology.namespaces import BASE, MK, PIECE
from midikg.project import Project
from midikg.server.listing import Listing
from midikg.server.pages.rendering import _share
from midikg.server.workers.layout import lay_out
from midikg.server.workers.score import music_of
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
    assert {"part", "value", "prediction", "link", "run", "versions"} <= kinds.keys()
    for iri in (*kinds.values(), *values, max(s for s in subjects if s.startswith(PIECE))):
        stored = set(rdflib.Graph().parse(data=server.query(f"DESCRIBE <{iri}>").text))
        for syntax in ("text/turtle", "application/ld+json"):
            response = server.http.get(local(iri), headers={"Accept": syntax})
            assert stored <= set(rdflib.Graph().parse(data=response.text, format=syntax))
        page = server.http.get(local(iri), headers={"Accept": "text/html"})
        assert (page.status_code, page.headers["vary"]) == (200, "Accept")
        assert iri in page.text


def test_every_kind_of_exported_iri_leads_somewhere(server, project, tmp_path):
    project.export(tmp_path / "all.nt", layers=[*project.layers(), "notes", "motifs", "chords"])
    found = re.findall(f"^<{BASE}([^/>]+)([^>]*)>", (tmp_path / "all.nt").read_text(), re.M)
    kinds = dict(found)
    assert {"motif", "group", "chord", "lyrics", "work"} <= kinds.keys()
    for kind, rest in kinds.items():
        assert server.http.get(f"/id/{kind}{rest}", follow_redirects=True).is_success, kind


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
    assert "In the catalogue works.ttl" in page
    assert 'href="javascript' not in page
    [link] = server.column("SELECT ?link { ?link mk:work <javascript:alert(1)> }")
    assert 'href="javascript' not in server.http.get(local(link)).text
    assert 'href="https://works.example/1"' in server.http.get(f"/piece/{piece('unsure.mid')}").text


def test_the_player_gets_the_pedal_and_the_volume():
    on, off = ({"channel": 0, "note": 60, "time": time} for time in (0, 480))
    track = [
        Message("control_change", control=7, value=50),
        Message("control_change", control=64, value=127),
        *(Message("note_on", velocity=127, **on), Message("note_off", **off)),
        Message("control_change", control=64, value=0, time=480),
        Message("control_change", control=7, value=127),
        *(Message("note_on", velocity=127, **on), Message("note_off", **off)),
    ]
    notes = music_of(read(MidiFile(tracks=[MidiTrack(track)])))["notes"]
    assert (notes["end"], notes["rings"]) == ([500, 1500], [1000, 1500])
    assert notes["gain"] == [155, 1000]


def test_a_piece_without_notes_has_nothing_to_play(server, piece):
    music = server.http.get(f"/piece/{piece('silent-waltz.mid')}/music").json()
    assert (music["seconds"], music["parts"]) == (0, [])


def test_a_share_is_nought_only_for_none():
    assert [_share(part, 4000) for part in (0, 11, 3999, 4000)] == ["0%", "<1%", "99%", "100%"]


def test_a_revised_listing_is_the_one_that_would_be_made_anew(copy):
    def tables(listing):
        names = ("cells", "counts", "doubted", "words", "works")
        queues = {field: {piece for _, piece in listing.queue(field)} for field in (None, "role")}
        held = ({key: it for key, it in getattr(listing, name).items() if it} for name in names)
        return *held, queues, [listing.shares(field) for field in listing.fields]

    listing = first = Listing(copy.collection(), {})
    before = tables(first)
    for arguments in (
        (["waltz1.mid", "waltz22.mid", "odd0.mid"], "genre", "Polka", "accepted"),
        ("unsure.mid", "", "https://works.example/1", "accepted"),
        ("chant22.mid", "genre", "Chant", "rejected"),
        ("odd1.mid", "genre", "POLKA", "accepted"),
        ("odd1.mid", "title", "Étude", "accepted"),
    ):
        copy.decide(*arguments)
        listing = listing.revised(copy.collection(), {})
        assert tables(listing) == tables(Listing(Project(copy.folder).collection(), {}))
    assert tables(first) == before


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
        pages = [
            "/",
            "/map",
            "/query",
            "/review",
            "/review/history",
            "/table.csv",
            "/sparql",
            "/sparql?query=ASK{}",
        ]
        assert [client.get(page).status_code for page in pages] == [200] * len(pages)
        Project(tmp_path / "new.kg", workers=1).add(tmp_path / "one.mid")
        [address] = re.findall(r"/piece/\w+", client.get("/").text)
        assert "midikg embed" in client.get(address).text
        assert server.ask("?piece a midi:Piece")
