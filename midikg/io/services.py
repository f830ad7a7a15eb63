"""What every client of a service needs: a checked address, one set of errors, and back-off."""

import logging
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import tenacity

from midikg.errors import InputError, ServiceError

BUSY_STATUSES = frozenset({408, 429, 502, 503, 504})
MAX_ATTEMPTS = 6
MAX_ATTEMPTS_UNREACHABLE = 3
MAX_WAIT_S = 300

Result = TypeVar("Result")
log = logging.getLogger("midikg")


class BusyError(ServiceError):
    """A failure that may pass. `retry_after` is the service's Retry-After header."""

    def __init__(self, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.wait_s = _seconds(retry_after or "0")


class UnreachableError(BusyError):
    """No answer came. The address is often just wrong, so this is retried less."""


class CutShortError(UnreachableError):
    """The service took the request, but its answer timed out or broke off."""


def send(
    client: httpx.Client,
    method: str,
    url: httpx.URL | str,
    *,
    name: str,
    max_bytes: int,
    busy: Collection[int] = BUSY_STATUSES,
    hide: Callable[[str], str] = str,
    **request: Any,
) -> tuple[httpx.Response, bytes]:
    """Make one request, and return the response with at most `max_bytes` of its body.

    A failure that may pass raises a BusyError, for `retrying`. `hide` takes secrets out of it.
    """
    response, body = None, bytearray()
    try:
        with client.stream(method, url, **request) as response:
            for block in response.iter_bytes():
                body += block
                if len(body) >= max_bytes:
                    break
    except httpx.HTTPError as error:
        is_cut = response is not None or isinstance(error, httpx.ReadTimeout)
        kind = CutShortError if is_cut else UnreachableError
        raise kind(f"{name} does not answer ({hide(str(error)) or type(error).__name__})") from None
    if response.status_code in busy:
        message = f"{name} is busy (HTTP {response.status_code})"
        raise BusyError(message, response.headers.get("Retry-After"))
    return response, bytes(body[:max_bytes])


def _seconds(retry_after: str) -> float:
    with suppress(ValueError):
        return int(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0


def pause(seconds: float) -> None:
    time.sleep(max(0.0, seconds))


def retrying(attempt: Callable[[], Result]) -> Result:
    """Repeat `attempt` while it raises BusyError, after 1, 2, 4… seconds or as the service asks."""

    def error_of(state: tenacity.RetryCallState) -> BusyError:
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, BusyError)
        return error

    def wait_s(state: tenacity.RetryCallState) -> float:
        return max(error_of(state).wait_s, 2 ** (state.attempt_number - 1))

    def is_hopeless(state: tenacity.RetryCallState) -> bool:
        unreachable = isinstance(error_of(state), UnreachableError)
        attempts = MAX_ATTEMPTS_UNREACHABLE if unreachable else MAX_ATTEMPTS
        return state.attempt_number >= attempts or wait_s(state) > MAX_WAIT_S

    try:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(BusyError),
            wait=wait_s,
            stop=is_hopeless,
            sleep=pause,
            before_sleep=lambda state: log.info("%s; trying again", error_of(state)),
            reraise=True,
        )(attempt)
    except BusyError as error:
        raise ServiceError(f"{error}; run the command again later to resume") from None


def service_name(address: str) -> str:
    """Check a service's address, and return it without the query, where a key may be."""
    try:
        parts = urlsplit(address)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not address.isprintable() or " " in address:
        raise InputError("a service's address must look like https://example.org/path")
    if "@" in parts.netloc:
        raise InputError("a service's address must not hold a user name or password")
    return f"{parts.scheme}://{parts.netloc}{parts.path}"
