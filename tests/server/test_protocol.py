import pyoxigraph as ox
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, POSTDIRECTLY, TURTLE, URLENCODED, XML, SPARQLWrapper

from midikg.ontology.namespaces import BASE, LAYER, MK, PIECE, VOID
from midikg.server.descriptions import SD
from tests.commands import midikg
from tests.server.serving import serving

PATHS = f"SELECT ?path {{ ?piece <{MK}path> ?path }} ORDER BY ?path"
GRAPH = f"CONSTRUCT WHERE {{ ?piece <{MK}path> ?path }}"


@pytest.fixture
def paths(project):
    return sorted(path for paths in project.collection().paths.values() for path in paths)


@pytest.mark.parametrize("form", [None, URLENCODED, POSTDIRECTLY])
def test_sparqlwrapper_queries_by_get_and_both_posts(server, paths, form):
    client = SPARQLWrapper(server.url + "/sparql", returnFormat=JSON)
    client.setQuery(PATHS)
    if form:
        client.setMethod(POST)
        client.setRequestMethod(form)
    assert [
        row["path"]["value"] for row in client.queryAndConvert()["results"]["bindings"]
    ] == paths


def test_sparqlwrapper_reads_xml_results_and_graphs(server, paths):
    client = SPARQLWrapper(server.url + "/sparql", returnFormat=XML)
    client.setQuery(PATHS)
    assert len(client.queryAndConvert().getElementsByTagName("result")) == len(paths)
    client.setQuery(GRAPH)
    assert len(client.queryAndConvert()) == len(paths)
    client.setReturnFormat(TURTLE)
    assert len(rdflib.Graph().parse(data=client.queryAndConvert(), format="ttl")) == len(paths)


def test_rdflib_uses_the_endpoint_as_a_store(server, paths):
    graph = rdflib.Graph(SPARQLStore(server.url + "/sparql"), rdflib.URIRef(LAYER + "core"))
    assert sorted(map(str, graph.objects(None, rdflib.URIRef(MK + "path")))) == paths
    assert not list(graph.objects(None, rdflib.URIRef(MK + "genre")))


def test_programs_get_the_standards_csv_and_spreadsheets_get_text(server):
    query = {"query": "SELECT ('=1+1' AS ?x) ('Fauré' AS ?y) (-2 AS ?z) {}"}

    plain = server.http.get("/sparql", params=query, headers={"Accept": "text/csv"})
    sheet = server.http.get("/sparql", params=query | {"format": "spreadsheet"})

    assert plain.content == "x,y,z\r\n=1+1,Fauré,-2\r\n".encode()
    assert sheet.content == "x,y,z\n'=1+1,Fauré,-2\n".encode("utf-8-sig")
    assert "results.csv" in sheet.headers["content-disposition"]


def test_another_oxigraph_federates_with_the_endpoint(server, paths):
    rows = ox.Store().query(f"SELECT ?path {{ SERVICE <{server.url}/sparql> {{ {PATHS} }} }}")
    assert sorted(row["path"].value for row in rows) == paths


@pytest.mark.parametrize(
    ("query", "accept", "expected"),
    [
        (PATHS, "*/*", "application/sparql-results+json"),
        (PATHS, "nonsense", "application/sparql-results+json"),
        (PATHS, "text/csv;q=0.4, application/sparql-results+xml", "application/sparql-results+xml"),
        (PATHS, "text/tab-separated-values", "text/tab-separated-values"),
        (PATHS, "text/*, text/tab-separated-values;q=0", "text/csv"),
        (GRAPH, "*/*", "text/turtle"),
        (GRAPH, "application/n-triples", "application/n-triples"),
        (GRAPH, "application/sparql-results+json, application/ld+json", "application/ld+json"),
        (GRAPH, "application/rdf+xml", "application/rdf+xml"),
    ],
)
def test_content_is_negotiated(server, paths, query, accept, expected):
    response = server.http.get("/sparql", params={"query": query}, headers={"Accept": accept})
    assert response.headers["content-type"].partition(";")[0] == expected
    if query == GRAPH:
        assert len(rdflib.Graph().parse(data=response.text, format=expected)) == len(paths)
    else:
        assert all(path in response.text for path in paths if path.isascii() and "'" not in path)


def test_dataset_parameters_beat_from(server, project):
    count = f"SELECT (COUNT(*) AS ?n) FROM <{LAYER}core> {{ ?s ?p ?o }}"
    layers = project.info().layers
    assert server.column(count) == [str(layers["core"])]
    both = {"default-graph-uri": [LAYER + "stated", LAYER + "linked"]}
    assert server.column(count, **both) == [str(layers["stated"] + layers["linked"])]
    named = {"named-graph-uri": LAYER + "linked"}
    assert server.column("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }", **named) == [
        LAYER + "linked"
    ]


@pytest.mark.parametrize("tail", ["", " # service"])
def test_a_syntax_error_gives_its_position(server, tail):
    response = server.query("SELECT * {\n  ?s ?p }" + tail)
    assert response.status_code == 400
    assert "at 2:" in response.text


