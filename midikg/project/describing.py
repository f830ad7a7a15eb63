"""What a project says of itself when it is published."""

from typing import Unpack

from midikg.model.dataset import Dataset, DatasetKeywords
from midikg.project.base import ProjectBase


class Describing(ProjectBase):
    def dataset(self, **changes: Unpack[DatasetKeywords]) -> Dataset:
        """Return what exports and the server say of the dataset, after making these changes.

        Parameters
        ----------
        changes
            `title` and `description`; `licence`, an IRI or a name such as "CC-BY-4.0"; `publisher`,
            a name, an IRI, or "Name <IRI>"; and `base`, where the IRIs that midikg mints begin.
            An empty text clears one.

        Raises
        ------
        InputError
            If a licence is not known, or an IRI is not valid.
        """
        from midikg.kg.dataset import changed

        with self._workspace.read() as state:
            held, built = state.manifest.dataset, state.manifest.last_build
        if changed(held, changes) != held:
            with self._editing() as edit:
                # No build reads the description, so none needs repeating.
                edit.manifest.last_build = built if edit.state.name == state.name else None
                held = edit.manifest.dataset = changed(edit.manifest.dataset, changes)
        return held
