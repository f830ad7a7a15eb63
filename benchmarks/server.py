"""`midikg serve` on `lakh`: pages, the cookbook's queries beside rdflib, and twenty clients."""

import argparse
import gc
import multiprocessing
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from urllib.parse import urlencode

import httpx
import rdflib

from benchmarks.build import build_command
from benchmarks.harness import MIDIKG, Row, corpora, run, speed_table
from midikg.mappings.iris import part_iri, value_iri
from midikg.ontology.namespaces import BASE
from midikg.project import Project
from midikg.server.pages.editor import EXAMPLES

CLIENTS = 20
TIME_LIMIT_S = 10
RDFLIB_CAP_S = 10
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f }"


def measure(
    data: Path, project: Path | None = None, *, requests: int = 30, load_s: float = 60
) -> list[Row]:
    """`project` is a built `lakh` project; without one, it is built first."""
    with tempfile.TemporaryDirectory() as scratch:
        if project is None:
            project = Path(scratch) / "lakh.kg"
            run(*build_command(project, data / "lakh", data / "lakh" / "labels.csv"))
        pages = _pages(Project(project), requests)
        with _serving(project) as client:
            rows = [_page_row(client, kind, addresses) for kind, addresses in pages.items()]
            rows += _query_rows(client, Project(project).to_rdflib(), requests)
            addresses = [address for kind in pages.values() for address in kind]
            addresses += [_address(example.in_full()) for example in EXAMPLES] * (requests // 3)
            return [*rows, _load_row(client, addresses, load_s)]


@contextmanager
def _serving(project: Path) -> Iterator[httpx.Client]:
    options = ("--port", "0", "--review", "--timeout", str(TIME_LIMIT_S))
    with subprocess.Popen([MIDIKG, "serve", project, *options], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().split()[-1].decode()
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def _pages(project: Project, requests: int) -> dict[str, list[str]]:
    """Return addresses by kind of page, about pieces drawn at random."""
    collection, chance = project.collection(analysed=True), random.Random(0)
    pieces = chance.sample([p for p, record in collection.pieces.items() if record.parts], requests)
    genres = chance.choices([v[0] for v in collection.facts.known["genre"].values()], k=requests)
    parts = [(piece, collection.pieces[piece].parts[0]) for piece in pieces]

    def local(iri: str) -> str:
        return iri.replace(BASE, "/id/")

    return {
        "Home": [f"/?page={1 + number}" for number in range(requests)],
        "Search with a filter": [
            "/?" + urlencode({"q": collection.paths[piece][0][:4], "f.genre": f"={genre}"})
            for piece, genre in zip(pieces, genres, strict=True)
        ],
        "Piece": [f"/piece/{piece}" for piece in pieces],
        "Piece as Turtle": [f"/piece/{piece}?format=ttl" for piece in pieces],
        "Piano roll": [f"/piece/{piece}/roll.svg" for piece in pieces],
        "Reasons for a prediction": [f"/piece/{piece}/why?field=genre" for piece in pieces],
        "Part": [local(part_iri(piece, f"{part.track}-{part.channel}")) for piece, part in parts],
        "Genre": [local(value_iri("genre", genre)) for genre in genres],
        "Points of the map": ["/map/points?field=genre"] * requests,
        "Review desk": ["/review"] * requests,
    }


def _address(query: str) -> str:
    return "/sparql?" + urlencode({"query": query})


def _milliseconds(client: httpx.Client, addresses: Sequence[str]) -> list[float]:
    responses = (client.get(address).raise_for_status() for address in addresses)
    return [response.elapsed.total_seconds() * 1000 for response in responses]


def _p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def _page_row(client: httpx.Client, kind: str, addresses: Sequence[str]) -> Row:
    first, *later = _milliseconds(client, addresses)
    ours = f"p95 {_p95(later):.0f} ms (the first: {first:,.0f} ms)"
    return Row(f"Page: {kind}", ours, target="p95 under 200 ms")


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
            "p95 under 200 ms; 10×",
        )
    gc.unfreeze()
    yield Row(
        f"All {len(ratios)} queries, on {len(graph):,} triples",
        f"{sum(ratio >= 10 for ratio in ratios)} are at least 10× faster",
        result=f"median {statistics.median(ratios):.1f}× faster",
        target="10×",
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
        target="no errors; runaway stopped",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, help="a built lakh project")
    parser.add_argument("--requests", type=int, default=30, help="for each page and query")
    parser.add_argument("--load", type=float, default=60, help="seconds with twenty clients")
    given = parser.parse_args()
    rows = measure(corpora(), given.project, requests=given.requests, load_s=given.load)
    print(speed_table(rows))
