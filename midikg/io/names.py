"""File and member names as valid, harmless, relative POSIX paths."""

import re
import unicodedata

# The file that makes a folder a project.
PROJECT_FILE = "midikg.json"
PROJECTS_OWN = (PROJECT_FILE, "midikg.lock", "data", "cache")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
_DRIVE = re.compile(r"\A[A-Za-z]:(?=/)")


def comparable_path(name: str) -> str:
    """Return the form in which paths are compared, whether or not their accents are composed."""
    return unicodedata.normalize("NFC", plain_path(name))


def plain_path(name: str) -> str:
    r"""Return `name` with forward slashes, and with no way out of its folder.

    A byte that is not valid UTF-8 is written as %XX, so that distinct names stay distinct.
    Accents stay as they are, so that the path still opens the file.

    >>> plain_path("..\\Bach/./caf\udce9.mid")
    'Bach/caf%E9.mid'
    """
    text = _RAW_BYTE.sub(lambda found: f"%{ord(found[0]) - 0xDC00:02X}", name)
    steps = _DRIVE.sub("", text.replace("\\", "/")).split("/")
    return "/".join(step for step in steps if step not in ("", ".", ".."))


def is_clutter(path: str) -> bool:
    """Tell whether macOS made this entry to hold another file's metadata."""
    return any(step == "__MACOSX" or step.startswith("._") for step in path.split("/"))
