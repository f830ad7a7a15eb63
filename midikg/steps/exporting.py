"""Layers written to a file, to many files, or to another triple store."""

import io
import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from midikg import progress
from midikg.errors import InputError
from midikg.io.atomic import compressed, discard, discard_partials, partial_path
from midikg.io.workers import Cluster, map_ordered
from midikg.kg.export import checked_base, dataset, rebased, rebased_prefixes
from midikg.kg.layers import BIG_LAYERS, chosen_layers, read_layer
from midikg.kg.syntax import Chunks, stream_rdf, syntax_of, write_rdf
from midikg.ontology.namespaces import BASE, LAYER
from midikg.storage.collection import Collection
from midikg.storage.outputs import check_project_outputs
from midikg.storage.shards import shard_pieces
from midikg.storage.state import State

if TYPE_CHECKING:
    from midikg.kg.publish import Published

# About 150 MB of events before compression.
_PIECES_PER_FILE = 16


def export(
    collection: Collection, path: str | os.PathLike[str], names: Sequence[str], base: str | None
) -> dict[str, int]:
    """Write one file, and return the number of triples of each layer."""
    state, base, counts = collection.state, checked_base(base), dict[str, int]()
    check_project_outputs(collection, [path])
    chunks = {layer: read_layer(state, layer) for layer in chosen_layers(state, names)}
    graphs = dataset(
        chunks, title=state.folder.name, pieces=len(collection.paths), base=base, counts=counts
    )
    discard_partials(path)
    with progress.step("Exporting"):
        write_rdf(path, graphs, rebased_prefixes(base))
    return counts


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
    big = [layer for layer in chosen if layer in BIG_LAYERS]
    small = [layer for layer in chosen if layer not in big]
    check_project_outputs(collection, [folder])
    discard_partials(folder)
    work = partial_path(folder)
    try:
        work.mkdir()
        counts = export(collection, work / f"000000-{name}", small, base) if small else {}
        render = partial(_render, name, checked_base(base))
        with progress.step("Exporting shards") as advance:
            made = map_ordered(render, _portions(state, big) if big else (), cluster)
            for number, (data, sizes) in enumerate(made, 1):
                (work / f"{number:06}-{name}").write_bytes(data)
                counts |= {layer: counts.get(layer, 0) + size for layer, size in sizes.items()}
                advance(1)
        work.rename(folder)
    finally:
        discard(work)
    return counts


def _portions(state: State, big: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the number of pieces for one file, and the material of each layer for them."""
    for shard in state.manifest.shards:
        material = {layer: BIG_LAYERS[layer].material(state, [shard]) for layer in big}
        pieces = shard_pieces(state, shard)
        for start in range(0, len(pieces), _PIECES_PER_FILE):
            some = pieces[start : start + _PIECES_PER_FILE]
            yield (
                len(some),
                {
                    layer: {piece: it[piece] for piece in some}
                    if isinstance(it, dict)
                    else list(islice(it, len(some)))
                    for layer, it in material.items()
                },
            )


def _render(
    name: str, base: str, portion: tuple[int, dict[str, Any]]
) -> tuple[bytes, dict[str, int]]:
    counts, buffer, (pieces, material) = dict[str, int](), io.BytesIO(), portion
    chunks = {layer: BIG_LAYERS[layer].render(it) for layer, it in material.items()}
    graphs = dataset(chunks, title=name, pieces=pieces, base=base, counts=counts)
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
        return rebased(read_layer(state, layer), prefix)

    graphs = {
        (LAYER + layer).replace(BASE, prefix): partial(chunks, layer)
        for layer in chosen_layers(state, names)
    }
    return send(endpoint, graphs, state_dir=state.folder / "cache" / "publish", force=force)
