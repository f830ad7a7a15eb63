"""The query editor, and the worked examples that it shares with the cookbook."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.kg.export import rebased_prefixes
from midikg.kg.layers import LAYERS
from midikg.ontology.namespaces import BASE
from midikg.server.guards import small_body
from midikg.server.media import TABLE_TYPES
from midikg.server.pages.rendering import render
from midikg.server.site import site_of


@dataclass(frozen=True)
class ExampleQuery:
    title: str
    about: str
    query: str

    def in_full(self, base: str = BASE) -> str:
        """Return the query with the prefixes that it uses, as any SPARQL engine needs it."""
        declarations = (
            f"PREFIX {prefix}: <{address}>\n"
            for prefix, address in rebased_prefixes(base).items()
            if re.search(rf"(?<![\w?]){prefix}:", self.query)
        )
        return f"{''.join(declarations)}\n{self.query}"


EXAMPLES = [
    ExampleQuery(**fields)
    for fields in tomllib.loads((files("midikg.server") / "examples.toml").read_text("utf-8"))[
        "example"
    ]
]


def editor(request: Request) -> Response:
    site = site_of(request)
    loaded = site.project.layers()
    return render(
        request,
        "query.html",
        examples=EXAMPLES,
        pages=site.pages,
        prefixes=rebased_prefixes(site.base),
        has_editor=(files("midikg.server") / "static/yasgui/yasqe.min.js").is_file(),
        left_out=[layer for layer in LAYERS if layer not in loaded],
    )


async def sheet(request: Request) -> Response:
    """Turn an answer that the page sends back, gzipped, into a spreadsheet."""
    site, suffix = site_of(request), "." + request.path_params["format"]
    if suffix not in TABLE_TYPES:
        raise HTTPException(404, f"a table can be had as {', '.join(TABLE_TYPES)}")
    packed = await small_body(request, site.settings.memory_mb // 16 << 20)
    arguments = {
        "suffix": suffix,
        "is_graph": "json" not in request.headers.get("content-type", ""),
    }
    reply = await site.sheets.run(packed, arguments, request.is_disconnected)
    return Response(reply.body, reply.status, media_type=reply.media_type)
