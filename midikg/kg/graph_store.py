"""A client of the SPARQL 1.1 Graph Store HTTP Protocol."""

import base64
import logging
import os

import httpx

from midikg.errors import InputError, ServiceError
from midikg.io.services import retrying, send, service_name
from midikg.version import __version__

USER_VARIABLE = "MIDIKG_STORE_USER"
PASSWORD_VARIABLE = "MIDIKG_STORE_PASSWORD"
TOKEN_VARIABLE = "MIDIKG_STORE_TOKEN"
_ADVICE = {
    401: f"check {USER_VARIABLE} and {PASSWORD_VARIABLE}, or {TOKEN_VARIABLE}",
    403: f"this account may not write; check {USER_VARIABLE} or {TOKEN_VARIABLE}",
    413: "it takes smaller requests; lower the chunk size",
}
_WRONG_ADDRESS = (
    "give its Graph Store address, such as /store for Oxigraph or /sparql-graph-crud-auth "
    "for Virtuoso"
)

log = logging.getLogger("midikg")


class GraphStore:
    """The named graphs at one address. Credentials go only there: no redirect is followed."""

    def __init__(self, endpoint: str) -> None:
        self.name = service_name(endpoint)
        self._url = httpx.URL(endpoint)
        self._user = os.environ.get(USER_VARIABLE, "")
        self._password = os.environ.get(PASSWORD_VARIABLE, "")
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        headers = {"User-Agent": f"midikg/{__version__}", "Accept": "application/n-triples, */*"}
        if self._token:
            if not (self._token.isascii() and self._token.isprintable()):
                raise InputError(f"{TOKEN_VARIABLE} holds characters that no token has")
            self._warn_if_readable()
            headers["Authorization"] = f"Bearer {self._token}"
        self._client = httpx.Client(headers=headers, timeout=httpx.Timeout(600, connect=15))

    def close(self) -> None:
        self._client.close()

    def has_triples(self, graph: str) -> bool:
        """Tell whether the graph is there and not empty, reading only its beginning."""
        response, opening = self._request("GET", graph)
        # An account may write but not read. Any other refusal stops us before the first write,
        # which matters: a PUT to its query address sends Virtuoso into an endless loop.
        if response.status_code in (403, 404):
            return False
        self._check(response, opening)
        lines = (line.strip() for line in opening.splitlines())
        return any(line and not line.startswith("#") for line in lines)

    def replace(self, graph: str, triples: bytes) -> None:
        self._check(*self._request("PUT", graph, triples))

    def add(self, graph: str, triples: bytes) -> None:
        self._check(*self._request("POST", graph, triples))

    def _request(self, method: str, graph: str, body: bytes = b"") -> tuple[httpx.Response, str]:
        url = self._url.copy_merge_params({"graph": graph})
        # N-Triples is Turtle, and more stores accept it under that name.
        headers = {} if method == "GET" else {"Content-Type": "text/turtle"}

        def attempt() -> tuple[httpx.Response, str]:
            response, opening = send(
                self._client,
                method,
                url,
                name=self.name,
                max_bytes=4096,
                hide=self._without_secrets,
                content=body,
                headers=headers,
            )
            if response.status_code == 401 and self._log_in(response):
                return attempt()
            return response, opening.decode(errors="replace")

        return retrying(attempt)

    def _log_in(self, refusal: httpx.Response) -> bool:
        """Take the scheme that the store asks for, so that Digest never reveals the password."""
        if self._client.auth or not self._user:
            return False
        challenges = refusal.headers.get_list("WWW-Authenticate")
        if any(challenge.lower().startswith("digest ") for challenge in challenges):
            self._client.auth = httpx.DigestAuth(self._user, self._password)
        else:
            self._warn_if_readable()
            self._client.auth = httpx.BasicAuth(self._user, self._password)
        return True

    def _warn_if_readable(self) -> None:
        if self._url.scheme == "http" and self._url.host not in ("localhost", "127.0.0.1", "::1"):
            log.warning("%s is not https, so the credentials travel unencrypted", self.name)

    def _check(self, response: httpx.Response, opening: str) -> None:
        status = response.status_code
        # A web page with status 200 is a login form or a home page, not a stored graph.
        is_page = status == 200 and opening.lower().lstrip().startswith(("<html", "<!doctype html"))
        if response.is_success and not is_page:
            return
        advice = _ADVICE.get(status, _WRONG_ADDRESS)
        if status >= 500 or (status in (400, 422) and response.request.method != "GET"):
            advice = " ".join(self._without_secrets(opening).split())[:200] or "see its log"
        raise ServiceError(f"{self.name} did not store the graph (HTTP {status}): {advice}")

    def _without_secrets(self, text: str) -> str:
        basic = base64.b64encode(f"{self._user}:{self._password}".encode()).decode()
        for secret in filter(None, (basic, self._token, self._password, self._url.query.decode())):
            text = text.replace(secret, "***")
        return text
