"""Linking classical works: from a source to its candidates, and from those to links."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from midikg.linking.match.compare import compare_fields, compare_works
from midikg.linking.match.comparison import Comparison, Outcome, decide, outcomes, reason
from midikg.linking.match.describe import Name, Work
from midikg.linking.match.facts import facts_of
from midikg.linking.match.features import CONFLICTS, DOUBTS, Weights
from midikg.linking.match.library import Library
from midikg.linking.match.numbering import CATALOGUED, CODED, NAMED
from midikg.linking.match.shelf import Shelf
from midikg.linking.match.teaching import taught, with_code
from midikg.linking.records import Record
from midikg.model.links import Link
from midikg.text.lexicon import TERMS

_DOREMUS = "http://data.doremus.org/"
_NO_SHELF = Shelf([], lambda record: [record])
_SHOWN: dict[str, Callable[[Work], Sequence[object]]] = {
    "composer": lambda work: [work.composer],
    "catalogue": lambda work: [code for code in work.codes if code.prefix != "op"] or work.codes,
    "opus": lambda work: [code for code in work.codes if code.prefix == "op"] or work.codes,
    "code": lambda work: work.codes or work.numbers,
    "place": lambda work: sorted(work.places) or work.numbers,
    "form": lambda work: work.forms or work.genres,
    "title": lambda work: [" ".join(name.words) for name in work.names[:2]] or work.movement or (),
    "number": lambda work: work.numbers or sorted(work.places),
    "count": lambda work: [work.count],
    "book": lambda work: [work.book],
    "key": lambda work: work.keys,
    "scoring": lambda work: [f"{n} {name}" if n > 1 else name for name, n in work.scoring.items()],
    "date": lambda work: ["-".join(map(str, dict.fromkeys(work.years)))],
    "movement": lambda work: [
        " ".join(map(str, filter(None, [work.movement_number, *(work.movement or ())])))
    ],
    "heard key": lambda work: [work.music.key] if work.music else work.keys,
    "length": lambda work: [f"{work.music.seconds / 60:.1f} min"] if work.music else work.forms,
    "instruments": lambda work: work.music.instruments[:4] if work.music else list(work.scoring),
}


class WorkLinker:
    """Links works to a fixed set of targets."""

    def __init__(self, targets: Sequence[Record], weights: Weights, precision: float) -> None:
        self.library, self._weights, self._precision = Library(targets), weights, precision

    def link(self, source: Work, trust: float = 1.0) -> list[Link]:
        """Return one accepted link, or some candidates to review, or nothing."""
        found = self.candidates(source)
        accepted, chosen = decide(outcomes(found, are_rivals, trust), self._precision)
        return [self._link(source, outcome, accepted) for outcome in chosen]

    def candidates(self, source: Work) -> list[Comparison[Work]]:
        """Return the weighed comparisons that no veto has dropped."""
        found: list[Comparison[Work]] = []
        for shelf in self.library.shelves(source.people):
            work = _spelled_out(source, shelf)
            coded = dict.fromkeys(shelf.by_code(work.codes))
            found += _compared(work, coded, shelf)
            if any(map(_is_settled, found)):
                break
            places = shelf.by_title(work)
            # What one record of a work teaches, the others are found by.
            codes = {shelf.work(p).codes[0][:2] for p in places if shelf.work(p).codes}
            places.update(*(with_code(shelf, *code) for code in codes if work.people))
            found += _compared(work, sorted(places.difference(coded)), shelf)
        is_dated = any(it.has("year") and it.has(*NAMED) for it in found)
        for comparison in found:
            comparison.note("year_of_another", is_dated and comparison.has("year_near"))
            comparison.weigh(self._weights)
        return _without_repeats(found) if len(found) > 1 else found

    def _link(self, source: Work, outcome: Outcome, accepted: bool) -> Link:
        target: Work = outcome.comparison.target

        def show(field: str) -> tuple[str, str]:
            origin = ", from other records" if field in target.taught else ""
            return _show(field, source), _show(field, target) + origin

        return Link(
            source=source.record.id,
            target=target.record.id,
            target_label=target.record.label,
            status="accepted" if accepted else "review",
            relation=outcome.comparison.relation,
            score=round(outcome.probability, 4),
            evidence=tuple(outcome.evidence(self._weights, show)),
            facts=facts_of(target),
            source_label=source.record.label,
            reason="" if accepted else reason(outcome),
        )


def _compared(source: Work, places: Iterable[int], shelf: Shelf) -> list[Comparison[Work]]:
    results = (compare_works(source, taught(shelf, place), shelf) for place in places)
    return [result for result in results if not result.vetoed]


def _is_settled(result: Comparison[Work]) -> bool:
    """With the work's own record found by its code, no title can find a better one."""
    is_coded = result.has("catalogue", "opus") and result.relation == "same"
    return is_coded and not result.has(*DOUBTS, *CONFLICTS, "place_only_in_source")


