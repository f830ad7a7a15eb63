"""What any RDF says of a musician besides the name: the other IRIs, and person or group."""

import re
from collections.abc import Iterable

import pyoxigraph as ox

from midikg.linking.catalogues.triples import Term, TripleIndex, distinct, is_iri, value_of
from midikg.model.people import Musician, MusicianKind
from midikg.ontology.namespaces import OWL, RDF

# The predicates that `musician_at` reads, by their names in paths.
IDENTITY = {RDF + "type": "type", OWL + "sameAs": "same"}
_KINDS: dict[MusicianKind, re.Pattern[str]] = {
    "person": re.compile(r"[/#_](?:Person|SoloMusicArtist)$"),
    "group": re.compile(r"[/#_](?:Group|MusicGroup|Corporate_Body|Organization)$"),
}


def musician_at(graph: TripleIndex, node: Term, names: Iterable[str]) -> Musician:
    same = graph.follow(node, "same") + graph.follow(node, "^same")
    others = sorted(it.value for it in same if isinstance(it, ox.NamedNode))
    classes = list(map(value_of, graph.follow(node, "type")))
    kinds = [kind for kind, pattern in _KINDS.items() if any(map(pattern.search, classes))]
    iris = distinct(filter(is_iri, [value_of(node), *others]))
    return Musician(iris, distinct(names), kinds[0] if len(kinds) == 1 else "")
