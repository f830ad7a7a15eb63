"""Layers written to a file, to many files, or to another triple store."""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from midikg import progress
from midikg.errors import InputError
from midikg.io.atomic import compressed, discard, discard_partials, partial_path
from midikg.io.workers import Cluster, map_ordered
from midikg.kg import layers
from midikg.kg.export import checked_base, dataset, rebased, rebased_prefixes
from midikg.kg.syntax import Chunks, stream_rdf, syntax_of, write_rdf
from midikg.ontology.namespaces import BASE, LAYER
from midikg.steps.big_layers import (
    MidiSource,
    big_layer,
    content_chunks,
    event_chunks,
    midi_sources,
)
from midikg.steps.collection import Collection
from midikg.storage.workspace import State

if TYPE_CHECKING:
    from midikg.analysis.content import ContentGraph
    from midikg.kg.publish import Published

# About 150 MB of events before compression.
_PIECES_PER_FILE = 16


def chosen_layers(state: State, names: Sequence[str]) -> list[str]:
    """Return the layers with these names; with none, the loaded ones."""
    if "all" in map(str.lower, names):
        return list(layers.LAYERS)
    return list(dict.fromkeys(map(layers.layer_named, names))) or layers.loaded_layers(state)


def layer_chunks(state: State, layer: str) -> Iterator[bytes]:
    return (
        big_layer(state, layer) if layer in layers.BIG_LAYERS else layers.read_layer(state, layer)
    )


def export(
    collection: Collection, path: str | os.PathLike[str], names: Sequence[str], base: str | None
) -> dict[str, int]:
    """Write one file, and return the number of triples of each layer."""
    state, base, counts = collection.state, checked_base(base), dict[str, int]()
    if Path(path).resolve().is_relative_to(state.folder.resolve() / "data"):
        raise InputError(f"{path} lies among the project's own data; export to another place")
    chunks = {layer: layer_chunks(state, layer) for layer in chosen_layers(state, names)}
    graphs = dataset(
        chunks, title=state.folder.name, pieces=len(collection.paths), base=base, counts=counts
    )
    discard_partials(path)
    with progress.step("Exporting"):
        write_rdf(path, graphs, rebased_prefixes(base))
    return counts


@dataclass(frozen=True)
class _Shard:
    """The input for one file of a sharded export."""

    sources: list[MidiSource]
    content: "ContentGraph"


def shard_folder(path: str | os.PathLike[str]) -> Path:
    return Path(path).with_name(Path(path).name + "-shards")


def export_shards(
    collection: Collection,
    path: str | os.PathLike[str],
    names: Sequence[str],
    base: str | None,
    cluster: Cluster,
) -> dict[str, int]:
    """Write the big layers as many files, made in parallel, and the small layers as one more."""
    state, folder, name = collection.state, shard_folder(path), Path(path).name
    syntax_of(path)
    if folder.exists():
        raise InputError(f"{folder} exists; remove it, or export under another name")
    chosen = chosen_layers(state, names)
    big = [layer for layer in chosen if layer in layers.BIG_LAYERS]
    small = [layer for layer in chosen if layer not in big]
    if not folder.parent.is_dir():
        raise InputError(f"cannot write {folder}: its folder does not exist")
    discard_partials(folder)
    work = partial_path(folder)
    try:
        work.mkdir()
        counts = export(collection, work / f"000000-{name}", small, base) if small else {}
        render = partial(_render, name, big, checked_base(base))
        with progress.step("Exporting shards") as advance:
            made = map_ordered(render, _shards(state, big) if big else (), cluster)
            for number, (data, sizes) in enumerate(made, 1):
                (work / f"{number:06}-{name}").write_bytes(data)
                counts |= {layer: counts.get(layer, 0) + size for layer, size in sizes.items()}
                advance(1)
        work.rename(folder)
    finally:
        discard(work)
    return counts


def _shards(state: State, big: list[str]) -> Iterator[_Shard]:
    from midikg.analysis.content import ContentGraph
    from midikg.steps.shards import read_records

    for place, records in enumerate(state.files("records")):
        content = None if big == ["events"] else ContentGraph.load(state.files("content")[place])
        pieces = zip(read_records(records), midi_sources(state, [place]), strict=True)
        while batch := list(islice(pieces, _PIECES_PER_FILE)):
            edges = content.take([r.md5 for r, _ in batch]) if content else ContentGraph.concat([])
            yield _Shard([source for _, source in batch], edges)


def _render(name: str, big: list[str], base: str, shard: _Shard) -> tuple[bytes, dict[str, int]]:
    counts, buffer = dict[str, int](), io.BytesIO()
    chunks = {
        layer: event_chunks(shard.sources)
        if layer == "events"
        else content_chunks(shard.content, layer)
        for layer in big
    }
    graphs = dataset(chunks, title=name, pieces=len(shard.sources), base=base, counts=counts)
    del graphs[None]
    with compressed(buffer, name) as stream:
        stream_rdf(stream, syntax_of(name), graphs, rebased_prefixes(base))
    return buffer.getvalue(), counts


def publish(
    state: State, endpoint: str, names: Sequence[str], base: str | None, *, force: bool
) -> list["Published"]:
    """Send each layer as a named graph."""
    from midikg.kg.publish import publish as send

    prefix = checked_base(base)

    def chunks(layer: str) -> Chunks:
        return rebased(layer_chunks(state, layer), prefix)

    graphs = {
        (LAYER + layer).replace(BASE, prefix): partial(chunks, layer)
        for layer in chosen_layers(state, names)
    }
    return send(endpoint, graphs, state_dir=state.folder / "cache" / "publish", force=force)
