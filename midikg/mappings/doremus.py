"""Works and their composers in the DOREMUS model, as its own dumps have them."""

from collections.abc import Iterator, Sequence

from midikg.mappings.iris import value_iri
from midikg.mappings.works import GENRE_FIELDS, LINKED, PublishedWork, Works
from midikg.model.digests import digest
from midikg.ontology.doremus_concepts import VOCABULARY, genre_iri, key_iri, medium_iri
from midikg.ontology.terms import describe, iri, literal, term
from midikg.text.concepts import genre_name, medium_name
from midikg.text.meanings import named_key

ACTORS = {"person": "ecrm:E21_Person", "group": "ecrm:E74_Group", "": "ecrm:E39_Actor"}


def piece_lines(piece: str, work: PublishedWork) -> list[str]:
    return describe(piece, ("ecrm:P165_incorporates", work.term("expression")))


def work_lines(
    works: Works, work: PublishedWork, composers: Sequence[tuple[str, int]]
) -> Iterator[tuple[int, str]]:
    """Yield lines, each after the rank of its layer."""
    for layer, lines in _statements(works, work, composers):
        yield from ((layer, line) for line in lines)


def _statements(
    works: Works, work: PublishedWork, composers: Sequence[tuple[str, int]]
) -> Iterator[tuple[int, list[str]]]:
    subject, expression, event = work.term(), work.term("expression"), work.term("creation")
    yield (
        work.layer,
        _node(subject, "efrbroo:F14_Individual_Work", ("efrbroo:R9_is_realised_in", expression))
        + _node(expression, "efrbroo:F22_Self-Contained_Expression")
        + _node(
            event,
            "efrbroo:F28_Expression_Creation",
            ("efrbroo:R17_created", expression),
            ("efrbroo:R19_created_a_realisation_of", subject),
        ),
    )
    for person, layer in composers:
        activity = work.term("creation", digest(person))
        function = "mus:U31_had_function", iri(VOCABULARY + "function/composer")
        done = _node(activity, "ecrm:E7_Activity", ("ecrm:P14_carried_out_by", person), function)
        yield layer, describe(event, ("ecrm:P9_consists_of", activity)) + done
    for whole, layer in work.wholes.items():
        yield layer, describe(whole.term("expression"), ("efrbroo:R5_has_component", expression))
    for layer, predicate, value in _properties(works, work):
        yield layer, describe(expression, (predicate, value))
    for value, layer in works.values(work, "casting"):
        casting, detail = work.term("casting"), work.term("casting", digest(value))
        medium = medium_iri(medium_name(value)) or value_iri("casting", value)
        uses = "mus:U2_foresees_use_of_medium_of_performance", iri(medium)
        yield (
            layer,
            describe(expression, ("mus:U13_has_casting", casting))
            + _node(casting, "mus:M6_Casting", ("mus:U23_has_casting_detail", detail))
            + _node(detail, "mus:M23_Casting_Detail", uses),
        )


def _properties(works: Works, work: PublishedWork) -> Iterator[tuple[int, str, str]]:
    for title, layer in works.title(work):
        yield layer, "rdfs:label", literal(title)
        yield layer, "mus:U71_has_uniform_title", literal(title)
    for record, layer in work.records.items():
        if record.startswith("http://data.doremus.org/expression/"):
            yield layer, "owl:sameAs", iri(record)
    for value, layer in works.key(work):
        key = named_key(value)
        known = key and key_iri(key.name, key.mode)
        yield layer, "mus:U11_has_key", iri(known or value_iri("key", value))
    for name in GENRE_FIELDS:
        for value, layer in works.values(work, name):
            # The "dance" or "ballad" of someone's own genres need not be the classical form.
            is_form = name != "genre" or layer == LINKED
            known = genre_iri(genre_name(value)) if is_form else None
            yield layer, "mus:U12_has_genre", iri(known or value_iri(name, value))


def _node(subject: str, kind: str, *statements: tuple[str, str]) -> list[str]:
    return describe(subject, ("rdf:type", term(kind)), *statements)
