"""Filling the templates. Everything is escaped unless a template says otherwise."""

from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlencode

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse

from midikg.mappings.iris import value_iri
from midikg.mappings.versions import group_iri
from midikg.midi.names import ROLES
from midikg.model.claims import SOURCES
from midikg.model.fields import TEXT_FIELDS
from midikg.server.batches import batches_of
from midikg.server.listing import Listing
from midikg.server.pages.selection import page_of
from midikg.server.palette import ROLE_COLOURS, clock
from midikg.server.site import site_of
from midikg.steps.deciding import open_fields


def _address(request: Request, **changed: object) -> str:
    """Return a link to this page with some of its parameters changed."""
    kept = {name: value for name, value in request.query_params.items() if value}
    return "?" + urlencode(kept | changed)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _share(part: int, whole: int) -> str:
    """Return a percentage that is 0 only for none, and 100 only for all.

    >>> _share(11, 4000), _share(3999, 4000)
    ('<1%', '99%')
    """
    return "<1%" if 0 < 100 * part < whole else f"{100 * part // (whole or 1)}%"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("midikg.server"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "address": _address,
    "batches_of": batches_of,
    "group_iri": group_iri,
    "open_fields": open_fields,
    "page_of": page_of,
    "role_colours": ROLE_COLOURS,
    "roles": ROLES,
    "sources": SOURCES,
    "text_fields": TEXT_FIELDS,
    "value_iri": value_iri,
}
_TEMPLATES.filters |= {
    "clock": clock,
    "counted": _counted,
    "number": "{:,}".format,
    # A prediction is never shown as certain.
    "percent": lambda share: f"{min(share, 0.99):.0%}",
    "share": _share,
    "words": lambda field: field.replace("_", " ").capitalize() or "Work",
    "sentence": lambda text: text[:1].upper() + text[1:],
    "file_name": lambda path: PurePosixPath(path).name,
}


def render(
    request: Request, template: str, listing: Listing | None = None, **values: Any
) -> HTMLResponse:
    page = _TEMPLATES.get_template(template).render(
        request=request, site=site_of(request), listing=listing, **values
    )
    return HTMLResponse(page, headers={"Vary": "Accept"})


def compile_templates() -> None:
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)
