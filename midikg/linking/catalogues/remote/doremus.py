"""The expressions of a DOREMUS endpoint, read by the same code as a dump."""

import logging
from collections.abc import Sequence

from midikg.errors import ServiceError
from midikg.linking.catalogues.doremus import PREDICATES, read_doremus
from midikg.linking.catalogues.remote.crawl import crawl, terms
from midikg.linking.catalogues.remote.sparql import Endpoint
from midikg.linking.catalogues.remote.wanted import Wanted
from midikg.linking.records import Record
from midikg.ontology.namespaces import EFRBROO, FOAF, RDFS

# An endpoint with more is asked only for the works of the composers that are wanted.
MAX_EXPRESSIONS_FETCHED_WHOLE = 5_000
_CLASSES = (
    EFRBROO + "F22_Self-Contained_Expression",
    "http://data.doremus.org/ontology/Self_Contained_Expression",
)

log = logging.getLogger("midikg")


def _spellings(*codes: str) -> list[str]:
    """Return the properties with these codes, in every variant of the model."""
    return [iri for iri in PREDICATES if iri.replace("#", "/").split("/")[-1].startswith(codes)]


def _step(start: str, code: str, end: str) -> str:
    return f"{start} ?{code} {end} FILTER(?{code} IN ({terms(_spellings(code))}))"


def fetch_expressions(endpoint: Endpoint, wanted: Sequence[Record]) -> list[Record]:
    """Return the endpoint's expressions: all of them, or those that `wanted` may match."""
    pattern = " UNION ".join(f"{{ ?work a <{name}> }}" for name in _CLASSES)
    total = endpoint.count("?work", pattern)
    if not total:
        raise ServiceError(
            f"{endpoint.name} holds no DOREMUS expressions; for another model, give a field mapping"
        )
    if wanted and total > MAX_EXPRESSIONS_FETCHED_WHOLE:
        roots = _works_by_composer(endpoint, Wanted(wanted))
    else:
        roots = set(endpoint.iris("?work", pattern))
    # The longest path has four nodes: expression, event, activity, person.
    backwards = [_spellings("R17_", "P148_"), [], [], []]
    return read_doremus(crawl(endpoint, roots, PREDICATES, backwards))


def _works_by_composer(endpoint: Endpoint, wanted: Wanted) -> set[str]:
    if wanted.without_composer:
        log.warning(
            "%s is searched by composer, and %d of the sources name none",
            endpoint.name,
            wanted.without_composer,
        )

    def creations(person: str) -> str:
        steps = [("?activity", "P14_", person), ("?event", "P9_", "?activity")]
        return " ".join(_step(*step) for step in [*steps, ("?event", "R17_", "?work")])

    # Names are compared here, since SPARQL cannot see past accents and transliterations.
    people = endpoint.iris("?person", creations("?person"))
    naming = terms([RDFS + "label", FOAF + "name", *_spellings("P131_")])
    names = f"?root ?naming ?name FILTER(?naming IN ({naming}) && isLiteral(?name))"
    composers = wanted.composer_ids.intersection(people) | {
        row["root"]["value"]
        for _, rows in endpoint.batches("?root ?name", names, people)
        for row in rows
        if wanted.has_composer([row["name"]["value"]])
    }
    works = {
        work
        for person in sorted(composers)
        for work in endpoint.iris("?work", creations(f"<{person}>"))
    }
    # A movement often names no composer of its own.
    level = works
    while level:
        parts = _step("?root", "P148_", "?part") + " FILTER(isIRI(?part))"
        batches = endpoint.batches("?part", parts, sorted(level))
        level = {row["part"]["value"] for _, rows in batches for row in rows} - works
        works = works | level
    return works
