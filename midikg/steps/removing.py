"""Taking files out of a project, and all that is held on them."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from pathlib import Path

from midikg.errors import InputError
from midikg.io.names import comparable_path
from midikg.kg import indexing
from midikg.model.claims import PieceId
from midikg.model.files import File, FileIndex, pieces_of
from midikg.model.links import Link
from midikg.model.pieces import part_key
from midikg.ontology.namespaces import PIECE
from midikg.steps.versions import update_versions
from midikg.storage.edit import Edit
from midikg.storage.places import files_at, is_within, only_piece, piece_on_disk, pieces_named


def remove_files(edit: Edit, typed: Iterable[str]) -> list[str]:
    """Remove files and folders, and the pieces that have no path left. Return the paths."""
    index = edit.index
    files = {file for given in typed for file in _selected(given, index)}
    edit.set_files(file for file in edit.files if file not in files)
    withdraw_evidence(edit, pieces_of(files))
    if pieces := index.pieces - edit.paths.keys():
        forget_pieces(edit, pieces, {})
    return sorted({index.shown[file] for file in files})


def forget_pieces(edit: Edit, pieces: set[PieceId], heirs: Mapping[PieceId, PieceId]) -> None:
    """Drop all that is held on these pieces, except that an heir takes what the user stated."""
    manifest = edit.manifest
    indexing.drop_pieces(edit, pieces)

    own = [claim for claim in edit.labels if claim.piece not in pieces]
    said = {(claim.piece, claim.field, claim.part) for claim in own}
    parts = {
        (h, part_key(p.track, p.channel)) for h in heirs.values() for p in edit.pieces[h].parts
    }
    left = (replace(it, piece=heirs[it.piece]) for it in edit.labels if it.piece in heirs)
    inherited = (it for it in left if (it.piece, it.field, it.part) not in said)
    # An edit may have taken a part away.
    edit.set_labels(
        [*own, *(it for it in inherited if not it.part or (it.piece, it.part) in parts)]
    )

    passed_on = [it.about(heirs[it.piece]) for it in edit.decision_log if it.piece in heirs]
    passed_on = [it for it in passed_on if not it.part or (it.piece, it.part) in parts]
    edit.set_decisions([*passed_on, *(it for it in edit.decision_log if it.piece not in pieces)])

    for name in manifest.catalogues:
        edit.set_links(name, (link for link in edit.links_in(name) if link.source not in pieces))
    for origin in manifest.claims:
        edit.keep_claims(origin, lambda claim: claim.piece not in pieces)
    update_versions(edit, gone=pieces)
    if any(made.file for made in manifest.models.values()):
        from midikg.steps.completion import forget

        forget(edit, pieces)


def withdraw_evidence(edit: Edit, pieces: Set[PieceId]) -> None:
    """Strike what links quote of these pieces, of which a path or a label was withdrawn."""

    def unquoted(link: Link) -> Link:
        if link.source not in pieces:
            return link
        evidence = tuple(replace(item, source="") for item in link.evidence)
        return replace(link, evidence=evidence, source_label="")

    if pieces:
        for name in edit.manifest.catalogues:
            edit.set_links(name, map(unquoted, edit.links_in(name)))
        log = edit.decision_log
        edit.set_decisions(replace(it, link=it.link and unquoted(it.link)) for it in log)


def _selected(typed: str, index: FileIndex) -> list[File]:
    """Return one file, all in a folder, or those of a piece that is given by its hash."""
    if not typed:
        raise InputError("an empty name is neither a file nor a folder")
    path, place = comparable_path(typed), Path(typed)
    if not path or place.is_absolute() or ".." in place.parts:
        # No path within the project looks like this, so only the disk can tell.
        on_disk = files_at(place.resolve(), index.shown)
        return on_disk or _one_file(typed, piece_on_disk(place, index), index)
    if len(pieces_of(index.exactly(typed))) == 1:
        return list(index.exactly(typed))
    below = [
        file
        for file, shown in index.shown.items()
        if any(comparable_path(p).startswith(path + "/") for p in (file.path, shown))
    ]
    on_disk = files_at(place.resolve(), index.shown)
    if below:
        if on_disk and set(on_disk) != set(below):
            raise InputError(
                f"{typed} is one folder within the project and another on disk; "
                f"give the full path of the one on disk, or run this from another folder"
            )
        return below
    rooted = [file for file in index.shown if is_within(f"{file.root}/{file.path}", path)]
    if on_disk or len({file.origin for file in rooted}) == 1:
        return on_disk or rooted
    return _one_file(typed, pieces_named(typed, index), index)


def _one_file(typed: str, found: Set[PieceId], index: FileIndex) -> list[File]:
    piece = only_piece(typed, found, index)
    files = [file for file in index.shown if file.piece == piece]
    if typed.removeprefix(PIECE).lower() == piece:
        return files
    for choice in (files, [file for file in index.fitting(typed) if file.piece == piece]):
        if len({file.path for file in choice}) == 1:
            return choice
    paths = ", ".join(sorted({index.shown[file] for file in files}))
    raise InputError(f"{typed} is a piece with several paths; name one of {paths}, or {piece}")
