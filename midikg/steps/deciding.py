"""Recording a reviewer's decisions, and taking them back.

Decisions are kept in a log, whose last word on a question stands. A correction is a batch that also
withdraws what it replaces, so to strike a batch from the log restores what was there before.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from midikg.errors import ConflictError, InputError
from midikg.io.controls import without_controls
from midikg.io.tables import UNKNOWN_MARKERS, column_name
from midikg.midi.names import ROLES
from midikg.model.claims import PieceId
from midikg.model.decisions import Decision, Verdict, cell_stamp, with_decisions
from midikg.model.digests import digest
from midikg.model.fields import CREDIT_FIELDS, LINK, ROLE, value_key
from midikg.model.pieces import part_key
from midikg.model.resolver import REVIEW, Facts
from midikg.storage.collection import Collection, unknown_column
from midikg.storage.edit import Edit

Others = Literal["keep", "replace"]


@dataclass(frozen=True)
class Ruling:
    """One verdict on some values, for some pieces. With no `values`, on each piece's own best.

    Unless `others` says what becomes of a field's other values, they stay if the accepted one is
    among them, and are else replaced.
    """

    pieces: Sequence[PieceId]
    field: str
    values: Sequence[str]
    verdict: Verdict
    part: str = ""
    others: Others | None = None


def open_fields(collection: Collection) -> list[str]:
    """Return the fields that can be decided on."""
    stamp = collection.claims_stamp, list(collection.manifest.tables.values())
    known = collection.remember("fields", stamp, lambda: collection.fields)
    return list(dict.fromkeys([*CREDIT_FIELDS, "genre", *known]))


def decide(edit: Edit, ruling: Ruling, seen: str | None = None, batch: str = "") -> list[Decision]:
    """Record a ruling, unless the state that was `seen` has changed, or the `batch` is there."""
    if done := [it for it in edit.decision_log if batch and it.batch == batch]:
        return done
    ruling = _checked(edit, ruling)
    if seen is not None:
        _require_state(edit, ruling, seen)
    facts = edit.facts_about(ruling.pieces)
    on = _on_links if ruling.field == LINK else _on_values
    if not (decisions := list(on(facts, ruling))):
        raise InputError("there is no value to decide on")
    return record(edit, decisions, batch or secrets.token_hex(8))


def record(edit: Edit, decisions: Iterable[Decision], batch: str = "") -> list[Decision]:
    """Add decisions to the log, as one `batch` or else as one for each piece."""
    earlier = {it.question: it.verdicts for it in edit.decisions if it.link}
    now, salt = datetime.now(UTC).isoformat(timespec="seconds"), secrets.token_hex(8)
    new = [
        replace(
            it,
            batch=batch or digest(salt, it.piece),
            made=now,
            history=it.history or earlier.get(it.question, ()),
        )
        for it in decisions
    ]
    edit.set_decisions([*edit.decision_log, *new])
    return new


def undo(edit: Edit, identifier: str) -> list[Decision]:
    """Strike a batch from the log, and return it."""
    log = edit.decision_log
    places = [at for at, it in enumerate(log) if it.id == identifier and (it.verdict or it.batch)]
    if not places:
        raise InputError(f"there is no decision {identifier!r}; it may have been undone already")
    gone, before = [log[at] for at in places], {it.question: it for it in log[: places[0]]}
    # What comes back must not clash with what has been decided since.
    questions = {it.question for it in gone}
    revived = {_cell(it) for it in gone if it.question in before and before[it.question].verdict}
    for later in log[places[-1] + 1 :]:
        if later.batch and (later.question in questions or _cell(later) in revived):
            raise ConflictError(
                f"the {later.field or 'work'} of {edit.paths[later.piece][0]} has been decided "
                "again since; undo that first"
            )
    struck = set(places)
    kept = [it for at, it in enumerate(log) if at not in struck]
    last = {it.question: at for at, it in enumerate(kept)}
    # A link keeps its history, so that an old review table does not bring the verdict back.
    for it in (it for it in gone if it.link):
        if (at := last.get(it.question)) is None:
            kept.append(replace(it, verdict=None, history=it.verdicts, batch="", made=""))
        else:
            kept[at] = replace(kept[at], history=it.verdicts)
    edit.set_decisions(kept)
    return gone


def drop_lapsed(edit: Edit) -> None:
    """Drop the decisions that overruled a table's cell which has been edited since."""
    if any(it.cell for it in edit.decision_log):
        labels = Facts(edit.labels)
        edit.set_decisions(it for it in edit.decision_log if not it.cell or labels.is_in_force(it))


def state_of(collection: Collection, pieces: Sequence[PieceId]) -> str:
    """Name what has been said of these pieces: a word for each batch and for each table's column.

    A page adds "?" and the name of each batch that it has itself made or undone since.
    """
    tabled: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for claim in collection.facts_about(pieces).labels:
        tabled[claim.field + claim.part].append((claim.piece, value_key(claim.field, claim.value)))
    words = {f"{_tag(name)}:{digest(sorted(said))}" for name, said in tabled.items()}
    for piece in pieces:
        rows = collection.decision_log_by_piece.get(piece, ())
        words |= {f"{_tag(it.field + it.part)}:{it.id}" for it in rows if it.verdict or it.batch}
    return " ".join([f"pieces:{digest(sorted(pieces))}", *sorted(words)])


def _tag(name: str) -> str:
    return digest(name)[:6]


