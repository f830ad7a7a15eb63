"""The query editor, and the worked examples that it shares with the cookbook."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response

from midikg.kg.export import rebased_prefixes
from midikg.kg.layers import LAYERS
from midikg.ontology.namespaces import BASE, PIECE
from midikg.server.pages.rendering import render
from midikg.server.site import site_of


@dataclass(frozen=True)
class Example:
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
    Example(**fields)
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
        pages={PIECE: "/piece/", site.base: site.resources_path},
        prefixes=rebased_prefixes(site.base) | {"id": site.base},
        left_out=[layer for layer in LAYERS if layer not in loaded],
    )
