"""What link discovery reads (records) and what it returns (links with their evidence)."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from midikg.text.people import Agreement

Method = Literal["default", "paper"]
Status = Literal["accepted", "review"]
Relation = Literal["same", "part"]


@dataclass(frozen=True, slots=True)
class Record:
    """One work, movement or recording, in the words of its source. Nothing here is parsed yet.

    Only `id`, an absolute IRI, is required. A title may be a file's path.
    """

    id: str
    titles: tuple[str, ...] = ()  # the preferred one first
    composers: tuple[str, ...] = ()  # names, in any spelling and order
    composer_ids: tuple[str, ...] = ()  # IRIs, which count even where the name is unknown
    artists: tuple[str, ...] = ()  # performers of popular music
    catalogue_numbers: tuple[str, ...] = ()  # "BWV 846", "Op. 10 no. 3"
    numbers: tuple[str, ...] = ()  # the 5 of "Symphony no. 5"
    keys: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    casting: tuple[str, ...] = ()  # "2 violins", "orchestra"
    movement: str = ""  # "II. Adagio", where the titles name the whole work
    parent: str = ""  # the id of the work or collection that this is a part of
    dates: tuple[str, ...] = ()  # of composition: "1793/1794"
    album: str = ""
    notes: tuple[str, ...] = ()  # subtitles and disambiguations

    @property
    def label(self) -> str:
        """A name to show. A title such as "Concertos" needs its catalogue number."""
        title = next(iter(self.titles + self.genres), "")
        if self.catalogue_numbers and not any(map(str.isdigit, title)):
            return f"{title}, {self.catalogue_numbers[0]}".lstrip(", ")
        return title or self.id


@dataclass(frozen=True, slots=True)
class Catalogue:
    """The records of one source. `name` holds no absolute path, so it can be published."""

    name: str
    records: Sequence[Record]
    namespace: str = ""  # for a table: what was put before a row's identifier to make its IRI


@dataclass(frozen=True, slots=True)
class Evidence:
    """How one field compares. `weight` is what it added to the score, or took from it."""

    field: str
    source: str
    target: str
    verdict: Agreement
    weight: float = 0.0

    def __str__(self) -> str:
        sign = {"agree": "=", "partial": "~", "differ": "≠", "missing": "|"}[self.verdict]
        return f"{self.field}: {self.source or '?'} {sign} {self.target or '?'}"


@dataclass(frozen=True, slots=True)
class Link:
    """A source that is the target (`same`) or one of its movements (`part`).

    `score` lies in [0, 1] and ranks candidates; it is not a probability. `reason` says why a link
    is left to review. `facts` maps a field to the labels that the link brings in once accepted.
    """

    source: str
    target: str
    target_label: str = ""
    catalogue: str = ""
    status: Status = "accepted"
    relation: Relation = "same"
    score: float = 1.0
    evidence: tuple[Evidence, ...] = ()
    facts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    source_label: str = ""
    reason: str = ""

    @property
    def explanation(self) -> str:
        """The evidence on one line."""
        return "; ".join([*map(str, self.evidence), *filter(None, [self.reason])])

    def to_dict(self) -> dict[str, Any]:
        """Return plain values that JSON can hold."""
        return asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Link":
        """Undo `to_dict`."""
        evidence = tuple(Evidence(**item) for item in values["evidence"])
        facts = {name: tuple(labels) for name, labels in values["facts"].items()}
        return cls(**{**values, "evidence": evidence, "facts": facts})
