"""SPARQL over a state's store."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import pyoxigraph as ox

from midikg.errors import InputError, ProjectError
from midikg.kg.export import rebased_prefixes
from midikg.kg.query_advice import is_misspelled, syntax_advice, term_hints
from midikg.kg.query_tokens import tokens_of
from midikg.ontology.layer_terms import layers_using
from midikg.ontology.namespaces import BASE

Results = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples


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
    tokens = [(token.kind, token.meaning) for token in tokens_of(query, prefixes)]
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
        raise syntax_error(query, error, base) from error
    except ValueError as error:
        raise InputError(f"the query cannot run: {error}") from error


def syntax_error(query: str, error: SyntaxError, base: str = BASE) -> QuerySyntaxError:
    advice = syntax_advice(query, error, rebased_prefixes(base))
    return QuerySyntaxError(f"the query is not valid SPARQL: {advice}")


def query_hints(store: ox.Store, query: str, base: str = BASE) -> list[str]:
    """Return what looks like a slip in a valid query."""
    return term_hints(store, query, rebased_prefixes(base), base)


def _require_layers(
    addresses: Iterable[str], loaded: Collection[str], project: str, base: str
) -> None:
    for address in addresses:
        layers = layers_using(address) or layers_using(address.replace(base, BASE, 1))
        if layers and not any(layer in loaded for layer in layers) and not is_misspelled(address):
            raise LayerNotLoadedError(
                f"<{address}> belongs to the {layers[0]} layer, which is not loaded; "
                f"run: midikg load {project} {layers[0]}"
            )
