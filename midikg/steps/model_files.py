"""A project's models as one file, and that file applied to another project."""

import json
import os
import shutil
import tempfile
import zipfile
from collections import ChainMap
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from midikg.analysis.packed_edges import FAMILY_COUNT, PackedEdges
from midikg.errors import InputError, ProjectError
from midikg.io.arrays import load_arrays, save_arrays
from midikg.io.atomic import writing
from midikg.io.workers import Cluster
from midikg.predict.classifier import TargetModel
from midikg.predict.embedding import PieceEmbedding
from midikg.predict.groups import groups_for
from midikg.predict.targets import group_numbers
from midikg.reports import CompleteReport
from midikg.steps import completion
from midikg.steps.embedding import embed, embedding_of, last_settings
from midikg.steps.summary import is_model_stale
from midikg.storage.collection import Collection
from midikg.storage.edit import Edit
from midikg.storage.manifest import ModelEntry

# Each field, with the group of each of its labelled pieces.
_CONTENTS = "groups.json"
_EMBEDDING, _EXAMPLES = "embedding", "examples"


def save_models(
    collection: Collection, path: str | os.PathLike[str], cluster: Cluster
) -> list[str]:
    """Write every stored model and what it needs as a zip file, and return their fields.

    Models that are older than the data are learned again first, so that nothing withdrawn is saved.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        state = collection.state.successor(Path(scratch))
        manifest, draft = state.manifest, Edit(state, collection)
        held = {name: made for name, made in manifest.models.items() if made.file}
        if held and manifest.embedding:
            embed(draft, last_settings(draft), manifest.embedding.seed, cluster)
            stale = [name for name in held if is_model_stale(draft, name)]
            completion.learn_again(draft, stale, cluster)
        if not (models := completion.stored_models(draft)):
            raise ProjectError("the project has no stored model; run `midikg complete`")
        members = Path(tempfile.mkdtemp(dir=scratch))
        _write_members(draft, models, members)
        with writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            for member in sorted(members.iterdir()):
                archive.write(member, member.name)
    return list(models)


def _alias(number: int) -> str:
    """Name a labelled piece, so that it is neither told nor taken for one of the other project."""
    return f"example {number}"


def _write_members(collection: Collection, models: dict[str, TargetModel], folder: Path) -> None:
    pieces = sorted({piece for model in models.values() for piece in model.targets.pieces})
    aliases, groups = {piece: _alias(at) for at, piece in enumerate(pieces)}, {}
    for number, (field, model) in enumerate(models.items()):
        labelled = model.targets.pieces
        named = groups_for(collection, field, model.options.group)
        groups[field] = group_numbers(labelled, named).tolist()
        table = model.table.take(np.arange(len(labelled)))
        table = table._replace(pieces=np.array([aliases[piece] for piece in labelled], "S32"))
        replace(model, table=table, solved=None).save(folder / str(number))
    edges = [collection.edges[piece] for piece in pieces]
    arrays = {
        "words": np.concatenate([it.words for it in edges]),
        "stops": np.cumsum([len(it.words) for it in edges]),
        "variety": np.stack([it.variety for it in edges]),
    }
    save_arrays(folder / _EXAMPLES, _EXAMPLES, {}, arrays)
    embedding_of(collection).without_pieces().save(folder / _EMBEDDING)
    (folder / _CONTENTS).write_text(json.dumps(groups), "utf-8")


def apply_file(edit: Edit, path: str | os.PathLike[str], cluster: Cluster) -> CompleteReport:
    """Predict the file's fields for every piece that lacks them."""
    reports = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        embedding, examples, models = _read_file(path, Path(scratch))
        kept = Path(shutil.copyfile(path, edit.state.new_path(".model")))
        features = embedding.features(ChainMap(edit.edges, examples))
        for field, (model, groups) in models.items():
            wanted = completion.missing(edit, field)
            groups |= groups_for(edit, field, None)
            guesses = model.asked_about(wanted, features, groups, cluster).guesses(
                wanted, edit.facts.rejected(field)
            )
            run, made = completion.run_of(model), list(guesses)
            completion.store(edit, field, made, run, ModelEntry(None, None, imported=kept.name))
            reports.append(completion.report_on(field, model.record))
    return CompleteReport(completion.as_weighed(edit, reports), {})


@dataclass(frozen=True)
class Imported:
    """A model of another project. Its arrays lie in the `folder` for as long as this is held."""

    model: TargetModel
    groups: dict[str, str]
    embedding: PieceEmbedding
    examples: dict[str, PackedEdges]
    folder: tempfile.TemporaryDirectory[str]


def imported_models(collection: Collection) -> dict[str, Imported]:
    files = {name: it.imported for name, it in collection.manifest.models.items() if it.imported}

    def read() -> dict[str, Imported]:
        found = {}
        for file in set(files.values()):
            folder = tempfile.TemporaryDirectory(prefix="midikg-", ignore_cleanup_errors=True)
            embedding, examples, models = _read_file(collection.state.path(file), Path(folder.name))
            for field in (field for field in models if files.get(field) == file):
                found[field] = Imported(*models[field], embedding, examples, folder)
        return found

    return collection.remember("imported models", files, read)


def _read_file(
    path: str | os.PathLike[str], scratch: Path
) -> tuple[PieceEmbedding, dict[str, PackedEdges], dict[str, tuple[TargetModel, dict[str, str]]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if "space" in archive.namelist():
                raise ValueError("an earlier release wrote it; save it again with this one")
            embedding = PieceEmbedding.load(_unpack(archive, _EMBEDDING, scratch))
            examples, models = _examples(_unpack(archive, _EXAMPLES, scratch)), {}
            contents = json.loads(_unpack(archive, _CONTENTS, scratch).read_bytes())
            for number, (field, groups) in enumerate(dict(contents).items()):
                model = TargetModel.load(_unpack(archive, str(number), scratch))
                names = dict(zip(model.targets.pieces, map(_alias, groups), strict=True))
                if not names.keys() <= examples.keys():
                    raise ValueError("it lacks some of the labelled pieces")
                models[str(field)] = model, names
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, ProjectError) as error:
        raise InputError(f"{path} is not a file from `midikg save-model`: {error}") from error
    return embedding, examples, models


def _examples(path: Path) -> dict[str, PackedEdges]:
    arrays = load_arrays(path, _EXAMPLES)[1]
    words = np.split(arrays["words"].view(np.uint16), arrays["stops"][:-1])
    variety = arrays["variety"].reshape(len(words), 2 * FAMILY_COUNT)
    return {_alias(at): PackedEdges(words[at], variety[at]) for at in range(len(words))}


def _unpack(archive: zipfile.ZipFile, name: str, folder: Path) -> Path:
    # We never compress members, so nothing can expand past the size of the file.
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError("it was packed again")
    with archive.open(name) as source, (folder / name).open("wb") as target:
        shutil.copyfileobj(source, target)
    return folder / name
