"""Which pieces must stay in one fold, so that a model is not scored on what it has met."""

from collections import defaultdict

from midikg.predict.versions import Version, merge_groups
from midikg.steps.collection import Collection

_GROUPING_COLUMNS = ("work", "artist", "group")


def groups_for(collection: Collection, target: str, column: str | None) -> dict[str, str]:
    """Group by `column`; with none, by work, artist and linked work. No value: a group alone."""
    facts = collection.facts
    if column:
        return first_values(collection, column)
    labels = facts.training(target)
    linked = {
        link["source"]: link["target"] for link in facts.links if link["status"] == "accepted"
    }
    columns = [name for name in _GROUPING_COLUMNS if name in facts.known and name != target]
    ties = []
    for groups in (linked, *(first_values(collection, name) for name in columns)):
        if not _mirrors(groups, labels):
            firsts: dict[str, str] = {}
            ties += [Version(p, firsts.setdefault(groups[p], p), 1) for p in labels if p in groups]
    numbers = merge_groups(list(labels), {}, ties).tolist() if labels else []
    return dict(zip(labels, map(str, numbers), strict=True))


def first_values(collection: Collection, column: str) -> dict[str, str]:
    known = collection.facts.known.get(collection.field_named(column), {})
    return {piece: values[0] for piece, values in known.items()}


def _mirrors(groups: dict[str, str], labels: dict[str, tuple[str, ...]]) -> bool:
    """Whether most pieces' class is a single group, as when the artist is the composer.

    Holding out such a group would hold out the class, which leaves nothing to learn it from.
    """
    spread = defaultdict(set)
    for piece, values in labels.items():
        spread[values[0]].add(groups.get(piece, piece))
    return 2 * sum(len(spread[values[0]]) == 1 for values in labels.values()) > len(labels)
