import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from midikg.server.workers import sandbox
from tests.commands import command
from tests.server.serving import RUNAWAY, serving, wait_until


@pytest.fixture
def bait():
    """A port of our own, which nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert not select.select([listener], [], [], 0)[0]


@pytest.fixture(scope="module")
def strict(project):
    with serving(project.folder, "--timeout", "1", "--allow-origin", "https://a.example") as server:
        yield server


def busy(process):
    """Return the processes that have worked for longer than starting takes."""
    return [p for p in process.children() if p.cpu_times().user > 0.5]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK{sErViCe<URL>{?s?p?o}}",
        "ASK { SERVICESILENT<URL>{} }",
        "ASK { SERVICE # a comment\n <URL> {} }",
        "PREFIX : <URL> ASK { SERVICE:x{} }",
        "PREFIX : <URL> ASK { ?s ?p 1SERVICE:x{} }",
        "PREFIX : <URL> ASK { ?s ?p ?o.SERVICE:x{} }",
        "PREFIX : <URL> ASK { FILTER(1<2)SERVICE:x#>\n{} }",
        "PREFIX : <URL> ASK { FILTER('a'<'>')SERVICE:x{}FILTER('a'<'b') }",
        "PREFIX : <URL> ASK { BIND(:a\\#b AS ?x) SERVICE:x{} }",
        "ASK { VALUES ?at { <URL> } FILTER EXISTS { SERVICE ?at {} } }",
        "LOAD <URL>",
        "PREFIX : <URL> # a comment\nlOaD:x",
        "INSERT DATA { <a:b> <a:b> <a:b> }",
        "DROP ALL",
    ],
)
def test_service_and_updates_are_refused(server, bait, query):
    assert server.query(query.replace("URL", bait)).status_code == 403


@pytest.mark.parametrize(
    "query",
    [r"ASK { \u0053ERVICE <URL> {} }", r"ASK { S\U00000045RVICE <URL> {} }", r"\u004COAD <URL>"],
)
def test_escapes_spell_no_keyword(server, bait, query):
    assert server.query(query.replace("URL", bait)).status_code == 400


def test_updates_are_refused_in_every_form_of_the_protocol(server):
    direct = {"content": "CLEAR ALL", "headers": {"Content-Type": "application/sparql-update"}}
    assert server.http.post("/sparql", **direct).status_code == 403
    assert server.http.post("/sparql", data={"update": "CLEAR ALL"}).status_code == 403
    assert server.http.get("/sparql", params={"update": "CLEAR ALL"}).status_code == 403
    assert server.http.put("/sparql").status_code == 405
    assert server.ask("?piece a midi:Piece")


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("SELECT ?service { BIND('SERVICE <a:b> {}' AS ?service) }", "SERVICE <a:b> {}"),
        ("SELECT ?x { BIND(<urn:service> AS ?x) } # SERVICE <a:b> {}", "urn:service"),
        ("PREFIX service: <urn:> SELECT ?x { BIND(service:load AS ?x) }", "urn:load"),
        ("SELECT (1 AS ?Service) { BIND('''\nservice''' AS ?service) }", "1"),
    ],
)
def test_the_word_service_is_free_to_use(server, query, answer):
    assert server.column(query) == [answer]


@pytest.mark.skipif(not sandbox.is_available(), reason="needs Linux's seccomp")
def test_a_worker_could_not_reach_the_network_anyway(bait):
    program = (
        "import pyoxigraph, midikg.server.workers.sandbox as s; s.forbid_sockets(); "
        f"pyoxigraph.Store().query('ASK {{ SERVICE <{bait}> {{}} }}')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert b"Permission denied" in done.stderr


def test_a_runaway_is_killed_while_others_are_answered(strict):
    with ThreadPoolExecutor() as threads:
        runaway = threads.submit(strict.query, RUNAWAY)
        wait_until(strict.process.children)
        [worker] = strict.process.children()
        assert strict.ask("?piece a midi:Piece")
        assert runaway.result().status_code == 503
    assert "time limit of 1 s" in runaway.result().text
    assert not worker.is_running()
    assert strict.ask("?piece a midi:Piece")


def test_memory_is_limited_and_a_result_is_whole_or_an_error(project):
    with serving(project.folder, "--memory", "100") as server:
        hungry = server.query("SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?i")
        assert (hungry.status_code, "memory limit of 100 MB" in hungry.text) == (503, True)
        long = server.query(f"SELECT ?x {{ ?a ?b ?c . ?d ?e ?f BIND('{'x' * 9999}' AS ?x) }}")
        assert (long.status_code, "over 25 MB" in long.text) == (503, True)
        assert len(server.column("SELECT ?s { ?s ?p ?o }")) == sum(project.info().layers.values())


def test_a_query_that_overflows_the_stack_costs_only_its_worker(server):
    assert server.query("ASK " + "{" * 100_000 + "}" * 100_000).is_error
    assert server.ask("?piece a midi:Piece")


def test_a_query_stops_when_its_client_leaves_and_at_ctrl_c(project):
    with serving(project.folder, "--timeout", "600") as server, ThreadPoolExecutor() as threads:
        assert server.ask("")
        with pytest.raises(httpx.ReadTimeout):
            server.http.get("/sparql", params={"query": RUNAWAY}, timeout=0.5)
        wait_until(lambda: not server.process.children())
        runaway = threads.submit(server.query, RUNAWAY)
        wait_until(lambda: busy(server.process))
        [worker] = busy(server.process)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
        assert runaway.result().status_code == 503
        assert not worker.is_running()


def test_ctrl_c_stops_the_query_command(project):
    with psutil.Popen(command("query", project.folder, RUNAWAY)) as process:
        try:
            wait_until(lambda: process.cpu_times().user > 0.8)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            if process.poll() is None:
                process.kill()


def test_only_named_web_sites_may_read_the_endpoint(server, strict):
    def allowed(served, origin):
        response = served.http.get("/sparql", headers={"Origin": origin})
        return response.headers.get("access-control-allow-origin")

    assert allowed(strict, "https://a.example") == "https://a.example"
    assert allowed(strict, "https://b.example") is None
    assert allowed(server, "https://a.example") is None


def test_by_default_it_is_local_and_has_no_write_routes(server):
    listening = [c.laddr.ip for c in server.process.net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    for path in ("/review", "/review/decide", "/review/undo"):
        assert server.http.post(path).status_code == 404
    for path in ("/", "/sparql"):
        assert server.http.get(path, headers={"Host": "rebound.example"}).status_code == 403