def _spelled_out(source: Work, shelf: Shelf) -> Work:
    """Replace the shortened words of a file's name by the catalogue's words."""
    if not source.is_file_name or not source.people:
        return source
    full = {word: shelf.spelled_out(word) for word in source.words}
    if all(word == spelled for word, spelled in full.items()):
        return source
    forms = [word for word in full.values() if word in TERMS and TERMS[word].kind == "form"]
    spelled = [
        Name(tuple(full[word] for word in name.words if full[word] not in forms), name.kind)
        for name in source.names
    ]
    names = tuple(name for name in spelled if name.words)
    needs_name = source.needs_name and bool(names)
    all_forms = tuple(dict.fromkeys([*source.forms, *forms]))
    return replace(source, names=names, forms=all_forms, needs_name=needs_name, abbreviated=True)


def _without_repeats(found: list[Comparison[Work]]) -> list[Comparison[Work]]:
    """Keep the best of the records that give one code for one thing, so that they count once."""
    best: dict[object, Comparison[Work]] = {}
    for result in found:
        work = result.target
        codes = tuple(code[:5] for code in work.codes[:1] if work.people)
        part = (work.movement, work.movement_number, work.is_collection, work.excerpts)
        is_precise = codes and (codes[0][0] != "op" or codes[0][3] or work.numbers or work.keys)
        key = (codes, part, result.relation, work.people[0].surnames) if is_precise else id(result)
        if key not in best or _rank(result) > _rank(best[key]):
            best[key] = result
    return list(best.values())


def _rank(result: Comparison[Work]) -> tuple[bool, float, int]:
    return not result.has(*DOUBTS), round(result.weight, 6), -len(result.target.taught)


def are_rivals(one: Comparison[Work], other: Comparison[Work]) -> bool:
    """Say whether two targets are different works: not one work twice, nor a part and its whole."""
    left, right = one.target, other.target
    if left.record.id in (right.record.id, right.record.parent):
        return False
    if right.record.id == left.record.parent:
        return False
    fitting = [
        result
        for result in (
            compare_fields(left, right, _NO_SHELF),
            compare_fields(right, left, _NO_SHELF),
        )
        if not result.vetoed and (result.has(*CATALOGUED) or not result.has(*CONFLICTS))
    ]
    if not fitting:
        return True
    if one.relation != other.relation or any(it.has(*CODED, "number") for it in fitting):
        return False
    # Each DOREMUS archive has its own IRI for a work. Elsewhere, namesakes are different works.
    in_doremus = left.record.id.startswith(_DOREMUS) and right.record.id.startswith(_DOREMUS)
    return not in_doremus or fitting[0].has("year_near", "other_catalogue")


def _show(field: str, work: Work) -> str:
    return ", ".join(map(str, filter(None, _SHOWN[field](work)))) if field in _SHOWN else ""
