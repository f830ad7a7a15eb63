"""Putting files and labels into a project, and taking them out."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Unpack

from midikg.errors import InputError
from midikg.model.dataset import Dataset, DatasetKeywords
from midikg.model.options import LearningKeywords, ReadingOptions
from midikg.project.base import Where, several
from midikg.project.describing import Describing
from midikg.reports import BuildReport, Info

if TYPE_CHECKING:
    from midikg.steps.adding import Input


class Building(Describing):
    def build(
        self,
        *sources: Input,
        labels: Where | Sequence[Where] = (),
        pattern: str | Sequence[str] = (),
        catalogues: Where | Sequence[Where] = (),
        targets: str | Sequence[str] = (),
        strict: bool = False,
        encoding: str | None = None,
        title: str | None = None,
        licence: str | None = None,
        publisher: str | None = None,
        base: str | None = None,
        **learning: Unpack[LearningKeywords],
    ) -> BuildReport:
        """Add, label, link, embed and complete. An edited file replaces its earlier self.

        Parameters
        ----------
        sources
            Files, folders, archives or `mido.MidiFile` objects.
        labels
            Tables with a `path` column and known values.
        pattern
            What the parts of the paths mean, such as "{artist}/{title}". The values count as
            labels. Of several patterns, the first that fits a path is used.
        catalogues
            What to link to, as for `link`.
        targets
            The fields to predict. By default, all that have gaps and can be learned.
        strict
            Skip damaged files, which are otherwise read as far as they can be.
        encoding
            The encoding of the text in the files, which is otherwise detected.
        title, licence, publisher, base
            What exports say of the dataset, as for `dataset`. The project keeps them.
        learning
            `group`, `precision`, `closed`, `evidence`, `method` and `seed`, as for `complete`. The
            precision becomes the project's.

        Returns
        -------
        What each step did. Unreadable files and unused rows are listed there, and stop nothing.

        Raises
        ------
        InputError
            If no file can be read, or a table, catalogue or target cannot be used.
        """
        from midikg.kg.dataset import changed
        from midikg.steps import building

        about = DatasetKeywords(title=title, licence=licence, publisher=publisher, base=base)
        changed(Dataset(), about)
        reading = ReadingOptions(strict, encoding)
        aims = several(catalogues), several(targets), learning
        request = building.Request(sources, several(labels), reading, *aims, several(pattern))
        stamp, earlier, seen = request.stamp(), None, ""
        if self._workspace.exists():
            with self._workspace.read() as state:
                earlier, seen = building.earlier_build(state, stamp), state.name
        if earlier and stamp and earlier.stamp == stamp.whole:
            self.dataset(**about)
            return earlier.report
        with self._workspace.creating(), self._editing(purge=True) as edit:
            edit.manifest.dataset = changed(edit.manifest.dataset, about)
            # Another command may have written while this one waited for its turn.
            earlier = earlier if edit.state.name == seen else None
            return building.build(edit, request, stamp, earlier, self._cluster)

    def add(
        self,
        *sources: Input,
        labels: Where | Sequence[Where] = (),
        pattern: str | Sequence[str] = (),
        strict: bool = False,
        encoding: str | None = None,
    ) -> BuildReport:
        """Add files or labels. New pieces get predictions from the stored models.

        The parameters, the result and the errors are those of `build`. Nothing is trained, and an
        edited file becomes a piece beside its earlier self. With no files, a `pattern` applies to
        all that the project has.
        """
        from midikg.steps import building

        reading = ReadingOptions(strict, encoding)
        request = building.Request(sources, several(labels), reading, patterns=several(pattern))
        if not sources and not request.labels and not pattern:
            raise InputError("name some MIDI files, or a table of labels")
        request.stamp()
        tables = request.tables()
        with self._workspace.creating() if sources else nullcontext(), self._editing() as edit:
            return building.add(edit, request, tables, self._cluster)

    def remove(self, *files: Where) -> list[str]:
        """Remove files and folders, and return the paths that went.

        A piece goes with its last path, and so do its labels and all that was derived. Raises
        `InputError`, and removes nothing, if a name fits no file or is ambiguous.
        """
        from midikg.steps.removing import remove_files

        with self._editing() as edit:
            return remove_files(edit, several(files))

    def info(self) -> Info:
        """Count the pieces, triples, links and gaps, and say what is out of date."""
        with self._workspace.read() as state:
            if state.manifest.info and not state.manifest.index.behind:
                return state.manifest.info
        from midikg.steps.summary import info

        held = self.collection(indexed=True)
        return held.manifest.info or info(held)

    def stale(self) -> list[str]:
        """Return which results are out of date, each with the command that renews it."""
        return list(self.info().stale)
