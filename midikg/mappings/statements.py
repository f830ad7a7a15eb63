"""The `stated`, `linked` and `predicted` layers."""

from collections.abc import Collection, Iterator, Mapping

from midikg.mappings.iris import (
    KNOWN_FIELDS,
    ROLE_IRIS,
    field_iri,
    part_iri,
    role_prediction_iri,
    value_iri,
)
from midikg.model.claims import Claim, PieceId, Run
from midikg.model.decisions import ACCEPTED_IN_REVIEW
from midikg.model.digests import digest
from midikg.model.fields import LINK, TEXT_FIELDS, value_key
from midikg.model.links import Link
from midikg.model.pieces import Roles, part_key
from midikg.model.resolver import Cells, Facts
from midikg.ontology.terms import describe, iri, line, literal, minted, piece_term, term
from midikg.text.meanings import named_key

FieldValue = tuple[str, str]


def stated_lines(facts: Facts) -> Iterator[str]:
    yield from _plain_lines(facts.stated)
    for role in facts.roles:
        part = iri(part_iri(role.piece, role.part))
        yield from describe(part, ("mk:role", iri(ROLE_IRIS[role.value])))
    for decision in facts.decisions:
        if decision.verdict is None:
            continue
        piece, part = decision.piece, decision.part
        if decision.field == LINK:
            question = [("mk:work", iri(decision.value))]
        elif part:
            question = [("mk:field", term("mk:role")), ("mk:value", iri(ROLE_IRIS[decision.value]))]
        else:
            value = _value_term(decision.field, facts.spelling(decision.field, decision.value))
            question = [("mk:field", iri(field_iri(decision.field))), _value_statement(value)]
        yield from describe(
            iri(minted("decision", digest(*decision.question))),
            ("rdf:type", term("mk:Decision")),
            ("mk:about", iri(part_iri(piece, part)) if part else piece_term(piece)),
            ("mk:verdict", literal(decision.verdict)),
            *question,
        )
    yield from (_encodes_line(x) for x in facts.links if x.reason == ACCEPTED_IN_REVIEW)
    yield from _value_lines(_stated_values(facts), described=())


def linked_lines(facts: Facts) -> Iterator[str]:
    yield from _plain_lines(facts.linked)
    for link in facts.links:
        node = iri(minted("link", link.source, digest(link.target, link.catalogue)))
        if link.status == "accepted" and link.reason != ACCEPTED_IN_REVIEW:
            yield _encodes_line(link)
        yield from describe(piece_term(link.source), ("mk:link", node))
        yield from describe(
            node,
            ("rdf:type", term("mk:Link")),
            ("mk:work", iri(link.target)),
            ("mk:status", literal(link.status)),
            ("mk:score", literal(float(link.score))),
            ("mk:evidence", literal(link.explanation)),
            ("mk:catalogueName", literal(link.catalogue)),
            *(("mk:supplies", _value_term(*pair)) for pair in _brought_in(facts, link)),
        )
        yield from describe(iri(link.target), ("rdfs:label", literal(link.target_label)))
    yield from _value_lines(_linked_values(facts), described=_stated_values(facts))


def predicted_lines(facts: Facts, runs: Mapping[str, Run]) -> Iterator[str]:
    """State what midikg has inferred. `runs` are by the claims' origin."""
    run_terms = {origin: run_term(run) for origin, run in runs.items()}
    claims = [*(c for c in _claims_in(facts.standing) if c.asserted), *facts.suggested]
    for c in claims:
        address = minted("prediction", c.piece, c.field, value_key(c.field, c.value))
        triple = piece_term(c.piece), iri(field_iri(c.field)), _value_term(c.field, c.value)
        yield from prediction_lines(address, triple, c.confidence, c.asserted, run_terms[c.origin])
        yield from describe(
            iri(address),
            ("mk:source", literal(c.source)),
            *(("mk:reason", literal(reason)) for reason in c.reasons),
        )
    values = [(claim.field, claim.value) for claim in claims]
    yield from _value_lines(values, _stated_values(facts) + _linked_values(facts))


def role_lines(roles: Mapping[PieceId, Roles], facts: Facts, run: Run) -> Iterator[str]:
    overruled, made_by = {(role.piece, role.part) for role in facts.roles}, run_term(run)
    for piece, found in roles.items():
        for role in found.parts:
            part = part_key(role.track, role.channel)
            if (piece, part) not in overruled and (
                piece,
                part,
                role.role,
            ) not in facts.rejected_roles:
                triple = iri(part_iri(piece, part)), term("mk:role"), iri(ROLE_IRIS[role.role])
                address = role_prediction_iri(piece, part)
                yield from prediction_lines(
                    address, triple, role.confidence, role.asserted, made_by
                )


