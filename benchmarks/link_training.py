"""Learn the weights of `midikg/linking/match/features.tsv`: `python -m benchmarks.link_training`.

They maximise the likelihood of the references, and of titles rewritten from the catalogues.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import link_tasks as tasks
from benchmarks.harness import corpora
from benchmarks.link_fitting import Example, examples_of, fit
from benchmarks.link_rewrites import near_twins, rewritten, rewritten_songs
from benchmarks.link_tasks import Task
from midikg.analysis.harmony.reading import read_harmony
from midikg.errors import MidikgError
from midikg.io.tables import read_table
from midikg.linking.catalogues.opening import open_catalogue
from midikg.linking.match.describe import Music, describe
from midikg.linking.match.features import BASES, TABLE, Weights
from midikg.linking.records import Record
from midikg.midi.names import PROGRAM_NAMES
from midikg.midi.score import read
from midikg.text.keys import parse_key


def _titles(data: Path, path: str, title: str, composer: str) -> list[Record]:
    rows = dict.fromkeys((row[title], row[composer]) for row in read_table(data / path).rows)
    return [Record(f"{path}:{n}", (text,), (name,)) for n, (text, name) in enumerate(rows)]


def _coded(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if describe(record, is_source=True).codes]


def _owned(data: Path) -> list[Record]:
    """Return the MusicBrainz works whose catalogue numbers give their composers away."""
    rows = read_table(data / "linking/musicbrainz-works/classical-works.tsv").rows
    works = (Record(row["mbid"], (row["title"],)) for row in rows if len(row["title"]) != 50)
    return [replace(it, composers=(name,)) for it in works if (name := describe(it).composer)]


def _files(data: Path) -> tuple[list[Record], dict[str, Music]]:
    """Return the classical files whose names hold a code, and what is heard in each."""
    paths = sorted(str(it.relative_to(data)) for it in (data / "classical").rglob("*.[mM][iI][dD]"))
    records, music = _coded([Record(path, (path,)) for path in paths]), {}
    for record in records:
        try:
            score = read((data / record.id).read_bytes())
        except MidikgError:
            continue
        key = read_harmony(score).key
        programs = dict.fromkeys(program for part in score.parts for program in part.programs)
        heard = parse_key(key.in_music21.replace("-", "b")) if key else None
        instruments = tuple(PROGRAM_NAMES[program] for program in programs)
        music[record.id] = Music(heard, score.duration_s, instruments)
    return records, music


def _authority_file(data: Path) -> list[Record]:
    """Return Radio France's records with their composers' names. No work is listed twice."""
    rows = read_table(data / "linking/doremus-artists/artist-names.tsv").rows
    names = {row["artist"]: row["name"] for row in rows}
    records = open_catalogue(data / "linking/doremus-works/diabolo-2018.nt.gz").records
    return [
        replace(record, composers=(names[record.composer_ids[0]],))
        for record in records
        if record.composer_ids
        and record.composer_ids[0] in names
        and not record.parent
        and (record.genres or record.casting or record.catalogue_numbers)
    ]


def training_tasks(data: Path) -> Iterator[tuple[str, float, Task]]:
    """Yield each task with its name and the importance of one of its sources."""
    for name in tasks.OAEI:
        task, works_of = tasks.oaei(data, name), name.replace("playground-DHT", "2017-HT")
        # In 2016, the references pair some records that name no composer with unrelated works.
        task = task.only(lambda source: bool(source.composers or source.composer_ids))
        yield from ((works_of, 2.0, it) for it in (task, task.without(0.3, 100)))
    yield "link-wild", 3.0, tasks.wild(data)
    for name in ("link-file-names.csv", "link-titles.csv"):
        task = tasks.against_bwv(data, name)
        yield from (("Bach", 0.5, it) for it in (task, task.without(0.3, 100)))
    yield "SymbTr", 0.3, tasks.symbtr(data)
    yield from (("20K", 0.2, task) for task in tasks.musicbrainz_20k(data)[::3])

    concerts, bwv = tasks.concert_catalogue(data), tasks.bwv_catalogue(data)
    typed = _titles(data, "linking/titles/spotify_playlists.csv", "track_title", "track_composer")
    playlists = typed[:]
    typed += _titles(
        data, "linking/titles/maestro-v3.0.0.csv", "canonical_title", "canonical_composer"
    )
    typed, (files, music), library = _coded(typed), _files(data), _authority_file(data)
    own = [*_coded(concerts), *random.Random(0).sample(list(concerts), 1500)]
    for seed, listed in enumerate((1.0, 0.6, 0.3)):
        yield "rewritten", 0.3, rewritten(own, concerts, seed, listed=listed * 0.7)
        yield "rewritten", 0.3, rewritten(typed, concerts, seed, listed=listed)
        yield "rewritten", 0.3, rewritten(files, concerts, seed, listed=listed, music=music)
        yield "Bach", 0.1, rewritten(bwv, bwv, seed, listed=listed, has_repeats=False)
        yield (
            "Bach",
            0.3,
            rewritten(files, bwv, seed, listed=listed, has_repeats=False, music=music),
        )
    for seed, catalogue in enumerate((playlists, library, _owned(data))):
        yield "rewritten", 0.3, rewritten(typed + own[:2000], catalogue, seed, listed=0.7)
        yield "rewritten", 0.3, rewritten(files, catalogue, seed, listed=0.9, music=music)
    numbered = [it for it in typed + own if (work := describe(it)).numbers or work.places]
    for seed, catalogue in enumerate((concerts, playlists, concerts), start=3):
        yield "rewritten", 0.3, rewritten(numbered, catalogue, seed, listed=0.8, coded=0.1)
    for seed, as_records in enumerate((True, True, False)):
        task = rewritten(
            library, library, seed, listed=0.7, has_repeats=False, as_records=as_records
        )
        yield "rewritten", 0.3, task
    twins = near_twins(library, 0)
    yield "rewritten", 0.03, Task(twins, library, set())
    both = {(it.id, it.id) for it in library}
    yield "rewritten", 0.1, Task([it for it in library if it.dates], library + twins, both)
    songs = open_catalogue(data / "tasks/song-catalogue.csv").records
    # Most names that come without a composer are of no work in a classical catalogue.
    strangers = [Record(song.id, song.titles) for song in songs]
    yield "rewritten", 0.3, Task(strangers, library + _owned(data), set())
    yield "rewritten", 0.3, rewritten_songs(songs, 0, 6000)


def all_examples(data: Path) -> list[Example]:
    return [
        example
        for name, importance, task in training_tasks(data)
        for example in examples_of(task, name, importance)
    ]


def write(weights: Weights) -> None:
    header, *rows = (line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines())
    for row in rows:
        for basis in BASES:
            row[header.index(f"by {basis}")] = f"{weights[basis][row[0]] + 0:.2f}"
    TABLE.write_text("".join("\t".join(row) + "\n" for row in [header, *rows]), encoding="utf-8")


if __name__ == "__main__":
    write(fit(all_examples(corpora())))
