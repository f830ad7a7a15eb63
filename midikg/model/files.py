"""The paths by which pieces are known, and the piece that a typed path means."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from midikg.io.names import comparable_path
from midikg.model.claims import PieceId

_MOST_CHOICES = 4


@dataclass(frozen=True, slots=True)
class File:
    """A piece at a `path` within an input: the folder, archive or file that was added.

    `root` is the input's name, and `origin` a hash of its place, which tells namesakes apart.
    """

    piece: PieceId
    path: str
    root: str
    origin: str

    @property
    def rooted_path(self) -> str:
        """The path, led by the name of the folder or archive that was added."""
        return self.path if self.root == self.path else f"{self.root}/{self.path}"


def shown_paths(files: Sequence[File]) -> dict[File, str]:
    """Return each file's path, led by its input's name where inputs have different files there.

    If the inputs have one name too, the start of the origin stands for it.
    """
    sharing = defaultdict(list)
    for file in files:
        sharing[file.path].append(file)
    shown = {file: file.path for file in files}
    for path, rivals in sharing.items():
        if len(rivals) > 1 and len(pieces_of(rivals)) > 1 and len({f.origin for f in rivals}) > 1:
            for file in rivals:
                namesakes = {other.origin for other in rivals if other.root == file.root}
                is_clear = len(namesakes) == 1 and f"{file.root}/{path}" not in sharing
                lead = file.root if is_clear or not file.origin else file.origin[:8]
                shown[file] = f"{lead}/{path}"
    return shown


def pieces_of(files: Iterable[File]) -> set[PieceId]:
    return {file.piece for file in files}


class FileIndex:
    """Finds files by their paths, or by how those end."""

    def __init__(self, files: Sequence[File]) -> None:
        self.shown, self.pieces = shown_paths(files), pieces_of(files)
        self._exact = defaultdict[str, list[File]](list)
        for file, shown in self.shown.items():
            for path in {file.path, shown}:
                self._exact[comparable_path(path)].append(file)

    def exactly(self, typed: str) -> Sequence[File]:
        return self._exact.get(comparable_path(typed), ())

    def fitting(self, typed: str) -> Sequence[File]:
        """Return the files at this path, or else those whose `root/path` ends as it does."""
        if found := self.exactly(typed):
            return found
        whole, endings = self._loose
        steps = comparable_path(typed).casefold().split("/")
        tails = ["/".join(steps[depth:]) for depth in range(len(steps))]
        longer = (whole.get(tail) for tail in tails[1:] if "/" in tail)
        return whole.get(tails[0]) or endings.get(tails[0]) or next(filter(None, longer), ())

    @cached_property
    def _loose(self) -> tuple[dict[str, list[File]], dict[str, list[File]]]:
        whole, endings = defaultdict(list), defaultdict(list)
        for file in self.shown:
            steps = comparable_path(f"{file.root}/{file.path}").casefold().split("/")
            whole["/".join(steps)].append(file)
            endings["/".join(steps[1:])].append(file)
        paths = set(endings)
        for path in paths:
            steps = path.split("/")
            for ending in {"/".join(steps[depth:]) for depth in range(1, len(steps))} - paths:
                endings[ending] += endings[path]
        return dict(whole), dict(endings)

    def choices(self, pieces: Set[PieceId]) -> str:
        """Return how each of these pieces can be named without doubt."""
        names = sorted(self._clear_paths.get(piece, piece) for piece in pieces)
        return " or ".join(names[:_MOST_CHOICES]) + " or another" * (len(names) > _MOST_CHOICES)

    @cached_property
    def _clear_paths(self) -> dict[PieceId, str]:
        shown = reversed(self.shown.items())
        return {file.piece: path for file, path in shown if len(self.exactly(path)) == 1}
