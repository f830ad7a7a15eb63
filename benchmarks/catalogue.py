"""From files under meaningless names to a catalogue, with all the evidence joined.

python -m benchmarks.catalogue [songs] [artists] [audit] [--keep FOLDER] [--tuning]
"""

import argparse
import csv
import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

from benchmarks.harness import corpora, markdown
from benchmarks.text_tasks import Tally, is_reported, same_name, same_title
from midikg import InputError, Project
from midikg.io.tables import write_table
from midikg.midi.score import read

Row = Sequence[object]
Labels = dict[str, dict[str, str]]
_PLANTED = 40


def _hidden(data: Path, corpus: str, scratch: Path, *, text: bool = True) -> tuple[Path, Labels]:
    """Copy a corpus under its files' hashes, and return the labels by those names."""
    folder, labels = scratch / corpus, {}
    folder.mkdir(exist_ok=True)
    with (data / corpus / "labels.csv").open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream):
            content = (data / corpus / row["path"]).read_bytes()
            content = content if text else _without_text(content)
            labels[name := hashlib.md5(content, usedforsecurity=False).hexdigest() + ".mid"] = row
            if not (folder / name).exists():
                (folder / name).write_bytes(content)
    return folder, labels


def _without_text(content: bytes) -> bytes:
    with suppress(InputError):
        for kind, text in {
            (it.type, it.payload) for it in read(content).metas if 1 <= it.type <= 9
        }:
            length = bytes([len(text) & 127])
            head = length if len(text) > 127 else bytes([255, kind]) + length
            content = content.replace(head + text, head + b" " * len(text))
    return content


def _unlabelled(folder: Path, name: str) -> Project:
    """Return a fresh copy of the project that the files alone give."""
    Project(plain := folder.with_suffix(".kg")).build(folder)
    shutil.rmtree(copy := folder.with_name(name), ignore_errors=True)
    return Project(shutil.copytree(plain, copy))


def _rows(project: Project) -> dict[str, dict[str, str]]:
    table = project.table()
    return {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}


def _values(cell: object) -> list[str]:
    return str(cell).split("|") if cell else []


def _scored(labels: Labels, tuning: bool) -> Labels:
    return {name: it for name, it in labels.items() if is_reported(it["artist_group"]) != tuning}


def songs(data: Path, scratch: Path, tuning: bool) -> Iterator[Row]:
    folder, labels = _hidden(data, "lakh", scratch)
    project, titles, links = _unlabelled(folder, "linked.kg"), Tally(), Tally()
    rows = _rows(project)
    for name, truth in _scored(labels, tuning).items():
        titles.add([same_title(it, truth["title"]) for it in _values(rows[name]["title"])])
    yield "Lakh: title, with no catalogue", *titles.cells

    with (catalogue := data / "tasks/song-catalogue.csv").open(encoding="utf-8") as stream:
        works = {row["id"]: row for row in csv.DictReader(stream)}
    project.link(catalogue)
    rows = _rows(project)
    for name, truth in _scored(labels, tuning).items():
        found = (works[it] for it in _values(rows[name]["encodes"]))
        links.add(
            [
                same_title(it["title"], truth["title"]) and same_name(it["artist"], truth["artist"])
                for it in found
            ]
        )
    yield "Lakh: link to the right title and artist among 10,280 songs", *links.cells


def artists(data: Path, scratch: Path, tuning: bool) -> Iterator[Row]:
    folder, labels = _hidden(data, "lakh", scratch)
    for evidence in ("all", "music"):
        tally = Tally()
        for seed in range(2):
            project = _unlabelled(folder, "artists.kg")
            blank = set(Random(seed).sample(sorted(labels), len(labels) // 4))
            given = [(name, it["artist"]) for name, it in labels.items() if name not in blank]
            write_table(table := scratch / "artists.csv", ["path", "artist"], given)
            project.add(labels=table)
            project.complete("artist", evidence=evidence)
            rows = _rows(project)
            for name, truth in _scored({name: labels[name] for name in blank}, tuning).items():
                tally.add([same_name(it, truth["artist"]) for it in _values(rows[name]["artist"])])
        yield f"Lakh, a quarter blank: artist, `--evidence {evidence}`", *tally.cells


def audit(data: Path, scratch: Path, tuning: bool) -> Iterator[Row]:
    folder, labels = _hidden(data, "classical", scratch, text=False)
    composers, found = sorted({it["composer"] for it in labels.values()}), []
    for seed in range(3) if tuning else range(3, 8):
        chance, project = Random(seed), _unlabelled(folder, "audited.kg")
        given = {name: it["composer"] for name, it in labels.items()}
        for name in (planted := chance.sample(sorted(given), _PLANTED)):
            given[name] = chance.choice([it for it in composers if it != given[name]])
        write_table(table := scratch / "composers.csv", ["path", "composer"], given.items())
        project.add(labels=table)
        found.append(sum(it.path in planted for it in project.audit()[:_PLANTED]))
    mean, spread = sum(found) / len(found), f"{min(found)} to {max(found)}"
    yield "Classical: wrong composers among the 40 most suspect", f"{mean:.1f} of 40 ({spread})", ""


def main() -> None:
    parts = {"songs": songs, "artists": artists, "audit": audit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--keep", type=Path, help="where to keep the projects between runs")
    parser.add_argument("--tuning", action="store_true", help="score the part that is tuned on")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = given.keep or Path(temporary)
        rows = [
            row for name in given.parts for row in parts[name](corpora(), scratch, given.tuning)
        ]
    print(markdown(["Task", "Share found", "Precision"], rows))


if __name__ == "__main__":
    main()
