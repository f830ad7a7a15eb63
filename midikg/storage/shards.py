"""Pieces on disk: shards of source bytes, and what each analyser made of them."""

import zipfile
from collections.abc import Collection as Members
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from midikg.analysis.analysers import ANALYSERS, SUMMARY, Analyser, Result
from midikg.model.claims import PieceId
from midikg.storage.manifest import Analysis, Shard
from midikg.storage.state import State

_PIECES_PER_SHARD = 1000
_KIND = "analysis"


class MidiSource(NamedTuple):
    """A file's bytes, and the encoding of its text if the user named one."""

    piece: PieceId
    data: bytes
    encoding: str | None


@dataclass
class Batch:
    """Some pieces, and their `results` by analyser."""

    sources: list[MidiSource] = field(default_factory=list)
    results: dict[str, dict[PieceId, Any]] = field(default_factory=dict)


def is_current(shard: Shard, analyser: Analyser[Any]) -> bool:
    held = shard.analyses.get(analyser.name)
    return held is not None and held.version == analyser.stamp


def shard_pieces(state: State, shard: Shard) -> list[PieceId]:
    with state.reading(shard.sources) as path, zipfile.ZipFile(path) as archive:
        return [name.removesuffix(".mid") for name in archive.namelist()]


def read_sources(
    state: State, shard: Shard, only: Members[PieceId] | None = None
) -> Iterator[MidiSource]:
    encodings = state.read(shard.encodings, dict[str, str]) if shard.encodings else {}
    with state.reading(shard.sources) as path, zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            piece = name.removesuffix(".mid")
            if only is None or piece in only:
                yield MidiSource(piece, archive.read(name), encodings.get(piece))


def read_results(state: State, shard: Shard, analyser: Analyser[Result]) -> dict[PieceId, Result]:
    """Return one analyser's results. Arrays are views of the mapped file."""
    name, kind = shard.analyses[analyser.name].file, analyser.result_type
    if not analyser.makes_arrays:
        return state.read(name, dict[str, kind])  # type: ignore[valid-type]
    from midikg.io.arrays import load_arrays

    facts, arrays = load_arrays(state.path(name), _KIND)
    bounds = arrays.pop("offsets").tolist()
    return {
        piece: kind(*(a[first:stop] for a, first, stop in zip(arrays.values(), *ends, strict=True)))
        for piece, *ends in zip(facts["pieces"], bounds[:-1], bounds[1:], strict=True)
    }


def write_results(
    state: State, analyser: Analyser[Any], results: Mapping[PieceId, Any]
) -> Analysis:
    if not analyser.makes_arrays:
        return Analysis(state.write(results), analyser.stamp)
    import numpy as np

    from midikg.io.arrays import save_arrays

    names, columns = analyser.result_type._fields, list(zip(*results.values(), strict=True))
    arrays = dict(zip(names, map(np.concatenate, columns), strict=True))
    sizes = [[0] * len(names), *([len(array) for array in result] for result in results.values())]
    path = state.new_path(".arrays")
    save_arrays(path, _KIND, {"pieces": list(results)}, arrays | {"offsets": np.cumsum(sizes, 0)})
    return Analysis(path.name, analyser.stamp)


class ShardWriter:
    """Appends pieces to a state, holding at most one shard in memory."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._start()

    def _start(self) -> None:
        self._archive, self._encodings = self._state.new_path(".zip"), dict[PieceId, str]()
        self._results: dict[str, dict[PieceId, Any]] = {it.name: {} for it in ANALYSERS}

    def add(self, batch: Batch) -> None:
        """Keep the pieces of `batch.sources`; its results may hold more."""
        if not batch.sources:
            return
        with zipfile.ZipFile(self._archive, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for piece, data, encoding in batch.sources:
                archive.writestr(f"{piece}.mid", data)
                self._encodings |= {piece: encoding} if encoding else {}
                for name, results in self._results.items():
                    results[piece] = batch.results[name][piece]
        if len(self._results[SUMMARY.name]) >= _PIECES_PER_SHARD:
            self.finish()

    def finish(self) -> None:
        state, summaries = self._state, self._results[SUMMARY.name].values()
        if not summaries:
            return
        analyses = {it.name: write_results(state, it, self._results[it.name]) for it in ANALYSERS}
        encodings = state.write(self._encodings) if self._encodings else None
        totals = sum(s.note_count for s in summaries), sum(s.duration_s for s in summaries)
        state.manifest.shards.append(Shard(self._archive.name, encodings, analyses, *totals))
        self._start()


def drop_pieces(state: State, pieces: Members[PieceId], among: list[Shard] | None = None) -> None:
    """Rewrite the shards that hold these pieces, or those of them that are `among` these."""
    writer = ShardWriter(state)
    for shard in list(state.manifest.shards if among is None else among):
        held = shard_pieces(state, shard)
        if len(kept := set(held).difference(pieces)) < len(held):
            state.manifest.shards.remove(shard)
            results = {it.name: read_results(state, shard, it) for it in ANALYSERS}
            writer.add(Batch(list(read_sources(state, shard, kept)), results))
    writer.finish()


def with_results(state: State, shard: Shard, results: Mapping[str, Mapping[PieceId, Any]]) -> Shard:
    """Return the shard with these results in place of its own, and none of a retired analyser."""
    analyses = {
        it.name: write_results(state, it, results[it.name])
        if it.name in results
        else shard.analyses[it.name]
        for it in ANALYSERS
    }
    return replace(shard, analyses=analyses)
