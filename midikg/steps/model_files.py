"""A project's models as one file, and that file applied to another project."""

import json
import os
import shutil
import tempfile
import zipfile
from pathlib import Path

from midikg.errors import InputError, ProjectError
from midikg.io.atomic import writing
from midikg.io.workers import Cluster
from midikg.predict.classifier import TargetModel
from midikg.predict.space import Space
from midikg.reports import CompleteReport
from midikg.steps import completion
from midikg.steps.embedding import embed, last_settings
from midikg.steps.summary import is_model_stale
from midikg.storage.collection import Collection, Edit
from midikg.storage.manifest import ModelEntry

_CONTENTS = "fields.json"


def save_models(
    collection: Collection, path: str | os.PathLike[str], cluster: Cluster
) -> list[str]:
    """Write the space and every stored model as a zip file, and return their fields.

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
        files = {name: made.file for name, made in manifest.models.items() if made.file}
        if not (files and manifest.embedding and manifest.embedding.file):
            raise ProjectError("the project has no stored model; run `midikg complete`")
        with writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr(_CONTENTS, json.dumps(list(files)))
            archive.write(state.path(manifest.embedding.file), "space")
            for number, file in enumerate(files.values()):
                archive.write(state.path(file), str(number))
    return list(files)


def apply_file(edit: Edit, path: str | os.PathLike[str], cluster: Cluster) -> CompleteReport:
    """Predict the file's fields for every piece that lacks them."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                fields = json.loads(archive.read(_CONTENTS))
                space = Space.load(_unpack(archive, "space", Path(scratch)))
                models = {
                    str(field): TargetModel.load(_unpack(archive, str(number), Path(scratch)))
                    for number, field in enumerate(fields)
                }
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError) as error:
            raise InputError(f"{path} is not a file from `midikg save-model`: {error}") from error
        found = completion.apply_models(edit, space, models, list(edit.paths), cluster)
    reports = []
    for field, model in models.items():
        run = completion.run_of(model, space)
        completion.store(edit, field, found[field], run, ModelEntry(None, None))
        reports.append(completion.report_on(field, found[field], model.summary))
    return CompleteReport(reports, {})


def _unpack(archive: zipfile.ZipFile, name: str, folder: Path) -> Path:
    # We never compress members, so nothing can expand past the size of the file.
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError("it was packed again")
    with archive.open(name) as source, (folder / name).open("wb") as target:
        shutil.copyfileobj(source, target)
    return folder / name
