"""Linking classical works: from the compared candidates to one of three outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from midikg.linking.match.candidates import Library, Shelf
from midikg.linking.match.compare import compare_works
from midikg.linking.match.comparison import MARGIN, REVIEW, Comparison, decide
from midikg.linking.match.describe import Work
from midikg.linking.match.facts import facts_of
from midikg.linking.records import Record
from midikg.model.links import Evidence, Link

_DOREMUS = "http://data.doremus.org/"
_SHOWN: dict[str, Callable[[Work], Sequence[object]]] = {
    "composer": lambda work: [work.composer],
    "catalogue": lambda work: [code for code in work.codes if code.prefix != "op"],
    "opus": lambda work: [code for code in work.codes if code.prefix == "op"],
    "sub-number": lambda work: [code.sub for code in work.codes if code.sub] or work.numbers,
    "form": lambda work: work.forms or work.genres,
    "title": lambda work: [" ".join(name.words) for name in work.names[:3]],
    "subtitle": lambda work: [" ".join(name.words) for name in work.names if name.is_nickname],
    "number": lambda work: work.numbers,
    "voices": lambda work: ["sung" if work.sung else "played"],
    "details": lambda work: work.record.genres + work.record.notes or work.record.titles,
    "count": lambda work: [work.count],
    "book": lambda work: [work.book],
    "key": lambda work: work.keys,
    "scoring": lambda work: [f"{n} {name}" if n > 1 else name for name, n in work.scoring.items()],
    "date": lambda work: ["-".join(map(str, dict.fromkeys(work.years)))],
    "movement": lambda work: [
        " ".join(map(str, filter(None, [work.movement_number, *(work.movement or ())])))
    ],
    "collection": lambda work: ["a collection" if work.is_collection else "one work"],
    "arrangement": lambda work: ["arranged" if work.arranged else "original"],
    "sole": lambda work: ["unnumbered"],
}


class WorkLinker:
    """Links works to a fixed set of targets."""

    def __init__(self, targets: Sequence[Record]) -> None:
        self._library = Library(targets)

    def link(self, source: Work) -> list[Link]:
        """Return one accepted link, or some candidates to review, or nothing."""
        shelves = list(self._library.shelves(source))
        works: dict[int, Work] = {}
        found = _compare(source, shelves, Shelf.by_code, works)
        if not any(
            result.is_acceptable and result.is_coded and result.weight > 9 for result in found
        ):
            found += _compare(source, shelves, Shelf.by_title, works)
        accepted, chosen = _choose(found, works)
        return [_link(source, works[result.target], result, accepted) for result in chosen]


def _compare(
    source: Work,
    shelves: list[Shelf],
    candidates: Callable[[Shelf, Work], list[int]],
    seen: dict[int, Work],
) -> list[Comparison]:
    found = []
    for shelf in shelves:
        for position in candidates(shelf, source):
            if position in seen:
                continue
            target = seen[position] = shelf.work(position)
            result = compare_works(source, target, position)
            if result.vetoed or result.weight < REVIEW:
                continue
            if result.is_generic and shelf.may_lack_a_twin(target, result):
                result.question("the composer wrote many such works, and not all are listed")
            found.append(result)
    return found


def _choose(found: list[Comparison], works: dict[int, Work]) -> tuple[bool, list[Comparison]]:
    def are_rivals(one: Comparison, other: Comparison) -> bool:
        return not _same_work(works[one.target], works[other.target])

    accepted, chosen = decide(found, are_rivals)
    if accepted or not chosen or works[chosen[0].target].movement is None:
        return accepted, chosen
    # Which movement it is stays open, but the work may still be certain.
    floor = chosen[0].weight - 3 * MARGIN
    wholes = [r for r in found if works[r.target].movement is None and r.weight > floor]
    certain, whole = decide(wholes, are_rivals)
    return (True, whole) if certain and whole[0].relation == "part" else (False, chosen)


def _same_work(one: Work, other: Work) -> bool:
    """Say whether two targets are one work twice, or a movement and its work."""
    ids = one.record.id, other.record.id
    if ids[0] in (ids[1], other.record.parent) or ids[1] == one.record.parent:
        return True
    parts = {(work.movement, work.movement_number) for work in (one, other)}
    if len(parts) > 1 and one.movement is not None and other.movement is not None:
        return False
    result = compare_works(replace(one, movement=None), replace(other, movement=None))
    differs = any(map(result.differs, result.fields))
    if result.vetoed or not result.is_acceptable or result.relation != "same":
        return False
    if result.agrees("catalogue") or (result.agrees("composer") and result.agrees("opus")):
        return not differs or one.record.notes == other.record.notes
    # Each DOREMUS archive has its own IRI for a work. Elsewhere, namesakes are different works.
    in_doremus = all(iri.startswith(_DOREMUS) for iri in ids)
    is_numbered = result.agrees("composer") and result.agrees("number") and not result.is_generic
    return not differs and (is_numbered or (in_doremus and result.agrees("title")))


def _link(source: Work, target: Work, result: Comparison, accepted: bool) -> Link:
    evidence = tuple(
        Evidence(name, _show(name, source), _show(name, target), verdict, round(weight, 2))
        for name, (verdict, weight) in result.fields.items()
    )
    return Link(
        source=source.record.id,
        target=target.record.id,
        target_label=target.record.label,
        status="accepted" if accepted else "review",
        relation=result.relation,
        score=result.score,
        evidence=evidence,
        facts=facts_of(target),
        source_label=source.record.label,
        reason=result.doubt,
    )


def _show(field: str, work: Work) -> str:
    return ", ".join(map(str, filter(None, _SHOWN[field](work))))
