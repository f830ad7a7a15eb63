"""Running the analysers: on new files, and on stored ones when an analyser has changed."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from midikg import progress
from midikg.analysis.analysers import ANALYSERS, ROLES, Analyser, Result
from midikg.errors import InputError, MidikgError
from midikg.io.sources import Skipped, SourceFile, find_files
from midikg.io.workers import Cluster, map_ordered
from midikg.midi.notation import MUSIC_FILES, is_notation, notation_to_midi
from midikg.model.claims import PieceId
from midikg.model.options import ReadingOptions
from midikg.storage import shards
from midikg.storage.collection import Collection
from midikg.storage.edit import Edit
from midikg.storage.places import piece_on_disk
from midikg.storage.shards import Batch, MidiSource

if TYPE_CHECKING:
    from midikg.analysis.content import ContentGraph
    from midikg.midi.score import Score

# Starting worker processes pays only beyond the first batch, so that one is larger.
_FIRST_BATCH, _BATCH = 128, 32
_BYTES_PER_UNIT, _NOTATION_UNITS = 1 << 17, 16
_LIFTED_AT_ONCE = 256
log = logging.getLogger("midikg")


@dataclass
class Analysed(Batch):
    """`names` pairs a file's place among those given with a path and a piece."""

    names: list[tuple[int, str, PieceId]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def batches(files: Iterable[SourceFile]) -> Iterator[list[SourceFile]]:
    batch, room = [], _FIRST_BATCH
    for file in files:
        batch.append(file)
        room -= _NOTATION_UNITS if is_notation(file.path) else 1 + len(file.data) // _BYTES_PER_UNIT
        if room <= 0:
            yield batch
            batch, room = [], _BATCH
    if batch:
        yield batch


def analyse_files(options: ReadingOptions, files: Sequence[SourceFile]) -> Analysed:
    """Read files and run every analyser. One that fails is skipped, and stops no other."""
    from midikg.midi.score import read

    done, met = Analysed(results={it.name: {} for it in ANALYSERS}), set()
    for place, file in enumerate(files):
        try:
            whole = [(file.path, file.data)]
            found = notation_to_midi(file.path, file.data) if is_notation(file.path) else whole
            for path, data in found:
                score = read(data, strict=options.strict, encoding=options.encoding)
                if score.md5 not in met:
                    for name, result in _analyse(score, done.results.keys()).items():
                        done.results[name][score.md5] = result
                    done.sources.append(MidiSource(score.md5, score.data, options.encoding))
                    met.add(score.md5)
                done.names.append((place, path, score.md5))
        except MidikgError as error:
            done.skipped.append(Skipped(file.path, str(error)))
        except Exception as error:
            done.skipped.append(Skipped(file.path, f"midikg failed on it ({error!r})"))
    return done


def _analyse(score: Any, names: Iterable[str]) -> dict[str, Any]:
    wanted, results = set(names), dict[str, Any]()
    for analyser in reversed(ANALYSERS):
        wanted |= {need.name for need in analyser.needs if analyser.name in wanted}
    for analyser in ANALYSERS:
        if analyser.name in wanted:
            needed = (results[need.name] for need in analyser.needs)
            results[analyser.name] = analyser(score, *needed)
    return results


def _analyse_again(task: tuple[list[str], list[MidiSource]]) -> list[dict[str, Any]]:
    from midikg.midi.score import read

    names, sources = task
    found = (_analyse(read(it.data, encoding=it.encoding), names) for it in sources)
    return [{name: results[name] for name in names} for results in found]


def outdated_analyses(shard: shards.Shard) -> list[str]:
    return [it.name for it in ANALYSERS if not shards.is_current(shard, it)]


def renew_analyses(edit: Edit, cluster: Cluster) -> None:
    """Run the analysers that have no current results, and only those."""
    state, held = edit.state, edit.manifest.shards
    work = [(at, names) for at, shard in enumerate(held) if (names := outdated_analyses(shard))]
    if not work:
        return
    sources = [(names, held[at]) for at, names in work]
    tasks = (
        (names, batch)
        for names, shard in sources
        for batch in iter(partial(_take, shards.read_sources(state, shard)), [])
    )
    with progress.step("Analysing again", len(work)) as advance:
        done = (one for batch in map_ordered(_analyse_again, tasks, cluster) for one in batch)
        for at, names in work:
            found = dict(zip(shards.shard_pieces(state, held[at]), done, strict=False))
            results = {name: {piece: it[name] for piece, it in found.items()} for name in names}
            held[at] = shards.with_results(state, held[at], results)
            advance(1)
        done.close()


def _take(sources: Iterator[MidiSource]) -> list[MidiSource]:
    return list(islice(sources, _BATCH))


def keep_analysers_claims(edit: Edit) -> None:
    """Store the provenance of each analyser, and the claims of those that make any."""
    manifest = edit.manifest
    for analyser in ANALYSERS:
        origin, inputs = f"analysis/{analyser.name}", edit.analysis_stamp(analyser)
        run = manifest.runs.get(analyser.name)
        if analyser.provenance and (not run or run.parameters.get("analyser") != analyser.stamp):
            manifest.runs[analyser.name] = analyser.run()
        inputs, made = f"{inputs} {manifest.precision}", manifest.claims.get(origin)
        if analyser.claims and (not made or made.inputs != inputs):
            results = edit.analysis(analyser).items()
            claims = (c for piece, it in results for c in it.claims(piece, manifest.precision))
            edit.set_claims(origin, claims, analyser.run(), inputs)


def lift_sources(sources: Iterable[MidiSource], *, motifs: bool) -> Iterator["ContentGraph"]:
    """Yield the graphs of some pieces at a time, with their motifs or else their note groups."""
    from midikg.analysis.content import ContentGraph
    from midikg.midi.score import read

    def lift(source: MidiSource) -> ContentGraph:
        score = read(source.data, encoding=source.encoding)
        roles = [ROLES(score).parts] if motifs else None
        return ContentGraph.lift([score], roles, motifs=motifs, note_groups=not motifs)

    graphs = map(lift, sources)
    while graph := ContentGraph.concat(islice(graphs, _LIFTED_AT_ONCE)):
        yield graph


def analysis_of(
    collection: Collection, file: str | os.PathLike[str], analyser: Analyser[Result]
) -> tuple[PieceId, Result]:
    """Return a piece and its result, given any of its names or a file outside the project."""
    if piece := _own_piece(collection, file):
        return piece, collection.analysis(analyser)[piece]
    done = _analyse_outsider(file)
    return (piece := done.sources[0].piece), done.results[analyser.name][piece]


def score_of(collection: Collection, file: str | os.PathLike[str]) -> "Score":
    """Read a piece, given any of its names or a file outside the project."""
    from midikg.midi.score import read

    piece = _own_piece(collection, file)
    return read(collection.source(piece) if piece else _analyse_outsider(file).sources[0].data)


def _own_piece(collection: Collection, file: str | os.PathLike[str]) -> PieceId | None:
    if known := piece_on_disk(Path(file), collection.index):
        return known.pop()
    return None if Path(file).is_file() else collection.piece_named(os.fspath(file))


def _analyse_outsider(file: str | os.PathLike[str]) -> Analysed:
    files = [found for found in find_files([file], MUSIC_FILES) if isinstance(found, SourceFile)]
    done = analyse_files(ReadingOptions(), files[:1])
    if not done.names:
        cause = done.skipped[0].cause if done.skipped else "it is not one MIDI file"
        raise InputError(f"cannot read {file}: {cause}")
    if len(files) > 1 or len(done.names) > 1:
        log.warning("%s holds several pieces; only %s is used", file, done.names[0][1])
    return done
