"""The expressions of a DOREMUS endpoint, read by the same code as a dump."""

import logging
from dataclasses import replace

from midikg.linking.catalogues.doremus import PREDICATES, read_doremus
from midikg.linking.catalogues.opening import Source
from midikg.linking.catalogues.remote.crawl import crawl, terms
from midikg.linking.catalogues.remote.sparql import Endpoint
from midikg.linking.catalogues.remote.wanted import Wanted
from midikg.linking.records import Catalogue
from midikg.ontology.namespaces import EFRBROO, FOAF, RDFS

# An endpoint with more is asked only for the works of the composers that are wanted.
MAX_EXPRESSIONS_FETCHED_WHOLE = 5_000
_CLASSES = (
    EFRBROO + "F22_Self-Contained_Expression",
    "http://data.doremus.org/ontology/Self_Contained_Expression",
)
_EXPRESSIONS = " UNION ".join(f"{{ ?work a <{name}> }}" for name in _CLASSES)

log = logging.getLogger("midikg")


def _spellings(*codes: str) -> list[str]:
    """Return the properties with these codes, in every variant of the model."""
    return [iri for iri in PREDICATES if iri.replace("#", "/").split("/")[-1].startswith(codes)]


def _step(start: str, code: str, end: str) -> str:
    return f"{start} ?{code} {end} FILTER(?{code} IN ({terms(_spellings(code))}))"


def takes(source: Source) -> bool:
    return Endpoint(source.location, source.cache_dir).count("?work", _EXPRESSIONS) > 0


def read(source: Source) -> Catalogue:
    """Return the endpoint's expressions: all of them, or those that the wanted may match."""
    endpoint = Endpoint(source.location, source.cache_dir)
    if source.wanted and endpoint.count("?work", _EXPRESSIONS) > MAX_EXPRESSIONS_FETCHED_WHOLE:
        roots = _works_by_composer(endpoint, Wanted(source.wanted))
    else:
        roots = set(endpoint.iris("?work", _EXPRESSIONS))
    return fetch_expressions(endpoint, roots)


def fetch_expressions(endpoint: Endpoint, roots: set[str]) -> Catalogue:
    # The longest paths have four nodes: expression, event, activity and person; or expression,
    # work, whole work and its expression.
    steps = [("R17_", "R9_", "R5_", "P148_"), ("R5_", "P148_"), ("R9i_",), ()]
    backwards = [_spellings(*codes) for codes in steps]
    found = read_doremus(crawl(endpoint, roots, PREDICATES, backwards), endpoint.name)
    # The crawl also meets neighbouring expressions, of which it has seen only a part.
    return replace(found, records=[record for record in found.records if record.id in roots])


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
    components = terms(_spellings("P148_", "R5_"))
    direct = f"?root ?has ?part FILTER(?has IN ({components}))"
    by_work = (
        f"?whole <{EFRBROO}R9_is_realised_in> ?root ; ?has ?work . "
        f"?work <{EFRBROO}R9_is_realised_in> ?part FILTER(?has IN ({components}))"
    )
    parts, level = f"{{ {direct} }} UNION {{ {by_work} }} FILTER(isIRI(?part))", works
    while level:
        batches = endpoint.batches("?part", parts, sorted(level))
        level = {row["part"]["value"] for _, rows in batches for row in rows} - works
        works = works | level
    return works
