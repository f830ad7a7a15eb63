"""Links that pass from a piece to its versions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from midikg.evidence.testimony import Values, families, match_sureness
from midikg.model.claims import PieceId
from midikg.model.links import Link
from midikg.model.versions import Versions
from midikg.text.calibration import assertable
from midikg.text.people import compare_names
from midikg.text.values import name_key

# A version is of the same work, but may be another artist's recording of it.
_CARRIES, _CARRIES_A_RECORDING = 0.99, 0.92
_LEAST_PASSED = 0.5
# A version may be in another key, for other instruments, by another artist.
_WORK_FACTS = ("composer", "genre", "movement")


def passed_links(
    links: Sequence[Link],
    versions: Versions,
    paths: Values,
    people: Mapping[str, Values],
    precision: float,
) -> list[Link]:
    """Return links for the pieces that have no accepted one in a catalogue, from their versions.

    `links` are those that stand, and `people` the pieces' own composers and artists.
    """
    by_catalogue: dict[str, dict[PieceId, Link]] = defaultdict(dict)
    for link in sorted(links, key=lambda link: (link.status == "accepted", link.score)):
        by_catalogue[link.catalogue][link.source] = link
    passed = []
    for best in by_catalogue.values():
        found = [
            link
            for link in _from_versions(best, versions, paths)
            if not _is_by_another(link, people)
        ]
        accepted = [link.score for link in best.values() if link.status == "accepted"]
        bar = assertable([*accepted, *(link.score for link in found)], precision)
        for link in found:
            facts = {name: values for name, values in link.facts.items() if name in _WORK_FACTS}
            status = "accepted" if link.score >= bar else "review"
            passed.append(replace(link, status=status, facts=facts))  # type: ignore[arg-type]
    return passed


def _from_versions(
    best: Mapping[PieceId, Link], versions: Versions, paths: Values
) -> Iterator[Link]:
    family_of, sureness = families(versions), match_sureness(versions)
    for group in versions.groups:
        said = [best[it] for it in group if it in best and best[it].score >= _LEAST_PASSED]
        if not said:
            continue
        doubts = _doubts(said, family_of)
        work = min(doubts, key=lambda work: doubts[work])
        agreeing = [link for link in said if (link.target, link.relation) == work]
        witness = max(agreeing, key=lambda link: link.score)
        odds = {it: (1 - doubt) / max(doubt, 0.002) for it, doubt in doubts.items()}
        chance, sequences = odds[work] / (1 + sum(odds.values())), _sequences(agreeing, family_of)
        for piece in group:
            own = best.get(piece)
            if own is witness or (own and own.status == "accepted"):
                continue
            may_be_cover = (
                "artist" in witness.facts and family_of.get(piece, piece) not in sequences
            )
            score = chance * sureness[piece] * (_CARRIES_A_RECORDING if may_be_cover else _CARRIES)
            if score >= max(_LEAST_PASSED, own.score if own else 0):
                why = f"a version of “{paths[witness.source][0]}”, which is linked to it"
                yield replace(
                    witness,
                    source=piece,
                    source_label="",
                    score=round(score, 3),
                    evidence=(),
                    reason=why,
                )


def _sequences(links: Iterable[Link], family_of: Mapping[PieceId, PieceId]) -> dict[PieceId, float]:
    """Copies of one sequence have one text, and so count as one witness."""
    ranked = sorted(links, key=lambda link: link.score)
    return {family_of.get(link.source, link.source): link.score for link in ranked}


def _doubts(
    links: Sequence[Link], family_of: Mapping[PieceId, PieceId]
) -> dict[tuple[str, str], float]:
    by_work = defaultdict(list)
    for link in links:
        by_work[link.target, link.relation].append(link)
    doubts = {}
    for work, agreeing in by_work.items():
        first, *rest = sorted(_sequences(agreeing, family_of).values(), reverse=True)
        # Two files that name one song may both mean another artist's.
        doubts[work] = (1 - first) * (1 - rest[0] / 2 if rest else 1)
    return doubts  # type: ignore[return-value]


def _is_by_another(link: Link, people: Mapping[str, Values]) -> bool:
    artists, composers = (people[field].get(link.source, ()) for field in ("artist", "composer"))
    named = set(map(name_key, link.facts.get("artist", ())))
    pairs = product(composers, link.facts.get("composer", ()))
    is_cover = bool(named and artists) and named.isdisjoint(map(name_key, artists))
    return is_cover or {compare_names(*pair) for pair in pairs} == {"differ"}
