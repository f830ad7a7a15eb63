"""Titles and composers from file names and folders."""

import re
from functools import lru_cache
from typing import NamedTuple

from midikg.text.codes import PREFIXES
from midikg.text.folding import MAX_TITLE_LENGTH, WORD, abbreviates, drops_vowels, fold
from midikg.text.lexicon import TERMS
from midikg.text.people import SPELLINGS, parse_people, sound
from midikg.text.titles import Title, parse_title

_SUFFIX = re.compile(
    r"\.(?:midi?|kar|rmi|smf|xml|musicxml|mxl|krn|mp3|wav|flac)(?:\.gz)?$", re.IGNORECASE
)
_COPY = re.compile(r"([^\W\d_]*)(?<!\d)\.\d{1,2}$| \(\d\)$")
_COUNTED = PREFIXES | {"no", "nr", "n", "mov", "mvt", "var", "vol", "part", "pt"}
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z](?!W?V))|(?<=\d)(?=[A-Z][a-z]{2})")
_FOLDER_MARK = re.compile(r"(?<=[^\s\dIVX])/(?=\S)|(?<=\S)/(?=[^\s\d])")
_TYPED_AS_FILE = re.compile(rf"_|^[a-z][a-z\d.-]*$|^[^\W\d]+\d[\w-]*$|{_FOLDER_MARK.pattern}")
_NOISE = re.compile(r"(?i)\b(?:format|type) ?[01]\b|\b(?:midi score|gm|xg|no (?:\d )?repeats?)\b")
_ONLY_NUMBERS = re.compile(r"(?i)(?:[a-z]{1,3}[ .]*)?\d[\d -]*(?:st|nd|rd|th)?")
_FIRST_WORD = re.compile(r"([^\W\d]+)")
_BEFORE_DIGITS = re.compile(r"\b[^\W\d]+(?=[ .-]*\d)")
_MARKED_PLACE = re.compile(r"(?i)(op(?:us)?[ .]*\d+)[ -]*[enp](?=\d)")  # the e of "op10 e12"
_SERIAL = re.compile(r"[^\W\d]+(?:[ -][^\W\d]+)?\d+[^\W\d]?")
_FORM_WORDS = [word for word, term in TERMS.items() if term.kind == "form" and "-" not in word]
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


def as_path(title: str) -> FilePath | None:
    """Return the parts of a title that was typed as a file's name, even without its suffix."""
    if path := split_path(title):
        return path
    if not _TYPED_AS_FILE.search(title):
        return None
    *folders, stem = _FOLDER_MARK.split(title[-MAX_TITLE_LENGTH:])
    return FilePath(stem.replace("_", " ").strip(), tuple(folders[:-5:-1]))


def parse_path(path: FilePath, composer: str = "") -> Title:
    """Parse a file's name, and fill its gaps from the nearest folder that names a work or a set.

    >>> title = parse_path(FilePath("chpn op10 e12", ()), "Chopin")
    >>> str(title.codes[0]), title.name
    ('Op. 10 no. 12', [])
    >>> str(parse_path(FilePath("DANILO02", ("10", "Etudes_op_25"))).codes[0])
    'Op. 25 no. 10'
    """
    stem, *folders = _steps(path, composer)
    title = parse_title(stem)
    is_serial = _is_serial(path.stem, title)
    if (
        title.codes
        and not is_serial
        and (title.forms or title.name or title.codes[0].prefix != "op")
    ):
        return title
    for folder in folders:
        outer = parse_title(folder)
        if not (outer.forms or outer.codes or outer.book):
            continue
        if is_serial and not _shortens(title.name[0], folder, outer):
            # A performer or a sequencer, whose digits count takes and not works.
            if outer.codes or outer.number or not outer.plural:
                outer.from_folder = True
                return outer
            return title
        return _combined(title, outer, folder)
    return title


def _steps(path: FilePath, composer: str) -> list[str]:
    """Return the stem and the folders in plain words. "Sonatas/8-2" is one step."""
    surnames = [word for word in WORD.findall(fold(composer)) if len(word) > 2]
    steps: list[str] = []
    for step in (*reversed(path.folders), path.stem):
        plain = _plain(step, surnames)
        if steps and step is not path.stem and _ONLY_NUMBERS.fullmatch(plain):
            steps[-1] += f" {plain}"
        else:
            steps.append(plain)
    return steps[::-1]


def _plain(step: str, surnames: list[str]) -> str:
    text = _NOISE.sub(" ", _CAMEL.sub(" ", step.replace("_", " ")))
    if opening := _FIRST_WORD.match(text):
        text = _without_surname(opening[1], surnames) + text[opening.end() :]
    text = _BEFORE_DIGITS.sub(lambda word: _spelled_out(word[0]), text.lstrip(" -."))
    return _MARKED_PLACE.sub(r"\1 no. ", text).strip()


def _without_surname(word: str, surnames: list[str]) -> str:
    """Drop "chpn" for Chopin, and the "moz" of "mozk467"."""
    folded = fold(word)
    if _is_form(folded) or folded in TERMS or folded in PREFIXES:
        return word
    for length in range(len(folded), 1, -1):
        head, rest = folded[:length], folded[length:]
        is_known = not rest or (length > 2 and rest in PREFIXES) or _is_form(rest)
        if is_known and any(abbreviates(head, surname) for surname in surnames):
            return rest
    return word


def _is_form(word: str) -> bool:
    return _spelled_out(word) in _FORM_WORDS


@lru_cache(maxsize=1 << 12)
def _spelled_out(word: str) -> str:
    """Return the one form that a word shortens, as "noct" and "mazrka" do, or else the word."""
    short = fold(word)
    if len(short) < 3 or short in TERMS or short in _COUNTED:
        return word
    forms = {
        TERMS[form].meaning
        for form in _FORM_WORDS
        if form.startswith(short) or drops_vowels(short, form)
    }
    shortest = min(forms, key=len, default="")
    is_clear = shortest and all(form.startswith(shortest[:5]) for form in forms)
    return shortest if is_clear else word


def _is_serial(stem: str, title: Title) -> bool:
    """Whether a name is one unknown word with digits, such as "Lee01M"."""
    is_coded = any(len(code.prefix) > 1 or code.number > 20 for code in title.codes)
    return bool(title.name and not title.forms and not is_coded and _SERIAL.fullmatch(stem))


def _shortens(word: str, folder: str, outer: Title) -> bool:
    return any(abbreviates(word, full) for full in (*WORD.findall(fold(folder)), *outer.name))


def _combined(title: Title, outer: Title, folder: str) -> Title:
    title.name = [word for word in title.name if not _shortens(word, folder, outer)]
    whole = [code for code in outer.codes if not code.last]
    is_one_work = bool(outer.number or outer.key) or (
        not (outer.plural or outer.is_set) and bool(whole or outer.name)
    )
    repeats_it = title.forms == outer.forms and title.forms not in ([], ["variations"])
    if is_one_work and not title.codes and not repeats_it:
        words = title.movement or title.forms + title.name
        number = title.movement_number or title.number
        if outer.movement is None and (words or number):
            outer.movement, outer.movement_number = words, number
        return outer
    if not title.codes:
        title.codes, title.owner = tuple(whole), outer.owner
    if outer.plural or title.forms == outer.forms:
        title.forms = title.forms or outer.forms
        title.instruments = title.instruments or outer.instruments
    title.book, title.collection = title.book or outer.book, outer.name
    return title
