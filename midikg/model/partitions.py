"""Things that are joined into sets, a few at a time."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)


class Partition(Generic[Item]):
    """A union-find that needs no NumPy. An item that was never joined is a set of its own."""

    def __init__(self) -> None:
        self._parents: dict[Item, Item] = {}

    def find(self, item: Item) -> Item:
        """Return the item that stands for this one's set."""
        parents, passed = self._parents, []
        while item in parents:
            passed.append(item)
            item = parents[item]
        for earlier in passed:
            parents[earlier] = item
        return item

    def join(self, first: Item, *others: Item) -> None:
        root = self.find(first)
        for other in map(self.find, others):
            if other != root:
                self._parents[other] = root
