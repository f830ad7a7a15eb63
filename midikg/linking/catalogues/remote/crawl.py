"""The triples around some resources of an endpoint, as a local dump would hold them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count

import pyoxigraph as ox

from midikg import progress
from midikg.linking.catalogues.remote.sparql import Endpoint
from midikg.ontology.namespaces import RDF

Node = ox.NamedNode | ox.BlankNode | ox.Literal

# A blank node cannot be asked about later, so each query follows chains of them to this depth.
_BLANK_DEPTH = 3


def terms(iris: Iterable[str]) -> str:
    return ", ".join(f"<{iri}>" for iri in sorted(iris))


def crawl(
    endpoint: Endpoint,
    roots: Collection[str],
    predicates: Collection[str],
    backwards: Sequence[Collection[str]],
) -> Iterator[ox.Triple]:
    """Follow `predicates` level by level; `backwards` has, for each level, those to follow back.

    What many roots share, such as a composer or a key, is fetched once.
    """
    seen: set[str] = set()
    level = set(roots)
    batch_numbers = count()
    for inverse in backwards:
        seen |= level
        iris, level = sorted(level), set()
        pattern = _pattern(predicates, inverse)
        with progress.step(f"Fetching from {endpoint.name}", len(iris)) as advance:
            for size, rows in endpoint.batches("?root ?s ?p ?o", pattern, iris):
                labels: dict[str, ox.BlankNode] = {}
                prefix = f"b{next(batch_numbers)}n"
                for row in rows:
                    # An IRI or language tag that is not valid cannot be linked to or asked about.
                    with suppress(ValueError):
                        s, p, o = (
                            _node(row.get(name, row["root"]), labels, prefix) for name in "spo"
                        )
                        yield ox.Triple(s, p, o)  # type: ignore[arg-type]
                        ends = (s,) if p.value == RDF + "type" else (s, o)
                        level.update(end.value for end in ends if isinstance(end, ox.NamedNode))
                advance(size)
        level -= seen


def _pattern(predicates: Collection[str], backwards: Collection[str]) -> str:
    """Return a pattern for the triples of ?root and of the blank nodes that hang on it.

    ?s or ?o is left unbound where it is ?root: given BIND, Virtuoso silently loses solutions.
    """
    branches = ["?root ?p ?o"]
    entries = ["?root ?p0 ?b0"]
    if backwards:
        branches.append(f"?s ?p ?root FILTER(?p IN ({terms(backwards)}))")
        entries.append(f"?b0 ?p0 ?root FILTER(?p0 IN ({terms(backwards)}))")
    for entry in entries:
        chain = f"{entry} FILTER(isBlank(?b0))"
        for link in range(_BLANK_DEPTH):
            branches.append(f"{chain} ?s ?p ?o".replace(f"?b{link}", "?s"))
            chain += f" ?b{link} ?p{link + 1} ?b{link + 1} FILTER(isBlank(?b{link + 1}))"
    union = " UNION ".join(f"{{ {branch} }}" for branch in branches)
    return f"{union} FILTER(?p IN ({terms(predicates)}))"


def _node(term: dict[str, str], labels: dict[str, ox.BlankNode], prefix: str) -> Node:
    if term["type"] == "uri":
        return ox.NamedNode(term["value"])
    if term["type"] == "bnode":
        return labels.setdefault(term["value"], ox.BlankNode(f"{prefix}{len(labels)}"))
    return ox.Literal(term["value"], language=term.get("xml:lang") or None)
