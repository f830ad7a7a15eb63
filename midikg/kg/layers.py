"""The layers. Small ones are kept as N-Triples sections, and big ones are made when wanted."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from midikg.errors import InputError
from midikg.kg.section_files import read_sections
from midikg.storage.manifest import FileName, Shard
from midikg.storage.state import State

if TYPE_CHECKING:
    from midikg.storage.shards import MidiSource


@dataclass(frozen=True)
class BigLayer:
    """`render` takes the results of the `analyser` by piece, or with none, the pieces' sources.

    A layer that is `lifted` again takes the sources too, but changes with its analyser.
    """

    render: Callable[[Any], Iterator[bytes]]
    analyser: str | None = None
    lifted: bool = False

    def stamp(self, shard: Shard) -> str:
        """Return a name that changes whenever the shard's triples in this layer do."""
        version = shard.analyses[self.analyser].version if self.analyser else ""
        return f"{version}@{shard.sources}"

    def material(self, state: State, shards: Sequence[Shard]) -> Any:
        from midikg.analysis.analysers import ANALYSERS
        from midikg.storage.shards import read_results, read_sources

        if self.analyser is None or self.lifted:
            return (source for shard in shards for source in read_sources(state, shard))
        [analyser] = (it for it in ANALYSERS if it.name == self.analyser)
        found = (pair for shard in shards for pair in read_results(state, shard, analyser).items())
        return dict(sorted(found, key=lambda pair: pair[0]))


def _edge_triples(layer: str, sources: Iterable["MidiSource"]) -> Iterator[bytes]:
    from midikg.mappings.content_triples import layer_triples
    from midikg.storage.analysing import lift_sources

    return layer_triples(lift_sources(sources, motifs=layer == "motifs"), layer)


def _chord_triples(harmonies: Mapping[str, Any]) -> Iterator[bytes]:
    from midikg.mappings.chords import chord_triples

    return chord_triples(harmonies)


def _event_triples(sources: Iterable["MidiSource"]) -> Iterator[bytes]:
    from midikg.mappings.events import event_triples
    from midikg.midi.score import read

    for source in sources:
        yield from event_triples(read(source.data, encoding=source.encoding), header=False)


SMALL_LAYERS = ("core", "stated", "linked", "predicted", "lyrics")
# They are other people's words, so they can be queried, but leave the project only when named.
WITHHELD_LAYERS = ("lyrics",)
BIG_LAYERS = {
    "notes": BigLayer(partial(_edge_triples, "notes"), "edges", lifted=True),
    "motifs": BigLayer(partial(_edge_triples, "motifs"), "edges", lifted=True),
    "chords": BigLayer(_chord_triples, "harmony"),
    "events": BigLayer(_event_triples),
}
# `load` takes this too: it adds Music Ontology and schema.org triples to the small layers.
STANDARD = "standard"
LAYERS = (*SMALL_LAYERS, *BIG_LAYERS)


def layer_named(name: str, among: Iterable[str] = LAYERS) -> str:
    if name.lower() not in among:
        raise InputError(f"{name!r} is not one of the layers {', '.join(among)}")
    return name.lower()


def loaded_layers(state: State) -> list[str]:
    return [name for name in LAYERS if name in SMALL_LAYERS or name in state.manifest.loaded]


def chosen_layers(state: State, names: Sequence[str]) -> list[str]:
    """Return the layers with these names; with none, the loaded ones that are not withheld."""
    if "all" in map(str.lower, names):
        return list(LAYERS)
    usual = [name for name in loaded_layers(state) if name not in WITHHELD_LAYERS]
    return list(dict.fromkeys(map(layer_named, names))) or usual


def read_layer(state: State, layer: str, shards: Sequence[Shard] | None = None) -> Iterator[bytes]:
    """Yield a layer in chunks of whole lines. A big one can be had for some `shards` only."""
    if layer in SMALL_LAYERS:
        yield from read_sections(state, section_files(state, layer))
    elif chosen := state.manifest.shards if shards is None else shards:
        yield from BIG_LAYERS[layer].render(BIG_LAYERS[layer].material(state, chosen))


def own_triples(state: State, layer: str) -> Iterator[bytes]:
    """Yield a layer without the standard triples that may have been loaded into it."""
    stored = state.manifest.index.sections.get(f"{layer}/{STANDARD}")
    if stored is None:
        return read_layer(state, layer)
    return read_sections(state, [it for it in section_files(state, layer) if it != stored.file])


def section_files(state: State, layer: str) -> list[FileName]:
    return [it.file for it in state.manifest.index.sections.values() if it.layer == layer]
