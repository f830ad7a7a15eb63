"""Records from triples in the DOREMUS model, in any of its published variants."""

import re
from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from midikg.linking.catalogues.graph_people import IDENTITY, musician_at
from midikg.linking.catalogues.triples import Term, TripleIndex, distinct, value_of
from midikg.linking.records import Catalogue, Record
from midikg.model.people import Musician
from midikg.ontology.doremus_concepts import concept_label
from midikg.ontology.namespaces import ECRM, EFRBROO, FOAF, MUS, RDFS, SKOS

# The variants put the same names in different namespaces, and respell a few.
_CRM_2016 = "http://www.cidoc-crm.org/cidoc-crm/"
_NAMESPACES = {
    "U": (MUS, "http://data.doremus.org/ontology/", _CRM_2016),
    "P": (ECRM, _CRM_2016),
    "R": (EFRBROO,),
}
_PROPERTIES = {
    "title": "P102_has_title U70_has_title U70_has_original_title U71_has_uniform_title",
    "variant": "U68_has_variant_title",
    "subtitle": "U67_has_subtitle",
    "number": "U10_has_order_number",
    "key": "U11_has_key",
    "genre": "U12_has_genre",
    "component": "P148_has_component R5_has_component",
    "whole": "P148i_is_component_of R5i_is_component_of",
    "realised": "R9_is_realised_in",
    "realises": "R9i_realises",
    "catalogue": "U16_has_catalogue_statement",
    "catalogue_name": "U40_has_catalogue_name",
    "catalogue_number": "U41_has_catalogue_number",
    "opus": "U17_has_opus_statement",
    "opus_number": "U42_has_opus_number",
    "opus_subnumber": "U43_has_opus_subnumber",
    "casting": "U13_has_casting",
    "detail": "U23_has_casting_detail",
    "medium": "U2_foresees_use_of_medium_of_performance "
    "U2_foresees_use_of_medium_of_performance_of_type",
    "quantity": "U30_foresees_quantity_of_mop",
    "responsibility": "U36_foresees_responsibility U36_foresees_responsibility_of_type",
    "created": "R17_created",
    "time": "P4_has_time-span P4_has_time_span",
    "activity": "P9_consists_of",
    "function": "U31_had_function U31_had_function_of_type U35_had_function_of_type",
    "actor": "P14_carried_out_by",
    "name": "P131_is_identified_by",
    "label": "P1_is_identified_by P82_at_some_time_within P81_ongoing_throughout "
    "P81_ongoing_through",
    "note": "P3_has_note",
}
_NAMES = {
    namespace + local: name
    for name, locals_ in _PROPERTIES.items()
    for local in locals_.split()
    for namespace in _NAMESPACES[local[0]]
} | {
    **IDENTITY,
    RDFS + "label": "rdfs_label",
    SKOS + "prefLabel": "preferred",
    FOAF + "name": "name",
    "http://www.loc.gov/standards/mods/rdf/v1/#identifier": "preferred",
}
PREDICATES = frozenset(_NAMES)
_EXPRESSION = re.compile(r"Self.Contained_Expression$")
_ACTOR = re.compile(r"[/#](?:E21_|E74_|F11_)?(?:Person|Group|Corporate_Body|MusicGroup)$")
# These vocabularies have no voices, so their "alto" is a viola.
_INSTRUMENT = re.compile(r"mimo-db\.eu/|/redomi/mop/|/diabolo/mop/alto_\(instr")
_COMPOSER = re.compile(r"(^|/)(composer|compositeur|compositrice)$", re.IGNORECASE)


def read_doremus(quads: Iterable[ox.Quad | ox.Triple], name: str = "") -> Catalogue:
    """Return a record for each expression, ordered by IRI, and the people. Nothing is fetched."""
    graph = TripleIndex(quads, _NAMES)
    expressions = {
        node.value: node
        for node in graph.subjects("type")
        if isinstance(node, ox.NamedNode)
        and any(_EXPRESSION.search(value_of(value)) for value in graph.follow(node, "type"))
    }
    records = [_record(graph, expressions[iri]) for iri in sorted(expressions)]
    return Catalogue(name, records, people=list(_people(graph, has_works=bool(records))))


def _people(graph: TripleIndex, *, has_works: bool) -> Iterator[Musician]:
    """A file without works may say no more than which IRIs are the same."""
    credited = {*graph.subjects("^actor"), *(() if has_works else graph.subjects("same"))}
    for node in sorted(credited.union(graph.subjects("type")), key=value_of):
        is_typed = any(_ACTOR.search(value_of(kind)) for kind in graph.follow(node, "type"))
        if isinstance(node, ox.NamedNode) and (is_typed or node in credited):
            names = [_name(graph, node), *graph.texts(node, "rdfs_label")]
            yield musician_at(graph, node, names)


