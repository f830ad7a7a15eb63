"""The layers, and the N-Triples sections that the small ones are kept in."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from midikg.errors import InputError
from midikg.storage.workspace import State

SMALL_LAYERS = ("core", "stated", "linked", "predicted")
BIG_LAYERS = ("notes", "motifs", "events")
LAYERS = SMALL_LAYERS + BIG_LAYERS


def layer_named(name: str, among: tuple[str, ...] = LAYERS) -> str:
    if name.lower() not in among:
        raise InputError(f"{name!r} is not one of the layers {', '.join(among)}")
    return name.lower()


def loaded_layers(state: State) -> list[str]:
    return [name for name in LAYERS if name in SMALL_LAYERS or name in state.value("loaded", [])]


def read_layer(state: State, layer: str) -> Iterator[bytes]:
    """Yield a small layer in chunks of whole lines."""
    prefix = f"triples/{layer}/"
    return read_sections(path for name in state.keys(prefix) for path in state.files(prefix + name))


def write_section(path: Path, chunks: Iterable[bytes]) -> None:
    with gzip.open(path, "wb", compresslevel=1) as stream:
        stream.writelines(chunks)


def read_sections(paths: Iterable[Path]) -> Iterator[bytes]:
    """Yield chunks of whole lines."""
    for path in paths:
        with gzip.open(path, "rb") as stream:
            while chunk := stream.read(1 << 20):
                yield chunk + stream.readline()


def lines_in(paths: Iterable[Path]) -> set[bytes]:
    return {line for chunk in read_sections(paths) for line in chunk.splitlines(True)}
