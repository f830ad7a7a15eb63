"""The paths by which pieces are known."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from midikg.errors import InputError
from midikg.io.names import comparable_path
from midikg.mappings.facts import digest
from midikg.ontology.namespaces import PIECE

_MOST_CHOICES = 4


@dataclass(frozen=True)
class FileName:
    """A path by which a piece was added. `origin` tells apart inputs of one name."""

    piece: str
    path: str
    root: str
    origin: str


def origin_of(place: Path) -> str:
    """Name an input by a hash, so that a project never holds a path of the user's machine."""
    return digest(place.resolve())


def shown_paths(names: Sequence[FileName]) -> dict[FileName, str]:
    """Return each name's path, led by its input's name where inputs have different files there.

    If the inputs have one name too, the start of the origin stands for it.
    """
    sharing = defaultdict(list)
    for name in names:
        sharing[name.path].append(name)
    shown = {name: name.path for name in names}
    for path, rivals in sharing.items():
        if len({name.piece for name in rivals}) > 1 and len({name.origin for name in rivals}) > 1:
            for name in rivals:
                namesakes = {other.origin for other in rivals if other.root == name.root}
                is_clear = len(namesakes) == 1 and f"{name.root}/{path}" not in sharing
                lead = name.root if is_clear or not name.origin else name.origin[:8]
                shown[name] = f"{lead}/{path}"
    return shown


def after_moves(
    earlier: Sequence[FileName], fresh: Sequence[FileName], *, renamed: bool
) -> list[FileName]:
    """Return the earlier names, with those of an input that has moved at its new place.

    An input has moved to a new one that holds most of its files, unchanged and at the same paths.
    Unless it may have been `renamed`, the two must have one name.
    """
    sizes, present = Counter(name.origin for name in earlier), {name.origin for name in fresh}
    left = defaultdict(list)
    for name in earlier:
        if name.origin and name.origin not in present:
            left[name.piece, name.path].append(name)
    shared = Counter(
        (old.origin, new.origin, new.root)
        for new in fresh
        if new.origin and new.origin not in sizes
        for old in left.get((new.piece, new.path), ())
        if renamed or old.root == new.root
    )
    moves, taken = dict[str, dict[str, str]](), set()
    for (before, origin, root), count in shared.most_common():
        if 2 * count > sizes[before] and before not in moves and origin not in taken:
            moves[before] = {"origin": origin, "root": root}
            taken.add(origin)
    return [replace(n, **moves[n.origin]) if n.origin in moves else n for n in earlier]


class PathIndex:
    """Finds the piece that a typed path means, trying the strictest spelling first."""

    def __init__(self, names: Sequence[FileName]) -> None:
        tops = defaultdict(set)
        for name in names:
            tops[name.origin].add(name.path.partition("/")[0])
        self.pieces = {name.piece for name in names}
        self._rooted, self._loose, self._bare = (defaultdict[str, set[str]](set) for _ in range(3))
        self.origins, self.shown = set(tops), shown_paths(names)
        self._names = defaultdict[str, list[FileName]](list)
        for name, shown in self.shown.items():
            path = comparable_path(name.path)
            for spelling in {path, path if shown == name.path else comparable_path(shown)}:
                self._names[spelling].append(name)
            self._rooted[f"{comparable_path(name.root)}/{path}".casefold()].add(name.piece)
            self._loose[path.casefold()].add(name.piece)
            # An archive often wraps everything in one folder that its table does not mention.
            if len(tops[name.origin]) == 1 and "/" in path:
                self._loose[path.partition("/")[2].casefold()].add(name.piece)
            self._bare[path.rpartition("/")[2].casefold()].add(name.piece)

    def names_at(self, typed: str) -> Sequence[FileName]:
        return self._names.get(comparable_path(typed), ())

    def exactly(self, typed: str) -> set[str]:
        return {name.piece for name in self.names_at(typed)}

    def choices(self, pieces: Set[str]) -> str:
        """Return how each of these pieces can be named without doubt."""
        names = sorted(self._clear_paths.get(piece, piece) for piece in pieces)
        return " or ".join(names[:_MOST_CHOICES]) + " or another" * (len(names) > _MOST_CHOICES)

    @cached_property
    def _clear_paths(self) -> dict[str, str]:
        shown = reversed(self.shown.items())
        return {name.piece: path for name, path in shown if len(self.names_at(path)) == 1}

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

    def select(self, typed: str) -> list[FileName]:
        """Return the names of one file, of all in a folder, or of a piece given by its hash."""
        if not typed:
            raise InputError("an empty name is neither a file nor a folder")
        path, place = comparable_path(typed), Path(typed)
        if not path or place.is_absolute() or ".." in place.parts:
            # No path within the project looks like this, so only the disk can tell.
            return self._at(place.resolve()) or self._loosely(typed, self.by_content(place))
        if len(self.exactly(typed)) == 1:
            return list(self.names_at(typed))
        below = [
            name
            for name, shown in self.shown.items()
            if any(comparable_path(p).startswith(path + "/") for p in (name.path, shown))
        ]
        on_disk = self._at(place.resolve())
        if below:
            if on_disk and set(on_disk) != set(below):
                raise InputError(
                    f"{typed} is one folder within the project and another on disk; "
                    f"give the full path of the one on disk, or run this from another folder"
                )
            return below
        rooted = [name for name in self.shown if _is_within(f"{name.root}/{name.path}", path)]
        is_one_input = len({name.origin for name in rooted}) == 1
        return on_disk or (rooted if is_one_input else self._loosely(typed, self.find(typed)))

    def _at(self, place: Path) -> list[FileName]:
        """Return what was added from this place on disk, whether or not it is still there."""
        within = {
            origin_of(top): comparable_path(place.relative_to(top).as_posix())
            for top in (place, *place.parents)
        }
        return [
            name
            for name in self.shown
            if (name.origin in within and _is_within(name.path, within[name.origin]))
            or (name.root == name.path and name.origin == origin_of(place / name.path))
        ]

    def _loosely(self, typed: str, found: Set[str]) -> list[FileName]:
        piece = self._only(typed, found)
        names = [name for name in self.shown if name.piece == piece]
        if typed.removeprefix(PIECE).lower() == piece or len({n.path for n in names}) == 1:
            return names
        ending = "/" + comparable_path(typed).casefold()
        endings = {name: "/" + comparable_path(name.path).casefold() for name in names}
        fitting = [n for n in names if endings[n].endswith(ending) or ending.endswith(endings[n])]
        if len({name.path for name in fitting}) == 1:
            return fitting
        paths = ", ".join(sorted({self.shown[name] for name in names}))
        raise InputError(f"{typed} is a piece with several paths; name one of {paths}, or {piece}")

    def piece_named(self, typed: str) -> str:
        """Return the piece that a path, a file on disk, an MD5 or a piece IRI stands for."""
        return self._only(typed, self.find(typed))

    def _only(self, typed: str, found: Set[str]) -> str:
        if len(found) > 1:
            raise InputError(f"{typed} fits several pieces; name {self.choices(found)}")
        if not found:
            raise InputError(f"{typed} is not a piece of this project")
        return next(iter(found))


def _is_within(path: str, folder: str) -> bool:
    return not folder or f"{comparable_path(path)}/".startswith(f"{folder}/")
