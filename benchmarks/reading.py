"""Speed of reading MIDI and of writing its events, per core, beside symusic and mido + rdflib."""

import gc
import io
import random
import time
import tracemalloc
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import mido
import rdflib
import symusic

from benchmarks.harness import MIDIKG, Row, corpora, run, seconds, speed_table
from midikg.convert import to_midi_bytes, write_rdf
from midikg.mappings.events import event_triples
from midikg.midi.score import read
from midikg.ontology.namespaces import MIDI, NOTE, PIECE

NOTE_FILES, TRIPLE_FILES = 500, 3
cpu_seconds = partial(seconds, clock=time.process_time)


def accepted_by(reader: Callable[[bytes], object], files: Iterable[bytes]) -> Iterable[bytes]:
    for data in files:
        try:
            reader(data)
        except Exception:
            continue
        yield data


def mido_file(data: bytes) -> mido.MidiFile:
    return mido.MidiFile(file=io.BytesIO(data))


def read_all(reader: Callable[[bytes], object], files: list[bytes]) -> None:
    for data in files:
        reader(data)


def note_rows(files: list[bytes]) -> Iterable[Row]:
    """symusic keeps each track's notes apart, in ticks or in seconds. We also merge the tracks."""
    in_ticks = symusic.Score.from_midi
    files = list(accepted_by(in_ticks, files))
    readers: dict[str, Callable[[bytes], object]] = {
        "paired": lambda data: read(data).notes_by_track,
        "merged": lambda data: read(data).notes,
        "ticks": in_ticks,
        "seconds": partial(in_ticks, ttype="second"),
    }
    megabytes, ms = sum(map(len, files)) / 1e6, dict.fromkeys(readers, float("inf"))
    for _ in range(5):
        for name, reader in readers.items():
            taken = cpu_seconds(partial(read_all, reader, files))
            ms[name] = min(ms[name], 1000 * taken / megabytes)
    for work, ours, theirs in (
        (f"Bytes to paired notes by track, {len(files)} files", "paired", "ticks"),
        ("The same, merged by onset, with seconds and programs", "merged", "seconds"),
    ):
        beside = f"symusic in {theirs} {ms[theirs]:.1f} ms/MB"
        yield Row(work, f"{ms[ours]:.1f} ms/MB", beside, f"{ms[theirs] / ms[ours]:.1f}×")


def with_mido_and_rdflib(files: list[bytes], path: Path, syntax: str) -> int:
    """The plain way: a triple for each field of each message. Returns the number of triples."""
    midi, graph = rdflib.Namespace(MIDI), rdflib.Graph()
    graph.bind("midi", midi)
    for number, data in enumerate(files):
        piece = rdflib.URIRef(f"{PIECE}{number:032}")
        for track_index, messages in enumerate(mido_file(data).tracks):
            track = piece + f"/track{track_index:02}"
            graph.add((piece, midi.hasTrack, track))
            for index, message in enumerate(messages):
                event, fields = track + f"/event{index:04}", message.dict()
                graph.add((track, midi.hasEvent, event))
                graph.add((event, rdflib.RDF.type, midi[fields.pop("type")]))
                if "note" in fields:
                    graph.add((event, midi.note, rdflib.URIRef(f"{NOTE}{fields.pop('note')}")))
                for name, value in fields.items():
                    graph.add((event, midi[name], rdflib.Literal(value)))
    graph.serialize(path, format=syntax, encoding="utf-8")
    return len(graph)


def count_triples(files: list[bytes]) -> int:
    return sum(chunk.count(b"\n") for data in files for chunk in event_triples(read(data)))


def triple_rows(files: list[bytes], folder: Path) -> list[Row]:
    """From MIDI bytes to a file on disk on both sides, counting the system's CPU time too."""
    rows, count = [], count_triples(files)
    for name, suffix, syntax in (("N-Triples", "nt", "nt"), ("Turtle", "ttl", "turtle")):
        path = folder / f"events.{suffix}"
        ours = count / cpu_seconds(partial(write_rdf, files, path), repeats=5)
        start = time.process_time()
        theirs = with_mido_and_rdflib(files, path, syntax) / (time.process_time() - start)
        gc.collect()
        rows.append(
            Row(
                f"Event triples to {name} on disk",
                f"{ours:,.0f} triples/s",
                f"mido + rdflib {theirs:,.0f} triples/s",
                f"{ours / theirs:.0f}×",
            )
        )
    return rows


def memory_row(files: list[bytes], folder: Path) -> Row:
    """The same largest file is in both runs, since a file is held whole while it is written."""
    files = sorted(files, key=len, reverse=True)
    counts, peaks = [], []
    for some in (files[:1], files):
        counts.append(count_triples(some))
        tracemalloc.start()
        write_rdf(some, folder / "many.ttl")
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    return Row(
        f"Peak memory allocated, {counts[1]:,} event triples",
        f"{peaks[1]:.0f} MB",
        f"{counts[0]:,} triples: {peaks[0]:.0f} MB",
        f"{peaks[1] / peaks[0]:.1f}× for {counts[1] / counts[0]:.0f}× the triples",
    )


def rebuilding_row(data: bytes, folder: Path) -> Row:
    path = folder / "one.ttl"
    write_rdf(data, path)
    rate = count_triples([data]) / cpu_seconds(partial(to_midi_bytes, path), repeats=2)
    return Row("Turtle back to MIDI", f"{rate:,.0f} triples/s")


def inspect_row(path: Path) -> Row:
    wall_s = min(run(MIDIKG, "inspect", path).wall_s for _ in range(3))
    return Row("`inspect` on one file", f"{wall_s:.2f} s")


def measure(data: Path) -> list[Row]:
    paths = random.Random(0).sample(sorted((data / "lakh").rglob("*.mid")), NOTE_FILES)
    files = [path.read_bytes() for path in paths]
    few = list(accepted_by(mido_file, files[:TRIPLE_FILES]))
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        return [
            *note_rows(files),
            *triple_rows(few, folder),
            memory_row(files[:50], folder),
            rebuilding_row(few[0], folder),
            inspect_row(paths[0]),
        ]


if __name__ == "__main__":
    print(speed_table(measure(corpora())))
