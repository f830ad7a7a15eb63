"""A project's state, read as pieces, facts and predictions."""

import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from midikg.errors import InputError, ProjectError
from midikg.io.tables import column_name
from midikg.mappings.core import PieceRecord
from midikg.mappings.facts import Decision, Facts, Label, LinkRow, Predicted, StatedRole, digest
from midikg.mappings.paths import FileName, PathIndex, shown_paths
from midikg.mappings.statements import Run
from midikg.steps.link_rows import apart_from_own_genres, standing_links
from midikg.storage.workspace import State, Transaction

if TYPE_CHECKING:
    from midikg.analysis.content import ContentGraph
    from midikg.predict.space import Space

T = TypeVar("T")


class Collection:
    """Each table is parsed when first asked for, and again only if its files have changed.

    Pieces are kept in shards: the nth file of `records`, `sources` and `content` belong together.
    """

    def __init__(self, state: State, earlier: "Collection | None" = None) -> None:
        self.state = state
        self._made: dict[str, tuple[str, Any]] = dict(earlier._made) if earlier else {}

    def stamp(self, *keys: str) -> str:
        """Return a name that changes whenever one of these tables does."""
        return digest([self.state.file_names(key) for key in keys])

    def remember(self, name: str, keys: tuple[str, ...], make: Callable[[], T]) -> T:
        """Return `make()`, called anew only when one of the tables in `keys` has changed."""
        stamp = self.stamp(*keys)
        if self._made.get(name, ("",))[0] != stamp:
            self._made[name] = (stamp, make())
        return self._made[name][1]

    def _table(self, key: str, row_type: Callable[..., T]) -> list[T]:
        return self.remember(key, (key,), lambda: [row_type(**row) for row in self.state.rows(key)])

    @property
    def file_names(self) -> list[FileName]:
        return self._table("paths", FileName)

    @property
    def paths(self) -> dict[str, list[str]]:
        """The paths of every piece, with the pieces in the order of their hashes."""

        def gather() -> dict[str, list[str]]:
            paths = defaultdict(set)
            for name, path in shown_paths(self.file_names).items():
                paths[name.piece].add(path)
            return {piece: sorted(paths[piece]) for piece in sorted(paths)}

        return self.remember("paths by piece", ("paths",), gather)

    @property
    def index(self) -> PathIndex:
        return self.remember("index", ("paths",), lambda: PathIndex(self.file_names))

    @property
    def pieces(self) -> dict[str, PieceRecord]:
        return self.remember(
            "pieces",
            ("records",),
            lambda: {row["md5"]: PieceRecord.from_row(row) for row in self.state.rows("records")},
        )

    @property
    def parts(self) -> set[tuple[str, int, int]]:
        """The piece, track and channel of every part."""
        return {(md5, p.track, p.channel) for md5, x in self.pieces.items() for p in x.parts}

    @property
    def labels(self) -> list[Label]:
        return self._table("labels", Label)

    @property
    def stated_roles(self) -> list[StatedRole]:
        return self._table("roles", StatedRole)

    @property
    def decisions(self) -> list[Decision]:
        return self._table("decisions", Decision)

    @property
    def facts(self) -> Facts:
        def gather() -> Facts:
            links = standing_links(self.links_by_ends, self.decisions)
            return Facts(self.labels, self.decisions, apart_from_own_genres(links, self.labels))

        return self.remember("facts", ("labels", "decisions", "links"), gather)

    @property
    def links_by_ends(self) -> dict[tuple[str, str], LinkRow]:
        """Every link that was found or decided on, rejected ones too, by piece and work."""
        return self.remember(
            "links by ends",
            ("decisions", "links"),
            lambda: (
                {(d.piece, d.value): d.link | {"source": d.piece} for d in self.decisions if d.link}
                | {(link["source"], link["target"]): link for link in self.state.rows("links")}
            ),
        )

    @property
    def stored_predictions(self) -> list[Predicted]:
        return self._table("predictions", Predicted)

    @property
    def predictions(self) -> list[Predicted]:
        """The predictions that nothing known has overtaken."""
        return self.remember(
            "standing predictions",
            ("labels", "decisions", "links", "predictions"),
            lambda: self.facts.standing(self.stored_predictions),
        )

    @property
    def runs(self) -> dict[str, Run]:
        """The provenance of each predicted field."""
        return {field: Run(**made["run"]) for field, made in self.state.value("models", {}).items()}

    @property
    def versions(self) -> list[tuple[str, str, float]]:
        """Pairs of pieces found to be versions of one song, with a score."""
        return self.remember(
            "versions", ("versions",), lambda: [tuple(row) for row in self.state.rows("versions")]
        )

    @property
    def content(self) -> "ContentGraph":
        """The walked graph of all pieces."""
        if not self.paths:
            raise ProjectError("the project has no pieces; add some with `midikg add`")
        return self.remember("content", ("content",), lambda: self.content_of(list(self.paths)))

    def content_of(self, pieces: Sequence[str]) -> "ContentGraph":
        """The walked graph of some pieces, in the order of their hashes."""
        from midikg.analysis.content import ContentGraph

        files = self.state.files("content")
        shards = self.remember("shards", ("content",), lambda: list(map(ContentGraph.load, files)))
        return ContentGraph.concat(shards, only=pieces)

    @property
    def space(self) -> "Space":
        from midikg.predict.space import Space

        if (path := self.state.file("space")) is None:
            raise ProjectError("the project has no vectors yet; run `midikg embed`")
        return self.remember("space", ("space",), lambda: Space.load(path))

    def source(self, piece: str) -> bytes:
        """Return the bytes of a piece's file."""

        def open_shards() -> dict[str, zipfile.ZipFile]:
            shards = [zipfile.ZipFile(path) for path in self.state.files("sources")]
            return {Path(name).stem: shard for shard in shards for name in shard.namelist()}

        return self.remember("sources", ("sources",), open_shards)[piece].read(f"{piece}.mid")

    def piece_named(self, name: str) -> str:
        """Return the piece that a path, a file on disk, an MD5 or a piece IRI stands for."""
        return self.index.piece_named(name)

    @property
    def fields(self) -> list[str]:
        """Every column that a table, a link or a model has brought, even an empty one."""
        return sorted({*self.facts.known, *self.runs, *self.state.value("columns", [])})

    def field_named(self, name: str) -> str:
        """Return the field that a column name stands for."""
        if (field := column_name(name)) not in self.fields:
            raise unknown_column(name, self.fields)
        return field


def unknown_column(name: str, columns: Sequence[str]) -> InputError:
    have = f"there are {', '.join(columns)}" if columns else "give a table with --labels"
    return InputError(f"no labels have a column {name!r}; {have}")


class Edit(Collection):
    """A collection that is being changed."""

    state: Transaction
