import base64
import logging
from uuid import uuid4

import httpx
import pytest

from midikg.errors import InputError, ServiceError
from midikg.kg.graph_store import PASSWORD_VARIABLE, TOKEN_VARIABLE, USER_VARIABLE, GraphStore
from midikg.kg.publish import publish
from midikg.ontology.terms import line, literal
from tests.servers import free_port, mock_service

SECRET = "s3cret-word"


def triples(count, text="note"):
    lines = [line(f"<urn:s:{n}>", "<urn:p>", literal(text)).encode() for n in range(count)]
    return lambda: (b"".join(lines[start : start + 7]) for start in range(0, count, 7))


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    for name in (USER_VARIABLE, PASSWORD_VARIABLE, TOKEN_VARIABLE):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def graph():
    return f"https://example.org/layer/{uuid4()}"


@pytest.fixture
def send(store, graph, tmp_path, monkeypatch):
    for name, value in zip((USER_VARIABLE, PASSWORD_VARIABLE), store.login or (), strict=False):
        monkeypatch.setenv(name, value)

    def run(content, **options):
        graphs = {graph: content}
        return publish(
            store.graph_store_url, graphs, state_dir=tmp_path, chunk_bytes=400, **options
        )[0]

    return run


def texts(store, graph):
    query = f"SELECT DISTINCT ?o {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}"
    return [row["o"] for row in store.select(query)]


def test_a_graph_arrives_whole_and_repeating_sends_nothing(store, graph, send):
    text = 'Dvořák 日本 🎹 "quoted" \\ and\na new line'
    assert send(triples(60, text)).triples_sent == 60
    again = send(triples(60, text))
    assert (again.triples, again.triples_sent) == (60, 0)
    assert send(triples(60, text), force=True).triples_sent == 60
    assert (store.count(graph), texts(store, graph)) == (60, [text])


def test_a_changed_graph_replaces_the_old_one(store, graph, send):
    for count, text in [(60, "old"), (30, "old"), (45, "new"), (0, "")]:
        send(triples(count, text))
        assert (store.count(graph), texts(store, graph)) == (count, [text] if count else [])


def test_a_graph_that_the_store_lost_is_sent_again(store, graph, send):
    send(triples(30))
    store.drop(graph)
    send(triples(30))
    assert store.count(graph) == 30


@pytest.mark.parametrize("arrives", [False, True])
@pytest.mark.parametrize("then", ["same", "changed"])
def test_an_interrupted_upload_resumes(store, graph, send, monkeypatch, arrives, then):
    add = GraphStore.add

    def interrupted(self, graph, chunk):
        is_last = b"<urn:s:40>" in chunk
        if arrives or not is_last:
            add(self, graph, chunk)
        if is_last:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(GraphStore, "add", interrupted)
        send(triples(60))
    count = 60 if then == "same" else 39
    sent = send(triples(count)).triples_sent
    assert store.count(graph) == count
    assert sent < 35 if then == "same" else sent == count


def test_a_wrong_password_is_named_but_not_shown(virtuoso, graph, tmp_path, monkeypatch):
    monkeypatch.setenv(USER_VARIABLE, "dba")
    monkeypatch.setenv(PASSWORD_VARIABLE, SECRET)
    with pytest.raises(ServiceError, match=PASSWORD_VARIABLE) as caught:
        publish(virtuoso.graph_store_url, {graph: triples(3)}, state_dir=tmp_path)
    assert SECRET not in str(caught.value)


def test_a_query_address_is_not_taken_for_a_graph_store(store, graph, tmp_path):
    with pytest.raises(ServiceError, match="give its Graph Store address"):
        publish(store.query_url, {graph: triples(3)}, state_dir=tmp_path)


@pytest.mark.parametrize("scheme", ["Basic", "Bearer"])
def test_credentials_reach_the_store_and_nothing_else(graph, tmp_path, monkeypatch, caplog, scheme):
    basic = base64.b64encode(f"ann:{SECRET}".encode()).decode()
    monkeypatch.setenv(USER_VARIABLE, "ann")
    monkeypatch.setenv(PASSWORD_VARIABLE if scheme == "Basic" else TOKEN_VARIABLE, SECRET)
    caplog.set_level(logging.DEBUG)
    expected = f"{scheme} {basic if scheme == 'Basic' else SECRET}"

    def answer(request):
        if request.headers.get("Authorization") != expected:
            return httpx.Response(401, headers={"WWW-Authenticate": scheme})
        if request.method == "POST":
            return httpx.Response(500, text=f"disk full, {expected}")
        return httpx.Response(204)

    with mock_service(answer) as (url, _), pytest.raises(ServiceError, match="disk full") as caught:
        publish(url, {graph: triples(30)}, state_dir=tmp_path, chunk_bytes=400)
    (state,) = tmp_path.iterdir()
    shown = f"{caught.value} {caplog.text} {state.read_text()}"
    assert SECRET not in shown
    assert basic not in shown


def test_a_busy_store_is_waited_for_and_chunks_keep_their_size(graph, tmp_path, pauses):
    answers = iter([httpx.Response(404), httpx.Response(503, headers={"Retry-After": "7"})])
    with mock_service(lambda _: next(answers, httpx.Response(204))) as (url, requests):
        publish(url, {graph: triples(30)}, state_dir=tmp_path, chunk_bytes=400)
    assert pauses == [7]
    assert [it.method for it in requests] == ["GET", "PUT", "PUT", "POST", "POST"]
    assert b"".join(it.body for it in requests[2:]) == b"".join(triples(30)())
    assert max(len(it.body) for it in requests) <= 400


def test_a_bad_address_gives_a_clear_error(graph, tmp_path):
    address = f"127.0.0.1:{free_port()}/store"
    with pytest.raises(InputError, match="password") as caught:
        publish(f"http://ann:{SECRET}@{address}", {graph: triples(1)}, state_dir=tmp_path)
    assert SECRET not in str(caught.value)
    with pytest.raises(ServiceError, match="does not answer"):
        publish(f"http://{address}", {graph: triples(1)}, state_dir=tmp_path)
