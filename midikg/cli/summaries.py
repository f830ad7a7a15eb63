"""The reports of the writing commands, in words."""

import sys
from collections.abc import Container
from typing import TYPE_CHECKING

from midikg.cli.display import warn, warn_each, warn_of_other_files
from midikg.cli.output import say

if TYPE_CHECKING:
    from midikg.project import Project
    from midikg.reports import BuildReport, CompleteReport, LinkReport, TargetReport


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_build(report: "BuildReport", *, replaced: bool) -> None:
    added = report.added
    warn_each("Skipped", [f"{path}: {cause}" for path, cause in added.skipped.items()])
    warn_of_other_files(added.other_files)
    fate = "replace their earlier selves" if replaced else "now stand beside their earlier selves"
    warn_each(f"Edited files, which {fate}", added.changed)
    warn_each("No longer on disk, but kept; see `midikg remove`", added.absent)
    warn_each("Different files at one path, which now go by these", added.shared)
    for table in report.labels:
        warn_each("Label rows that were not used", table.unmatched)
        warn_each(
            "Label rows that disagree; all are kept, and none is learned from", table.conflicts
        )
        warn_each("Labels that replace those of another table", table.overruled)
        for name, number in table.kept.items():
            warn(
                f"Kept {count(number, 'value')} from an earlier {name}; "
                "only an empty cell in a table of that name clears one."
            )
    if report.unchanged:
        say("Nothing has changed since the last build.")
    if added.files:
        details = {"new": added.new_pieces, "damaged but read": added.damaged}
        details |= {"skipped": len(added.skipped)}
        more = "".join(f", {number:,} {what}" for what, number in details.items() if number)
        pieces = count(report.pieces, "piece")
        say(f"Read {count(added.files, 'file')}{more}. The project has {pieces}.")
    for table in report.labels:
        cleared = f"; {table.cleared:,} cleared by empty cells" if table.cleared else ""
        say(f"Labels: {count(table.values, 'value')} from {count(table.rows, 'row')}{cleared}.")
    if report.read:
        found = ", ".join(f"{field} {number:,}" for field, number in report.read.items())
        say(f"Pieces with a value from their text, names or versions: {found}.")
    if report.links:
        print_links(report.links)
    if report.completed:
        print_completion(report.completed, report.read)


def print_links(links: "LinkReport") -> None:
    say(
        f"Links: {count(links.accepted, 'piece')} linked, {links.to_review:,} to review, "
        f"{links.unmatched:,} with no match."
    )


def _accuracy(target: "TargetReport") -> str:
    """The labelled pieces' figure holds for the others only if they are of the same classes."""
    learned, own = f"learned from {target.labelled:,}", target.accuracy
    if own is None or (expected := target.expected_accuracy) is None:
        return learned
    if expected < own - 0.1:
        return f"{learned}, but many others are unlike those: expect only {expected:.0%} right"
    return f"{learned}, {own:.0%} right out of fold; expect {expected:.0%} on the others"


def print_completion(report: "CompleteReport", read: Container[str] = ()) -> None:
    """The counts of a field that was also `read` include what was."""
    for target in report.targets:
        joined = " with those above" * (target.target in read)
        say(
            f"Predicted {target.target} for {count(target.predicted, 'piece')}, "
            f"{target.asserted:,} asserted{joined} ({_accuracy(target)})."
        )
        if target.note:
            say(f"  Note: {target.note.rstrip('.')}.")
    for field, reason in report.passed_over.items():
        say(f"Passed over {field}: {reason}.")


def warn_if_stale(project: "Project") -> None:
    sys.stdout.flush()
    for reason in project.stale():
        warn(f"Stale: {reason}.")
