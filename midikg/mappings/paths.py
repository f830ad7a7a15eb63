"""The paths by which pieces are known."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from midikg.io.names import comparable_path
from midikg.ontology.namespaces import PIECE


@dataclass(frozen=True)
class FileName:
    """A path by which a piece was added. `origin` tells apart inputs of one name."""

    piece: str
    path: str
    root: str
    origin: str


class PathIndex:
    """Finds the piece that a typed path means, trying the strictest spelling first."""

    def __init__(self, names: Sequence[FileName]) -> None:
        tops = defaultdict(set)
        for name in names:
            tops[name.origin].add(name.path.partition("/")[0])
        self.pieces = {name.piece for name in names}
        self._exact, self._rooted, self._loose, self._bare = (
            defaultdict[str, set[str]](set) for _ in range(4)
        )
        for name in names:
            path = comparable_path(name.path)
            self._exact[path].add(name.piece)
            self._rooted[f"{comparable_path(name.root)}/{path}".casefold()].add(name.piece)
            self._loose[path.casefold()].add(name.piece)
            # An archive often wraps everything in one folder that its table does not mention.
            if len(tops[name.origin]) == 1 and "/" in path:
                self._loose[path.partition("/")[2].casefold()].add(name.piece)
            self._bare[path.rpartition("/")[2].casefold()].add(name.piece)

    def exactly(self, typed: str) -> set[str]:
        return self._exact.get(comparable_path(typed), set())

    def find(self, typed: str, folder: Path = Path(), taken: Set[str] = frozenset()) -> set[str]:
        """Return the pieces that fit; a path to a file in `folder` fits by its content.

        A piece in `taken` is not found by its bare file name.
        """
        if len(found := self.exactly(typed)) == 1:
            return found
        if on_disk := self.by_content(folder / typed.replace("\\", "/")):
            return on_disk
        folded = comparable_path(typed).casefold()
        bare = self._bare.get(folded, set())
        tails = [folded.split("/", depth)[-1] for depth in range(folded.count("/"))]
        candidates = (
            found,
            self._loose.get(folded),
            *(self._rooted.get(tail) for tail in tails),
            None if bare <= taken else bare,
            {typed.removeprefix(PIECE).lower()} & self.pieces,
        )
        return next(filter(None, candidates), set())

    def by_content(self, path: Path) -> set[str]:
        try:
            if not path.is_file():
                return set()
            with path.open("rb") as stream:
                md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
        except (OSError, ValueError):
            return set()
        return {md5.hexdigest()} & self.pieces
