import httpx
import pyoxigraph as ox
import pytest

from midikg.errors import ServiceError
from midikg.linking.catalogues.doremus import read_doremus
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.catalogues.remote import doremus
from midikg.linking.catalogues.remote.sparql import Endpoint
from midikg.linking.jobs import match
from midikg.linking.records import Record
from midikg.model.people import Musician
from midikg.ontology.namespaces import PREFIXES
from tests.servers import free_port, mock_service

COMPOSERS = ["Dvořák, Antonín (1841-1904)", "Fauré, Gabriel", "Haydn, Joseph"]
HEADER = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())


def catalogue_turtle():
    """Thirty sonatas, one with more titles than the row cap, and movements with no composer."""
    people = [
        f'<urn:person:{n}> rdfs:label "{name}" ; owl:sameAs <urn:other:{n}> .'
        for n, name in enumerate(COMPOSERS)
    ]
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
        <urn:work:00a> a efrbroo:F22_Self-Contained_Expression ; rdfs:label "Largo" .
        <urn:work:00> efrbroo:R5_has_component <urn:work:00b> .
        <urn:work:00b> a efrbroo:F22_Self-Contained_Expression ; rdfs:label "Presto" .
        <urn:f14:00> efrbroo:R9_is_realised_in <urn:work:00> ; ecrm:P148_has_component <urn:f14:c> .
        <urn:f14:c> efrbroo:R9_is_realised_in <urn:work:00c> .
        <urn:work:00c> a efrbroo:F22_Self-Contained_Expression ; rdfs:label "Finale" ."""
    return "\n".join([HEADER, *people, *works, *titles, movement]).encode()


DUMP = read_doremus(ox.parse(catalogue_turtle(), ox.RdfFormat.TURTLE)).records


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
    assert len(DUMP) == 33
    assert [it.parent for it in DUMP[:5]] == ["", *["urn:work:00"] * 3, ""]
    assert open_catalogue(endpoint, cache_dir=tmp_path).records == DUMP


def test_virtuoso_loses_nothing_when_asked_about_one_resource(endpoint, tmp_path):
    found = doremus.fetch_expressions(Endpoint(endpoint, tmp_path), {"urn:work:02"})
    assert found.records == [DUMP[5]]
    assert found.people == [Musician(("urn:person:2", "urn:other:2"), (COMPOSERS[2],))]


def test_a_large_endpoint_is_asked_for_the_wanted_composers_only(endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(doremus, "MAX_EXPRESSIONS_FETCHED_WHOLE", 10)
    wanted = [Record("urn:piece", ("Dvorak/sonata 4.mid",))]
    records = open_catalogue(endpoint, wanted=wanted, cache_dir=tmp_path).records
    assert records == [it for it in DUMP if COMPOSERS[0] in it.composers or it.parent]
    assert len(records) == 13


def test_a_table_is_matched_against_an_endpoint(uncapped, tmp_path):
    (tmp_path / "mine.csv").write_text("title,composer\nPiano Sonata No. 5 op. 14,Gabriel Faure\n")
    result = match(tmp_path / "mine.csv", uncapped, cache=tmp_path)
    assert [link.target for link in result.links] == ["urn:work:04"]


def test_a_field_mapping_reads_an_endpoint_of_any_model(endpoint, tmp_path):
    composer = "^efrbroo:R17_created/ecrm:P9_consists_of/ecrm:P14_carried_out_by/rdfs:label"
    fields = {"title": "ecrm:P102_has_title", "composer": composer}
    kind = "efrbroo:F22_Self-Contained_Expression"
    mapping = FieldMapping.from_dict({"class": kind, "fields": fields})
    records = open_catalogue(endpoint, cache_dir=tmp_path, mapping=mapping).records
    assert [(it.id, it.composers) for it in records] == [(it.id, it.composers) for it in DUMP]


def test_a_cap_that_no_header_reveals_is_noticed(uncapped, tmp_path):
    with relay(uncapped, lambda _, response: cut(response, 40)) as (url, _):
        assert open_catalogue(url, cache_dir=tmp_path).records == DUMP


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
            open_catalogue(url, cache_dir=tmp_path)
        failing = False
        assert open_catalogue(url, cache_dir=tmp_path).records == DUMP


def test_an_interrupted_job_resumes_from_the_cache(uncapped, tmp_path, pauses):
    def tamper(number, response):
        return httpx.Response(503) if 5 <= number < 11 else response

    with relay(uncapped, tamper) as (url, requests):
        with pytest.raises(ServiceError, match="HTTP 503"):
            open_catalogue(url, cache_dir=tmp_path)
        assert pauses == [1, 2, 4, 8, 16]
        assert open_catalogue(url, cache_dir=tmp_path).records == DUMP
        assert not {it.body for it in requests[:5]} & {it.body for it in requests[11:]}
        requests.clear()
        assert open_catalogue(url, cache_dir=tmp_path).records == DUMP
        assert not requests


def test_an_endpoint_of_an_unknown_model_is_not_taken_for_doremus(tmp_path):
    nothing = {"results": {"bindings": [{"total": {"value": "0"}}]}}
    with (
        mock_service(lambda _: httpx.Response(200, json=nothing)) as (url, _),
        pytest.raises(ServiceError, match=r"what kind of catalogue.*field mapping") as error,
    ):
        open_catalogue(f"{url}/sparql?key=secret", cache_dir=tmp_path)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("answer", [httpx.Response(405), httpx.Response(200, json={"works": []})])
def test_a_file_on_the_web_is_refused_with_the_remedy(tmp_path, answer):
    with mock_service(lambda _: answer) as (url, _), pytest.raises(ServiceError, match="download"):
        open_catalogue(f"{url}/works.json", cache_dir=tmp_path)


def test_what_is_no_endpoint_gives_a_clear_error(tmp_path):
    with (
        mock_service(lambda _: httpx.Response(200, html="<p>Welcome</p>")) as (url, _),
        pytest.raises(ServiceError, match="did not answer with SPARQL results"),
    ):
        open_catalogue(url, cache_dir=tmp_path)
    with pytest.raises(ServiceError, match="does not answer"):
        open_catalogue(f"http://127.0.0.1:{free_port()}/sparql", cache_dir=tmp_path)
