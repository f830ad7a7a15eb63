"""A small in-memory index of the triples that a catalogue reader asks for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pyoxigraph as ox

Term = ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple


class TripleIndex:
    """Triples by predicate. `names` maps the predicates to keep to the names used in paths."""

    def __init__(self, quads: Iterable[ox.Quad | ox.Triple], names: Mapping[str, str]) -> None:
        self._objects: dict[str, dict[Term, list[Term]]] = {
            name: defaultdict(list) for name in names.values()
        }
        for quad in quads:
            name = names.get(quad.predicate.value)
            if name is not None:
                self._objects[name][quad.subject].append(quad.object)

    def subjects(self, name: str) -> list[Term]:
        return list(self._index(name))

    def follow(self, node: Term, *path: str) -> list[Term]:
        """Return what a path leads to; a step that starts with ^ goes backwards."""
        nodes = [node]
        for step in path:
            index = self._index(step)
            nodes = list(dict.fromkeys(end for start in nodes for end in index.get(start, ())))
        return nodes

    def texts(self, node: Term, *path: str) -> list[str]:
        """Return the literals that a path leads to, English ones first, then by their text."""
        literals = [end for end in self.follow(node, *path) if isinstance(end, ox.Literal)]
        literals.sort(key=lambda text: ((text.language or "en")[:2] != "en", text.value))
        return [text for literal in literals if (text := literal.value.strip())]

    def _index(self, step: str) -> dict[Term, list[Term]]:
        if step not in self._objects:
            inverse = self._objects[step] = defaultdict(list)
            for subject, objects in self._objects[step.removeprefix("^")].items():
                for value in objects:
                    inverse[value].append(subject)
        return self._objects[step]


def value_of(term: Term) -> str:
    """Return an IRI or a literal's text; a blank node has none."""
    return term.value if isinstance(term, ox.NamedNode | ox.Literal) else ""


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))


def is_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True
