"""Deciding on uncertain links and predictions."""

import os

from midikg.model.decisions import Decision, Verdict
from midikg.ontology.namespaces import PIECE
from midikg.project.base import ProjectBase, Where
from midikg.reports import ReviewItem, Rows


class Reviewing(ProjectBase):
    def review_queue(self) -> Rows[ReviewItem]:
        """Return the uncertain links and predictions, the most useful first."""
        from midikg.steps.review import review_queue

        return Rows(ReviewItem, review_queue(self.collection()))

    def decide(self, file: Where, field: str, value: str, verdict: Verdict) -> Decision:
        """Accept or reject a value or a link. An accepted value counts as stated.

        Parameters
        ----------
        file
            The piece.
        field, value
            The value, which need not have been suggested. For a link: "" and the work's IRI.
        verdict
            "accepted" or "rejected".

        Returns
        -------
        The decision, whose `id` undoes it.

        Raises
        ------
        InputError
            If a labels table states that field of the piece, or the work is no candidate.
        """
        from midikg.steps import review

        with self._editing() as edit:
            decision = review.decision_on(edit, os.fspath(file), field, value, verdict)
            review.record(edit, [decision])
            return decision.about(PIECE + decision.piece)

    def undo(self, decision_id: str) -> None:
        """Take back the decision with this `id`. Raises `InputError` if none stands."""
        from midikg.steps.review import undo

        with self._editing() as edit:
            undo(edit, decision_id)
