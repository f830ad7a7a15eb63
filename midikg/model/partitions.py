"""Names that are joined into sets, a few at a time."""


class Forest:
    """Disjoint sets, each known by its least name. A name that was never joined is on its own."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}

    def root(self, name: str) -> str:
        parents = self.parents
        while (parent := parents.get(name, name)) != name:
            parents[name] = parents[parent]
            name = parents[name]
        return name

    def join(self, name: str, *others: str) -> None:
        for other in others:
            low, high = sorted((self.root(name), self.root(other)))
            self.parents[low] = self.parents[high] = low