def run_term(run: Run) -> str:
    return iri(minted("run", digest(run.model, run.parameters_json, run.seed, run.version)))


def run_lines(run: Run) -> Iterator[str]:
    software = iri(minted("software", run.version))
    yield from describe(
        run_term(run),
        ("rdf:type", term("prov:Activity")),
        ("mk:model", literal(run.model)),
        ("mk:parameters", literal(run.parameters_json)),
        ("mk:seed", None if run.seed is None else literal(run.seed)),
        ("prov:wasAssociatedWith", software),
    )
    yield from describe(
        software,
        ("rdf:type", term("prov:SoftwareAgent")),
        ("rdfs:label", literal("midikg")),
        ("mk:softwareVersion", literal(run.version)),
    )


def prediction_lines(
    address: str, triple: tuple[str, str, str], confidence: float, asserted: bool, run: str
) -> Iterator[str]:
    subject, predicate, value = triple
    if asserted:
        yield line(*triple)
    yield line(subject, term("mk:prediction"), iri(address))
    yield from describe(
        iri(address),
        ("rdf:type", term("mk:Prediction")),
        ("mk:field", predicate),
        _value_statement(value),
        ("mk:confidence", literal(float(confidence))),
        ("mk:asserted", literal(asserted)),
        ("prov:wasGeneratedBy", run),
    )


def _value_term(field: str, value: str) -> str:
    return literal(value) if field in TEXT_FIELDS else iri(value_iri(field, value))


def _value_statement(value: str) -> tuple[str, str]:
    """OWL 2 DL lets no property have both resources and literals as its values."""
    return "mk:literalValue" if value.startswith('"') else "mk:value", value


def _claims_in(cells: Cells) -> Iterator[Claim]:
    return (claim for pieces in cells.values() for claims in pieces.values() for claim in claims)


def _plain_lines(cells: Cells) -> Iterator[str]:
    for c in _claims_in(cells):
        yield line(piece_term(c.piece), iri(field_iri(c.field)), _value_term(c.field, c.value))


def _encodes_line(link: Link) -> str:
    predicate = term("mk:encodes" if link.relation == "same" else "mk:encodesPartOf")
    return line(piece_term(link.source), predicate, iri(link.target))


def _brought_in(facts: Facts, link: Link) -> list[FieldValue]:
    claims = (it for it in link.claims() if it.asserted and it.field not in TEXT_FIELDS)
    return [(it.field, facts.spelling(it.field, it.value)) for it in claims]


def _stated_values(facts: Facts) -> list[FieldValue]:
    decided = (it for it in facts.decisions if it.field != LINK and it.verdict and not it.part)
    held = {(claim.field, claim.value) for claim in _claims_in(facts.stated)}
    return sorted(held | {(it.field, facts.spelling(it.field, it.value)) for it in decided})


def _linked_values(facts: Facts) -> list[FieldValue]:
    return [pair for link in facts.links for pair in _brought_in(facts, link)]


def _key_statements(value: str) -> list[tuple[str, str]]:
    """What lets a query use a key, however a table or a catalogue has spelled it."""
    if (key := named_key(value)) is None:
        return []
    name = str(key).replace("-sharp", "#").replace("-flat", "-")
    return [
        ("mk:tonic", literal(key.pitch_class)),
        ("mk:mode", literal(key.mode)),
        ("mk:keyName", literal(name.lower() if key.mode == "minor" else name)),
    ]


def _value_lines(
    values: Collection[FieldValue], described: Collection[FieldValue]
) -> Iterator[str]:
    """Describe values and their fields, except those that a stronger layer describes."""
    taken = set(described)
    for field, value in dict.fromkeys(values):
        if field not in TEXT_FIELDS and (field, value) not in taken:
            yield from describe(
                iri(value_iri(field, value)),
                ("rdf:type", term("mk:Value")),
                ("rdfs:label", literal(value)),
                ("mk:field", iri(field_iri(field))),
                *(_key_statements(value) if field == "key" else ()),
            )
    for field in sorted({f for f, _ in values} - {f for f, _ in described} - set(KNOWN_FIELDS)):
        yield from describe(
            iri(field_iri(field)),
            ("rdf:type", term("owl:ObjectProperty")),
            ("rdfs:subPropertyOf", term("mk:metadata")),
            ("rdfs:label", literal(field)),
        )
