"""Linking a project to catalogues."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from midikg.model.links import Link
from midikg.project.base import ProjectBase, Where, several
from midikg.reports import LinkReport, Rows

if TYPE_CHECKING:
    from midikg.linking.formats.reference import Scores


class Linking(ProjectBase):
    def link(
        self,
        *catalogues: Where,
        method: str = "default",
        precision: float | None = None,
        refresh: bool = False,
    ) -> LinkReport:
        """Link the pieces to catalogues, replacing the earlier links to them.

        Parameters
        ----------
        catalogues
            Tables, RDF files, dumps, field mappings, endpoints, "doremus" or "musicbrainz".
        method
            "default", or "paper" for MIDI2vec's baseline.
        precision
            The least probability of an accepted link. By default, the project's precision.
        refresh
            Ask services again, and use no answer from the cache.

        Returns
        -------
        How many pieces are linked, await review, or have no match, over all catalogues.

        Raises
        ------
        ServiceError
            If a service fails. The answers so far are kept, so the same call resumes.
        """
        from midikg.steps.linking import link

        with self._editing() as edit:
            link(edit, several(catalogues), method, precision=precision, refresh=refresh)
        return self.link_counts()

    def unlink(self, *catalogues: Where) -> LinkReport:
        """Drop the links to catalogues, and their facts. Links accepted in review stand.

        A catalogue is named as it was linked, or as `info` lists it; any other is an `InputError`.
        """
        from midikg.steps.linking import unlink

        with self._editing() as edit:
            unlink(edit, several(catalogues))
        return self.link_counts()

    def links(self) -> Rows[Link]:
        """Return the accepted links and the candidates to review, with their evidence."""
        from midikg.steps.linking import public_links

        collection = self.collection()
        return Rows(Link, public_links(collection, collection.facts.links))

    def link_counts(self) -> LinkReport:
        """Count the pieces that are linked, await review, or have no match."""
        from midikg.steps.linking import link_report

        return link_report(self.collection())

    def score_links(self, reference: Where) -> Scores:
        """Return the precision, recall and F1 of the accepted links.

        The `reference` names pieces by path or IRI. A link that it lacks counts as wrong.
        """
        from midikg.steps.linking import score

        return score(self.collection(), os.fspath(reference))

    def write_review_table(self, path: Where) -> None:
        """Write the links as a .csv, .tsv or .xlsx table, in which to accept or reject them."""
        from midikg.steps.review_tables import write_review_table

        write_review_table(self.collection(), os.fspath(path))

    def import_review_table(self, path: Where) -> int:
        """Record the decisions of a review table that are new, and return their number."""
        from midikg.steps.review_tables import import_review_table

        with self._editing() as edit:
            return import_review_table(edit, os.fspath(path))
