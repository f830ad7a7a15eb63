"""The worker that audits a project's labels. It may have to learn models, so it gives way."""

from contextlib import suppress

import msgspec
import psutil

from midikg.project import Project
from midikg.server.workers.child import Reply, answer_requests

_NICENESS = 10


def answer(_: bytes, *, folder: str) -> Reply:
    with suppress(psutil.Error, ValueError):
        psutil.Process().nice(_NICENESS)
    return Reply(msgspec.json.encode(list(Project(folder, workers=1).audit())), "application/json")


if __name__ == "__main__":
    answer_requests(answer)
