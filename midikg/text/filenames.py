"""Titles and composers from file names and folders."""

import re
from functools import lru_cache
from typing import NamedTuple

from midikg.text.codes import PREFIXES
from midikg.text.folding import MAX_TITLE_LENGTH, WORD, fold
from midikg.text.people import SPELLINGS, parse_people, sound
from midikg.text.titles import Title, parse_title

_SUFFIX = re.compile(r"\.(?:midi?|kar|rmi|smf|xml|musicxml|mxl|krn|mp3|wav|flac)$", re.IGNORECASE)
_COPY = re.compile(r"([^\W\d_]*)(?<!\d)\.\d{1,2}$| \(\d\)$")
_COUNTED = PREFIXES | {"no", "nr", "n", "mov", "mvt", "var", "vol", "part", "pt"}
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z](?!W?V))|(?<=\d)(?=[A-Z][a-z]{2})")
_OPENING = re.compile(r"[\W\d_]*((?:[A-Z]\.? ?){0,3}[^\W\d_]{3,})(?:'s)?[\W_]*")


class FilePath(NamedTuple):
    stem: str
    folders: tuple[str, ...]  # the nearest first


def split_path(title: str) -> FilePath | None:
    """Return the parts of a title that is a file's path, or None for any other title."""
    if not (suffix := _SUFFIX.search(title)):
        return None
    *folders, stem = title[: suffix.start()][-MAX_TITLE_LENGTH:].replace("\\", "/").split("/")
    # "Help.2" is a second copy, but "No.2" is a number.
    if (copy := _COPY.search(stem)) and (copy[1] or "").lower() not in _COUNTED:
        stem = stem[: copy.start()] + (copy[1] or "")
    return FilePath(stem.replace("_", " ").strip(), tuple(folders[:-5:-1]))


@lru_cache(maxsize=1 << 12)
def composer_of_folder(folder: str) -> str:
    """Return the folder's name if it is a well-known composer's, as in "Bach, J.S."."""
    name = folder.replace("_", " ")
    people = parse_people(name)
    if len(people) != 1 or len(people[0].sounds) > 4 or people[0].surnames.isdisjoint(SPELLINGS):
        return ""
    title = parse_title(name)
    if title.forms or title.instruments or title.codes:
        return opening_composer(name)
    return name


def opening_composer(text: str) -> str:
    """Return the well-known composer whose name opens a title, or ""."""
    before, separator, _ = re.split(r"( - |: |$)", text, maxsplit=1)
    if separator and not any(map(str.isdigit, before)) and (name := composer_of_folder(before)):
        return name
    found = _OPENING.match(text)
    if found and sound(WORD.findall(fold(found[1]))[-1]) in SPELLINGS:
        return found[1]
    return ""


def parse_path(path: FilePath) -> Title:
    """Parse a file's name, and fill its gaps from a folder that names one work."""
    title = parse_title(_CAMEL.sub(" ", path.stem))
    if title.codes and (title.forms or title.name or title.codes[0].prefix != "op"):
        return title
    for folder in path.folders:
        outer = parse_title(_CAMEL.sub(" ", folder.replace("_", " ")))
        codes = tuple(code for code in outer.codes if not code.last)
        if _is_movement_of(title, outer, has_code=bool(codes)):
            outer.codes = codes
            outer.movement = title.movement or title.forms + title.name
            outer.movement_number = title.movement_number or title.number
            return outer
        if codes and not title.codes:
            title.codes, title.owner = codes, outer.owner
        if outer.plural or title.forms == outer.forms:
            title.forms = title.forms or outer.forms
            title.instruments = title.instruments or outer.instruments
        title.book = title.book or outer.book
        if outer.forms or outer.codes or outer.book:
            title.collection = outer.name
            break
    return title


def _is_movement_of(title: Title, folder: Title, *, has_code: bool) -> bool:
    names_one_work = not (folder.plural or folder.count or folder.book) and (
        has_code or bool(folder.forms and (folder.number or folder.key))
    )
    repeats_it = title.forms == folder.forms and title.forms not in ([], ["variations"])
    return names_one_work and not title.codes and not repeats_it
