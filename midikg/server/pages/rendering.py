"""Filling the templates. Everything is escaped unless a template says otherwise."""

from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlencode

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse

from midikg.mappings.iris import value_iri
from midikg.server.palette import ROLE_COLOURS, clock
from midikg.server.site import site_of


def _address(request: Request, **changed: object) -> str:
    """Return a link to this page with some of its parameters changed."""
    kept = {name: value for name, value in request.query_params.items() if value}
    return "?" + urlencode(kept | changed)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("midikg.server"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"value_iri": value_iri, "address": _address, "role_colours": ROLE_COLOURS}
_TEMPLATES.filters |= {
    "clock": clock,
    "counted": _counted,
    "number": "{:,}".format,
    # A prediction is never shown as certain.
    "percent": lambda share: f"{min(share, 0.99):.0%}",
    "words": lambda field: field.replace("_", " ").capitalize(),
    "file_name": lambda path: PurePosixPath(path).name,
}


def render(request: Request, template: str, **values: Any) -> HTMLResponse:
    page = _TEMPLATES.get_template(template).render(
        request=request, site=site_of(request), **values
    )
    return HTMLResponse(page, headers={"Vary": "Accept"})
