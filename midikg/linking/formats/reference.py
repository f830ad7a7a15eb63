"""Precision, recall and F1 against links that are known to be right."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from midikg.errors import InputError
from midikg.io.tables import read_table
from midikg.linking.catalogues.row_names import row_numbers
from midikg.linking.formats.alignment import ALIGNMENT_SUFFIXES, read_alignment
from midikg.linking.formats.sssom import NO_TERM, read_prefixes
from midikg.linking.records import Catalogue
from midikg.model.links import Link

_SOURCE_COLUMNS = ("subject_id", "source", "source_id", "entity1", "path")
_TARGET_COLUMNS = ("object_id", "target", "target_id", "entity2", "mbid", "iri")
_SCHEME = re.compile(r"https?://|urn:")

Pair = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Scores:
    """How many links were `found`, how many `expected`, and how many are both."""

    correct: int
    found: int
    expected: int

    @property
    def precision(self) -> float:
        return self.correct / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.expected if self.expected else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.found + self.expected) if self.correct else 0.0

    def __str__(self) -> str:
        return (
            f"precision {self.precision:.4f}  recall {self.recall:.4f}  F1 {self.f1:.4f}  "
            f"({self.correct} correct of {self.found} found and {self.expected} expected)"
        )


def score_links(links: Iterable[Link], reference: Collection[Pair]) -> Scores:
    """Score the accepted links. One that the reference lacks counts as wrong."""
    found = {(link.source, link.target) for link in links if link.status == "accepted"}
    return Scores(len(found.intersection(reference)), len(found), len(set(reference)))


def read_reference(path: str | os.PathLike[str]) -> list[Pair]:
    """Return the pairs of an alignment, an SSSOM file or a table, with identifiers as written."""
    file = Path(path)
    pairs = read_alignment(file) if file.suffix.lower() in ALIGNMENT_SUFFIXES else _table(file)
    if not pairs:
        raise InputError(f"the reference {file} holds no links")
    return pairs


def _table(path: Path) -> list[Pair]:
    table = read_table(path, expect=_SOURCE_COLUMNS + _TARGET_COLUMNS)
    source = next((name for name in (*_SOURCE_COLUMNS, "id") if name in table.columns), "")
    target = next((name for name in _TARGET_COLUMNS if name in table.columns), "")
    if not target:
        raise InputError(f"the reference {path} needs the columns source and target")
    prefixes = read_prefixes(path) if source == "subject_id" else {}

    def expand(identifier: str) -> str:
        prefix, _, rest = identifier.partition(":")
        return f"{prefixes[prefix]}{rest}" if prefix in prefixes else identifier

    pairs = (
        (expand(row[source]) if source else str(number), expand(row[target]))
        for number, row in enumerate(table.rows, start=1)
        if row[target] and row.get("predicate_modifier") != "Not"
    )
    return [pair for pair in pairs if NO_TERM.isdisjoint(pair)]


def resolve_reference(pairs: Collection[Pair], source: Catalogue, target: Catalogue) -> set[Pair]:
    """Return the pairs as IRIs, turned round if the reference has the target first."""
    as_source, as_target = _resolver(source), _resolver(target)
    known = {record.id for record in source.records}
    readings = (
        {(as_source(first), as_target(second)) for first, second in pairs},
        {(as_source(second), as_target(first)) for first, second in pairs},
    )
    resolved = max(readings, key=lambda reading: sum(iri in known for iri, _ in reading))
    if not any(iri in known for iri, _ in resolved):
        raise InputError(
            f"the reference names no record of {source.name}; "
            f"its first identifier is {next(iter(pairs))[0]!r}"
        )
    return resolved


def _resolver(catalogue: Catalogue) -> Callable[[str], str]:
    known = {record.id for record in catalogue.records}
    by_last_step = {iri.rpartition("/")[2]: iri for iri in known}
    by_last_step |= {it.rpartition("/")[2]: iri for iri, it in row_numbers(catalogue).items()}

    def resolve(identifier: str) -> str:
        if identifier in known:
            return identifier
        if (number := identifier.removeprefix(catalogue.namespace)).isdecimal():
            identifier = number
        if _SCHEME.match(identifier):
            return identifier.replace("http://musicbrainz.org/", "https://musicbrainz.org/")
        step = quote(identifier, safe="")
        return by_last_step.get(step, catalogue.namespace + step)

    return resolve
