"""Which pieces must stay in one fold, so that a model is not scored on what it has met."""

import logging
from collections import defaultdict

from midikg.predict.versions import Version, merge_groups
from midikg.steps.collection import Collection
from midikg.steps.options import GROUPING_COLUMNS

ByPiece = dict[str, tuple[str, ...]]
log = logging.getLogger("midikg")


def groups_for(collection: Collection, target: str, column: str | None) -> dict[str, str]:
    """Group by `column`; with none, by work, artist and linked work. No value: a group alone.

    Pieces that share any one of several values are in one group.
    """
    labels, ties = collection.facts.training(target), []
    for groups in _groupings(collection, target, column, labels):
        firsts: dict[str, str] = {}
        ties += [Version(p, firsts.setdefault(g, p), 1) for p in labels for g in groups.get(p, ())]
    numbers = merge_groups(list(labels), {}, ties).tolist() if labels else []
    return dict(zip(labels, map(str, numbers), strict=True))


def _groupings(
    collection: Collection, target: str, column: str | None, labels: ByPiece
) -> list[ByPiece]:
    facts = collection.facts
    if column and (field := collection.field_named(column)) != target:
        return [facts.known.get(field, {})]
    if column:
        log.warning("%s cannot be grouped by itself; it gets the default groups", target)
    linked: ByPiece = {
        link["source"]: (link["target"],) for link in facts.links if link["status"] == "accepted"
    }
    columns = [facts.known.get(name, {}) for name in GROUPING_COLUMNS if name != target]
    return [groups for groups in (linked, *columns) if not _mirrors(groups, labels)]


def first_values(collection: Collection, column: str) -> dict[str, str]:
    known = collection.facts.known.get(collection.field_named(column), {})
    return {piece: values[0] for piece, values in known.items()}


def _mirrors(groups: ByPiece, labels: ByPiece) -> bool:
    """Whether most pieces' class is a single group, as when the artist is the composer.

    Holding out such a group would hold out the class, which leaves nothing to learn it from.
    """
    spread = defaultdict(set)
    for piece, values in labels.items():
        spread[values[0]].add(groups.get(piece, (piece,))[0])
    return 2 * sum(len(spread[values[0]]) == 1 for values in labels.values()) > len(labels)
