"""A project's state, read as pieces, claims and facts."""

import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from midikg.analysis.analysers import EDGES, SUMMARY, Analyser, Result
from midikg.errors import InputError, ProjectError
from midikg.io.tables import column_name
from midikg.model.claims import Claim, PieceId
from midikg.model.decisions import Decision, latest
from midikg.model.digests import digest
from midikg.model.fields import GROUPING_FIELDS, TAUGHT_FIELDS
from midikg.model.files import File, FileIndex, shown_paths
from midikg.model.links import Link
from midikg.model.options import LearningOptions
from midikg.model.people import Musician
from midikg.model.pieces import PieceSummary
from midikg.model.resolver import Facts
from midikg.model.versions import Versions
from midikg.storage import shards
from midikg.storage.manifest import Derived, FileName, Manifest
from midikg.storage.places import only_piece, pieces_named
from midikg.storage.state import State
from midikg.text.meanings import meanings

if TYPE_CHECKING:
    from midikg.analysis.packed_edges import PackedEdges
    from midikg.midi.score import Score

T = TypeVar("T")


class Collection:
    """Each table is parsed when first asked for, and again only if its file has changed."""

    def __init__(self, state: State, earlier: "Collection | None" = None) -> None:
        self.state = state
        self._made: dict[str, tuple[object, Any] | None] = dict(earlier._made) if earlier else {}

    @property
    def manifest(self) -> Manifest:
        return self.state.manifest

    def remember(self, name: str, stamp: object, make: Callable[[], T]) -> T:
        """Return `make()`, called anew only when the `stamp` has changed."""
        held = self._made.get(name)
        if held is None or held[0] != stamp:
            # The old one goes first, so that two are never in memory.
            self._made[name] = held = None
            self._made[name] = held = (stamp, make())
        return held[1]

    def _rows(self, name: str, file: FileName | None, kind: type[T]) -> list[T]:
        return self.remember(name, file, lambda: self.state.rows(file, kind))

    @property
    def files(self) -> list[File]:
        return self._rows("files", self.manifest.files, File)

    @property
    def paths(self) -> dict[PieceId, list[str]]:
        """The paths of every piece, with the pieces in the order of their hashes."""

        def gather() -> dict[PieceId, list[str]]:
            paths = defaultdict(set)
            for file, path in shown_paths(self.files).items():
                paths[file.piece].add(path)
            return {piece: sorted(paths[piece]) for piece in sorted(paths)}

        return self.remember("paths", self.manifest.files, gather)

    @property
    def index(self) -> FileIndex:
        return self.remember("index", self.manifest.files, lambda: FileIndex(self.files))

    def piece_named(self, name: str) -> PieceId:
        """Return the piece that a path, a file on disk, an MD5 or a piece IRI stands for."""
        return only_piece(name, pieces_named(name, self.index), self.index)

    def source(self, piece: PieceId) -> bytes:
        """Return the bytes of a piece's file."""
        names = [shard.sources for shard in self.manifest.shards]

        def open_shards() -> dict[str, tuple[FileName, zipfile.ZipFile]]:
            found: dict[str, tuple[FileName, zipfile.ZipFile]] = {}
            for name in names:
                with self.state.reading(name) as path:
                    archive = zipfile.ZipFile(path)
                found |= dict.fromkeys(archive.namelist(), (name, archive))
            return found

        name, archive = self.remember("sources", names, open_shards)[f"{piece}.mid"]
        with self.state.reading(name):
            return archive.read(f"{piece}.mid")

    def score(self, piece: PieceId) -> "Score":
        """Read a piece's file, with the encoding that was named for it."""
        from midikg.midi.score import read

        return read(self.source(piece), encoding=self.encoding(piece))

    def encoding(self, piece: PieceId) -> str | None:
        named = (self.state.read(s.encodings, dict) for s in self.manifest.shards if s.encodings)
        return next((encodings[piece] for encodings in named if piece in encodings), None)

    def analysis_stamp(self, *analysers: Analyser[Any]) -> str:
        """Return a name that changes with the pieces, and with these analysers."""
        held = self.manifest.shards
        return digest([shard.sources for shard in held], [it.stamp for it in analysers])

    def analysis(self, analyser: Analyser[Result]) -> dict[PieceId, Result]:
        """Return what an analyser has made of each piece."""

        def read() -> dict[PieceId, Result]:
            results: dict[PieceId, Result] = {}
            for shard in self.manifest.shards:
                results |= shards.read_results(self.state, shard, analyser)
            return results

        files = [shard.analyses.get(analyser.name) for shard in self.manifest.shards]
        return self.remember(f"analysis/{analyser.name}", files, read)

    def release_analyses(self) -> None:
        """Free the memory of what `analysis` has read, which is most of a large collection's."""
        self._made = {
            name: it for name, it in self._made.items() if not name.startswith("analysis/")
        }

    @property
    def pieces(self) -> dict[PieceId, PieceSummary]:
        return self.analysis(SUMMARY)

    @property
    def edges(self) -> dict[PieceId, "PackedEdges"]:
        """The graph that is learned from. Raises `ProjectError` if there are no pieces."""
        if not self.paths:
            raise ProjectError("the project has no pieces; add some with `midikg add`")
        return self.analysis(EDGES)

    @property
    def labels(self) -> list[Claim]:
        """What the tables state, the newest table first. A claim's origin is its table's key."""
        return self._rows("labels", self.manifest.labels, Claim)

    @property
    def withdrawn_cells(self) -> list[str]:
        return self._rows("withdrawn", self.manifest.withdrawn, str)

    def labels_stamp(self, fields: Iterable[str]) -> str:
        """Return a name that changes with what the tables state of these fields."""

        def by_field() -> dict[str, str]:
            claims = defaultdict(list)
            for claim in self.labels:
                claims[claim.field].append(claim)
            return {field: digest(msgspec.json.encode(held)) for field, held in claims.items()}

        stamps = self.remember("stamps of labels", self.manifest.labels, by_field)
        return digest([stamps.get(field) for field in fields])

    @property
    def decision_log(self) -> list[Decision]:
        """Every decision that has not been undone, the oldest first."""
        return self._rows("decision log", self.manifest.decisions, Decision)

    @property
    def decisions(self) -> list[Decision]:
        """The decisions that stand."""
        return self.remember(
            "decisions", self.manifest.decisions, lambda: latest(self.decision_log)
        )

    @property
    def decision_log_by_piece(self) -> dict[PieceId, list[Decision]]:
        def gather() -> dict[PieceId, list[Decision]]:
            rows = defaultdict(list)
            for decision in self.decision_log:
                rows[decision.piece].append(decision)
            return dict(rows)

        return self.remember("decisions by piece", self.manifest.decisions, gather)

    def links_in(self, catalogue: str) -> list[Link]:
        return self._rows(f"links/{catalogue}", self.manifest.catalogues[catalogue].links, Link)

    @property
    def matched_links(self) -> list[Link]:
        """The links as the matcher found them."""
        return [link for name in self.manifest.catalogues for link in self.links_in(name)]

    @property
    def found_links(self) -> list[Link]:
        """The links before review. One that is accepted by way of a version has no rivals."""
        passed = self._rows("passed links", self.manifest.passed_links, Link)
        passed = [it for it in passed if it.catalogue in self.manifest.catalogues]
        replaced = {
            (it.source, it.catalogue, None if it.status == "accepted" else it.target)
            for it in passed
        }
        matched = (
            it
            for it in self.matched_links
            if replaced.isdisjoint([(it.source, it.catalogue, work) for work in (None, it.target)])
        )
        return [*matched, *passed] if passed else self.matched_links

    @property
    def musicians(self) -> list[Musician]:
        """The people and groups of the catalogues, linked or not."""
        entries = self.manifest.catalogues.items()
        return [it for k, v in entries for it in self._rows(f"people/{k}", v.people, Musician)]

    def claims_of(self, origin: str) -> list[Claim]:
        made = self.manifest.claims.get(origin)
        file = file_of(made)

        def read() -> list[Claim]:
            rows = self.state.rows(file, Claim)
            return [row if row.origin else replace(row, origin=origin) for row in rows]

        return self.remember(f"claims/{origin}", file, read)

    @property
    def _sources(self) -> list[str]:
        return [it for it in self.manifest.claims if not it.startswith(weighed_origin(""))]

    @property
    def _readers(self) -> list[str]:
        """The origins of the sources that are no models."""
        return [it for it in self._sources if not it.startswith(model_origin(""))]

    def files_of(self, origins: Iterable[str]) -> list[FileName | None]:
        return [file_of(self.manifest.claims.get(origin)) for origin in origins]

    @property
    def findings_stamp(self) -> str:
        """A name that changes with what catalogues, text, names and analysers say."""
        links = [(entry.links, entry.people) for entry in self.manifest.catalogues.values()]
        return digest(links, self.files_of(self._readers))

    @property
    def sources_stamp(self) -> str:
        """A name that changes with what any source says."""
        return digest(self.manifest.labels, self.findings_stamp, self.files_of(self._sources))

    @property
    def claims_stamp(self) -> str:
        """A name that changes with all that facts are made from, but the decisions."""
        claims = [made.file for made in self.manifest.claims.values()]
        return digest(self.sources_stamp, claims, self.manifest.passed_links)

    @property
    def source_facts(self) -> Facts:
        """The facts as they would be if each source spoke for itself. Models take no part."""

        def resolve() -> Facts:
            claims = [claim for origin in self._readers for claim in self.claims_of(origin)]
            return Facts(self.labels, self.matched_links, claims, self.decisions, meanings)

        stamp = self.manifest.labels, self.manifest.decisions, self.findings_stamp
        return self.remember("source facts", stamp, resolve)

    def teaching(self, field: str, evidence: str) -> dict[PieceId, tuple[str, ...]]:
        """Return what a field's model learns from: never another model's word, nor a version's."""
        facts = self.source_facts
        is_taught = evidence == "all" and field in TAUGHT_FIELDS
        return facts.teaching(field) if is_taught else facts.training(field)

    def withdrawn(self, field: str, values: Iterable[str]) -> set[str]:
        """Return those of a model's values that nothing teaches it any longer."""
        facts, made = self.source_facts, self.manifest.models.get(field)
        if not (made and made.options):
            return set()
        taught = self.teaching(field, made.options.evidence) | facts.known.get(field, {})
        known = {value for held in taught.values() for value in held}
        return {value for value in set(values) if facts.spelling(field, value) not in known}

    @property
    def facts_stamp(self) -> str:
        return digest(self.claims_stamp, self.manifest.decisions)

    @property
    def facts(self) -> Facts:
        def resolve() -> Facts:
            weighed = self.manifest.claims.keys() - self._sources
            inferred = [claim for origin in sorted(weighed) for claim in self.claims_of(origin)]
            # A field of format 1, or one that an analyser alone speaks of, has not been weighed.
            fields = {origin.removeprefix(weighed_origin("")) for origin in weighed}
            for origin in self._sources:
                inferred += (it for it in self.claims_of(origin) if it.field not in fields)
            return Facts(self.labels, self.found_links, inferred, self.decisions, meanings)

        return self.remember("facts", self.facts_stamp, resolve)

    @property
    def recent_facts(self) -> Facts:
        """The facts as they were resolved last, perhaps under earlier decisions."""

        def check() -> Facts:
            held = self.remember("resolved", self.claims_stamp, lambda: self.facts)
            if not held.spellings.hold_under(self.decisions):
                self._made["resolved"] = self.claims_stamp, (held := self.facts)
            return held

        return self.remember("recent facts", self.facts_stamp, check)

    def facts_about(self, pieces: Sequence[PieceId]) -> Facts:
        """Return the facts of some pieces, in a time that does not grow with the collection."""
        log = self.decision_log_by_piece
        decisions = latest(decision for piece in pieces for decision in log.get(piece, ()))
        return self.recent_facts.about(pieces, decisions)

    @property
    def versions(self) -> Versions:
        made = self.manifest.versions
        return next(iter(self._rows("versions", file_of(made), Versions)), Versions())

    @property
    def fields(self) -> list[str]:
        """Every field that a table, a link or another source has brought, even an empty one."""
        return sorted(
            {*self.facts.known, *self.facts.standing, *self.manifest.models, *self.columns}
        )

    @property
    def columns(self) -> set[str]:
        """The fields of the tables of labels."""
        return {column for table in self.manifest.tables.values() for column in table.columns}

    def field_named(self, name: str) -> str:
        """Return the field that a column name stands for."""
        if (field := column_name(name)) not in self.columns and field not in self.fields:
            raise unknown_column(name, self.fields)
        return field

    def training_stamp(self, field: str, options: LearningOptions) -> str:
        """Return a name for what a field's model learns from."""
        facts = self.source_facts
        columns = [column_name(options.group)] if options.group else GROUPING_FIELDS
        groups = [sorted(facts.known.get(column, {}).items()) for column in columns]
        embedding = self.manifest.embedding
        return digest(self.teaching(field, options.evidence), groups, embedding and embedding.file)


def file_of(made: Derived | None) -> FileName | None:
    return made.file if made else None


def model_origin(field: str) -> str:
    """Return the origin of the claims that a field's model makes."""
    return f"model/{field}"


def weighed_origin(field: str) -> str:
    """Return where the claims on a field are kept once all the evidence has been weighed."""
    return f"weighed/{field}"


def unknown_column(name: str, columns: Sequence[str]) -> InputError:
    have = f"there are {', '.join(columns)}" if columns else "give a table with --labels"
    return InputError(f"no labels have a column {name!r}; {have}")
