import httpx
import pyoxigraph as ox
import pytest

from midikg.errors import ServiceError
from midikg.linking.catalogues.doremus import PREDICATES, read_doremus
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.remote import doremus, open_remote
from midikg.linking.catalogues.remote.cache import ResponseCache
from midikg.linking.catalogues.remote.crawl import crawl
from midikg.linking.catalogues.remote.sparql import Endpoint
from midikg.linking.jobs import match
from midikg.linking.records import Record
from midikg.ontology.namespaces import ECRM, EFRBROO, PREFIXES
from tests.servers import free_port, mock_service

COMPOSERS = ["Dvořák, Antonín (1841-1904)", "Fauré, Gabriel", "Haydn, Joseph"]
HEADER = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())


def catalogue_turtle():
    """Thirty sonatas, one with more titles than the row cap, and a movement with no composer."""
    people = [f'<urn:person:{n}> rdfs:label "{name}" .' for n, name in enumerate(COMPOSERS)]
    works = [
        f"""<urn:work:{n:02}> a efrbroo:F22_Self-Contained_Expression ;
            ecrm:P102_has_title "Sonata no. {n + 1}"@en, "Sonate n° {n + 1}"@fr ;
            mus:U10_has_order_number {n + 1} ;
            mus:U17_has_opus_statement [ mus:U42_has_opus_number "{n + 10}" ] ;
            mus:U13_has_casting [ mus:U23_has_casting_detail [ rdfs:label "piano" ] ] .
        <urn:event:{n}> efrbroo:R17_created <urn:work:{n:02}> ; ecrm:P9_consists_of [
            mus:U31_had_function <http://data.doremus.org/vocabulary/function/composer> ;
            ecrm:P14_carried_out_by <urn:person:{n % 3}> ] ."""
        for n in range(30)
    ]
    titles = [f'<urn:work:01> mus:U68_has_variant_title "Variant {n}" .' for n in range(25)]
    movement = """<urn:work:00> ecrm:P148_has_component <urn:work:00a> .
        <urn:work:00a> a efrbroo:F22_Self-Contained_Expression ; rdfs:label "Largo" ."""
    return "\n".join([HEADER, *people, *works, *titles, movement]).encode()


DUMP = read_doremus(ox.parse(catalogue_turtle(), ox.RdfFormat.TURTLE))


@pytest.fixture(scope="module")
def endpoint(virtuoso):
    virtuoso.load("http://data.doremus.org/example", catalogue_turtle())
    assert len(virtuoso.select("SELECT * { ?s ?p ?o } LIMIT 100")) == 20
    return virtuoso.query_url


@pytest.fixture(scope="module")
def uncapped(oxigraph):
    oxigraph.load("http://data.doremus.org/example", catalogue_turtle())
    return oxigraph.query_url


def relay(url, tamper=lambda number, response: response):
    """Stand in front of a real endpoint, and let a test change its answers."""
    numbers = iter(range(10_000))

    def answer(request):
        headers = {name: request.headers[name] for name in ("Accept", "Content-Type")}
        return tamper(next(numbers), client.post(url, content=request.body, headers=headers))

    client = httpx.Client()
    return mock_service(answer)


def cut(response, rows, status=200, headers=None):
    answer = response.json()
    del answer["results"]["bindings"][rows:]
    return httpx.Response(status, json=answer, headers=headers)


def test_a_capped_virtuoso_gives_the_records_of_the_dump(endpoint, tmp_path):
    assert len(DUMP) == 31
    assert open_remote(endpoint, cache_dir=tmp_path).records == DUMP


def test_virtuoso_loses_nothing_when_asked_about_one_resource(endpoint, tmp_path):
    client = Endpoint(endpoint, ResponseCache(endpoint, tmp_path))
    backwards = [[EFRBROO + "R17_created", ECRM + "P148_has_component"], [], [], []]
    assert read_doremus(crawl(client, ["urn:work:02"], PREDICATES, backwards)) == [DUMP[3]]


def test_a_large_endpoint_is_asked_for_the_wanted_composers_only(endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(doremus, "MAX_EXPRESSIONS_FETCHED_WHOLE", 10)
    wanted = [Record("urn:piece", ("Dvorak/sonata 4.mid",))]
    records = open_remote(endpoint, wanted=wanted, cache_dir=tmp_path).records
    assert records == [it for it in DUMP if COMPOSERS[0] in it.composers or it.parent]
    assert len(records) == 11


def test_a_table_is_matched_against_an_endpoint(uncapped, tmp_path):
    (tmp_path / "mine.csv").write_text("title,composer\nPiano Sonata No. 5 op. 14,Gabriel Faure\n")
    result = match(tmp_path / "mine.csv", uncapped, cache=tmp_path)
    assert [link.target for link in result.links] == ["urn:work:04"]


def test_a_field_mapping_reads_an_endpoint_of_any_model(endpoint, tmp_path):
    composer = "^efrbroo:R17_created/ecrm:P9_consists_of/ecrm:P14_carried_out_by/rdfs:label"
    fields = {"title": "ecrm:P102_has_title", "composer": composer}
    kind = "efrbroo:F22_Self-Contained_Expression"
    mapping = FieldMapping.from_dict({"class": kind, "fields": fields})
    records = open_remote(endpoint, cache_dir=tmp_path, mapping=mapping).records
    assert [(it.id, it.composers) for it in records] == [(it.id, it.composers) for it in DUMP]


def test_a_cap_that_no_header_reveals_is_noticed(uncapped, tmp_path):
    with relay(uncapped, lambda _, response: cut(response, 40)) as (url, _):
        assert open_remote(url, cache_dir=tmp_path).records == DUMP


@pytest.mark.parametrize(
    ("status", "headers", "cause"),
    [(200, {"X-SQL-State": "S1TAT"}, "out of time"), (206, {}, "out of time"), (200, {}, "count")],
)
def test_a_partial_answer_is_neither_used_nor_cached(uncapped, tmp_path, status, headers, cause):
    failing = True

    def tamper(number, response):
        is_cut = failing and "o" in response.json()["head"]["vars"]
        return cut(response, 1 if headers else 0, status, headers) if is_cut else response

    with relay(uncapped, tamper) as (url, _):
        with pytest.raises(ServiceError, match=cause):
            open_remote(url, cache_dir=tmp_path)
        failing = False
        assert open_remote(url, cache_dir=tmp_path).records == DUMP


def test_an_interrupted_job_resumes_from_the_cache(uncapped, tmp_path, pauses):
    def tamper(number, response):
        return httpx.Response(503) if 5 <= number < 11 else response

    with relay(uncapped, tamper) as (url, requests):
        with pytest.raises(ServiceError, match="HTTP 503"):
            open_remote(url, cache_dir=tmp_path)
        assert pauses == [1, 2, 4, 8, 16]
        assert open_remote(url, cache_dir=tmp_path).records == DUMP
        assert not {it.body for it in requests[:5]} & {it.body for it in requests[11:]}
        requests.clear()
        assert open_remote(url, cache_dir=tmp_path).records == DUMP
        assert not requests


def test_what_is_no_endpoint_gives_a_clear_error(tmp_path):
    with (
        mock_service(lambda _: httpx.Response(200, html="<p>Welcome</p>")) as (url, _),
        pytest.raises(ServiceError, match="did not answer with SPARQL results"),
    ):
        open_remote(url, cache_dir=tmp_path)
    with pytest.raises(ServiceError, match="does not answer"):
        open_remote(f"http://127.0.0.1:{free_port()}/sparql", cache_dir=tmp_path)