def test_a_term_of_an_unloaded_layer_names_the_command(server):
    response = server.query("SELECT * { ?piece mk:hasMotif ?motif }")
    assert response.status_code == 400
    assert "midikg load" in response.text


@pytest.mark.parametrize(
    ("status", "request_parts"),
    [
        (400, {"data": {"other": "1"}}),
        (400, {"data": {"query": ["ASK {}", "ASK {}"]}}),
        (400, {"data": {"query": "ASK {}", "default-graph-uri": "no iri"}}),
        (400, {"data": {"query": "SELECT (<urn:unknown>(1) AS ?x) {}"}}),
        (
            400,
            {"content": b"ASK {} #\xff", "headers": {"Content-Type": "application/sparql-query"}},
        ),
        (406, {"data": {"query": "ASK {}"}, "headers": {"Accept": "text/turtle"}}),
        (413, {"data": {"query": "ASK {}" + " " * 2**20}}),
        (415, {"content": "ASK {}", "headers": {"Content-Type": "text/plain"}}),
    ],
)
def test_a_bad_request_is_told_why(server, status, request_parts):
    response = server.http.post("/sparql", **request_parts)
    assert response.status_code == status
    assert len(response.text.split()) > 2


def test_the_service_and_the_dataset_describe_themselves(server, project):
    endpoint, layers = rdflib.URIRef(server.url + "/sparql"), project.info().layers
    service = rdflib.Graph().parse(data=server.http.get("/sparql").text, format="ttl")
    assert (None, rdflib.URIRef(SD + "endpoint"), endpoint) in service
    names = set(map(str, service.objects(None, rdflib.URIRef(SD + "name"))))
    assert names == {LAYER + layer for layer in layers}
    void = rdflib.Graph().parse(data=server.http.get("/.well-known/void").text, format="ttl")
    dataset = void.value(None, rdflib.URIRef(VOID + "sparqlEndpoint"), endpoint)
    [total] = server.column("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")
    assert str(void.value(dataset, rdflib.URIRef(VOID + "triples"))) == total


def test_a_piece_its_work_and_its_composer_are_served_in_standard_terms(server, piece):
    def fetch(address):
        path = address.replace(BASE, "/id/").replace(PIECE, "/piece/")
        return rdflib.Graph().parse(data=server.http.get(path + "?format=ttl").text, format="ttl")

    address = rdflib.URIRef(PIECE + piece("sure.mid"))
    work = fetch(address).value(address, rdflib.SDO.encodesCreativeWork)
    composer = fetch(work).value(work, rdflib.SDO.composer)

    assert (composer, rdflib.RDF.type, rdflib.FOAF.Person) in fetch(composer)
    assert server.http.get(work.replace(BASE, "/id/") + "/nothing").status_code == 404


def test_the_server_takes_its_base_title_and_licence_from_the_project(copy):
    copy.dataset(title="Our <b> files", licence="CC0", base="https://music.example/kg/")

    with serving(copy.folder) as server:
        home = server.http.get("/").text
        void = rdflib.Graph().parse(data=server.http.get("/.well-known/void").text, format="ttl")

    dataset = rdflib.URIRef("https://music.example/kg/dataset")
    assert "<h1>Our &lt;b&gt; files</h1>" in home
    assert "publicdomain" in void.value(dataset, rdflib.DCTERMS.license)
    assert void.value(None, rdflib.DCAT.servesDataset, dataset)


def test_describe_returns_a_graph(server, piece):
    graph = rdflib.Graph().parse(data=server.query(f"DESCRIBE piece:{piece('sure.mid')}").text)
    assert set(map(str, graph.subjects())) == {PIECE + piece("sure.mid")}


def test_a_port_in_use_is_one_line(server, project):
    port = server.url.rpartition(":")[2]
    done = midikg("serve", project.folder, "--port", port, succeeds=False)
    [line] = done.stderr.splitlines()
    assert "--port" in line


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("SELCT * { ?s ?p ?o }", "1:1: “SELCT” is no keyword; did you mean SELECT?"),
        ("ASK { ?s ?p ?o ", "a } is missing at the end"),
        ("ASK { ?s mk:path ?a mk:genre ?b }", "1:21: a semicolon is missing"),
        ("SELECT ?a, ?b { ?a ?b ?c }", "1:10: this “,” is one too many"),
        ("ASK { ?s ?p “Bach” }", "straight quotation marks"),
        ("ASK { ?s ?p 'Bach }", "never closed"),
        ("ASK { ?s mkk:path ?o }", "did you mean mk:?"),
    ],
)
def test_a_syntax_error_names_its_cause(server, query, advice):
    assert advice in server.query(query).text


def test_the_command_line_names_the_nearest_term(project):
    done = midikg("query", project.folder, "SELECT * { ?p midi:keys ?k ; mk:title ?t }")
    assert "did you mean midi:key?" in done.stderr
    assert "did you mean dcterms:title?" in done.stderr
