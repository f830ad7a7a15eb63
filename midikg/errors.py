"""Errors that a user can act on. The command line prints these as one line."""

import importlib
from types import ModuleType


class MidikgError(Exception):
    """Base of every error that names its cause and needs no traceback."""


class InputError(MidikgError, ValueError):
    """A file, table, query or option cannot be used as given."""


class LimitError(InputError):
    """The input is past a stated limit of size, nesting or rate."""


class ProjectError(MidikgError):
    """The project folder cannot do what was asked in its present state."""


class BusyProjectError(ProjectError):
    """Another command is writing to the project, so the same call may succeed later."""


class ConflictError(ProjectError):
    """What a decision was about has changed since it was seen."""


class ServiceError(MidikgError):
    """A remote service failed, or its answer was incomplete."""


class MissingExtraError(MidikgError, ImportError):
    """An optional dependency is not installed."""


def require(module: str, *, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}; in the midikg checkout, run: pip install ".[{extra}]"'
        ) from error
