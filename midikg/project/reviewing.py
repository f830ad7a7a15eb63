"""Deciding on links, values and roles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from midikg.errors import InputError
from midikg.model.decisions import Decision, Verdict
from midikg.ontology.namespaces import PIECE
from midikg.project.base import ProjectBase, Where, several
from midikg.reports import ReviewItem, Rows

if TYPE_CHECKING:
    from midikg.steps.deciding import Others


class Reviewing(ProjectBase):
    def review_queue(self) -> Rows[ReviewItem]:
        """Return the uncertain links and predictions, the most useful first."""
        from midikg.steps.review import review_queue

        return Rows(ReviewItem, review_queue(self.collection()))

    def decide(
        self,
        file: Where | Sequence[Where],
        field: str,
        value: str | Sequence[str],
        verdict: Verdict,
        *,
        part: str = "",
        others: Others | None = None,
        seen: str | None = None,
        batch: str = "",
    ) -> Decision:
        """Accept or reject a value, a link or a role. An accepted value counts as stated.

        A decision overrules a labels table, until that cell of the table is edited. An accepted
        link replaces the piece's other links into that catalogue.

        Parameters
        ----------
        file
            The piece, or several, for which the decision is made and undone as one.
        field, value
            The value, which need not have been suggested, or several. For a link: "" and the work's
            IRI. An empty list stands for each piece's own best value.
        verdict
            "accepted" or "rejected".
        part
            For the field "role": the track and the channel, counted from 0, as in "1-0".
        others
            Whether to "keep" or to "replace" the field's other values. By default they stay if the
            accepted value is one of them, and are else replaced.
        seen
            The `state` of the `ReviewItem` that the decision answers.
        batch
            A name for the decision, which makes it safe to send twice.

        Returns
        -------
        The decision, whose `id` undoes it.

        Raises
        ------
        ConflictError
            If that field of the piece has been decided or labelled since it was `seen`.
        BusyProjectError
            If another command goes on writing for longer than the project's `patience_s`.
        InputError
            If the value means "unknown", or the work is no candidate.
        """
        from midikg.steps.deciding import Ruling, decide

        values = [value] if isinstance(value, str) else list(value)
        with self._editing(only_decisions=True) as edit:
            if not (pieces := [edit.piece_named(name) for name in several(file)]):
                raise InputError("a decision needs a piece")
            made = decide(edit, Ruling(pieces, field, values, verdict, part, others), seen, batch)
        first = next((it for it in made if it.verdict), made[0])
        return first.about(PIECE + first.piece)

    def decisions(self) -> Rows[Decision]:
        """Return every decision that has not been undone, the oldest first.

        The last on a value stands. One without a verdict withdraws a value that was corrected.
        """
        log = (it for it in self.collection().decision_log if it.verdict or it.batch)
        return Rows(Decision, [it.about(PIECE + it.piece) for it in log])

    def undo(self, decision_id: str) -> None:
        """Take back the decision with this `id`, and restore what it replaced.

        Raises `InputError` if there is none, and `ConflictError` if a later one rests on it.
        """
        from midikg.steps.deciding import undo

        with self._editing(only_decisions=True) as edit:
            undo(edit, decision_id)
