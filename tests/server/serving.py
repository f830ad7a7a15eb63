"""Running `midikg serve` as a user would, on a port of its own."""

import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import psutil

from tests.commands import command

MARKUP = "<img src=x onerror=alert(1)>\" } # '{{7*7}}"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


@dataclass
class Server:
    url: str
    process: psutil.Popen
    http: httpx.Client

    def query(self, text, **parameters):
        return self.http.post("/sparql", data={"query": text, **parameters})

    def column(self, text, **parameters):
        response = self.query(text, **parameters)
        assert response.status_code == 200, response.text
        [name] = response.json()["head"]["vars"]
        return [row[name]["value"] for row in response.json()["results"]["bindings"]]

    def ask(self, pattern):
        return self.query(f"ASK {{ {pattern} }}").json()["boolean"]


@contextmanager
def serving(folder, *options):
    arguments = command("serve", folder, "--port", 0, *options)
    with psutil.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1].rstrip("/")
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
                yield Server(url, process, http)
        finally:
            if process.poll() is None:
                process.send_signal(signal.SIGTERM)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
