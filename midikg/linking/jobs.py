"""Match any two sources: from Python, or from a TOML job file."""

import logging
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from midikg.errors import InputError
from midikg.io.outputs import check_outputs
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.files import catalogue_files
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.catalogues.remote import forget_answers, service_address
from midikg.linking.catalogues.row_names import NumberedRows, kept_apart, row_numbers
from midikg.linking.formats.outputs import output_format, write_links
from midikg.linking.formats.reference import Scores, read_reference, resolve_reference, score_links
from midikg.linking.formats.review_table import (
    check_review_name,
    is_filled,
    read_decisions,
    warn_of_outdated,
    write_review,
)
from midikg.linking.match.linker import check_settings, match_records
from midikg.linking.records import Catalogue, Record
from midikg.model.decisions import Decision, merge_decisions, settle_links
from midikg.model.links import Link
from midikg.model.options import PRECISION
from midikg.ontology.namespaces import BASE
from midikg.reports import Rows, data_frame

if TYPE_CHECKING:
    import pandas

PathLike = str | os.PathLike[str]
# A file, a service, or a field mapping whose "source" is one of those.
Source = PathLike | Mapping[str, Any]

_ROWS = f"{BASE}row/"

log = logging.getLogger("midikg")


class Links(tuple[Link, ...]):
    """A tuple of links."""

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame with a row for each link. It needs the `pandas` extra."""
        return Rows(Link, self).to_frame()


class Sources(tuple[str, ...]):
    """A tuple of the IRIs of source records."""

    def to_frame(self) -> "pandas.DataFrame":
        """Return a pandas DataFrame with the one column `source`. It needs the `pandas` extra."""
        return data_frame({"source": list(self)})


@dataclass(frozen=True, slots=True)
class MatchResult:
    """`links` are accepted, `candidates` await review, and `unmatched` sources have neither.

    `review` is the review table that was written, and `scores` are against the reference.
    """

    links: Links
    candidates: Links
    unmatched: Sources
    review: Path | None = None
    scores: Scores | None = None


@dataclass(frozen=True, slots=True)
class Job:
    """One repeatable run. The fields are the keys of a job file and the options of `match`."""

    source: Source
    target: Source
    output: Sequence[PathLike] = ()
    method: str = "default"
    review: PathLike | None = None
    decisions: PathLike | None = None
    reference: PathLike | None = None
    cache: PathLike | None = None
    precision: float = PRECISION

    @classmethod
    def load(cls, path: PathLike) -> "Job":
        """Read a job file. Its paths are relative to its own folder."""
        try:
            values = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"cannot read the job {path}: {error.strerror}") from error
        except ValueError as error:
            raise InputError(f"the job {path} is not TOML in UTF-8: {error}") from error
        keys = [field.name for field in fields(cls)]
        if unknown := sorted(set(values) - set(keys)):
            raise InputError(f"{path}: {unknown[0]!r} is not one of {', '.join(keys)}")
        if missing := [key for key in ("source", "target") if key not in values]:
            raise InputError(f"{path}: the job needs a {missing[0]}")

        def located(key: str, value: Any) -> Any:
            is_side = key in ("source", "target")
            if is_side and isinstance(value, dict):
                return {**value, "source": located(key, value.get("source"))}
            if key == "precision":
                return value
            if not isinstance(value, str) or not value:
                raise InputError(f"{path}: {key} needs a text in quotation marks")
            if key == "method" or (is_side and service_address(value, Path(path).parent)):
                return value
            return str(Path(path).absolute().parent / Path(value).expanduser())

        output = values.pop("output", [])
        outputs = [
            located("output", it) for it in (output if isinstance(output, list) else [output])
        ]
        return cls(output=outputs, **{key: located(key, value) for key, value in values.items()})

    def run(self, *, refresh: bool = False) -> MatchResult:
        """Match, apply the decisions, and write the outputs and the review table."""
        review = self._review_table()
        self._check(review)
        reference = read_reference(self.reference) if self.reference else None
        self._decisions(review)  # A mistake in them should show before the long part.
        source, target = self._open(refresh)
        target = kept_apart(target, source)
        expected = resolve_reference(reference, source, target) if reference else None
        found = match_records(
            source.records,
            target.records,
            method=self.method,
            precision=self.precision,
            catalogue=target.name,
        )
        # Read again, since people go on reviewing while a job runs.
        (kept, stale), (copied, stale_copies) = (
            _still_valid(rows, source, target, found) for rows in self._decisions(review)
        )
        current, stale = merge_decisions(kept, copied), merge_decisions(stale, stale_copies)
        if self.decisions:
            warn_of_outdated(self.decisions, copied, current)
        if review:
            write_review(review, found, [*stale, *current])
        links = settle_links(found, current)
        scores = score_links(links, expected) if expected else None
        # Decisions know a source row by its content; results by its number, to join them to it.
        numbers = row_numbers(source)
        links = [replace(link, source=numbers.get(link.source, link.source)) for link in links]
        sources = numbers.values() or [record.id for record in source.records]
        for path in self.output:
            write_links(path, links)
        linked = {link.source for link in links}
        return MatchResult(
            links=Links(link for link in links if link.status == "accepted"),
            candidates=Links(link for link in links if link.status == "review"),
            unmatched=Sources(iri for iri in sources if iri not in linked),
            review=review,
            scores=scores,
        )

    def _review_table(self) -> Path | None:
        if self.review or not self.output:
            return Path(self.review) if self.review else None
        first = Path(self.output[0])
        stem = Path(first.name.removesuffix(".gz")).stem.removesuffix(".sssom")
        return first.with_name(f"{stem}.review.tsv")

    def _check(self, review: Path | None) -> None:
        check_settings(self.method, self.precision)
        if review:
            check_review_name(review)
        for path in self.output:
            output_format(path)
        sides = (self.source, self.target)
        inputs = [self.reference, *(f for side in sides for f in catalogue_files(_location(side)))]
        check_outputs([review, *self.output], inputs)
        # The review table may be its own filled-in copy.
        check_outputs(self.output, [self.decisions])

    def _decisions(self, review: Path | None) -> tuple[list[Decision], list[Decision]]:
        kept = read_decisions(review) if review and is_filled(review) else []
        return kept, read_decisions(self.decisions) if self.decisions else []

    def _open(self, refresh: bool) -> tuple[Catalogue, Catalogue]:
        """Open a service last, so that it is asked only for what the other side may match."""
        cache = Path(self.cache) if self.cache else None

        def open_side(side: Source, wanted: Sequence[Record] = ()) -> Catalogue:
            if refresh:
                forget_answers(_location(side), cache)
            mapping = None
            if isinstance(side, Mapping):
                mapping = FieldMapping.from_dict({**side, "source": _location(side)})
            return open_catalogue(_location(side), wanted=wanted, cache_dir=cache, mapping=mapping)

        if service_address(_location(self.source)) and not service_address(_location(self.target)):
            target = open_side(self.target)
            return open_side(self.source, target.records), target
        source = open_side(self.source)
        return source, open_side(self.target, source.records)


def match(
    source: Source,
    target: Source,
    *,
    output: PathLike | Sequence[PathLike] = (),
    method: str = "default",
    review: PathLike | None = None,
    decisions: PathLike | None = None,
    reference: PathLike | None = None,
    cache: PathLike | None = None,
    precision: float = PRECISION,
) -> MatchResult:
    """Link the records of one source to those of another. Only named files are written.

    Parameters
    ----------
    source, target
        Each a table, an RDF file or folder, a MusicBrainz dump, the address of a service,
        "doremus", "musicbrainz", or a field mapping: a .toml file, or a dict with the same keys.
    output
        Files for the accepted links: .sssom.tsv, .ttl or other RDF, or .rdf for an alignment.
    method
        "default", or "paper" for MIDI2vec's baseline.
    review
        The review table (.tsv, .csv or .xlsx). Its decisions are applied and kept. By default it
        lies beside the first output.
    decisions
        A filled-in copy of the review table, to import.
    reference
        Links that are known to be right. They give the scores; the matcher never sees them.
    cache
        The folder for the answers of services. By default, the user's cache folder.
    precision
        The least probability of an accepted link.

    Returns
    -------
    The accepted `links`, the `candidates` to review and the IRIs of the `unmatched` sources, each
    a tuple with `to_frame()`; and with a reference, the `scores`.

    Raises
    ------
    InputError
        If a source is missing or of no known kind, a decision is mistyped, or an output would
        replace an input.
    ServiceError
        If a service fails. The answers so far are kept, so the same call resumes.
    """
    outputs = [output] if isinstance(output, str | os.PathLike) else output
    return Job(
        source, target, outputs, method, review, decisions, reference, cache, precision
    ).run()


def _location(side: Source) -> str:
    if isinstance(side, Mapping) and "source" not in side:
        raise InputError('a field mapping needs a "source": the file that it describes')
    return os.fspath(side["source"] if isinstance(side, Mapping) else side)


def _still_valid(
    decisions: Sequence[Decision], source: Catalogue, target: Catalogue, found: Sequence[Link]
) -> tuple[list[Decision], list[Decision]]:
    """Split decisions into those that apply, and those whose records are gone."""
    if not decisions:
        return [], []
    source_rows, target_rows = NumberedRows(source), NumberedRows(target)
    offered = {(link.source_label, link.target_label) for link in found}
    sources, targets = ({record.id for record in side.records} for side in (source, target))
    current, stale = [], []
    for decision in decisions:
        assert decision.link
        link = replace(decision.link, catalogue=target.name)
        is_offered = (link.source_label, link.target_label) in offered
        piece = source_rows.find(link.source, link.source_label, is_offered=is_offered)
        work = target_rows.find(link.target, link.target_label, is_offered=is_offered)
        # A service is asked for some records only, and a user may name any IRI.
        if piece in sources and (work in targets or not work.startswith(_ROWS)):
            current.append(replace(decision, link=link).about(piece, work))
        else:
            stale.append(decision.about(piece, work))
    if stale:
        log.warning(
            "%d decisions are about records that are gone or changed; they are kept unused",
            len(stale),
        )
    return current, stale
