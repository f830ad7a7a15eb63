"""SPARQL over a state's store."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urljoin

import pyoxigraph as ox

from midikg.errors import InputError, ProjectError
from midikg.kg.export import rebased_prefixes
from midikg.ontology.layer_terms import layers_using
from midikg.ontology.namespaces import BASE

Results = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples

_TOKEN = re.compile(
    r"""
      (?P<skipped> \#[^\r\n]*
        | '{3}(?:\\.|[^\\])*?'{3} | "{3}(?:\\.|[^\\])*?"{3}
        | '(?:\\.|[^'\\\r\n])*+'? | "(?:\\.|[^"\\\r\n])*+"?
        | [?$@]\w+ )
    | <(?P<iri>[^<>"{}|^`\\\x00-\x20]*+)>
    | (?P<word>\w[\w.-]*+)? (?P<colon>:) (?P<local>(?:[\w:%-]|\\.|\.+(?=[\w:%\\-]))*+)
    | (?P<keyword>\w[\w-]*+)
    """,
    re.VERBOSE | re.DOTALL,
)


class QuerySyntaxError(InputError):
    """The query is not SPARQL; the message gives the position."""


class LayerNotLoadedError(ProjectError):
    """The query asks for terms that only a layer outside the store has."""


def run_query(
    store: ox.Store,
    query: str,
    loaded: Collection[str],
    *,
    project: str = "PROJECT",
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
    base: str = BASE,
) -> Results:
    """Run a query over the union of the layers, unless it or the caller names a dataset.

    `base` is where the minted IRIs of this store begin.
    """
    prefixes = rebased_prefixes(base)
    tokens = list(_tokens(query, prefixes))
    _require_layers((text for kind, text in tokens if kind == "iri"), loaded, project, base)
    dataset: dict[str, Any] = {}
    try:
        if default_graphs or named_graphs:
            _require_layers((*default_graphs, *named_graphs), loaded, project, base)
            dataset["default_graph"] = [ox.NamedNode(name) for name in default_graphs]
            dataset["named_graphs"] = [ox.NamedNode(name) for name in named_graphs]
        elif ("keyword", "FROM") not in tokens:
            # Oxigraph lets this option override FROM.
            dataset["use_default_graph_as_union"] = True
        return store.query(query, prefixes=prefixes, **dataset)
    except SyntaxError as error:
        if prefix := next((text for kind, text in tokens if kind == "undeclared"), None):
            position = str(error).partition(": ")[0]
            raise syntax_error(
                SyntaxError(f"{position}: the prefix {prefix}: is not declared")
            ) from error
        raise syntax_error(error) from error
    except ValueError as error:
        raise InputError(f"the query cannot run: {error}") from error


def syntax_error(error: SyntaxError) -> QuerySyntaxError:
    return QuerySyntaxError(f"the query is not valid SPARQL: {_brief(str(error))}")


def _brief(message: str) -> str:
    flat = " ".join(message.split())
    return flat if len(flat) < 160 else flat[:160] + "…"


def _require_layers(
    addresses: Iterable[str], loaded: Collection[str], project: str, base: str
) -> None:
    for address in addresses:
        layers = layers_using(address) or layers_using(address.replace(base, BASE, 1))
        if layers and not any(layer in loaded for layer in layers):
            raise LayerNotLoadedError(
                f"<{address}> belongs to the {layers[0]} layer, which is not loaded; "
                f"run: midikg load {project} {layers[0]}"
            )


def _tokens(query: str, declared: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the keywords, the full IRIs outside the prologue, and any undeclared prefixes."""
    prefixes, base = dict(declared), ""
    previous, declaring = "", None
    for token in _TOKEN.finditer(query):
        if token["skipped"]:
            continue
        if token["keyword"]:
            yield "keyword", token["keyword"].upper()
        elif token["colon"] and previous == "PREFIX":
            declaring = token["word"] or ""
        elif token["colon"]:
            if (prefix := token["word"] or "") in prefixes:
                yield "iri", prefixes[prefix] + token["local"].replace("\\", "")
            elif prefix != "_":
                yield "undeclared", prefix
        else:
            address = _resolve(base, token["iri"])
            if declaring is not None:
                prefixes[declaring], declaring = address, None
            elif previous == "BASE":
                base = address
            else:
                yield "iri", address
        previous = (token["keyword"] or "").upper()


def _resolve(base: str, reference: str) -> str:
    if not base or ":" in reference:
        return reference
    # urljoin drops an empty fragment, which is how many namespaces end.
    return urljoin(base, reference).removesuffix("#") + "#" * reference.endswith("#")
