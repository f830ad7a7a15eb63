"""Keeping a project's versions up to date, and listing them."""

import os
import random
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import replace
from heapq import heapreplace

from midikg import progress
from midikg.analysis.analysers import FINGERPRINT
from midikg.errors import InputError
from midikg.mappings.versions import group_iri
from midikg.model.claims import PieceId, Run
from midikg.model.versions import Match, Relation, Versions
from midikg.ontology.namespaces import PIECE
from midikg.reports import Fold, GroupMember, Relative
from midikg.storage.analysing import analysis_of
from midikg.storage.collection import Collection
from midikg.storage.edit import Edit
from midikg.version import __version__

# Raise this when the model or the rules change and the fingerprints do not.
_DETECTOR = 1


def _run(collection: Collection) -> Run:
    parameters = {
        "analyser": FINGERPRINT.stamp,
        "detector": _DETECTOR,
        "precision": collection.manifest.precision,
    }
    return Run("versions by alignment", parameters, None, __version__)


def _is_usable(collection: Collection) -> bool:
    made = collection.manifest.versions
    return made is not None and made.run.parameters == _run(collection).parameters


def find_versions(edit: Edit) -> None:
    """Search the whole collection, so that the result does not depend on its history."""
    made, inputs = edit.manifest.versions, edit.analysis_stamp(FINGERPRINT)
    if not (made and made.inputs == inputs and _is_usable(edit)):
        edit.set_versions(_detect(edit, None, None), _run(edit), inputs)


def update_versions(
    edit: Edit, new: Iterable[PieceId] = (), gone: Set[PieceId] = frozenset()
) -> None:
    """Search only for the `new` pieces, and mend the groups of those that are `gone`."""
    if not _is_usable(edit):
        find_versions(edit)
    elif (new := set(new)) or (gone and not gone.isdisjoint(edit.versions.matches_of)):
        edit.set_versions(_detect(edit, edit.versions, new), _run(edit))


def _detect(edit: Edit, earlier: Versions | None, new: set[PieceId] | None) -> Versions:
    from midikg.analysis.versions.detection import detect

    with progress.step("Finding versions"):
        return detect(edit.analysis(FINGERPRINT), edit.manifest.precision, earlier, new)


def known_relatives(
    collection: Collection, file: str | os.PathLike[str], *, aligned: bool
) -> list[tuple[Match, bool]]:
    """Return a piece's matches, the surest first, and whether each is asserted.

    They include all of its group. Those that were never compared with it have passages only if
    they are to be `aligned` now.
    """
    piece, fingerprint = analysis_of(collection, file, FINGERPRINT)
    versions, fingerprints = collection.versions, collection.analysis(FINGERPRINT)
    if piece not in fingerprints:
        from midikg.analysis.versions.detection import place

        fingerprints = fingerprints | {piece: fingerprint}
        versions = place(
            piece, fingerprints, replace(versions, precision=collection.manifest.precision)
        )
    found = {
        it.other: it for it in (m.seen_from(piece) for m in versions.matches_of.get(piece, ()))
    }
    chains = versions.confidences(piece)
    if aligned and (unaligned := chains.keys() - found.keys()):
        from midikg.analysis.versions.comparison import Comparer

        comparer = Comparer(fingerprints)
        matches = filter(None, (comparer.match(piece, other) for other in unaligned))
        found |= {it.other: it for it in (match.seen_from(piece) for match in matches)}
    for other, confidence in chains.items():
        match = found.get(other) or Match(piece, other, Relation.VERSION, confidence)
        found[other] = replace(match.as_version(), confidence=max(confidence, match.confidence))
    order = list(Relation)
    relatives = [(match, versions.is_asserted(match)) for match in found.values()]
    return sorted(
        relatives,
        key=lambda it: (not it[1], order.index(it[0].relation), -it[0].confidence, it[0].other),
    )


def relatives(collection: Collection, file: str | os.PathLike[str]) -> list[Relative]:
    return [
        Relative(
            collection.paths[match.other][0],
            match.seen_from(match.other).relation.value,
            match.confidence,
            asserted,
            match.semitones,
            match.passages,
            PIECE + match.other,
        )
        for match, asserted in known_relatives(collection, file, aligned=True)
    ]


def group_members(collection: Collection) -> list[GroupMember]:
    paths = collection.paths
    return [
        GroupMember(path, paths[group[0]][0], piece == group[0], PIECE + piece, group_iri(group))
        for group in sorted(collection.versions.groups, key=lambda group: paths[group[0]])
        for piece in group
        for path in paths[piece]
    ]


def folds(collection: Collection, count: int, field: str | None, seed: int) -> list[Fold]:
    """Deal the sets of pieces that belong together, the largest first, to the smallest fold."""
    known = collection.facts.known.get(collection.field_named(field), {}) if field else {}
    names, sets = collection.versions.held_together(known), defaultdict(list)
    for piece in collection.paths:
        sets[names.get(piece, piece)].append(piece)
    if not 2 <= count <= len(sets):
        raise InputError(
            f"cannot make {count} folds; there must be at least 2, and the pieces form "
            f"{len(sets)} groups that are independent of each other"
        )
    dealt = list(sets.values())
    random.Random(seed).shuffle(dealt)
    sizes, rows = [(0, fold) for fold in range(count)], []
    for pieces in sorted(dealt, key=len, reverse=True):
        size, fold = sizes[0]
        heapreplace(sizes, (size + len(pieces), fold))
        paths = sorted((path, piece) for piece in pieces for path in collection.paths[piece])
        rows += [Fold(path, fold, paths[0][0], PIECE + piece) for path, piece in paths]
    return sorted(rows, key=lambda row: row.path)
