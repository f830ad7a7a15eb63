"""How much is read from text and names, and how rightly, on the parts that were set aside.

python -m benchmarks.text [credits] [songs] [layouts] [speed]
"""

import csv
import hashlib
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from random import Random

from benchmarks.harness import corpora, markdown
from benchmarks.text_tasks import (
    LOOKED_AT,
    REPORTED_SITES,
    Tally,
    is_reported,
    same_name,
    same_title,
    song_of,
)
from midikg import InputError, Project
from midikg.midi.score import Score, read
from midikg.model.options import PRECISION
from midikg.model.texts import TextReading
from midikg.text.layout import read_paths
from midikg.text.lyrics import read_lyrics
from midikg.text.people import compare_names
from midikg.text.reading import read_text
from midikg.text.sources import asserted_findings, read_texts

Row = Sequence[object]
_COLUMNS = {"title": ["title"], "creator": ["composer", "artist", "creator"]}
_COLUMNS["sequencer"] = ["sequencer"]
_GENRES = ("Ballads", "Dance", "Evergreens", "Hits", "Party", "Summer", "Slow", "Top 40")


def _snake(text: str) -> str:
    return text.lower().replace(" ", "_")


# Each takes an artist, a title and a number.
LAYOUTS: dict[str, Callable[[str, str, int], str]] = {
    "Artist/Title.2": lambda a, t, n: f"{a}/{t}.{n % 9 + 1}",
    "Artist - Title": lambda a, t, n: f"{a} - {t}",
    "Genre/Title (Artist)": lambda a, t, n: f"{_GENRES[n % 8]}/{t} ({a})",
    "a/artist/artist-title": lambda a, t, n: _snake(f"{a[0]}/{a}/{a}-{t}"),
    "Artist/Disc 1/07 Title": lambda a, t, n: f"{a}/Disc {n % 2 + 1}/{n % 20 + 1:02} {t}",
    "site/midi/8.3 name": lambda a, t, n: f"site{n % 5}/midi/{t.replace(' ', '').lower()[:8]}",
    "counter": lambda a, t, n: f"misc/track{n:04}",
}


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def _md5(path: Path) -> str:
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()


def _reported(data: Path, corpus: str, group: str) -> list[Path]:
    rows = _table(data / corpus / "labels.csv")
    return [data / corpus / row["path"] for row in rows if is_reported(row[group])]


def _scores(paths: Sequence[Path]) -> Iterator[tuple[Path, Score]]:
    for path in paths:
        with suppress(InputError):
            yield path, read(path.read_bytes())


def credits(data: Path) -> Iterator[Row]:
    """Read the whole web archive, and score what is asserted from the text of two sites."""
    files = [path for path in sorted((data / "web-archive").rglob("*.*")) if path.suffix != ".txt"]
    readings, paths = {}, defaultdict(list)
    for path, score in _scores(files):
        readings[score.md5] = read_text(score)
        paths[score.md5].append(path.relative_to(data).as_posix())
    rows = _table(data / "tasks/web-archive-text.csv")
    rows = [row for row in rows if row["path"].split("/")[1] in REPORTED_SITES]
    settings = {"": (paths, PRECISION), ", names hidden": ({}, PRECISION)}
    settings[", `--precision 0.85`"] = paths, 0.85
    for label, (names, precision) in settings.items():
        said = _asserted({"text": read_texts(readings, names, [])}, "text", precision)
        for column, fields in _COLUMNS.items():
            tally, same = Tally(), same_title if column == "title" else same_name
            for row in rows:
                answers, piece = [*filter(None, row[column].split("|"))], _md5(data / row["path"])
                values = [value for field in fields for value in said[piece, field]]
                if answers != ["?"] and (column, row["path"].split("/")[1]) not in LOOKED_AT:
                    verdicts = [any(same(value, it) for it in answers) for value in values]
                    tally.add(verdicts, is_wanted=bool(answers))
            yield f"Web archive: {column}{label}", *tally.cells


def _asserted(
    found: dict, source: str, precision: float = PRECISION
) -> dict[tuple[str, str], list[str]]:
    said = defaultdict(list)
    for it, is_sure in asserted_findings(found, [], precision)[source]:
        said[it.piece, it.field] += [it.value] * is_sure
    return said


