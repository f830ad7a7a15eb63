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
from midikg.steps.collection import Collection, Edit

_CONTENTS = "fields.json"


def save_models(collection: Collection, path: str | os.PathLike[str]) -> list[str]:
    """Write the space and every stored model as a zip file, and return their fields."""
    state = collection.state
    if not (fields := state.keys("model/")):
        raise ProjectError("the project has no stored model; run `midikg complete`")
    with writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(_CONTENTS, json.dumps(fields))
        archive.write(state.files("space")[0], "space")
        for number, field in enumerate(fields):
            archive.write(state.files(f"model/{field}")[0], str(number))
    return fields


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
        completion.store(edit, field, found[field], completion.run_of(model, space))
        edit.state.put_files(f"model/{field}", [])
        reports.append(completion.report_on(field, found[field], model.summary))
    return CompleteReport(reports, {})


def _unpack(archive: zipfile.ZipFile, name: str, folder: Path) -> Path:
    # We never compress members, so nothing can expand past the size of the file.
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError("it was packed again")
    with archive.open(name) as source, (folder / name).open("wb") as target:
        shutil.copyfileobj(source, target)
    return folder / name