def _parent(graph: TripleIndex, expression: Term) -> str:
    """Some archives join a movement's expression to the whole's, and others join their works."""

    def wholes(node: Term) -> list[Term]:
        return graph.follow(node, "^component") + graph.follow(node, "whole")

    works = graph.follow(expression, "^realised") + graph.follow(expression, "realises")
    found = wholes(expression) + [
        parent
        for work in works
        for whole in wholes(work)
        for parent in graph.follow(whole, "realised") + graph.follow(whole, "^realises")
    ]
    return min((value_of(parent) for parent in found if parent != expression), default="")


def _record(graph: TripleIndex, work: Term) -> Record:
    composers = _composers(graph, work)
    titles = [graph.texts(work, name) for name in ("title", "rdfs_label", "variant")]
    return Record(
        id=value_of(work),
        titles=distinct(text for texts in titles for text in sorted(texts, key=len, reverse=True)),
        composers=distinct(sorted(_name(graph, person) for person in composers)),
        composer_ids=distinct(sorted(map(value_of, composers))),
        catalogue_numbers=distinct(sorted(_catalogue_numbers(graph, work))),
        numbers=distinct(graph.texts(work, "number")),
        keys=_labels(graph, work, "key"),
        genres=_labels(graph, work, "genre"),
        casting=distinct(sorted(_casting(graph, work))),
        parent=_parent(graph, work),
        dates=_labels(graph, work, "^created", "time"),
        notes=distinct(graph.texts(work, "subtitle")),
    )


def _labels(graph: TripleIndex, node: Term, *path: str) -> tuple[str, ...]:
    return distinct(sorted(_label(graph, end) for end in graph.follow(node, *path)))


def _label(graph: TripleIndex, node: Term) -> str:
    if isinstance(node, ox.Literal):
        return node.value.strip()
    names = ("preferred", "rdfs_label", "label", "note")
    given = next((text for name in names for text in graph.texts(node, name)), "")
    return concept_label(value_of(node), given)


def _composers(graph: TripleIndex, work: Term) -> list[Term]:
    """Librettists and patrons hang on the same path, so the function decides."""
    return [
        person
        for activity in graph.follow(work, "^created", "activity")
        if any(_COMPOSER.search(value_of(role)) for role in graph.follow(activity, "function"))
        for person in graph.follow(activity, "actor")
    ]


def _name(graph: TripleIndex, person: Term) -> str:
    if isinstance(person, ox.Literal):
        return person.value
    # "Surname, Given (dates)" is the one form that says which word is the surname.
    names = graph.texts(person, "rdfs_label") + graph.texts(person, "name")
    return max(names, key=lambda name: ("," in name, len(name), name), default="")


def _catalogue_numbers(graph: TripleIndex, work: Term) -> Iterator[str]:
    for statement in graph.follow(work, "catalogue"):
        names = [_label(graph, name) for name in graph.follow(statement, "catalogue_name")]
        numbers = graph.texts(statement, "catalogue_number")
        if label := _label(graph, statement):
            yield label
        elif names and numbers:
            yield f"{names[0]} {numbers[0]}"
    for statement in graph.follow(work, "opus"):
        numbers = graph.texts(statement, "opus_number")
        subnumbers = graph.texts(statement, "opus_subnumber")
        if numbers and subnumbers:
            yield f"Op. {numbers[0]} no. {subnumbers[0]}"
        elif label := _label(graph, statement) or "".join(numbers[:1]):
            yield f"Op. {label}" if label[0].isdigit() else label


def _casting(graph: TripleIndex, work: Term) -> Iterator[str]:
    for casting in graph.follow(work, "casting"):
        media = [_medium(graph, detail) for detail in graph.follow(casting, "detail")]
        summary = _label(graph, casting)
        # Many instruments are bare numbers of another vocabulary; then the summary says more.
        yield from media if media and (all(media) or not summary) else [summary]


def _medium(graph: TripleIndex, detail: Term) -> str:
    labels = (_label(graph, node) for node in [*graph.follow(detail, "medium"), detail])
    label = next(filter(None, labels), "")
    if any(_INSTRUMENT.search(value_of(node)) for node in graph.follow(detail, "medium")):
        label = re.sub(r"(?i)^(\d+ )?alto(?=s?$| \(instr)", r"\1viola", label)
    is_solo = any("sol" in value_of(role) for role in graph.follow(detail, "responsibility"))
    return f"solo {label}" if label and is_solo else label
