"""Real triple stores and small mock services on loopback, as context managers."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

VIRTUOSO_LOGIN = ("dba", "dba")
_VIRTUOSO_INI = """\
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = 10000
MaxSortedTopRows = {sorted_cap}
CaseMode = 2
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = {row_cap}
"""


@dataclass(frozen=True)
class TripleStore:
    query_url: str
    graph_store_url: str
    login: tuple[str, str] | None = None

    def _auth(self):
        return httpx.DigestAuth(*self.login) if self.login else None

    def load(self, graph, turtle):
        httpx.put(
            self.graph_store_url,
            params={"graph": graph},
            content=turtle,
            headers={"Content-Type": "text/turtle"},
            auth=self._auth(),
            timeout=120,
        ).raise_for_status()

    def drop(self, graph):
        response = httpx.delete(self.graph_store_url, params={"graph": graph}, auth=self._auth())
        response.raise_for_status()

    def select(self, query):
        response = httpx.post(
            self.query_url,
            data={"query": query},
            headers={"Accept": "application/sparql-results+json"},
            timeout=120,
        )
        rows = response.raise_for_status().json()["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in rows]

    def count(self, graph):
        (row,) = self.select(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}")
        return int(row["n"])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def _running(program, arguments, folder, store):
    found = shutil.which(program, path=Path(sys.executable).parent) or shutil.which(program)
    if not found:
        pytest.skip(f"{program} is not installed")
    log = folder / "server.out"
    with log.open("wb") as output:
        process = subprocess.Popen([found, *arguments], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while True:
            try:
                store.count("urn:ready")
                break
            except httpx.HTTPError:
                if process.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"{program} did not start:\n{log.read_text()}")
                time.sleep(0.3)
        yield store
    finally:
        process.kill()
        process.wait()


def oxigraph_server(folder):
    """An empty, in-memory Oxigraph server (the `oxigraph` package on PyPI)."""
    address = f"127.0.0.1:{free_port()}"
    store = TripleStore(f"http://{address}/query", f"http://{address}/store")
    return _running(
        "oxigraph", ["serve", "--bind", address, "--union-default-graph"], folder, store
    )


def virtuoso_server(folder, *, row_cap=10_000):
    """An empty Virtuoso (Debian's virtuoso-opensource-7-bin) that cuts answers at `row_cap`.

    It also refuses to sort past five times that.
    """
    port = free_port()
    settings = _VIRTUOSO_INI.format(
        sql_port=free_port(), http_port=port, row_cap=row_cap, sorted_cap=5 * row_cap
    )
    (folder / "virtuoso.ini").write_text(settings)
    base = f"http://127.0.0.1:{port}"
    store = TripleStore(f"{base}/sparql", f"{base}/sparql-graph-crud-auth", VIRTUOSO_LOGIN)
    return _running("virtuoso-t", ["+foreground", "+configfile", "virtuoso.ini"], folder, store)


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: httpx.Headers
    body: bytes


@contextmanager
def mock_service(answer):
    """Serve `answer(Request) -> httpx.Response`. Yield the base URL and the requests so far."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(
                Request(self.command, self.path, httpx.Headers(self.headers.items()), body)
            )
            response = answer(requests[-1])
            self.send_response(response.status_code)
            for name, value in response.headers.items():
                if name not in ("content-length", "content-encoding", "transfer-encoding"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(response.content)))
            self.end_headers()
            self.wfile.write(response.content)

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
