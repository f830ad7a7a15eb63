"""The corpora as pieces of known works, split into a tuning part and a reporting part."""

import csv
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rapidfuzz import fuzz

from midikg.errors import InputError
from midikg.midi.score import Score, read


@dataclass(frozen=True)
class Work:
    """A `title` and an `artist` in letters and digits. Works of different `kinds` never meet."""

    kind: str
    artist: str
    title: str

    @property
    def for_tuning(self) -> bool:
        """By the title alone, so that a song and its covers are on one side."""
        return hashlib.sha256(self.title.encode()).digest()[0] % 2 == 0


@dataclass(frozen=True)
class Piece:
    """`sources` are the names of the files that a made piece comes from."""

    name: str
    data: bytes
    works: tuple[Work, ...]
    sources: tuple[str, ...] = ()

    @cached_property
    def md5(self) -> str:
        return hashlib.md5(self.data).hexdigest()

    @property
    def score(self) -> Score:
        return read(self.data)


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def _plain(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())


def _artist(text: str) -> str:
    return " ".join(sorted(set(re.findall("[a-z0-9]+", text.lower())) - {"the", "and"}))


def _works(folder: Path) -> Iterator[tuple[str, Work]]:
    match folder.name:
        case "performances":
            for row in _rows(folder / "labels.csv"):
                yield row["path"], Work("performance", row["composer"], row["work"])
        case "lakh":
            for row in _rows(folder / "labels.csv"):
                artist, _, title = row["work"].rpartition(" / ")
                yield row["path"], Work("song", _artist(artist), title)
        case "roles-pop" | "roles-jazz":
            titles = {row["path"]: row["group"] for row in _rows(folder / "roles.csv")}
            for row in _rows(folder / "files.csv"):
                artist = row["source_path"].split("/")[1] if folder.name == "roles-pop" else ""
                if row["path"] in titles:
                    yield row["path"], Work("song", _artist(artist), titles[row["path"]])
        case "genre8":
            for row in _rows(folder / "labels.csv"):
                if row["genre"] != "classical":
                    yield row["path"], Work("song", _artist(row["artist"]), _plain(row["title"]))
        case "classical":
            for row in _rows(folder / "labels.csv"):
                kind = "catalogued" if row["catalogue"] else "uncatalogued"
                yield row["path"], Work(kind, row["composer"], row["work"])
        case "harmony":
            for path in sorted(folder.glob("*.mid")):
                yield path.name, Work("arrangement", "", path.name)


def load(data: Path, corpus: str) -> list[Piece]:
    """Return the readable files of a corpus, each content once."""
    pieces = {}
    for path, work in _works(data / corpus):
        piece = Piece(f"{corpus}/{path}", (data / corpus / path).read_bytes(), (work,))
        try:
            piece.score  # noqa: B018
        except InputError:
            continue
        pieces.setdefault(piece.md5, piece)
    return list(pieces.values())


def verdict(one: Work, other: Work) -> bool | None:
    """Whether two works are one, or None for a title under two artists or in two spellings."""
    if one == other:
        return True
    if one.kind == other.kind == "song" and fuzz.ratio(one.title, other.title) >= 85:
        return None
    return False
