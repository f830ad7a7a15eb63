"""`midikg serve` on any project: pages, decisions, queries beside rdflib, and twenty clients."""

import argparse
import gc
import html
import multiprocessing
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import httpx
import psutil
import rdflib

from benchmarks.build import build_command
from benchmarks.harness import MIDIKG, Row, corpora, run, speed_table
from midikg.io.names import PROJECT_FILE
from midikg.mappings.iris import part_iri, value_iri
from midikg.mappings.versions import group_iri
from midikg.model.claims import Claim
from midikg.model.fields import PERSON_FIELDS, TEXT_FIELDS
from midikg.ontology.namespaces import BASE
from midikg.project import Project
from midikg.server.pages.editor import EXAMPLES

CLIENTS = 20
TIME_LIMIT_S = 10
RDFLIB_CAP_S = 10
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f }"


def measure(
    data: Path | None,
    project: Path | None = None,
    *,
    requests: int = 30,
    load_s: float = 60,
    queries: bool = True,
) -> list[Row]:
    """`project` is any built project, and is left as it is. Without one, `lakh` is built first."""
    with tempfile.TemporaryDirectory(dir=project and project.parent) as scratch:
        copy = Path(scratch) / "served.kg"
        if project:
            # A project's files never change, so the copy may share them.
            shutil.copytree(project / "data", copy / "data", copy_function=os.link)
            shutil.copy(project / PROJECT_FILE, copy)
        else:
            lakh = (data or corpora()) / "lakh"
            run(*build_command(copy, lakh, lakh / "labels.csv"))
        pages, started = _pages(Project(copy), requests), time.perf_counter()
        with _serving(copy) as client:
            rows = [
                Row("Start", f"{time.perf_counter() - started:.1f} s, {client.cpu_s():.1f} CPU s")
            ]
            rows += [_page_row(client, kind, addresses) for kind, addresses in pages.items()]
            rows += _map_rows(client, requests)
            if queries:
                rows += _query_rows(client, Project(copy).to_rdflib(), requests)
            addresses = [address for kind in pages.values() for address in kind]
            addresses += [_address(example.in_full()) for example in EXAMPLES] * (requests // 3)
            rows += [_load_row(client, addresses, load_s)] if load_s else []
            return [*rows, *_desk_rows(client, requests)]


class _Client(httpx.Client):
    server: psutil.Process

    def cpu_s(self) -> float:
        """The time that the server's own process has worked, which a busy machine leaves alone."""
        return float(sum(self.server.cpu_times()[:2]))

    def timed(self, address: str, form: dict[str, str] | None = None) -> tuple[float, float, str]:
        """Return a request's milliseconds, those of the server's CPU, and the answer."""
        before = self.cpu_s()
        response = self.request("POST" if form else "GET", address, data=form)
        if response.is_error:
            raise RuntimeError(f"{address}: {response.text}")
        return (
            response.elapsed.total_seconds() * 1000,
            (self.cpu_s() - before) * 1000,
            response.text,
        )


@contextmanager
def _serving(project: Path) -> Iterator[_Client]:
    options = ("--port", "0", "--review", "--timeout", str(TIME_LIMIT_S))
    with psutil.Popen([MIDIKG, "serve", project, *options], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().split()[-1].decode()
            with _Client(base_url=address, timeout=600, trust_env=False) as client:
                client.server = server
                yield client
        finally:
            server.terminate()


def _pages(project: Project, requests: int) -> dict[str, list[str]]:
    """Return addresses by kind of page, about pieces and values drawn at random."""
    collection, chance = project.collection(analysed=True), random.Random(0)
    pieces = chance.choices([p for p, it in collection.pieces.items() if it.parts], k=requests)
    parts = [(piece, collection.pieces[piece].parts[0]) for piece in pieces]
    asserted, models = collection.facts.asserted, collection.manifest.models

    def drawn(items: Iterable[Any]) -> list[Any]:
        return chance.choices(listed, k=requests) if (listed := list(items)) else []

    def values(fields: Iterable[str]) -> list[Claim]:
        return drawn(cell[0] for field in fields for cell in asserted.get(field, {}).values())

    def local(iri: str) -> str:
        return iri.replace(BASE, "/id/")

    shared = values(asserted.keys() - TEXT_FIELDS)
    words = [Path(collection.paths[piece][0]).stem for piece in pieces]
    pages = {
        "Home": ["/"] * requests,
        "Search": ["/?" + urlencode({"q": " ".join(it.split()[:2])}) for it in words],
        "Search with a filter": [
            "/?" + urlencode({"q": word[:2], f"f.{it.field}": f"={it.value}"})
            for word, it in zip(words, shared, strict=False)
        ],
        "Piece": [f"/piece/{piece}" for piece in pieces],
        "Piece as Turtle": [f"/piece/{piece}?format=ttl" for piece in pieces],
        "Notes to play": [f"/piece/{piece}/music" for piece in pieces],
        "Reasons for a prediction": [
            f"/piece/{piece}/why?" + urlencode({"field": field})
            for piece, field in zip(
                pieces, drawn(f for f in models if models[f].file), strict=False
            )
        ],
        "Part": [local(part_iri(piece, f"{part.track}-{part.channel}")) for piece, part in parts],
        "Value": [local(value_iri(it.field, it.value)) for it in shared],
        "Person": [local(value_iri(it.field, it.value)) for it in values(PERSON_FIELDS)],
        "Version group": [local(group_iri(group)) for group in drawn(collection.versions.groups)],
    }
    return {kind: addresses for kind, addresses in pages.items() if addresses}


def _map_rows(client: _Client, requests: int) -> Iterator[Row]:
    if not (fields := re.findall(r'<option value="(\w+)"', client.get("/map").text)):
        return
    yield _page_row(client, "Points of the map", ["/map/points"] * requests)
    while not (points := client.get("/map/points").json())["final"]:
        time.sleep(1)
    address = f"/map/colours?stamp={points['stamp']}&field={fields[0]}"
    yield _page_row(client, "Colours of the map", [address] * requests)


def _desk_rows(client: _Client, requests: int) -> Iterator[Row]:
    """Accept the first answer of one piece after another, and then ask for the triples."""
    pages, saves = [], []
    for _ in range(requests):
        *times, page = client.timed("/review")
        if not (form := re.search(r'suggested" tabindex.*?<form(.*?)</form>', page, re.DOTALL)):
            return
        fields = re.findall(r'name="(\w+)" value="(.*?)"', form[1])
        given = {name: html.unescape(value) for name, value in fields} | {"verdict": "accepted"}
        pages.append(times)
        saves.append(client.timed("/review/decide", given)[:2])
    yield _times_row("Page: Review desk", pages)
    yield _times_row("Saving a decision", saves)
    wall, cpu, _ = client.timed(_address("ASK {}"))
    yield Row("The first query after decisions", f"{wall / 1000:.1f} s, {cpu / 1000:.1f} CPU s")


def _address(query: str) -> str:
    return "/sparql?" + urlencode({"query": query})


def _milliseconds(client: httpx.Client, addresses: Sequence[str]) -> list[float]:
    responses = (client.get(address).raise_for_status() for address in addresses)
    return [response.elapsed.total_seconds() * 1000 for response in responses]


def _p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def _page_row(client: _Client, kind: str, addresses: Sequence[str]) -> Row:
    return _times_row(f"Page: {kind}", [client.timed(address)[:2] for address in addresses])


def _times_row(work: str, times: Sequence[Sequence[float]]) -> Row:
    wall, cpu = zip(*times, strict=True)
    ours = f"p95 {_p95(wall[1:]):.0f} ms (the first: {wall[0]:,.0f} ms)"
    return Row(work, ours, result=f"CPU: p95 {_p95(cpu[1:]):.0f} ms (the first: {cpu[0]:,.0f} ms)")


def _query_rows(client: httpx.Client, graph: rdflib.Graph, requests: int) -> Iterator[Row]:
    """Ours is the whole HTTP request. rdflib's graph is already in its own process's memory."""
    # Otherwise rdflib would pay for collections that walk its whole graph.
    gc.freeze()
    ratios = []
    for example in EXAMPLES:
        address = _address(example.in_full())
        found = len(client.get(address).json()["results"]["bindings"])
        times = _milliseconds(client, [address] * requests)
        answer = _in_rdflib(graph, example.in_full())
        if answer and answer[1] != found:
            raise RuntimeError(f"{example.title}: {found} rows, but {answer[1]} in rdflib")
        ours, theirs = statistics.median(times), answer[0] if answer else RDFLIB_CAP_S * 1000
        ratios.append(theirs / ours)
        over = "" if answer else "over "
        yield Row(
            f"Query: {example.title} ({found:,} rows)",
            f"p95 {_p95(times):.0f} ms, median {ours:.1f} ms",
            f"rdflib {over}{theirs:,.0f} ms",
            f"{over}{ratios[-1]:.1f}× faster",
        )
    gc.unfreeze()
    yield Row(
        f"All {len(ratios)} queries, on {len(graph):,} triples",
        f"{sum(ratio >= 10 for ratio in ratios)} are at least 10× faster",
        result=f"median {statistics.median(ratios):.1f}× faster",
    )


def _in_rdflib(graph: rdflib.Graph, query: str) -> tuple[float, int] | None:
    """Return the milliseconds and rows of its best of two runs, or None if none ends in time."""

    def work(sender: Connection) -> None:
        for _ in range(2):
            start = time.perf_counter()
            rows = len(graph.query(query))
            sender.send((1000 * (time.perf_counter() - start), rows))

    # A fork shares the loaded graph, and can be killed.
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=work, args=(sender,))
    process.start()
    answers = []
    while len(answers) < 2 and receiver.poll(RDFLIB_CAP_S):
        answers.append(receiver.recv())
    process.kill()
    process.join()
    return min(answers, default=None)


def _load_row(client: httpx.Client, addresses: Sequence[str], load_s: float) -> Row:
    end = time.monotonic() + load_s

    def browse(seed: int) -> tuple[int, int]:
        chance, made, errors = random.Random(seed), 0, 0
        with httpx.Client(base_url=client.base_url, timeout=300, trust_env=False) as own:
            while time.monotonic() < end:
                made += 1
                try:
                    own.get(chance.choice(addresses)).raise_for_status()
                except httpx.HTTPError:
                    errors += 1
        return made, errors

    with ThreadPoolExecutor(CLIENTS) as threads:
        tallies = threads.map(browse, range(CLIENTS))
        runaway = client.get(_address(RUNAWAY))
        made, errors = map(sum, zip(*tallies, strict=True))
    return Row(
        f"{CLIENTS} clients for {load_s:g} s, and a runaway query",
        f"{made:,} requests, {errors} errors",
        result=f"after {runaway.elapsed.total_seconds():.1f} s: {runaway.text}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, help="a built project; by default, lakh")
    parser.add_argument("--no-queries", action="store_true", help="spare rdflib a large graph")
    parser.add_argument("--requests", type=int, default=30, help="for each page and query")
    parser.add_argument("--load", type=float, default=60, help="seconds with twenty clients")
    given = parser.parse_args()
    rows = measure(
        None,
        given.project,
        requests=given.requests,
        load_s=given.load,
        queries=not given.no_queries,
    )
    print(speed_table(rows))
