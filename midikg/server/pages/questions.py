"""All that is said of one piece: for each field its answers, with their sources and reasons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from midikg.analysis.analysers import ROLES
from midikg.mappings.iris import part_iri
from midikg.midi.names import PROGRAM_NAMES
from midikg.model.claims import Claim, PieceId
from midikg.model.decisions import Decision, with_decisions
from midikg.model.fields import CREDIT_FIELDS, LINK, ROLE, value_key
from midikg.model.links import Evidence, Link
from midikg.model.pieces import PartSummary, part_key
from midikg.model.resolver import REVIEW, Facts
from midikg.reports import Suspect
from midikg.steps.review import is_unanswered
from midikg.steps.weighing import SOUNDS_LIKE
from midikg.storage.collection import Collection

# A "possible" answer ranks below the suggestions. An "overruled" one has lost to a stronger source.
Status = Literal["asserted", "suggested", "possible", "overruled", "rejected"]
_MOST_POSSIBLE = 2
_LEARNED = "learned from"


@dataclass(frozen=True)
class Answer:
    """A value, or for a link the work's IRI. `decision` is the one that stands on it.

    An answer of the audit would take the place of some labels, and has the others `beside` it.
    """

    value: str
    status: Status
    source: str
    confidence: float | None
    reasons: Sequence[str]
    decision: Decision | None = None
    link: Link | None = None
    has_model: bool = False
    beside: Sequence[str] = ()


@dataclass(frozen=True)
class Question:
    field: str
    answers: Sequence[Answer]
    part: str = ""

    @property
    def is_open(self) -> bool:
        return any(answer.status == "suggested" for answer in self.answers)

    @property
    def is_audited(self) -> bool:
        return any(answer.source == "audit" for answer in self.answers)


@dataclass(frozen=True)
class PartView:
    """`role` is the likeliest that has not been rejected, if there is one."""

    address: str
    summary: PartSummary
    instruments: str
    role: str | None
    question: Question


def questions_about(
    collection: Collection, piece: PieceId, findings: Sequence[Suspect]
) -> list[Question]:
    """Return the links, and each field of which anything is said. The credits come first."""
    facts, said = collection.facts_about([piece]), defaultdict(list)
    brought = (c for link in facts.links if link.status == "accepted" for c in link.claims())
    inferred = sorted(facts.inferred, key=lambda claim: -claim.confidence)
    for claim in (*(c for c in facts.labels if not c.part), *brought, *inferred):
        said[claim.field].append(claim)
    decided = {it.field for it in facts.decisions if it.verdict and it.field and not it.part}
    order = {field: place for place, field in enumerate(CREDIT_FIELDS)}
    fields = sorted(said.keys() | decided, key=lambda field: (order.get(field, len(order)), field))
    answers = {field: _answers(collection, facts, piece, field, said[field]) for field in fields}
    for it in (it for it in findings if is_unanswered(facts, it)):
        answers[it.field] = _with_finding(collection, answers[it.field], it)
    questions = [Question(field, held) for field, held in answers.items()]
    return [it for it in (Question(LINK, list(_links(facts))), *questions) if it.answers]


def _answers(
    collection: Collection, facts: Facts, piece: PieceId, field: str, said: Sequence[Claim]
) -> list[Answer]:
    def key(value: str) -> str:
        return value_key(field, facts.spelling(field, value))

    decisions = {
        key(it.value): it
        for it in facts.decisions
        if it.field == field and not it.part and it.verdict and facts.is_in_force(it)
    }
    standing = facts.standing.get(field, {}).get(piece, ())
    ranked: list[tuple[Status, Sequence[Claim]]] = [
        ("asserted", facts.asserted.get(field, {}).get(piece, ())),
        ("suggested", [claim for claim in standing if claim in facts.suggested]),
        (
            "possible",
            [c for c in standing if not c.asserted and c not in facts.suggested][:_MOST_POSSIBLE],
        ),
        ("overruled", [c for c in said if c.asserted and key(c.value) not in decisions]),
        ("rejected", [Claim(piece, field, it.value, "stated") for it in decisions.values()]),
    ]
    answers = dict[str, Answer]()
    for status, claims in ranked:
        for claim in claims:
            alike = [other for other in said if key(other.value) == key(claim.value)]
            reasons = [reason for other in alike for reason in _reasons(collection, other)]
            is_guess = claim.source not in ("stated", "linked")
            answer = Answer(
                facts.spelling(field, claim.value),
                status,
                claim.source,
                claim.confidence if is_guess else None,
                list(dict.fromkeys(reasons)),
                decisions.get(key(claim.value)),
                has_model=_can_explain(collection, field, reasons),
            )
            answers.setdefault(key(claim.value), answer)
    return list(answers.values())


def _with_finding(collection: Collection, answers: Sequence[Answer], it: Suspect) -> list[Answer]:
    """Put what the audit suggests right after the labels that it doubts."""
    labels = [answer for answer in answers if answer.status == "asserted"]
    others = [answer.value for answer in labels if answer.value != it.value]
    found = Answer(
        it.suggested,
        "suggested",
        "audit",
        it.confidence,
        it.reasons,
        has_model=_can_explain(collection, it.field, it.reasons),
        beside=others if len(others) < len(labels) else (),
    )
    return [*labels, found, *(a for a in answers if a not in labels and a.value != it.suggested)]


def _can_explain(collection: Collection, field: str, reasons: Sequence[str]) -> bool:
    model = collection.manifest.models.get(field)
    is_heard = any(reason.startswith((SOUNDS_LIKE, _LEARNED)) for reason in reasons)
    return is_heard and bool(model and (model.file or model.imported))


def _reasons(collection: Collection, claim: Claim) -> Sequence[str]:
    manifest = collection.manifest
    if claim.source == "stated":
        table = manifest.tables.get(claim.origin)
        doubt = ", whose rows disagree" * claim.disputed
        return [f"from {table.name}{doubt}"] if table and claim.origin != REVIEW else []
    if claim.reasons:
        return claim.reasons
    run = manifest.claims[claim.origin].run
    labelled, accuracy = run.parameters.get("labelled"), run.parameters.get("accuracy")
    if labelled is None or accuracy is None:
        return [f"worked out from the music, by the {run.model}"]
    return [f"{_LEARNED} {labelled:,} labelled pieces; {accuracy:.0%} right in cross-validation"]


def _links(facts: Facts) -> Iterator[Answer]:
    """The rivals of an accepted link are left out, as a piece is one work."""
    decisions = [it for it in facts.decisions if it.link and it.verdict]
    standing = {link.target: link for link in facts.links}
    paired = with_decisions(facts.found_links, decisions)
    for link, decision in sorted(
        paired, key=lambda it: (it[0].target not in standing, -it[0].score)
    ):
        status: Status = "rejected"
        if now := standing.get(link.target):
            status = "asserted" if now.status == "accepted" else "suggested"
        if now or decision:
            reasons = [*filter(None, map(in_words, link.evidence)), *filter(None, [link.reason])]
            source, score = ("stated", None) if decision else ("linked", link.score)
            yield Answer(link.target, status, source, score, reasons, decision, now or link)


def in_words(evidence: Evidence) -> str:
    """Say how one field of a piece compares with the catalogue's.

    >>> in_words(Evidence("key", "C major", "A minor", "differ"))
    'the key differs: “C major” here, “A minor” in the catalogue'
    >>> in_words(Evidence("title", "waterloo", "waterloo", "agree", 5.28, "the title agrees"))
    'the title agrees (+5.3)'
    """
    field, ours, theirs = evidence.field.replace("_", " "), evidence.source, evidence.target
    if evidence.meaning:
        # The page shows both titles already.
        is_news = evidence.verdict == "differ" and ours and theirs and field != "title"
        values = f": “{ours}” here, “{theirs}” in the catalogue" if is_news else ""
        return f"{evidence.meaning}{values} ({evidence.weight:+.1f})" * (field != "start")
    if evidence.verdict == "missing":
        holder = "the piece" if ours else "the catalogue"
        return f"only {holder} gives the {field}: “{ours or theirs}”" if ours or theirs else ""
    verb = {"agree": "agrees", "partial": "is close", "differ": "differs"}[evidence.verdict]
    if ours and theirs and ours.casefold() != theirs.casefold():
        return f"the {field} {verb}: “{ours}” here, “{theirs}” in the catalogue"
    return f"the {field} {verb}: “{theirs or ours}”" if ours or theirs else f"the {field} {verb}"


def parts_of(collection: Collection, piece: PieceId) -> list[PartView]:
    facts, views = collection.facts_about([piece]), []
    found = collection.analysis(ROLES)[piece].parts
    for summary, guess in zip(collection.pieces[piece].parts, found, strict=True):
        part = part_key(summary.track, summary.channel)
        decided = {it.value: it for it in facts.decisions if it.part == part and it.verdict}
        answers = [
            Answer(
                it.value,
                "asserted",
                "stated",
                None,
                _reasons(collection, it),
                decided.get(it.value),
            )
            for it in facts.roles
            if it.part == part
        ]
        if not answers and (piece, part, guess.role) not in facts.rejected_roles:
            status: Status = "asserted" if guess.asserted else "suggested"
            answers.append(Answer(guess.role, status, "predicted", guess.confidence, ()))
        role = answers[0].value if answers else None
        rejected = (it for it in decided.values() if it.verdict == "rejected")
        answers += [Answer(it.value, "rejected", "stated", None, (), it) for it in rejected]
        instruments = ", ".join(PROGRAM_NAMES[it] for it in summary.programs) or "Drum kit"
        question = Question(ROLE, answers, part)
        views.append(PartView(part_iri(piece, part), summary, instruments, role, question))
    return views
