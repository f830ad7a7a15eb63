"""Bringing the triples and the store up to date with the tables, redoing only what changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path

from midikg import progress
from midikg.kg import layers
from midikg.kg.store import Change, open_store, update_store
from midikg.mappings import core, statements
from midikg.mappings.facts import digest
from midikg.mappings.statements import Run
from midikg.ontology.namespaces import LAYER, PIECE
from midikg.steps import shards
from midikg.steps.big_layers import big_layer
from midikg.steps.collection import Edit
from midikg.version import __version__

_FACTS = ("labels", "decisions", "links")
# Removing triples one by one is several times slower than loading them afresh.
_MOST_REMOVALS = 50_000
# The same goes for the big layers, once the removed pieces are this share of those that stay.
_MOST_PRUNED = 0.1


@dataclass(frozen=True)
class _Section:
    """A part of a small layer, which is made again when its `stamp` changes."""

    layer: str
    name: str
    stamp: object
    lines: Callable[[], Iterable[str]]

    @property
    def key(self) -> str:
        return f"triples/{self.layer}/{self.name}"


def _sections(edit: Edit) -> Iterator[_Section]:
    state, runs = edit.state, edit.runs
    made_by = {name: Run(**run) for name, run in state.value("runs", {}).items()}
    every_run = [*runs.values(), *made_by.values()]

    records = lru_cache(maxsize=1)(shards.read_records)

    def piece_lines(shard: Path) -> Iterable[str]:
        return chain.from_iterable(map(core.piece_lines, records(shard)))

    def role_lines(shard: Path) -> Iterable[str]:
        return statements.role_lines(records(shard), edit.stated_roles, made_by["roles"])

    yield _Section("core", "roles", None, core.role_name_lines)
    yield _Section("core", "paths", edit.stamp("paths"), lambda: core.path_lines(edit.paths))
    nodes = _core_nodes(edit)
    yield _Section("core", "nodes", nodes, partial(_node_lines, nodes))
    for shard in state.files("content"):
        yield _Section("core", shard.name, None, partial(_edge_lines, shard))
    for shard in state.files("records"):
        yield _Section("core", shard.name, None, partial(piece_lines, shard))
        yield _Section("predicted", shard.name, edit.stamp("roles"), partial(role_lines, shard))
    yield _Section(
        "stated",
        "facts",
        edit.stamp("labels", "decisions", "roles"),
        lambda: statements.stated_lines(edit.facts, edit.stated_roles),
    )
    yield _Section(
        "linked", "facts", edit.stamp(*_FACTS), lambda: statements.linked_lines(edit.facts)
    )
    yield _Section(
        "predicted",
        "facts",
        (edit.stamp(*_FACTS, "predictions"), [run.term for run in runs.values()]),
        lambda: statements.predicted_lines(edit.facts, edit.predictions, runs),
    )
    if "versions" in made_by:
        yield _Section(
            "predicted",
            "versions",
            (edit.stamp("versions"), made_by["versions"].term),
            lambda: statements.version_lines(edit.versions, made_by["versions"]),
        )
    yield _Section(
        "predicted",
        "runs",
        [run.term for run in every_run],
        lambda: chain.from_iterable(map(statements.run_lines, every_run)),
    )


def _core_nodes(edit: Edit) -> list[int]:
    """Return the nodes that shards share. Each shard is read for them only once."""
    known, found = edit.state.value("core_nodes", {}), {}
    for shard in edit.state.files("content"):
        if shard.name in known:
            found[shard.name] = known[shard.name]
        else:
            from midikg.analysis.content import ContentGraph
            from midikg.mappings.content_triples import distinct_core_nodes

            found[shard.name] = distinct_core_nodes(ContentGraph.load(shard))
    edit.state.put_value("core_nodes", found)
    return sorted(set(chain.from_iterable(found.values())))


def _node_lines(nodes: Sequence[int]) -> Iterator[str]:
    from midikg.mappings.content_triples import describe_core_node
    from midikg.mappings.general_midi import program_lines

    yield from program_lines()
    yield from chain.from_iterable(map(describe_core_node, nodes))


def _edge_lines(shard: Path) -> Iterator[str]:
    from midikg.analysis.content import ContentGraph
    from midikg.mappings.content_triples import layer_triples

    for chunk in layer_triples(ContentGraph.load(shard), "core"):
        yield from (f"{line}\n" for line in chunk.decode().split("\n")[:-1])


def drop_pieces(edit: Edit, pieces: set[str]) -> None:
    """Take pieces out of their shards, in such a way that the store can follow piece by piece."""
    state = edit.state
    before = set(state.file_names("records"))
    shards.drop_pieces(state, pieces)
    now, indexed = set(state.file_names("records")), state.value("indexed")
    if before - now <= set(indexed["shards"]) and len(pieces) <= _MOST_PRUNED * len(edit.paths):
        held = sorted(set(indexed["shards"]) ^ before ^ now)
        state.put_value("indexed", indexed | {"shards": held, "dropped": sorted(pieces)})


def refresh(edit: Edit, *, purge: bool = False) -> None:
    """Write the sections that changed, and give the state a store that agrees with them.

    Oxigraph keeps the text of removed pieces' triples; `purge` rebuilds a store that has any.
    """
    state = edit.state
    indexed = state.value("indexed", {"shards": [], "layers": []})
    held, loaded = state.file_names("records"), state.value("loaded", [])
    dropped = indexed.get("dropped", [])
    residue = bool(dropped or indexed.get("residue"))
    afresh = (
        state.file("store") is None
        or not set(indexed["shards"]) <= set(held)
        or not set(indexed["layers"]) <= set(loaded)
        or (residue and purge)
    )
    with progress.step("Writing triples"):
        added, removed = _write_sections(edit, compare=not afresh)
    afresh = afresh or sum(map(len, removed.values())) > _MOST_REMOVALS
    if afresh:
        changes = {name: Change(layers.read_layer(state, name)) for name in layers.SMALL_LAYERS}
    else:
        changes = {
            name: Change(chain.from_iterable(added[name]), _chunks(removed[name]))
            for name in added | removed
        }
    grown = []
    for name in loaded:
        done = indexed["shards"] if name in indexed["layers"] and not afresh else []
        places = [place for place, shard in enumerate(held) if shard not in done]
        grown += [name] if places else []
        if places or dropped:
            changes[name] = Change(big_layer(state, name, places), (), [PIECE + p for p in dropped])
    pruned = {}
    if changes:
        with progress.step("Indexing triples"):
            pruned = update_store(state, changes, afresh=afresh)
    residue = residue and not afresh
    state.put_value("indexed", {"shards": held, "layers": loaded, "residue": residue})
    state.put_value("triples", _counts(edit, grown, pruned))


def _write_sections(
    edit: Edit, *, compare: bool
) -> tuple[dict[str, list[Iterable[bytes]]], dict[str, set[bytes]]]:
    """Write the sections that changed. With `compare`, return what each layer gains and loses."""
    state, sections = edit.state, list(_sections(edit))
    before, now = state.value("sections", {}), {}
    added: dict[str, list[Iterable[bytes]]] = defaultdict(list)
    removed: dict[str, set[bytes]] = defaultdict(set)
    for key in before.keys() - {section.key for section in sections}:
        # A shard that was rewritten has most of these lines again, under another name.
        removed[key.split("/")[1]] |= layers.lines_in(state.files(key) if compare else ())
        state.put_files(key, [])
    for section in sections:
        stamp = digest(__version__, section.stamp)
        if before.get(section.key, {}).get("stamp") == stamp:
            now[section.key] = before[section.key]
            continue
        lines = dict.fromkeys(map(str.encode, section.lines()))
        old = removed[section.layer]
        old |= layers.lines_in(state.files(section.key) if compare else ())
        layers.write_section(path := state.new_path(".nt.gz"), _chunks(lines))
        state.put_files(section.key, [path])
        now[section.key] = {"stamp": stamp, "triples": len(lines)}
        if old.isdisjoint(lines):
            added[section.layer].append(layers.read_sections([path]))
        else:
            added[section.layer].append(_chunks([line for line in lines if line not in old]))
            old.difference_update(lines)
    state.put_value("sections", now)
    return added, removed


def _counts(edit: Edit, grown: Sequence[str], pruned: Mapping[str, int]) -> dict[str, int]:
    state, counts = edit.state, dict.fromkeys(layers.SMALL_LAYERS, 0)
    for key, section in state.value("sections").items():
        counts[key.split("/")[1]] += section["triples"]
    for name in state.value("loaded", []):
        if name in grown:
            # Shards share nodes, so only the store knows how many triples are distinct.
            query = f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{LAYER}{name}> {{ ?s ?p ?o }} }}"
            [[count]] = open_store(state).query(query)  # type: ignore[misc]
            counts[name] = int(count.value)
        else:
            counts[name] = state.value("triples")[name] - pruned.get(name, 0) if edit.paths else 0
    return counts


def _chunks(lines: Iterable[bytes]) -> Iterator[bytes]:
    remaining = iter(lines)
    while chunk := b"".join(islice(remaining, 5000)):
        yield chunk
