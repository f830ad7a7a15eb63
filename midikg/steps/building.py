"""`build` and `add`: the steps in order, within one edit."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from midikg.errors import InputError
from midikg.io.sources import ANY_FILE, fingerprint
from midikg.io.tables import Table, column_name
from midikg.io.threads import meanwhile
from midikg.io.workers import Cluster
from midikg.midi.notation import MIDI_SUFFIXES, MUSIC_FILES
from midikg.model.digests import digest
from midikg.model.fields import LINKED_FIELDS
from midikg.model.files import File
from midikg.model.options import LearningKeywords, LearningOptions, ReadingOptions
from midikg.reports import AddReport, BuildReport, LabelReport
from midikg.storage.manifest import LastBuild
from midikg.storage.state import State
from midikg.version import __version__

if TYPE_CHECKING:
    from midikg.steps.adding import Input, Intake
    from midikg.storage.edit import Edit
    from midikg.text.patterns import Pattern

Tables = list[tuple[Path, Table]]


class Stamp(NamedTuple):
    """Names that change with any part of a request, and with its MIDI files alone."""

    whole: str
    inputs: str


@dataclass(frozen=True)
class Request:
    """Everything that decides the result of a build."""

    inputs: Sequence["Input"]
    labels: Sequence[str]
    reading: ReadingOptions
    catalogues: Sequence[str] = ()
    targets: Sequence[str] = ()
    learning: LearningKeywords = field(default_factory=LearningKeywords)
    patterns: Sequence[str] = ()

    def __post_init__(self) -> None:
        LearningOptions().given(**self.learning)
        if self.patterns:
            self.parsed_patterns()
        if self.reading.encoding:
            from midikg.io.encodings import check_encoding

            check_encoding(self.reading.encoding)

    @property
    def paths(self) -> list[Path]:
        return [Path(given) for given in self.inputs if isinstance(given, str | os.PathLike)]

    def parsed_patterns(self) -> list["Pattern"]:
        from midikg.steps.patterns import parse_patterns

        return parse_patterns(self.patterns)

    def stamp(self) -> Stamp | None:
        """Return None if an input has no place on disk.

        A file that is missing is reported here, before any work is done.
        """
        local = [c for c in self.catalogues if _looks_local(c)]
        inputs = digest(__version__, fingerprint(self.paths, MUSIC_FILES), self.reading)
        tables = fingerprint([*self.labels, *local], ANY_FILE)
        # A field mapping points to other files, whose changes would go unseen.
        if len(self.paths) < len(self.inputs) or any(Path(c).suffix == ".toml" for c in local):
            return None
        named = sorted(pair for pair in self.learning.items() if pair[1] is not None)
        rest = replace(self, inputs=(), labels=(), learning={})
        return Stamp(digest(inputs, tables, rest, named), inputs)

    def tables(self, fields: Callable[[], Sequence[str]] = list) -> Tables:
        """Read the tables, and refuse a target that is neither theirs nor among `fields`."""
        from midikg.storage.collection import unknown_column
        from midikg.storage.label_rows import PATH, read_labels

        tables = [(Path(path), read_labels(path)) for path in self.labels]
        have = {column for _, table in tables for column in table.columns} - {PATH}
        have.update(column_name(name) for it in self.parsed_patterns() for name in it.fields)
        have.update(LINKED_FIELDS if self.catalogues else ())
        for name in filter(None, (*self.targets, self.learning.get("group"))):
            if column_name(name) not in have and column_name(name) not in fields():
                raise unknown_column(name, sorted({*have, *fields()}))
        return tables


def _looks_local(catalogue: str) -> bool:
    path = Path(catalogue)
    return "://" not in catalogue and (path.exists() or bool(path.suffix))


def earlier_build(state: State, stamp: Stamp | None) -> LastBuild | None:
    """Return the build that made the present state, if it read the same files."""
    built = state.manifest.last_build
    is_same = built and stamp and built.inputs == stamp.inputs
    return built if is_same and not state.damaged_files() else None


def build(
    edit: "Edit", request: Request, stamp: Stamp | None, earlier: LastBuild | None, cluster: Cluster
) -> BuildReport:
    from midikg.steps.completion import complete
    from midikg.steps.embedding import embed
    from midikg.steps.linking import link, link_report
    from midikg.steps.reading import facts_read, read_text_and_names
    from midikg.steps.versions import find_versions
    from midikg.storage.analysing import keep_analysers_claims

    manifest, learning = edit.manifest, request.learning
    manifest.precision = learning.get("precision") or manifest.precision
    manifest.evidence = learning.get("evidence") or manifest.evidence
    tables = request.tables(lambda: edit.fields)
    if earlier:
        added, unread = earlier.report.added, earlier.unread
    else:
        added, found = _add_inputs(edit, request, cluster, supersede=True)
        unread = found.unread
    labels = _import_labels(edit, request, tables, unread)
    links = link(edit, request.catalogues, "default") if request.catalogues else None
    with meanwhile(lambda: embed(edit, None, learning.get("seed") or 0, cluster)):
        keep_analysers_claims(edit)
        read_text_and_names(edit, with_decisions=True)
        find_versions(edit)
    edit.release_analyses()
    # A catalogue that links nothing brings no field, which is no mistake of the user's.
    targets = list(dict.fromkeys(map(column_name, request.targets)))
    completed = complete(edit, targets, learning, cluster, keep_up=True)
    links = links and link_report(edit)
    report = BuildReport(len(edit.paths), added, labels, links, completed, read=facts_read(edit))
    if stamp:
        manifest.last_build = LastBuild(stamp.whole, _as_repeated(report), stamp.inputs, unread)
    return report


def _as_repeated(report: BuildReport) -> BuildReport:
    """Return what to report if nothing changes. It is stored, so it quotes nothing unused."""
    added = replace(report.added, new_pieces=0, damaged=0, changed=())
    labels = [
        replace(it, cleared=0, overruled=(), unmatched=[r.partition(":")[0] for r in it.unmatched])
        for it in report.labels
    ]
    return replace(report, added=added, labels=labels, unchanged=True)


def add(edit: "Edit", request: Request, tables: Tables, cluster: Cluster) -> BuildReport:
    from midikg.steps.reading import facts_read, read_text_and_names
    from midikg.steps.versions import update_versions
    from midikg.steps.weighing import weigh_evidence
    from midikg.storage.analysing import keep_analysers_claims

    added, found = _add_inputs(edit, request, cluster, supersede=False)
    labels, new_pieces = _import_labels(edit, request, tables, found.unread), found.new_pieces
    keep_analysers_claims(edit)
    read_text_and_names(edit)
    update_versions(edit, new_pieces)
    completed = None
    if new_pieces and edit.manifest.embedding:
        from midikg.steps.completion import predict_new

        completed = predict_new(edit, new_pieces, cluster)
    weigh_evidence(edit)
    return BuildReport(len(edit.paths), added, labels, None, completed, read=facts_read(edit))


def _add_inputs(
    edit: "Edit", request: Request, cluster: Cluster, *, supersede: bool
) -> tuple[AddReport, "Intake"]:
    from midikg.steps.adding import Intake, add_files

    if not request.inputs:
        return AddReport(), Intake(set())
    added, found = add_files(edit, request.inputs, request.reading, cluster, supersede=supersede)
    if not added.files:
        causes = "; ".join(f"{path}: {why}" for path, why in list(added.skipped.items())[:3])
        causes = causes or f"looked for {', '.join(MIDI_SUFFIXES)}"
        raise InputError(f"found no readable MIDI file ({causes})")
    return added, found


def _import_labels(
    edit: "Edit", request: Request, tables: Tables, unread: Sequence[File]
) -> list[LabelReport]:
    from midikg.steps.labelling import import_tables
    from midikg.storage.places import origin_of

    origins = set(map(origin_of, request.paths))
    return import_tables(edit, tables, origins, unread, request.parsed_patterns())
