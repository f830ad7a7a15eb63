"""Versions of one work, and pieces that are alike."""

from midikg.project.base import ProjectBase, Where
from midikg.reports import Fold, GroupMember, Neighbour, Relative, Rows


class Relating(ProjectBase):
    def versions(self, file: Where) -> Rows[Relative]:
        """Return the pieces that share music with a file, which need not be in the project.

        They are its versions, its parts, the wholes that hold it and the pieces that overlap it.
        Asserted ones come first.
        """
        from midikg.steps.versions import relatives

        return Rows(Relative, relatives(self.collection(analysed=True), file))

    def version_groups(self) -> Rows[GroupMember]:
        """Return a row for each file that has another version, group by group, the best first."""
        from midikg.steps.versions import group_members

        return Rows(GroupMember, group_members(self.collection()))

    def folds(self, count: int = 5, *, group: str | None = None, seed: int = 0) -> Rows[Fold]:
        """Split the files into folds of about one size, so that no music is in two of them.

        Parameters
        ----------
        count
            How many folds to make. Raises `InputError` if the pieces cannot fill them.
        group
            A field, such as "artist". Pieces that share one of its values stay together too.
        seed
            Gives another split.
        """
        from midikg.steps.versions import folds

        return Rows(Fold, folds(self.collection(), count, group, seed))

    def similar(self, file: Where, count: int = 10) -> Rows[Neighbour]:
        """Return the `count` pieces most like a file, which need not be in the project.

        Its versions come first, then pieces that share some of its music, then those in its style.
        Raises `ProjectError` before `embed`.
        """
        from midikg.steps.similar import similar

        return Rows(Neighbour, similar(self.collection(analysed=True), file, count))
