"""What a reviewer has said of a value or of a link, and its history."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from midikg.model.claims import Claim, Source
from midikg.model.digests import digest
from midikg.model.fields import LINK, value_key
from midikg.model.links import Link

Verdict = Literal["accepted", "rejected"]
ACCEPTED_IN_REVIEW = "accepted in review"
_UNDONE = "undo"


@dataclass(frozen=True, slots=True)
class Decision:
    """A verdict on one value of one field, or of a `part`. `verdict` is None where none stands.

    A decision on a link has an empty field and the work as its value. It keeps the `link`, and so
    outlives any rerun; outside a project, `piece` is then the IRI of any record. `history` lists
    the verdicts so far, which tells an old review table from a new one.

    Decisions of one `batch` were `made` together (in UTC), and are undone together. An accepted
    value takes the place of the field's others, except those of the source that it stands `beside`.
    `cell` is the `cell_stamp` of what a table said at the time, which the decision overrules.
    """

    piece: str
    field: str
    value: str
    verdict: Verdict | None
    link: Link | None = None
    history: tuple[str, ...] = ()
    note: str = ""
    part: str = ""
    batch: str = ""
    made: str = ""
    beside: Source | None = None
    cell: str = ""

    @classmethod
    def on_link(
        cls, link: Link, verdict: Verdict | None, history: tuple[str, ...] = (), note: str = ""
    ) -> "Decision":
        return cls(link.source, LINK, link.target, verdict, link, history, note)

    @property
    def question(self) -> tuple[str, ...]:
        """What was decided on, whatever the verdict, and whether the piece goes by MD5 or IRI."""
        piece = self.piece.removeprefix("http://purl.org/midi-ld/piece/")
        value = self.value if self.link else value_key(self.field, self.value)
        return (piece, self.field, value, self.part) if self.part else (piece, self.field, value)

    @property
    def id(self) -> str:
        """What undoes this decision, with the rest of its batch."""
        return self.batch or digest(*self.question)

    @property
    def verdicts(self) -> tuple[str, ...]:
        """The history up to and including what stands, in the words of a review table."""
        now = {"accepted": "accept", "rejected": "reject", None: _UNDONE}[self.verdict]
        if now == "accept" and self.link and self.link.relation == "part":
            now = "accept-part"
        last = self.history[-1] if self.history else _UNDONE
        return self.history if last == now else (*self.history, now)

    def about(self, piece: str, work: str | None = None) -> "Decision":
        """Return the same decision, for a piece or a work that has another name now."""
        value = work or self.value
        link = self.link and replace(self.link, source=piece, target=value)
        return replace(self, piece=piece, value=value, link=link)


def latest(log: Iterable[Decision]) -> list[Decision]:
    """Return the last word on each question, in the order in which they were given."""
    last: dict[tuple[str, ...], Decision] = {}
    for decision in log:
        last.pop(question := decision.question, None)
        last[question] = decision
    return list(last.values())


def cell_stamp(labels: Iterable[Claim]) -> str:
    """Return a name for the values of a table's cell, which is empty if it has none."""
    keys = sorted({value_key(claim.field, claim.value) for claim in labels})
    return digest(keys) if keys else ""


def merge_decisions(standing: Iterable[Decision], incoming: Iterable[Decision]) -> list[Decision]:
    """Return one decision a question. An incoming verdict wins, unless it has been heard before."""
    merged = {decision.question: decision for decision in standing}
    for new in incoming:
        old = merged.get(new.question, new)
        if new.verdict is None or _is_within(new.verdicts, old.verdicts):
            is_late = len(new.verdicts) < len(old.verdicts)
            kept = replace(old, note=(is_late and old.note) or new.note or old.note)
        else:
            earlier = () if _is_within(old.verdicts, new.verdicts) else old.verdicts
            kept = replace(new, note=new.note or old.note, history=earlier + new.verdicts)
        merged[new.question] = kept
    return list(merged.values())


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(verdict in remaining for verdict in part)


def with_decisions(
    links: Iterable[Link], decisions: Iterable[Decision]
) -> Iterator[tuple[Link, Decision | None]]:
    """Pair each link with its decision. One on a link that was not found brings its own."""
    unused = {(it.piece, it.value): it for it in decisions if it.link}
    decided = dict(unused)
    for link in links:
        unused.pop((link.source, link.target), None)
        yield link, decided.get((link.source, link.target))
    yield from ((it.link, it) for it in unused.values() if it.link)


def settle_links(links: Iterable[Link], decisions: Iterable[Decision]) -> list[Link]:
    """Drop rejected links and accept the accepted, in place of their rivals in that catalogue."""
    paired = list(with_decisions(links, (it for it in decisions if it.verdict)))
    settled = {(link.source, link.catalogue) for link, it in paired if it and _accepts(it)}
    standing = []
    for link, it in paired:
        if it and it.link and _accepts(it):
            relation = it.link.relation
            standing.append(
                replace(link, status="accepted", relation=relation, reason=ACCEPTED_IN_REVIEW)
            )
        elif not it and settled.isdisjoint([(link.source, link.catalogue), (link.source, "")]):
            standing.append(link)
    return standing


def _accepts(decision: Decision) -> bool:
    return decision.verdict == "accepted"
