"""The sections of the small layers: which mapping makes each, and from what."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any

from midikg.analysis.analysers import ANALYSERS, LYRICS, ROLES, SUMMARY, TEXT, TIMING, Analyser
from midikg.kg.layers import SMALL_LAYERS, STANDARD
from midikg.mappings import core, people, statements
from midikg.mappings.standard import standard_of, standard_stamp
from midikg.mappings.timing import timing_lines, timing_node_lines, timing_nodes
from midikg.mappings.versions import version_lines
from midikg.model.digests import digest
from midikg.storage.edit import Edit
from midikg.storage.manifest import Shard
from midikg.storage.shards import read_results
from midikg.version import __version__


@dataclass(frozen=True)
class Recipe:
    """A section of a `layer`, whose `lines` are made again when its `stamp` changes."""

    layer: str
    name: str
    stamp: object
    lines: Callable[[], Iterable[str]]

    @cached_property
    def mark(self) -> str:
        return digest(__version__, self.stamp)


def recipes(edit: Edit) -> Iterator[Recipe]:
    manifest = edit.manifest
    yield Recipe("core", "roles", None, core.role_name_lines)
    yield Recipe("core", "paths", manifest.files, lambda: core.path_lines(edit.paths))
    nodes = _core_nodes(edit)
    yield Recipe("core", "nodes", nodes, partial(_node_lines, nodes))
    roles = digest(
        [(it.piece, it.part) for it in edit.facts.roles], sorted(edit.facts.rejected_roles)
    )
    for shard in manifest.shards:
        for it in ANALYSERS:
            name, stamp = f"{it.name}@{shard.sources}", shard.analyses[it.name].version
            if it is ROLES:
                yield Recipe("predicted", name, (stamp, roles), partial(_role_lines, edit, shard))
            elif it is LYRICS:
                yield Recipe("lyrics", name, stamp, partial(_lyrics_lines, edit, shard))
            elif not it.makes_arrays and it is not TEXT:
                yield Recipe("core", name, stamp, partial(_fact_lines, edit, shard, it))

    # An inferred name can make another ambiguous, and so change how a known value is spelled.
    links = [entry.links for entry in manifest.catalogues.values()]
    known = (
        manifest.labels,
        manifest.decisions,
        links,
        manifest.passed_links,
        edit.facts.known_spellings,
    )
    yield Recipe("stated", "facts", known, lambda: statements.stated_lines(edit.facts))
    yield Recipe("linked", "facts", known, lambda: statements.linked_lines(edit.facts))
    yield Recipe("stated", "spellings", known, lambda: people.other_spelling_lines(edit.facts))
    for layer in people.FACT_LAYERS:
        yield Recipe(layer, "people", edit.facts_stamp, partial(_people_lines, edit, layer))
    for layer in SMALL_LAYERS if manifest.standard else ():
        yield Recipe(layer, STANDARD, standard_stamp(edit), partial(_standard_lines, edit, layer))
    runs = {origin: made.run for origin, made in manifest.claims.items()}
    stamp_of_facts = edit.facts_stamp, list(map(statements.run_term, runs.values()))
    yield Recipe(
        "predicted", "facts", stamp_of_facts, lambda: statements.predicted_lines(edit.facts, runs)
    )
    every_run = [*runs.values(), *manifest.runs.values()]
    if made := manifest.versions:
        every_run.append(run := made.run)
        stamp_of_pairs = made.file, statements.run_term(run)
        yield Recipe(
            "predicted", "versions", stamp_of_pairs, lambda: version_lines(edit.versions, run)
        )
    yield Recipe(
        "predicted",
        "runs",
        list(map(statements.run_term, every_run)),
        lambda: chain.from_iterable(map(statements.run_lines, every_run)),
    )


def _fact_lines(edit: Edit, shard: Shard, analyser: Analyser[Any]) -> Iterator[str]:
    for piece, result in read_results(edit.state, shard, analyser).items():
        yield from core.piece_lines(piece, result) if analyser is SUMMARY else ()
        yield from timing_lines(piece, result) if analyser is TIMING else ()
        yield from core.fact_lines(piece, result)


def _standard_lines(edit: Edit, layer: str) -> Iterator[str]:
    return standard_of(edit).lines(layer)


def _people_lines(edit: Edit, layer: str) -> Iterator[str]:
    return people.same_as_lines(people.people_of(edit), layer)


def _lyrics_lines(edit: Edit, shard: Shard) -> Iterator[str]:
    return core.lyrics_lines(read_results(edit.state, shard, LYRICS))


def _role_lines(edit: Edit, shard: Shard) -> Iterator[str]:
    roles = read_results(edit.state, shard, ROLES)
    return statements.role_lines(roles, edit.facts, edit.manifest.runs[ROLES.name])


def _core_nodes(edit: Edit) -> list[str]:
    """Return the nodes that shards share. Each shard is read for them only once."""
    index, found = edit.manifest.index, {}
    for shard in edit.manifest.shards:
        file = shard.analyses[TIMING.name].file
        if file in index.core_nodes:
            found[file] = index.core_nodes[file]
        else:
            timings = read_results(edit.state, shard, TIMING).values()
            found[file] = sorted(set(chain.from_iterable(map(timing_nodes, timings))))
    index.core_nodes = found
    return sorted(set(chain.from_iterable(found.values())))


def _node_lines(nodes: Sequence[str]) -> Iterator[str]:
    from midikg.mappings.general_midi import program_lines

    yield from program_lines()
    yield from chain.from_iterable(map(timing_node_lines, nodes))
