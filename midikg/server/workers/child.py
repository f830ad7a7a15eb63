"""The worker's side: it answers one request after another, over standard input and output.

A message is a line of JSON, which gives the size of the bytes that follow it.
"""

import faulthandler
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from midikg.errors import MidikgError
from midikg.server.workers.sandbox import forbid_sockets

# The server stops a late worker. This margin ends one whose server has died.
_GRACE_S = 5


@dataclass(frozen=True)
class Reply:
    body: bytes
    media_type: str = "text/plain"
    status: int = 200
    hints: Sequence[str] = ()


def heading(fields: Mapping[str, Any], body: bytes) -> bytes:
    return json.dumps({**fields, "size": len(body)}).encode() + b"\n"


def answer_requests(answer: Callable[..., Reply]) -> None:
    """Call `answer(body, **arguments)` for each request, until the server hangs up."""
    forbid_sockets()
    requests = sys.stdin.buffer
    with Path(os.devnull).open("w") as nowhere:
        _send(Reply(b"ready"))
        while line := requests.readline():
            request = json.loads(line)
            body = requests.read(request["size"])
            faulthandler.dump_traceback_later(
                request["timeout_s"] + _GRACE_S, exit=True, file=nowhere
            )
            try:
                _send(answer(body, **request["arguments"]))
            except MidikgError as error:
                _send(Reply(str(error).encode(), status=400))
            faulthandler.cancel_dump_traceback_later()


def _send(reply: Reply) -> None:
    fields = {"media_type": reply.media_type, "status": reply.status, "hints": reply.hints}
    sys.stdout.buffer.writelines((heading(fields, reply.body), reply.body))
    sys.stdout.buffer.flush()