def songs(data: Path) -> Iterator[Row]:
    """Build a project from Lakh under meaningless names, and link it to the song catalogue."""
    truth = {_md5(path): path for path in _reported(data, "lakh", "artist_group")}
    catalogue = data / "tasks/song-catalogue.csv"
    works = {row["id"]: row for row in _table(catalogue)}
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "midi")).mkdir()
        for piece, path in truth.items():
            shutil.copy(path, folder / f"{piece}.mid")
        project = Project(Path(scratch, "lakh.kg"), workers=1)
        project.add(folder)
        cells = project.collection().source_facts.asserted
        project.link(catalogue)
        links = project.collection().matched_links
    read_from = {
        field: {p: [c.value for c in cs if c.source == "text"] for p, cs in pieces.items()}
        for field, pieces in cells.items()
    }
    linked = {link.source: works[link.target] for link in links if link.status == "accepted"}
    titles, artists, found = Tally(), Tally(), Tally()
    for piece, path in truth.items():
        artist, title = song_of(PurePosixPath(path))
        titles.add([same_title(value, title) for value in read_from["title"].get(piece, ())])
        artists.add([same_name(value, artist) for value in read_from["artist"].get(piece, ())])
        work = linked.get(piece)
        found.add(
            [same_title(work["title"], title) and same_name(work["artist"], artist)] if work else []
        )
    yield "Lakh, names hidden: title", *titles.cells
    yield "Lakh, names hidden: artist", *artists.cells
    yield "Lakh, names hidden: link to the song catalogue", *found.cells


def layouts(data: Path) -> Iterator[Row]:
    """Rename Lakh in several ways, and score what is asserted from the names alone."""
    lakh = {
        path: read_text(score) for path, score in _scores(_reported(data, "lakh", "artist_group"))
    }
    yield from lakh_layouts(lakh)
    yield from lakh_layouts(dict(Random(0).sample(sorted(lakh.items()), 100)), ", 100 files")
    classical = _reported(data, "classical", "composer")
    yield from classical_layouts({path: read_text(score) for path, score in _scores(classical)})


def lakh_layouts(files: dict[Path, TextReading], note: str = "") -> Iterator[Row]:
    truth = {str(path): song_of(PurePosixPath(path)) for path in files}
    for name, layout in list(LAYOUTS.items())[: 2 if note else None]:
        paths = {p: [f"lakh/{layout(*truth[p], n)}.mid"] for n, p in enumerate(truth)}
        said, titles, names = _from_names(files, paths), Tally(), Tally()
        for piece, (artist, title) in truth.items():
            titles.add([same_title(value, title) for value in said[piece, "title"]])
            values = [value for field in _COLUMNS["creator"] for value in said[piece, field]]
            names.add([same_name(value, artist) for value in values])
        yield f"Lakh as `{name}`{note}: title", *titles.cells
        yield f"Lakh as `{name}`{note}: artist or creator", *names.cells


def classical_layouts(files: dict[Path, TextReading]) -> Iterator[Row]:
    truth = {str(path): path.parts[path.parts.index("classical") + 1] for path in files}
    for name, form in (("composer/counter", "{}/{:04}.mid"), ("composer_counter", "{}_{:04}.mid")):
        paths = {p: ["midi/" + form.format(truth[p].lower(), n)] for n, p in enumerate(truth)}
        said, tally = _from_names(files, paths), Tally()
        for piece, composer in truth.items():
            tally.add(
                [compare_names(value, composer) == "agree" for value in said[piece, "composer"]]
            )
        yield f"Classical as `{name}`: composer", *tally.cells


def _from_names(
    files: dict[Path, TextReading], paths: dict[str, list[str]]
) -> dict[tuple[str, str], list[str]]:
    texts = read_texts({str(path): reading for path, reading in files.items()}, paths, [])
    return _asserted({"text": texts, "name": read_paths(paths, texts)}, "name")


def speed(data: Path) -> Iterator[Row]:
    """Time the readers on files that are decoded already, as they are in a build."""
    readings, paths, per_file = {}, {}, 0.0
    for path, score in _scores(sorted((data / "lakh").rglob("*.mid"))):
        paths[score.md5] = [path.relative_to(data).as_posix()]
        _ = score.texts, score.parts
        start = time.process_time()
        readings[score.md5], _ = read_text(score), read_lyrics(score)
        per_file += time.process_time() - start
    start = time.process_time()
    texts = read_texts(readings, paths, [])
    asserted_findings({"text": texts, "name": read_paths(paths, texts)}, [], PRECISION)
    together = time.process_time() - start
    for work, spent in (("Each file's text and lyrics", per_file), ("The collection", together)):
        yield f"{work}: CPU time for a Lakh file", f"{1000 * spent / len(readings):.2f} ms", ""


def main() -> None:
    parts = {"credits": credits, "songs": songs, "layouts": layouts, "speed": speed}
    rows = [row for name in sys.argv[1:] or parts for row in parts[name](corpora())]
    print(markdown(["Task", "Share found", "Precision"], rows))


if __name__ == "__main__":
    main()
