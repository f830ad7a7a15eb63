"""The people and groups that catalogues know."""

from dataclasses import dataclass
from typing import Literal

MusicianKind = Literal["person", "group", ""]


@dataclass(frozen=True, slots=True)
class Musician:
    """A composer or an artist, as one catalogue knows them.

    `iris` all stand for this one musician, the catalogue's own first. `names` begin with the one
    that its records use. `remark` tells them from a namesake, as "guitarist" does.
    """

    iris: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    kind: MusicianKind = ""
    remark: str = ""


def namespace_of(iri: str) -> str:
    """Return what the IRIs of one database share."""
    return iri[: max(map(iri.rstrip("/").rfind, "/#:")) + 1]


def has_duplicates(namespace: str) -> bool:
    """Say whether a database gives one person several IRIs, as DOREMUS does for each archive."""
    return namespace.startswith("http://data.doremus.org/")
