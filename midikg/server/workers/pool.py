"""The server's side: worker processes that are started on demand and killed at their limits."""

import asyncio
import json
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import psutil
from starlette.exceptions import HTTPException

from midikg.server.workers.child import Reply, heading

_WATCH_EVERY_S = 0.05
_LONGEST_WAIT_S = 60

Abandoned = Callable[[], Awaitable[bool]]


class Pool:
    """Runs the module `midikg.server.workers.<job>` in up to `size` processes."""

    def __init__(self, job: str, *, size: int, timeout_s: float, memory_mb: int) -> None:
        self.job, self.timeout_s, self.memory_mb = job, timeout_s, memory_mb
        self._places = asyncio.Semaphore(size)
        self._idle: list[Process] = []
        self._started: set[Process] = set()
        self._closed = False

    async def run(
        self, body: bytes, arguments: Mapping[str, Any], abandoned: Abandoned | None = None
    ) -> Reply:
        """Return a worker's whole reply, or raise an `HTTPException` that says why not."""
        try:
            async with asyncio.timeout(_LONGEST_WAIT_S):
                await self._places.acquire()
        except TimeoutError:
            raise HTTPException(503, "the server is busy", {"Retry-After": "10"}) from None
        try:
            process = await self._take()
            request = heading({"arguments": arguments, "timeout_s": self.timeout_s}, body)
            exchange = asyncio.create_task(_exchange(process, request + body))
            try:
                reply = await self._watch(process, exchange, abandoned)
            except BaseException:
                exchange.cancel()
                await self._kill(process)
                raise
            # What one request leaves behind must not count against the next.
            if _resident_mb(process) > self.memory_mb / 2:
                await self._kill(process)
            else:
                self._idle.append(process)
            return reply
        finally:
            self._places.release()

    async def close(self) -> None:
        """Stop all work, and take no more."""
        self._closed = True
        for process in list(self._started):
            await self._kill(process)

    async def _take(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()).returncode is None:
                return process
            self._started.discard(process)
        if self._closed:
            raise HTTPException(503, "the server is stopping")
        # -P keeps the working folder off the module path; a session of its own keeps Ctrl-C away.
        command = (sys.executable, "-P", "-m", f"{__package__}.{self.job}")
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, start_new_session=True
        )
        self._started.add(process)
        # Its first message says that it is ready, so starting takes nothing from the time limit.
        await _exchange(process, b"")
        return process

    async def _watch(
        self, process: Process, exchange: asyncio.Task[Reply | None], abandoned: Abandoned | None
    ) -> Reply:
        deadline = time.monotonic() + self.timeout_s
        while not (await asyncio.wait([exchange], timeout=_WATCH_EVERY_S))[0]:
            if time.monotonic() > deadline:
                raise self._stopped(f"at the time limit of {self.timeout_s:g} s")
            if _resident_mb(process) > self.memory_mb:
                raise self._stopped(f"at the memory limit of {self.memory_mb} MB")
            if abandoned and await abandoned():
                raise self._stopped("because its client has gone")
        if reply := exchange.result():
            return reply
        if self._closed:
            raise self._stopped("because the server is stopping")
        raise HTTPException(500, f"the {self.job} ended its process; it may be nested too deeply")

    def _stopped(self, why: str) -> HTTPException:
        return HTTPException(503, f"the {self.job} was stopped {why}")

    async def _kill(self, process: Process) -> None:
        self._started.discard(process)
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _exchange(process: Process, request: bytes) -> Reply | None:
    """Return the reply, or None if the process ends before all of it has come."""
    assert process.stdin and process.stdout
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        process.stdin.write(request)
        fields = json.loads(await process.stdout.readuntil())
        return Reply(await process.stdout.readexactly(fields.pop("size")), **fields)
    return None


def _resident_mb(process: Process) -> float:
    try:
        return float(psutil.Process(process.pid).memory_info().rss) / 2**20
    except psutil.NoSuchProcess:
        return 0
