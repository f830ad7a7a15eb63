"""Export of the `notes` layer as Turtle, beside rdflib writing the same triples."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import rdflib

from benchmarks.harness import Row, corpora, seconds, speed_table
from midikg.kg.layers import BIG_LAYERS
from midikg.kg.syntax import to_rdflib, write_rdf
from midikg.storage.shards import MidiSource

# rdflib gets fewer files, which spares it its worst: its time per triple grows with the graph.
OUR_FILES, RDFLIB_FILES = 1000, 25


def measure(data: Path) -> list[Row]:
    files = sorted((data / "lakh").rglob("*.mid"))[:OUR_FILES]
    sources = [MidiSource(file.name, file.read_bytes(), None) for file in files]
    render = BIG_LAYERS["notes"].render
    triples = sum(chunk.count(b"\n") for chunk in render(sources))
    held: rdflib.Graph = to_rdflib(render(sources[:RDFLIB_FILES]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notes.ttl")

        def export() -> None:
            write_rdf(path, {None: render(sources)})

        ours = triples / seconds(export, 2, time.process_time)
        theirs = len(held) / seconds(lambda: held.serialize(path, "turtle"), 1, time.process_time)
        tracemalloc.start()
        export()
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return [
        Row(
            f"Export `notes` as Turtle from the MIDI, {triples / 1e6:.1f} M triples",
            f"{ours / 1e6:.1f} M triples per CPU s, {peak_mb:.0f} MB",
            f"rdflib, graph already in memory: {theirs:,.0f} per CPU s",
            f"{ours / theirs:.0f}×",
        )
    ]


if __name__ == "__main__":
    print(speed_table(measure(corpora())))
