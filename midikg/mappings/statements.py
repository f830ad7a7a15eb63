"""The `stated`, `linked` and `predicted` layers."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from midikg.mappings.core import PieceRecord
from midikg.mappings.facts import (
    LINK,
    TITLE,
    Facts,
    LinkRow,
    Predicted,
    StatedRole,
    Values,
    digest,
    supplied,
    value_key,
)
from midikg.mappings.iris import (
    KNOWN_FIELDS,
    ROLE_IRIS,
    field_iri,
    part_iri,
    role_prediction_iri,
    value_iri,
)
from midikg.ontology.terms import describe, iri, line, literal, minted, piece_term, term

FieldValue = tuple[str, str]


@dataclass(frozen=True)
class Run:
    """How a set of predictions was made."""

    model: str
    parameters: Mapping[str, Any]
    seed: int | None
    version: str

    @property
    def term(self) -> str:
        return iri(minted("run", digest(self.model, self.parameters_json, self.seed, self.version)))

    @property
    def parameters_json(self) -> str:
        return json.dumps(self.parameters, sort_keys=True, ensure_ascii=False)


def stated_lines(facts: Facts, roles: Iterable[StatedRole]) -> Iterator[str]:
    yield from _plain_lines(facts.stated)
    for role in roles:
        part = iri(part_iri(role.piece, role.track, role.channel))
        yield from describe(part, ("mk:role", iri(ROLE_IRIS[role.role])))
    for decision in facts.decisions:
        if decision.field == LINK:
            question = [("mk:work", iri(decision.value))]
        else:
            value = _value_term(decision.field, decision.value)
            question = [("mk:field", iri(field_iri(decision.field))), _value_statement(value)]
        yield from describe(
            iri(minted("decision", decision.id)),
            ("rdf:type", term("mk:Decision")),
            ("mk:about", piece_term(decision.piece)),
            ("mk:verdict", literal(decision.verdict)),
            *question,
        )
    yield from (_encodes_line(link) for link in facts.links if link["decided"])
    yield from _value_lines(facts, _stated_values(facts), described=())


def linked_lines(facts: Facts) -> Iterator[str]:
    yield from _plain_lines(facts.linked)
    for link in facts.links:
        node = iri(minted("link", link["source"], digest(link["target"], link["catalogue"])))
        if link["status"] == "accepted" and not link["decided"]:
            yield _encodes_line(link)
        yield from describe(piece_term(link["source"]), ("mk:link", node))
        yield from describe(
            node,
            ("rdf:type", term("mk:Link")),
            ("mk:work", iri(link["target"])),
            ("mk:status", literal(link["status"])),
            ("mk:score", literal(float(link["score"]))),
            ("mk:evidence", literal(link["explanation"])),
            ("mk:catalogueName", literal(link["catalogue"])),
            *(("mk:supplies", _value_term(*pair)) for pair in _brought_in(link)),
        )
        yield from describe(iri(link["target"]), ("rdfs:label", literal(link["target_label"])))
    yield from _value_lines(facts, _linked_values(facts), described=_stated_values(facts))


def predicted_lines(
    facts: Facts, predictions: Sequence[Predicted], runs: Mapping[str, Run]
) -> Iterator[str]:
    run_terms = {field: run.term for field, run in runs.items()}
    for p in predictions:
        yield from _prediction_lines(
            minted("prediction", p.piece, p.field, value_key(p.value)),
            (piece_term(p.piece), iri(field_iri(p.field)), _value_term(p.field, p.value)),
            p.confidence,
            p.asserted,
            run_terms[p.field],
        )
    values = [(p.field, p.value) for p in predictions]
    yield from _value_lines(facts, values, _stated_values(facts) + _linked_values(facts))


def role_lines(
    pieces: Iterable[PieceRecord], stated: Iterable[StatedRole], run: Run
) -> Iterator[str]:
    overruled, run_term = {(role.piece, role.track, role.channel) for role in stated}, run.term
    for piece in pieces:
        for part in piece.parts:
            if (piece.md5, part.track, part.channel) not in overruled:
                subject = iri(part_iri(piece.md5, part.track, part.channel))
                yield from _prediction_lines(
                    role_prediction_iri(piece.md5, part.track, part.channel),
                    (subject, term("mk:role"), iri(ROLE_IRIS[part.role])),
                    part.confidence,
                    part.asserted,
                    run_term,
                )


def version_lines(pairs: Iterable[tuple[str, str, float]], run: Run) -> Iterator[str]:
    run_term = run.term
    for first, second, score in pairs:
        for one, other in ((first, second), (second, first)):
            triple = (piece_term(one), term("mk:versionOf"), piece_term(other))
            yield from _prediction_lines(
                minted("version", one, other), triple, score, True, run_term
            )


def run_lines(run: Run) -> Iterator[str]:
    software = iri(minted("software", run.version))
    yield from describe(
        run.term,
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


def _prediction_lines(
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
    return literal(value) if field == TITLE else iri(value_iri(field, value))


def _value_statement(value: str) -> tuple[str, str]:
    """OWL 2 DL lets no property have both resources and literals as its values."""
    return "mk:literalValue" if value.startswith('"') else "mk:value", value


def _plain_lines(values: Values) -> Iterator[str]:
    for field, pieces in values.items():
        predicate = iri(field_iri(field))
        for piece, held in pieces.items():
            for value in held:
                yield line(piece_term(piece), predicate, _value_term(field, value))


def _encodes_line(link: LinkRow) -> str:
    predicate = term("mk:encodes" if link["relation"] == "same" else "mk:encodesPartOf")
    return line(piece_term(link["source"]), predicate, iri(link["target"]))


def _brought_in(link: LinkRow) -> list[FieldValue]:
    return supplied(link) if link["status"] == "accepted" else []


def _stated_values(facts: Facts) -> list[FieldValue]:
    held = {(f, v) for f, pieces in facts.stated.items() for vs in pieces.values() for v in vs}
    return sorted(held | {(d.field, d.value) for d in facts.decisions if d.field != LINK})


def _linked_values(facts: Facts) -> list[FieldValue]:
    return [pair for link in facts.links for pair in _brought_in(link)]


def _value_lines(
    facts: Facts, values: Collection[FieldValue], described: Collection[FieldValue]
) -> Iterator[str]:
    """Describe values and their fields, except those that a stronger layer describes."""
    taken = {value_iri(*pair) for pair in described}
    for field, value in dict.fromkeys(values):
        if field != TITLE and value_iri(field, value) not in taken:
            yield from describe(
                iri(value_iri(field, value)),
                ("rdf:type", term("mk:Value")),
                ("rdfs:label", literal(facts.spelling(field, value))),
                ("mk:field", iri(field_iri(field))),
            )
    for field in sorted({f for f, _ in values} - {f for f, _ in described} - set(KNOWN_FIELDS)):
        yield from describe(
            iri(field_iri(field)),
            ("rdf:type", term("owl:ObjectProperty")),
            ("rdfs:subPropertyOf", term("mk:metadata")),
            ("rdfs:label", literal(field)),
        )
