"""Layers written to a file, to many files, or to another triple store."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from midikg import progress
from midikg.analysis.analysers import LYRICS
from midikg.errors import InputError
from midikg.io.atomic import compressed, discard, discard_partials, partial_path
from midikg.io.workers import Cluster, map_ordered
from midikg.kg.dataset import (
    DATASET,
    STANDARD_VOCABULARIES,
    base_of,
    dataset_lines,
    titled,
)
from midikg.kg.export import counted, graph_name, in_chunks, rebased, rebased_prefixes
from midikg.kg.layers import BIG_LAYERS, SMALL_LAYERS, chosen_layers, own_triples
from midikg.kg.syntax import Chunks, stream_rdf, syntax_of, write_rdf
from midikg.mappings.standard import Standard
from midikg.mappings.works import RANKED_LAYERS
from midikg.ontology.namespaces import BASE
from midikg.storage.collection import Collection
from midikg.storage.outputs import check_project_outputs
from midikg.storage.shards import shard_pieces
from midikg.storage.state import State

if TYPE_CHECKING:
    from midikg.kg.publish import Published

# About 150 MB of events before compression.
_PIECES_PER_FILE = 16


@dataclass(frozen=True)
class ExportChoice:
    """What goes out: which layers, under which base, and whether with DOREMUS's model."""

    layers: Sequence[str] = ()
    base: str | None = None
    doremus: bool = False


class _Outgoing:
    """The chosen layers with their standard triples. `counts` fills as they stream."""

    def __init__(self, collection: Collection, selection: ExportChoice) -> None:
        self._collection, self._doremus = collection, selection.doremus
        self.layers = chosen_layers(collection.state, selection.layers)
        self.base, self.dataset = (
            base_of(collection.state, selection.base),
            titled(collection.state),
        )
        self.counts: dict[str, int] = {}

    @cached_property
    def _standard(self) -> Standard:
        return Standard(self._collection, self.layers, doremus=self._doremus)

    def layer(self, name: str) -> Iterator[bytes]:
        chunks = chain(own_triples(self._collection.state, name), in_chunks(self._more(name)))
        yield from rebased(counted(chunks, name, self.counts), self.base)

    def _more(self, layer: str) -> Iterable[str]:
        # A project that an earlier release made may have no lyrics yet.
        if layer == "lyrics" and self._collection.manifest.index.triples.get(layer):
            return self._standard.lyrics_lines(self._collection.analysis(LYRICS))
        return self._standard.lines(layer) if layer in RANKED_LAYERS else ()

    def description(self) -> Iterator[bytes]:
        """Describe the layers, once they have been read."""
        used = [*(STANDARD_VOCABULARIES if set(self.layers) & set(SMALL_LAYERS) else ())]
        used += ["mus", "efrbroo", "ecrm"] if self._doremus else []
        lines = dataset_lines(self.dataset, len(self._collection.paths), self.counts, used)
        yield from rebased(in_chunks(lines), self.base)


def export(
    collection: Collection, path: str | os.PathLike[str], selection: ExportChoice
) -> dict[str, int]:
    """Write one file, and return the number of triples of each layer."""
    check_project_outputs(collection, [path])
    out = _Outgoing(collection, selection)
    graphs: dict[str | None, Chunks] = {
        graph_name(it, out.base): out.layer(it) for it in out.layers
    }
    discard_partials(path)
    with progress.step("Exporting"):
        write_rdf(path, graphs | {None: out.description()}, rebased_prefixes(out.base))
    return out.counts


def shard_folder(path: str | os.PathLike[str]) -> Path:
    return Path(path).with_name(Path(path).name + "-shards")


def export_shards(
    collection: Collection,
    path: str | os.PathLike[str],
    selection: ExportChoice,
    cluster: Cluster,
) -> dict[str, int]:
    """Write the big layers as many files, made in parallel, and the small layers as one more."""
    state, folder, name = collection.state, shard_folder(path), Path(path).name
    syntax_of(path)
    if folder.exists():
        raise InputError(f"{folder} exists; remove it, or export under another name")
    chosen = chosen_layers(state, selection.layers)
    big = [layer for layer in chosen if layer in BIG_LAYERS]
    small = [layer for layer in chosen if layer not in big]
    check_project_outputs(collection, [folder])
    discard_partials(folder)
    work = partial_path(folder)
    try:
        work.mkdir()
        first = work / f"000000-{name}"
        counts = export(collection, first, replace(selection, layers=small)) if small else {}
        render = partial(_render, name, base_of(state, selection.base))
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


def _portions(state: State, big: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the material of each layer for the pieces of one file."""
    for shard in state.manifest.shards:
        material = {layer: BIG_LAYERS[layer].material(state, [shard]) for layer in big}
        pieces = shard_pieces(state, shard)
        for start in range(0, len(pieces), _PIECES_PER_FILE):
            some = pieces[start : start + _PIECES_PER_FILE]
            yield (
                {
                    layer: {piece: it[piece] for piece in some}
                    if isinstance(it, dict)
                    else list(islice(it, len(some)))
                    for layer, it in material.items()
                }
            )


def _render(name: str, base: str, material: dict[str, Any]) -> tuple[bytes, dict[str, int]]:
    counts, buffer = dict[str, int](), io.BytesIO()
    graphs: dict[str | None, Chunks] = {
        graph_name(layer, base): rebased(counted(BIG_LAYERS[layer].render(it), layer, counts), base)
        for layer, it in material.items()
    }
    with compressed(buffer, name) as stream:
        stream_rdf(stream, syntax_of(name), graphs, rebased_prefixes(base))
    return buffer.getvalue(), counts


def publish(
    collection: Collection, endpoint: str, selection: ExportChoice, *, force: bool
) -> list["Published"]:
    """Send each layer as a named graph, and then the dataset's description, if it has one."""
    from midikg.kg.publish import publish as send

    out = _Outgoing(collection, selection)
    graphs: dict[str, Callable[[], Chunks]] = {
        graph_name(layer, out.base): partial(out.layer, layer) for layer in out.layers
    }
    if collection.manifest.dataset.is_described:
        graphs[DATASET.replace(BASE, out.base)] = out.description
    progress_folder = collection.state.folder / "cache" / "publish"
    return send(endpoint, graphs, state_dir=progress_folder, force=force)
