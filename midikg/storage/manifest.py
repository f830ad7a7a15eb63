"""What a state of the project consists of. Every `FileName` is a file of the folder `data`."""

from dataclasses import dataclass, field
from typing import Any

from midikg.model.claims import Run
from midikg.model.dataset import Dataset
from midikg.model.files import File
from midikg.model.options import PRECISION, LearningOptions
from midikg.reports import BuildReport, Info

FORMAT = 2
FileName = str


@dataclass(frozen=True)
class Place:
    """Hashes of where a file or folder lies: on the machine, and seen from the project."""

    absolute: str
    relative: str

    def is_same(self, other: "Place | None") -> bool:
        return bool(other and (self.absolute == other.absolute or self.relative == other.relative))


@dataclass(frozen=True)
class Analysis:
    """One analyser's results for the pieces of one shard."""

    file: FileName
    version: str


@dataclass(frozen=True)
class Shard:
    """Up to about a thousand pieces. `encodings` are those that the user named, by piece."""

    sources: FileName
    encodings: FileName | None
    analyses: dict[str, Analysis]
    notes: int
    seconds: float


@dataclass(frozen=True)
class InputEntry:
    """A folder or archive that was added. Its `witnesses` stay the same when it is moved."""

    place: Place
    witnesses: dict[str, str]


@dataclass(frozen=True)
class TableEntry:
    """A table of labels, with the origins of the `inputs` that it is about."""

    name: str
    place: Place | None
    columns: list[str]
    inputs: list[str]


@dataclass(frozen=True)
class CatalogueEntry:
    """The links into one catalogue, and its people. The IRIs of its rows have the `stem`."""

    place: Place | None
    stem: str
    links: FileName | None
    inputs: str
    # What a field mapping or a folder led to, so that no output replaces it.
    files: list[Place] = field(default_factory=list)
    people: FileName | None = None


@dataclass(frozen=True)
class Derived:
    """Rows that a `run` has made. `inputs` names what it read, to tell when they are stale."""

    file: FileName | None
    run: Run
    inputs: str = ""


@dataclass(frozen=True)
class EmbeddingEntry:
    """The vectors, and how to make them again. Without a `file` they await that."""

    file: FileName | None
    version: str
    inputs: str
    seed: int
    settings: dict[str, Any]


@dataclass(frozen=True)
class ModelEntry:
    """How a field was learned. Only the default method leaves a `file`.

    A model that came from another project has no `options`. One whose target was `asked` for is
    kept up, however unpromising it looks. `request` names all that decides the file's content.
    The file that a model was `imported` from is kept, to explain its predictions.
    """

    file: FileName | None
    options: LearningOptions | None
    inputs: str = ""
    asked: bool = False
    request: str = ""
    imported: FileName | None = None


@dataclass(frozen=True)
class Section:
    """Some triples of a small layer, which are made again when their `stamp` changes."""

    layer: str
    file: FileName
    stamp: str
    triples: int


@dataclass
class Index:
    """The triples, and the store that holds them.

    `shards` are the stamps of the shards that each big layer holds, and `dropped` the pieces to
    prune from those. With `residue`, the store's files hold text that the project no longer has.
    An index that is `behind` lacks the latest decisions, as does the manifest's `info`.
    """

    store: FileName | None = None
    sections: dict[str, Section] = field(default_factory=dict)
    shards: dict[str, list[str]] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    core_nodes: dict[str, list[str]] = field(default_factory=dict)
    triples: dict[str, int] = field(default_factory=dict)
    residue: bool = False
    bulk_loads: int = 0
    behind: bool = False


@dataclass(frozen=True)
class LastBuild:
    """What to answer if the request with this `stamp` comes again.

    Another request with the same `inputs` need not read them. The `unread` files are no pieces.
    """

    stamp: str
    report: BuildReport
    inputs: str = ""
    unread: list[File] = field(default_factory=list)


@dataclass
class Manifest:
    # From the user.
    shards: list[Shard] = field(default_factory=list)
    files: FileName | None = None
    inputs: dict[str, InputEntry] = field(default_factory=dict)
    tables: dict[str, TableEntry] = field(default_factory=dict)
    labels: FileName | None = None
    # Hashes of the stated cells that were cleared, which an older `table` must not state again.
    withdrawn: FileName | None = None
    decisions: FileName | None = None
    precision: float = PRECISION
    evidence: str = "all"
    loaded: list[str] = field(default_factory=list)
    # Whether the store also has the Music Ontology and schema.org triples of an export.
    standard: bool = False
    dataset: Dataset = field(default_factory=Dataset)

    # Derived. `claims` is keyed by origin, such as "model/genre", and `runs` by analyser.
    catalogues: dict[str, CatalogueEntry] = field(default_factory=dict)
    claims: dict[str, Derived] = field(default_factory=dict)
    versions: Derived | None = None
    # The links that versions have from each other, and what they and the claims were weighed from.
    passed_links: FileName | None = None
    weighed: str = ""
    runs: dict[str, Run] = field(default_factory=dict)
    embedding: EmbeddingEntry | None = None
    models: dict[str, ModelEntry] = field(default_factory=dict)
    index: Index = field(default_factory=Index)

    # Kept so that `info` and an unchanged `build` need parse no table.
    info: Info | None = None
    last_build: LastBuild | None = None

    @property
    def learning(self) -> LearningOptions:
        """The options of a target that has none of its own."""
        return LearningOptions(precision=self.precision, evidence=self.evidence)
