"""The ways to read a path: each folder and each part of a name that could be a title or a name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from rapidfuzz import fuzz

from midikg.text.filenames import composer_of_folder, split_path
from midikg.text.folding import listed
from midikg.text.patterns import without_ending
from midikg.text.people import SPELLINGS, compare_names, sound
from midikg.text.values import as_title, name_key, tidied
from midikg.text.words import word_keys

_MAX_FOLDERS, _MAX_SEGMENTS = 6, 4
# Words for sorting files, which name no piece and no person.
_SORTING = listed("""
    midi midis mid mids kar karaoke gm gs xg file files music musik musica musique song songs tune
    tunes track tracks piece pieces misc miscellaneous other others various va unknown unsorted
    untitled new old temp tmp test data download downloads collection archive backup copy of folder
    artist artists composer composers my the and disk disc cd vol volume part page index pub www
    classic classical jazz pop rock country blues folk christmas xmas hymn hymns game games movie
    movies film tv theme themes soundtrack soundtracks oldies traditional anonymous piano guitar""")
_SEPARATORS = (" - ", "--", " by ", "-")
_LEADING_NUMBER = re.compile(r"^\d{1,6}[ .)-]+(?=\S)")
_TRAILING_NUMBER = re.compile(r"(?<=\S)[ .-]+v?\d{1,3}$")
_ASIDE = re.compile(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]$")
_ARCHIVE = re.compile(r"\.(?:zip|tgz|tar(?:\.\w+)?)$", re.IGNORECASE)
_NOT_IN_NAMES = listed("of the and in on for to by over with from")
_PICKED = ("first word", "last word")
_BRACKETS, _LIFE = re.compile(r"\(.*?\)"), re.compile(r"1[4-9]\d\d ?- ?\d{4}")
_SITE = re.compile(r"\w\.(?:[a-z]{2,4})$|^~")


class PathPart(NamedTuple):
    """A stretch of a path. `slots` go from all paths of its kind to its closest neighbours.

    A `word` is one of a file's name, picked for being a well-known composer's.
    """

    text: str
    slots: tuple[object, ...]
    kind: Literal["folder", "name", "word"]


def path_parts(path: str) -> list[PathPart]:
    """Return the readings of a path that begins with the name of its input.

    >>> [part.text for part in path_parts("midi/Mira Voss/02 - Paper_Lanterns.1.mid")]
    ['Mira Voss', '02 - Paper Lanterns', 'Paper Lanterns']
    """
    folder, _, name = path.rpartition("/")
    folders = tuple(folder.split("/")) if folder else ()
    parsed = split_path(without_ending(unquote(name)) + ".mid")
    stem = " ".join(parsed.stem.split()) if parsed else ""
    shape = (bool(_LEADING_NUMBER.match(stem)), bool(_TRAILING_NUMBER.search(stem)), "-" in stem)
    own = [
        PathPart(
            text, ((way, style), shape, folders[:2], folder), "word" if way in _PICKED else "name"
        )
        for way, piece in _cuts(stem, folders[-1] if folders else "")
        if (text := tidied(piece)) and (style := _style(text, len(stem)))
    ]
    return [*_folder_parts(folders), *own]


@lru_cache(maxsize=1 << 12)
def _folder_parts(folders: tuple[str, ...]) -> list[PathPart]:
    return [
        PathPart(text, (("folder", level), len(folders), folders[:level]), "folder")
        for level, name in list(enumerate(folders))[-_MAX_FOLDERS:]
        if (folder := _ARCHIVE.sub("", name))
        if not _SITE.search(folder) and (text := tidied(unquote(folder))) and _names_something(text)
    ]


def _cuts(stem: str, folder: str) -> Iterator[tuple[object, str]]:
    """Yield each way to cut a name, and what it leaves."""
    yield "whole", stem
    for trimmed, rest in _trimmings(stem):
        if any(trimmed):
            yield trimmed, rest
        if separator := next((it for it in _SEPARATORS if it in rest), None):
            segments = rest.split(separator)
            for index, segment in enumerate(segments if len(segments) <= _MAX_SEGMENTS else ()):
                yield (trimmed, separator, index, len(segments)), segment
        elif folder and rest.lower().startswith(folder.lower().replace("_", " ") + " "):
            yield (trimmed, "after the folder's name"), rest[len(folder) + 1 :]
        if aside := _ASIDE.match(rest):
            yield (trimmed, "before brackets"), aside[1]
            yield (trimmed, "in brackets"), aside[2]
    words = stem.replace("-", " ").split()
    for way, word in zip(_PICKED, (words[0], words[-1]), strict=True) if len(words) > 1 else ():
        if is_famous(word):
            yield way, word


def _trimmings(stem: str) -> Iterator[tuple[tuple[bool, bool], str]]:
    """A number at either end may be a counter, or part of the title."""
    headless = _LEADING_NUMBER.sub("", stem)
    for head, text in dict.fromkeys([(False, stem), (headless != stem, headless)]):
        if head or not re.match(r"\d+ ?-", stem):
            yield (head, False), text
            if (tailless := _TRAILING_NUMBER.sub("", text)) != text:
                yield (head, True), tailless


def _style(text: str, stem_length: int) -> str:
    """Tell how a part is written, since names of one style are about as telling; "" if cryptic."""
    if not _names_something(text):
        return ""
    words = text.replace("-", " ").split()
    if any(re.search(r"[^\W\d_]\d", word) for word in words):
        is_spelled_out = any(word.isalpha() for word in words) and not text.islower()
        return "words and codes" if is_spelled_out and stem_length > 12 else ""
    if len(words) > 1:
        return "short words" if stem_length <= 8 and text.islower() else "words"
    if text.islower() or text.isupper():
        return f"{'lower' if text.islower() else 'upper'} case"
    return "words run together" if re.search("[a-z][A-Z]", text) else "one word"


def _names_something(text: str) -> bool:
    words = [word for word in word_keys(text) if not word.isdigit() and word not in _SORTING]
    is_hash = bool(re.fullmatch(r"(?=.*\d)[\da-f -]{8,}", text.lower()))
    is_letter = all(len(word) < 2 for word in words) and text.isascii() and text.count(".") < 2
    return bool(words) and not is_hash and not is_letter


@lru_cache(maxsize=1 << 12)
def is_famous(text: str) -> bool:
    """Tell the name of a well-known composer."""
    words = word_keys(text)
    if len(words) > 4 or not any(word.isalpha() and sound(word) in SPELLINGS for word in words):
        return False
    is_whole = word_keys(composer_of_folder(text)) == words and _NOT_IN_NAMES.isdisjoint(words)
    return is_whole and not re.search(r"\d", _LIFE.sub("", text))


@lru_cache(maxsize=1 << 14)
def gives_title(text: str, title: str) -> bool | None:
    """Words must match, since letters run together make no title. An aside leaves it open."""
    own, other = (_spaced(it) for it in (as_title(text), title))
    if (
        own.count(" ") == other.count(" ")
        and own[-2:] == other[-2:]
        and fuzz.ratio(own, other) >= 88
    ):
        return True
    bare = ("(" in text + title) and _spaced(_BRACKETS.sub("", text)) == _spaced(
        _BRACKETS.sub("", title)
    )
    return None if bare else False


def _spaced(title: str) -> str:
    return " ".join(word for word in word_keys(title) if word not in ("the", "and"))


@lru_cache(maxsize=1 << 14)
def gives_name(text: str, name: str) -> bool:
    """A folder may have a surname alone."""
    if fuzz.ratio(name_key(text), name_key(name)) >= 90:
        return True
    if is_famous(text):
        return compare_names(text, name) == "agree"
    own, other = word_keys(text), word_keys(name)
    return len(other) <= 3 and len(own[-1]) > 3 and own == other[-1:]
