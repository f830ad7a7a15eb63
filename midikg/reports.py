"""What the methods of a project return. A `piece` is always named by its IRI."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from midikg.errors import require
from midikg.model.versions import Passage

if TYPE_CHECKING:
    import pandas

Row = TypeVar("Row")


def data_frame(*data: Any, **options: Any) -> "pandas.DataFrame":
    """Make a pandas DataFrame, or say how to install pandas."""
    return require("pandas", extra="pandas").DataFrame(*data, **options)


class Rows(list[Row], Generic[Row]):
    """A list of results of one `kind`, which can become a table."""

    def __init__(self, kind: type[Row], rows: Sequence[Row] = ()) -> None:
        super().__init__(rows)
        self.kind = kind

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame with a row for each result and a column for each attribute.

        Raises `MissingExtraError` without the `pandas` extra.
        """
        kind: Any = self.kind
        columns = {it.name: [getattr(row, it.name) for row in self] for it in fields(kind)}
        return data_frame(columns)


@dataclass(frozen=True)
class PieceTable:
    """A row for each path. An unknown cell is None, and numbers are numbers."""

    columns: Sequence[str]
    rows: Sequence[tuple[Any, ...]]

    def fields_only(self) -> "PieceTable":
        """Return the paths, and the fields that some piece has."""
        places = [
            place
            for place, name in enumerate(self.columns)
            if not place
            or (f"{name}_source" in self.columns and any(row[place] for row in self.rows))
        ]
        rows = [tuple(row[place] for place in places) for row in self.rows]
        return PieceTable([self.columns[place] for place in places], rows)

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame. Raises `MissingExtraError` without the `pandas` extra."""
        frame = data_frame(self.rows, columns=self.columns)
        # Whole numbers stay whole beside a gap.
        return frame.assign(**frame.select_dtypes("number").convert_dtypes())


@dataclass(frozen=True)
class AddReport:
    """`skipped` maps each unreadable file to the cause, and the lists hold paths.

    `changed` files were edited, `absent` ones are no longer on disk, and `shared` ones are led by
    their input's name, because another input has a different file at that path. `other_files`
    counts, by suffix, those that are neither MIDI nor scores.
    """

    files: int = 0
    new_pieces: int = 0
    damaged: int = 0
    skipped: Mapping[str, str] = field(default_factory=dict)
    changed: Sequence[str] = ()
    absent: Sequence[str] = ()
    shared: Sequence[str] = ()
    other_files: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class LabelReport:
    """`cleared` counts values that an earlier import of the same table had, and this one blanks.

    `overruled` lists the values of other tables that this one replaces. `kept` counts, by table,
    earlier values that stand although this table blanks them or no longer has them.
    """

    rows: int
    values: int
    cleared: int
    unmatched: Sequence[str]
    conflicts: Sequence[str]
    overruled: Sequence[str] = ()
    kept: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class LinkReport:
    """Numbers of pieces."""

    accepted: int
    to_review: int
    unmatched: int


@dataclass(frozen=True)
class TargetReport:
    """`accuracy` is out of fold, on the labelled pieces; `note` says why nothing is asserted.

    `expected_accuracy` is that of the predicted pieces' best values, by their confidences. It is
    lower where those pieces seem to have none of the labelled values.
    """

    target: str
    labelled: int
    predicted: int
    asserted: int
    accuracy: float | None
    note: str
    expected_accuracy: float | None = None


@dataclass(frozen=True)
class CompleteReport:
    """`passed_over` gives the reason for each column that was not completed."""

    targets: Sequence[TargetReport]
    passed_over: Mapping[str, str]

    def to_frame(self) -> "pandas.DataFrame":
        """Return the `targets` as a pandas DataFrame."""
        return Rows(TargetReport, self.targets).to_frame()


@dataclass(frozen=True)
class BuildReport:
    """A step that did not run is None. `unchanged`: the project was already up to date.

    `read` counts, for each field, the pieces whose value comes from their text or their names.
    """

    pieces: int
    added: AddReport
    labels: Sequence[LabelReport] = ()
    links: LinkReport | None = None
    completed: CompleteReport | None = None
    unchanged: bool = False
    read: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class FieldInfo:
    """How many pieces have a field, by the source that wins."""

    field: str
    stated: int
    linked: int
    asserted: int
    suggested: int
    missing: int


@dataclass(frozen=True)
class Info:
    """`layers` gives the triples in each loaded layer; `stale` says what to run again, and why."""

    format: int
    pieces: int
    files: int
    notes: int
    hours: float
    layers: Mapping[str, int]
    not_loaded: Sequence[str]
    fields: Sequence[FieldInfo]
    catalogues: Sequence[str]
    links: LinkReport
    versions: int
    decisions: int
    stale: Sequence[str]

    def to_frame(self) -> "pandas.DataFrame":
        """Return the `fields` as a pandas DataFrame."""
        return Rows(FieldInfo, self.fields).to_frame()


@dataclass(frozen=True)
class Prediction:
    """The best value for a file that lacks the target. Only an asserted one is a plain triple."""

    path: str
    target: str
    value: str
    confidence: float
    asserted: bool
    piece: str
    source: str


@dataclass(frozen=True)
class Suspect:
    """A stated `value`, and the chance that it should be the `suggested` one."""

    path: str
    field: str
    value: str
    suggested: str
    confidence: float
    reasons: Sequence[str]
    piece: str


@dataclass(frozen=True)
class Neighbour:
    """`version`: found to be a version of the same song."""

    path: str
    similarity: float
    version: bool
    piece: str


@dataclass(frozen=True)
class Relative:
    """A piece that shares music with a given file.

    It is the file's `relation`: "same notes", "edit", "version", "part", "whole" or "overlap".
    `confidence` is the chance that the two share a work, and it is `semitones` higher than the
    file. Each of the `passages` has its start and end in the file, then in this piece, in seconds.
    Two versions that only the rest of their group connects have neither semitones nor passages.
    """

    path: str
    relation: str
    confidence: float
    asserted: bool
    semitones: int | None
    passages: tuple[Passage, ...]
    piece: str


@dataclass(frozen=True)
class GroupMember:
    """A file in a group of versions. The `group` is named by the path of its preferred file."""

    path: str
    group: str
    preferred: bool
    piece: str
    group_iri: str


@dataclass(frozen=True)
class Fold:
    """A file's fold, from 0. The files of one `group` were kept together."""

    path: str
    fold: int
    group: str
    piece: str


@dataclass(frozen=True)
class Found:
    """The place in a piece that fits a search best. A higher `score` is better, up to 1.

    `match` says how it fits. `track` and `channel` count from 0, and are None unless the place lies
    in one part.
    """

    path: str
    score: float
    start_s: float | None
    end_s: float | None
    match: str
    track: int | None
    channel: int | None
    piece: str


@dataclass(frozen=True)
class ReviewItem:
    """An uncertain link (`value` is the work's IRI, and `field` is empty) or prediction.

    Give its `state` to `decide` as `seen`, so that nobody's later decision is overwritten.
    """

    kind: Literal["link", "prediction"]
    piece: str
    field: str
    value: str
    label: str
    confidence: float
    evidence: str
    state: str
