"""RDF for programs: about one resource, about the dataset (VoID) and about the endpoint."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import pyoxigraph as ox
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from midikg.kg.dataset import STANDARD_VOCABULARIES, dataset_lines, endpoint_lines, titled
from midikg.kg.export import rebased, rebased_prefixes
from midikg.kg.layers import BIG_LAYERS
from midikg.kg.syntax import parse_lines, serialize
from midikg.mappings.standard import standard_of
from midikg.ontology.namespaces import BASE, LAYER, MK, RDF, RDFS
from midikg.ontology.terms import describe, iri, line, literal, minted
from midikg.server.media import GRAPH_TYPES, HTML, RESULT_TYPES, best_type
from midikg.server.site import Site, site_of

SD = "http://www.w3.org/ns/sparql-service-description#"
_LABEL = ox.NamedNode(RDFS + "label")
# Nodes that mean nothing without their subject, and so are described with it.
_OWNED = {ox.NamedNode(MK + name) for name in ("hasPart", "prediction", "link")}
_BY_EXTENSION = {syntax.file_extension: syntax for syntax in GRAPH_TYPES.values()}


def wanted_syntax(request: Request, *, or_html: bool = False) -> ox.RdfFormat | None:
    """Return the syntax that `?format=` or the Accept header asks for; None stands for HTML."""
    if extension := request.query_params.get("format"):
        if extension not in _BY_EXTENSION:
            raise HTTPException(400, f"the format is one of {', '.join(_BY_EXTENSION)}")
        return _BY_EXTENSION[extension]
    offered = [HTML, *GRAPH_TYPES] if or_html else list(GRAPH_TYPES)
    if (media_type := best_type(request.headers.get("accept", ""), offered)) is None:
        raise HTTPException(406, f"this can be had as {', '.join(offered)}")
    return GRAPH_TYPES.get(media_type)


def rdf_response(site: Site, triples: Iterable[ox.Triple], syntax: Any) -> Response:
    prefixes = rebased_prefixes(site.base) | {"sd": SD}
    stream = io.BytesIO()
    serialize(triples, stream, syntax, prefixes)
    body = stream.getvalue()
    return Response(body, headers={"Vary": "Accept"}, media_type=syntax.media_type)


def resource_triples(site: Site, address: str) -> list[ox.Triple]:
    """Return what is said of a public IRI, with the labels of what that mentions."""
    served, subject = site.served(), ox.NamedNode(address)
    store = served.store

    def about(node: Any) -> Iterator[ox.Triple]:
        found = [quad.triple for quad in store.quads_for_pattern(node, None, None)]
        yield from found
        for triple in found:
            if triple.predicate in _OWNED:
                yield from about(triple.object)

    own = BASE + address.removeprefix(site.base) if address.startswith(site.base) else address
    triples = [*about(subject), *_public(site, standard_of(site.collection()).about(own))]
    triples = triples or [t for t in _dataset_triples(site) if t.subject == subject]
    for node in dict.fromkeys(t.object for t in triples if isinstance(t.object, ox.NamedNode)):
        triples += (quad.triple for quad in store.quads_for_pattern(node, _LABEL, None))
    if address.startswith((site.base + "value/", site.base + "part/")):
        incoming = (quad.triple for quad in store.quads_for_pattern(None, None, subject))
        triples += (triple for triple in incoming if triple.predicate.value != MK + "value")
    return list(dict.fromkeys(triples))


def void(request: Request) -> Response:
    site = site_of(request)
    return rdf_response(site, _served_dataset(request), wanted_syntax(request))


def _served_dataset(request: Request) -> list[ox.Triple]:
    site = site_of(request)
    access = endpoint_lines(site.collection().manifest.dataset, _endpoint(request))
    return _dataset_triples(site) + _public(site, access)


def service(request: Request) -> Response:
    site = site_of(request)
    endpoint, dataset = _endpoint(request), iri(site.public(minted("dataset")))
    formats = {s.iri for s in RESULT_TYPES.values()} | {s.iri for s in GRAPH_TYPES.values()}
    statements = [
        ("_:service", "a", iri(SD + "Service")),
        ("_:service", "endpoint", endpoint),
        ("_:service", "supportedLanguage", iri(SD + "SPARQL11Query")),
        ("_:service", "feature", iri(SD + "UnionDefaultGraph")),
        *(("_:service", "resultFormat", iri(address)) for address in sorted(formats)),
        ("_:service", "defaultDataset", "_:dataset"),
        ("_:dataset", "a", iri(SD + "Dataset")),
        ("_:dataset", "defaultGraph", dataset),
    ]
    for layer in site.served().source.manifest.index.triples:
        graph = iri(LAYER.replace(BASE, site.base) + layer)
        statements += [
            ("_:dataset", "namedGraph", f"_:{layer}"),
            (f"_:{layer}", "a", iri(SD + "NamedGraph")),
            (f"_:{layer}", "name", graph),
            (f"_:{layer}", "graph", graph),
        ]
    lines = [line(s, iri(RDF + "type" if p == "a" else SD + p), o) for s, p, o in statements]
    return rdf_response(site, _triples(lines) + _served_dataset(request), wanted_syntax(request))


def _endpoint(request: Request) -> str:
    site = site_of(request)
    root = str(request.base_url)
    if site.base != BASE and site.base.endswith(site.resources_path) and "://" in site.base:
        root = site.base.removesuffix(site.resources_path) + "/"
    try:
        return str(ox.NamedNode(root + "sparql"))
    except ValueError:
        raise HTTPException(400, "the Host header is not a host name") from None


def _dataset_triples(site: Site) -> list[ox.Triple]:
    triples = site.served().source.manifest.index.triples
    held = site.project.collection()
    used = STANDARD_VOCABULARIES if held.manifest.standard else ()
    lines = dataset_lines(titled(held.state), len(held.paths), triples, used)
    for layer in (layer for layer in BIG_LAYERS if layer not in triples):
        note = f"Not loaded, so its terms are not described here; `midikg load` loads {layer}."
        lines += describe(iri(LAYER + layer), ("dcterms:description", literal(note)))
    return _public(site, lines)


def _public(site: Site, lines: Iterable[str]) -> list[ox.Triple]:
    return _triples(chunk.decode() for chunk in rebased(map(str.encode, lines), site.base))


def _triples(lines: Iterable[str]) -> list[ox.Triple]:
    return [quad.triple for quad in parse_lines("".join(lines).encode())]
