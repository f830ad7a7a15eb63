"""The layers that are made when wanted, from the columns and from the source bytes."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from midikg import progress
from midikg.steps.shards import read_records
from midikg.storage.workspace import State

if TYPE_CHECKING:
    from midikg.analysis.content import ContentGraph

# A file's bytes, and the encoding of its text if the user named one.
MidiSource = tuple[bytes, str | None]


def big_layer(state: State, layer: str, shards: Sequence[int] | None = None) -> Iterator[bytes]:
    """Yield a layer's triples for the shards at these places, or for all pieces."""
    places = range(len(state.files("records"))) if shards is None else shards
    if layer == "events":
        with progress.step("Lifting events") as advance:
            for source in midi_sources(state, places):
                yield from event_chunks([source])
                advance(1)
    elif places:
        from midikg.analysis.content import ContentGraph

        files = state.files("content")
        graph = ContentGraph.concat([ContentGraph.load(files[place]) for place in places])
        yield from content_chunks(graph, layer)


def content_chunks(graph: "ContentGraph", layer: str) -> Iterator[bytes]:
    from midikg.mappings.content_triples import layer_triples

    return layer_triples(graph, layer)


def midi_sources(state: State, places: Iterable[int]) -> Iterator[MidiSource]:
    for place in places:
        with zipfile.ZipFile(state.files("sources")[place]) as archive:
            for record in read_records(state.files("records")[place]):
                yield archive.read(f"{record.md5}.mid"), record.encoding


def event_chunks(sources: Iterable[MidiSource]) -> Iterator[bytes]:
    from midikg.mappings.events import event_triples
    from midikg.midi.score import read

    for data, encoding in sources:
        yield from event_triples(read(data, encoding=encoding), header=False)
