"""RDF as rows of numbers, the same whatever order the triples came in."""

import difflib
import hashlib
import logging
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyoxigraph as ox
from numpy.typing import NDArray

from midikg.embed.graph import Graph
from midikg.errors import InputError
from midikg.ontology.namespaces import PREFIXES

BLANK = "_:"
# Blank nodes are told apart by what lies within this many edges of them.
_BLANK_RADIUS = 8


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Triples:
    """Distinct rows of (head, relation, tail), which index `entities` and `relations`."""

    entities: Sequence[str]
    relations: Sequence[str]
    rows: NDArray[np.int64]

    def __repr__(self) -> str:
        return f"<Triples: {len(self.rows)} among {len(self.entities)} entities>"

    def graph(self) -> Graph:
        """Forget relations and directions."""
        return Graph.from_edges(self.rows[:, 0], self.rows[:, 2], node_count=len(self.entities))


def number_triples(
    quads: Iterable[ox.Quad | ox.Triple],
    *,
    include: Collection[str] = (),
    exclude: Collection[str] = (),
) -> Triples:
    """Keep the triples that join two resources, from every named graph.

    `include` and `exclude` hold predicates, as IRIs or with a predeclared prefix. One that the
    data lacks is an error: a mistyped exclusion would let the answers into the vectors.
    """
    wanted, unwanted = set(map(_expand, include)), set(map(_expand, exclude))
    entities: dict[str, int] = {}
    relations: dict[str, int] = {}
    seen, numbers = set(), array("q")
    for quad in quads:
        seen.add(predicate := quad.predicate.value)
        if predicate in unwanted or (wanted and predicate not in wanted):
            continue
        head, tail = _name(quad.subject), _name(quad.object)
        if head and tail:
            numbers.append(entities.setdefault(head, len(entities)))
            numbers.append(relations.setdefault(predicate, len(relations)))
            numbers.append(entities.setdefault(tail, len(entities)))
    for missing in sorted((wanted | unwanted) - seen):
        likely = difflib.get_close_matches(missing, sorted(seen), 1, 0)
        hint = f"; the closest is {likely[0]}" if likely else ""
        raise InputError(f"no triple has the predicate {missing}{hint}")
    rows = np.unique(np.frombuffer(numbers, np.int64).reshape(-1, 3), axis=0)
    names, predicates, rows = _without_invalid(list(entities), list(relations), rows)
    if not len(rows):
        raise InputError("there is nothing to embed: no chosen triple joins two resources")
    names, entity_ranks = ranked(_name_blanks(names, predicates, rows))
    predicates, relation_ranks = ranked(predicates)
    columns = entity_ranks[rows[:, 0]], relation_ranks[rows[:, 1]], entity_ranks[rows[:, 2]]
    return Triples(names, predicates, np.unique(np.column_stack(columns), axis=0))


def _without_invalid(
    entities: list[str], relations: list[str], rows: NDArray[np.int64]
) -> tuple[list[str], list[str], NDArray[np.int64]]:
    """Drop the triples with an invalid IRI. The parser would drop their whole statements."""
    faulty = [np.array(list(map(_is_invalid, names)), bool) for names in (entities, relations)]
    dropped = faulty[0][rows[:, 0]] | faulty[1][rows[:, 1]] | faulty[0][rows[:, 2]]
    if not dropped.any():
        return entities, relations, rows
    logging.getLogger("midikg").warning(
        "left out the triples with an invalid IRI (%d), such as <%s>",
        dropped.sum(),
        next(filter(_is_invalid, entities + relations))[:200],
    )
    nodes, ends = np.unique(rows[~dropped][:, ::2].ravel(), return_inverse=True)
    used, kinds = np.unique(rows[~dropped][:, 1], return_inverse=True)
    rows = np.column_stack([ends[::2], kinds, ends[1::2]])
    return [entities[node] for node in nodes], [relations[kind] for kind in used], rows


def _is_invalid(name: str) -> bool:
    try:
        return not (name.startswith(BLANK) or ox.NamedNode(name))
    except ValueError:
        return True


def ranked(names: Sequence[str]) -> tuple[list[str], NDArray[np.int64]]:
    """Return the distinct names in order, and where each of the given ones stands among them."""
    ordered = sorted(set(names))
    ranks = {name: rank for rank, name in enumerate(ordered)}
    return ordered, np.array([ranks[name] for name in names], np.int64)


def _expand(predicate: str) -> str:
    prefix, _, local = predicate.partition(":")
    return PREFIXES[prefix] + local if prefix in PREFIXES else predicate.strip("<>")


def _name(term: object) -> str | None:
    if isinstance(term, ox.NamedNode):
        return term.value
    return BLANK + term.value if isinstance(term, ox.BlankNode) else None


def _name_blanks(entities: list[str], relations: list[str], rows: NDArray[np.int64]) -> list[str]:
    """Name blank nodes after their surroundings, since a parser labels them at random.

    Those with the same surroundings become one node. Full canonicalisation would keep them
    apart, but can take exponential time.
    """
    blank = np.array([name.startswith(BLANK) for name in entities])
    around: dict[int, list[tuple[str, int]]] = {int(node): [] for node in np.flatnonzero(blank)}
    for head, relation, tail in rows[blank[rows[:, 0]] | blank[rows[:, 2]]].tolist():
        for node, direction, other in (head, ">", tail), (tail, "<", head):
            if node in around:
                around[node].append((direction + relations[relation], other))
    names = [BLANK if node in around else name for node, name in enumerate(entities)]
    for _ in range(_BLANK_RADIUS):
        before = names.copy()
        for node, edges in around.items():
            text = "\n".join(sorted(f"{edge} {before[other]}" for edge, other in edges))
            names[node] = BLANK + hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
        if len({names[node] for node in around}) == len({before[node] for node in around}):
            break
    return names
