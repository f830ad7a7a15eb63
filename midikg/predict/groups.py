"""Which pieces must stay in one fold, so that a model is not scored on what it has met."""

import logging
from collections import defaultdict

from midikg.model.fields import GROUPING_FIELDS
from midikg.model.partitions import Forest
from midikg.storage.collection import Collection

ByPiece = dict[str, tuple[str, ...]]
log = logging.getLogger("midikg")


def groups_for(collection: Collection, target: str, column: str | None) -> dict[str, str]:
    """Group all pieces by `column`; with none, by work, artist and linked work.

    Pieces that share any one of several values are in one group, as are versions of one work.
    """
    labels, joined = collection.source_facts.training(target), Forest()
    for groups in _groupings(collection, target, column, labels):
        firsts: dict[str, str] = {}
        for piece, names in groups.items():
            for group in names:
                joined.join(piece, firsts.setdefault(group, piece))
    for match in collection.versions.matches:
        joined.join(match.piece, match.other)
    return {piece: joined.root(piece) for piece in collection.paths}


def _groupings(
    collection: Collection, target: str, column: str | None, labels: ByPiece
) -> list[ByPiece]:
    facts = collection.source_facts
    if column and (field := collection.field_named(column)) != target:
        return [facts.known.get(field, {})]
    if column:
        log.warning("%s cannot be grouped by itself; it gets the default groups", target)
    linked: ByPiece = {x.source: (x.target,) for x in facts.links if x.status == "accepted"}
    columns = [facts.known.get(name, {}) for name in GROUPING_FIELDS if name != target]
    return [groups for groups in (linked, *columns) if not _mirrors(groups, labels)]


def first_values(collection: Collection, column: str) -> dict[str, str]:
    known = collection.source_facts.known.get(collection.field_named(column), {})
    return {piece: values[0] for piece, values in known.items()}


def _mirrors(groups: ByPiece, labels: ByPiece) -> bool:
    """Whether most pieces' class is a single group, as when the artist is the composer.

    Holding out such a group would hold out the class, which leaves nothing to learn it from.
    """
    spread = defaultdict(set)
    for piece, values in labels.items():
        spread[values[0]].add(groups.get(piece, (piece,))[0])
    return 2 * sum(len(spread[values[0]]) == 1 for values in labels.values()) > len(labels)
