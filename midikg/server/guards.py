"""What keeps other web sites out, and requests small."""

import ipaddress
import secrets
from urllib.parse import parse_qsl, urlsplit

from starlette.datastructures import Headers, ImmutableMultiDict, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from midikg.server.settings import ServerSettings
from midikg.server.site import site_of

MOST_BODY_BYTES = 1 << 20
_HEADERS = {
    # The query editor sets styles from its script.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}

Parameters = ImmutableMultiDict[str, str]


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_our_host(header: str, settings: ServerSettings) -> bool:
    """A foreign name may be a hostile site's, made to resolve to this machine."""
    try:
        name = urlsplit(f"//{header}").hostname
    except ValueError:
        return False
    if not name or any(sign in header for sign in "@/?#"):
        return False
    if name in (settings.host.lower(), urlsplit(settings.base or "").hostname):
        return True
    return is_loopback(name) or (_address(name) is not None and not is_loopback(settings.host))


class Guard:
    """Refuses foreign Host headers unless the server is public and read-only; adds our headers."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self.app, self.settings = app, settings
        self.checks_host = settings.review or is_loopback(settings.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app
        if scope["type"] == "http" and self.checks_host:
            host = Headers(scope=scope).get("host", "")
            if not _is_our_host(host, self.settings):
                refusal = "this server does not answer to that host name; give it in --base\n"
                app = PlainTextResponse(refusal, 403)
        await app(scope, receive, send_with_headers)


async def small_body(request: Request, most_bytes: int = MOST_BODY_BYTES) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise HTTPException(413, f"a request may hold {most_bytes >> 20} MB at most")
    return bytes(body)


def as_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HTTPException(400, "the request is not UTF-8") from None


def as_parameters(data: bytes) -> Parameters:
    """Decode a form or a query string. Bad UTF-8 is refused, as it would change the question."""
    try:
        return Parameters(parse_qsl(as_text(data), keep_blank_values=True, errors="strict"))
    except UnicodeDecodeError:
        raise HTTPException(400, "the request is not UTF-8") from None


async def trusted_form(request: Request) -> Parameters:
    """Return a posted form, if it comes from one of this server's own pages."""
    form, headers = as_parameters(await small_body(request)), request.headers
    origin = headers.get("origin")
    if (origin is not None and origin.partition("://")[2] != headers["host"]) or headers.get(
        "sec-fetch-site", "same-origin"
    ) != "same-origin":
        raise HTTPException(403, "decisions are taken only from this server's own pages")
    if not secrets.compare_digest(form.get("token", "").encode(), site_of(request).token.encode()):
        raise HTTPException(403, "this page is from an earlier run of the server; reload it")
    return form