def _require_state(collection: Collection, ruling: Ruling, seen: str) -> None:
    then, now = set(seen.split()), set(state_of(collection, ruling.pieces).split())
    changed = (word.partition(":") for word in then ^ now)
    tags = {tag for tag, _, name in changed if f"?{name}" not in then}
    if "pieces" in tags:
        raise ConflictError("these are no longer the pieces that you saw; look at them again")
    if _tag(ruling.field + ruling.part) in tags:
        path, *more = (collection.paths[piece][0] for piece in ruling.pieces)
        raise ConflictError(
            f"the {ruling.field or 'work'} of {'one of these pieces' if more else path} has been "
            "decided or changed since you saw it; look at it again"
        )


def _cell(decision: Decision) -> tuple[str, str, str]:
    return decision.piece, decision.field, decision.part


def _checked(collection: Collection, ruling: Ruling) -> Ruling:
    if ruling.verdict not in ("accepted", "rejected"):
        raise InputError(f"a verdict is 'accepted' or 'rejected', not {ruling.verdict!r}")
    if ruling.others not in (None, "keep", "replace"):
        raise InputError(f"other values are to 'keep' or to 'replace', not {ruling.others!r}")
    field = column_name(ruling.field)
    values = [" ".join(without_controls(value).split()) for value in ruling.values]
    for value in values:
        if not value:
            raise InputError("a decision needs a value")
        if value in UNKNOWN_MARKERS and ruling.verdict == "accepted":
            raise InputError(f"“{value}” is no value; to say that one is wrong, reject it")
    if ruling.part:
        values = [value.casefold().replace(" ", "") for value in values]
        if field != ROLE or len(values) != 1 or values[0] not in ROLES:
            raise InputError(f"a part has one role, which is one of {', '.join(ROLES)}")
        for piece in ruling.pieces:
            parts = [part_key(part.track, part.channel) for part in collection.pieces[piece].parts]
            if ruling.part not in parts:
                raise InputError(
                    f"the parts of {collection.paths[piece][0]} are {', '.join(parts)}"
                )
    elif field == LINK and len(values) > 1 and ruling.verdict == "accepted":
        raise InputError("a piece encodes one work of a catalogue; accept one link at a time")
    elif field != LINK and field not in open_fields(collection):
        raise unknown_column(ruling.field, open_fields(collection))
    return replace(ruling, pieces=list(dict.fromkeys(ruling.pieces)), field=field, values=values)


def _standing(facts: Facts, ruling: Ruling) -> dict[PieceId, list[Decision]]:
    accepted = defaultdict(list)
    for it in facts.decisions:
        if (it.field, it.part, it.verdict) == (ruling.field, ruling.part, "accepted"):
            accepted[it.piece].append(it)
    return accepted


def _on_values(facts: Facts, ruling: Ruling) -> Iterator[Decision]:
    field, part, standing = ruling.field, ruling.part, _standing(facts, ruling)

    def key(value: str) -> str:
        return value_key(field, facts.spelling(field, value))

    for piece in ruling.pieces:
        held = facts.asserted.get(field, {}).get(piece, ())
        doubted = facts.standing.get(field, {}).get(piece, ())
        given = ruling.values or [claim.value for claim in held or doubted[:1]]
        values = {key(value): facts.spelling(field, value) for value in given}
        is_kept = ruling.verdict == "rejected" or (ruling.others == "keep" and not part)
        if not (is_kept or ruling.others or part) and held and not held[0].disputed:
            # A source that asserts some values may suggest more of them.
            fellows = [*held, *(claim for claim in doubted if claim.source == held[0].source)]
            is_kept = values.keys() <= {key(claim.value) for claim in fellows}
        kept = (c.source for c in held if c.origin != REVIEW and key(c.value) not in values)
        beside = next(kept, None) if is_kept and ruling.verdict == "accepted" else None
        cell = cell_stamp(facts.tabled(piece, field, part))
        for old in standing[piece] if values else ():
            is_replaced = key(old.value) in values or not is_kept
            if is_replaced and value_key(field, old.value) not in values:
                yield replace(old, verdict=None, cell=cell)
        for value in values.values():
            yield Decision(piece, field, value, ruling.verdict, part=part, beside=beside, cell=cell)


def _on_links(facts: Facts, ruling: Ruling) -> Iterator[Decision]:
    """A work need be a candidate of only one of the pieces."""
    links = [link for link, _ in with_decisions(facts.found_links, facts.decisions)]
    own = {(link.source, link.target): link for link in links}
    by_work, standing = {link.target: link for link in links}, _standing(facts, ruling)
    if strange := [work for work in ruling.values if work not in by_work]:
        raise InputError(f"{strange[0]} is not a candidate link of the piece")
    best = {x.source: x.target for x in sorted(facts.links, key=lambda link: link.score)}
    for piece in ruling.pieces:
        for work in ruling.values or ([best[piece]] if piece in best else []):
            link = own.get((piece, work)) or replace(
                by_work[work], source=piece, source_label="", evidence=(), reason=""
            )
            new = Decision.on_link(link, ruling.verdict)
            yield from withdrawn_rivals(new, standing[piece])
            yield new


def withdrawn_rivals(new: Decision, standing: Iterable[Decision]) -> Iterator[Decision]:
    """Yield what withdraws the piece's other accepted links into that catalogue."""
    if new.link and new.verdict == "accepted":
        for old in standing:
            if old.link and old.verdict == "accepted" and old.value != new.value:
                catalogues = {old.link.catalogue, new.link.catalogue}
                if old.piece == new.piece and len(catalogues - {""}) <= 1:
                    yield replace(old, verdict=None, history=old.verdicts)
