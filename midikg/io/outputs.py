"""The one check, before any work is done, that writing a file destroys nothing."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from midikg.errors import InputError
from midikg.io.names import PROJECT_FILE, PROJECTS_OWN

Paths = Iterable[str | os.PathLike[str] | None]


def check_outputs(
    outputs: Paths, inputs: Paths = (), *, is_input: Callable[[Path], bool] = lambda path: False
) -> None:
    """Refuse an output that cannot be written, or would replace an input or another output.

    Files are compared as they are on disk, through links and other spellings. `is_input` is asked
    about each output that exists, for inputs that are known in some other way. None is passed over.
    """
    read = {_identity(Path(path)) for path in inputs if path}
    written = set()
    for path in (Path(path) for path in outputs if path):
        target, identity = path.resolve(), _identity(path)
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if identity in read or (target.exists() and is_input(path)):
            raise InputError(f"{path} is also an input, and would be lost; choose a new name")
        if identity in written:
            raise InputError(f"{path} is named for two outputs; choose a new name for one")
        for place in (target, *target.parents):
            if place.name in PROJECTS_OWN and (place.parent / PROJECT_FILE).is_file():
                raise InputError(f"{path} lies among a project's own data; choose another place")
        written.add(identity)


def is_in_folder(path: Path, folders: Paths) -> bool:
    return any(path.resolve().is_relative_to(Path(top).resolve()) for top in folders if top)


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return os.path.normcase(os.path.realpath(path))
    # Some network drives number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
