"""Linking classical works: from the compared candidates to one of three outcomes."""

from collections.abc import Callable, Sequence

from midikg.linking.compare import compare_works
from midikg.linking.describe import Work
from midikg.linking.facts import facts_of
from midikg.linking.records import Evidence, Link, Record
from midikg.linking.shelves import Library, Shelf
from midikg.linking.verdicts import MARGIN, REVIEW, Comparison, decide

_SHOWN: dict[str, Callable[[Work], Sequence[object]]] = {
    "composer": lambda work: [work.composer],
    "catalogue": lambda work: [code for code in work.codes if code.prefix != "op"],
    "opus": lambda work: [code for code in work.codes if code.prefix == "op"],
    "sub-number": lambda work: [code.sub for code in work.codes if code.sub] or work.numbers,
    "form": lambda work: work.forms or work.genres,
    "title": lambda work: [" ".join(name.words) for name in work.names[:3]],
    "number": lambda work: work.numbers,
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
        if not any(result.is_acceptable and result.agrees("catalogue") for result in found):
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
            target = seen[position] = shelf.works[position]
            result = compare_works(source, target, position)
            if result.vetoed or result.weight < REVIEW:
                continue
            if result.rests_on_key and shelf.may_lack_a_twin(target):
                result.question("the composer wrote many such works, and not all are listed")
            found.append(result)
    return found


def _choose(found: list[Comparison], works: dict[int, Work]) -> tuple[bool, list[Comparison]]:
    def is_rival(best: Comparison, other: Comparison) -> bool:
        one, two = works[best.target], works[other.target]
        if one.movement is not None and two.movement is None:
            return not _same_work(one, two)
        same_part = (one.movement, one.movement_number) == (two.movement, two.movement_number)
        return not (same_part and _same_work(one, two))

    accepted, chosen = decide(found, is_rival)
    if not accepted and chosen and works[chosen[0].target].movement is not None:
        # Which movement it is stays open, but the work may still be certain.
        wholes = [result for result in found if works[result.target].movement is None]
        if (outcome := decide(wholes, is_rival))[0] and outcome[1][0].relation == "part":
            if outcome[1][0].weight > chosen[0].weight - 3 * MARGIN:
                return outcome
    return accepted, chosen


def _same_work(one: Work, other: Work) -> bool:
    """Catalogues list a work twice, and DOREMUS has one IRI for it in each archive."""
    if one.record.parent == other.record.id:
        return True
    if one.numbers and other.numbers and set(one.numbers).isdisjoint(other.numbers):
        return False
    shared = set(one.codes).intersection(other.codes)
    if any(code.prefix != "op" for code in shared):
        return one.is_collection == other.is_collection
    same_kind = bool(one.people) and (one.forms, one.is_collection) == (
        other.forms,
        other.is_collection,
    )
    return (
        same_kind
        and bool(shared)
        and set(one.codes) == set(other.codes)
        and one.names == other.names
    )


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
