"""Bringing the triples and the store up to date with the tables, redoing only what changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from midikg import progress
from midikg.kg import layers
from midikg.kg.store import Change, open_store, update_store
from midikg.mappings import core, statements
from midikg.mappings.facts import digest
from midikg.mappings.statements import Run
from midikg.ontology.namespaces import LAYER
from midikg.steps.big_layers import big_layer
from midikg.steps.collection import Edit
from midikg.steps.shards import read_records
from midikg.version import __version__

_FACTS = ("labels", "decisions", "links")
# Removing triples one by one is several times slower than loading them afresh.
_MOST_REMOVALS = 50_000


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

    def edge_lines() -> Iterator[str]:
        from midikg.mappings.content import ContentGraph
        from midikg.mappings.general_midi import program_lines

        yield from program_lines()
        for path in state.files("content"):
            for chunk in ContentGraph.load(path).triples("core"):
                yield from (f"{line}\n" for line in chunk.decode().split("\n")[:-1])

    def piece_lines(shard: Path) -> Iterable[str]:
        return chain.from_iterable(map(core.piece_lines, read_records(shard)))

    def role_lines(shard: Path) -> Iterable[str]:
        return statements.role_lines(read_records(shard), edit.stated_roles, made_by["roles"])

    yield _Section("core", "roles", None, core.role_name_lines)
    yield _Section("core", "paths", edit.stamp("paths"), lambda: core.path_lines(edit.paths))
    yield _Section("core", "edges", edit.stamp("content"), edge_lines)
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


def refresh(edit: Edit) -> None:
    """Write the sections that changed, and give the state a store that agrees with them."""
    state = edit.state
    before, now = state.value("sections", {}), {}
    indexed = state.value("indexed", {"shards": [], "layers": []})
    shards, loaded = state.file_names("records"), state.value("loaded", [])
    afresh = (
        state.file("store") is None
        or not set(indexed["shards"]) <= set(shards)
        or not set(indexed["layers"]) <= set(loaded)
    )
    added: dict[str, list[Iterable[bytes]]] = defaultdict(list)
    removed: dict[str, list[bytes]] = defaultdict(list)
    with progress.step("Writing triples"):
        for section in _sections(edit):
            stamp = digest(__version__, section.stamp)
            if before.get(section.key, {}).get("stamp") == stamp:
                now[section.key] = before[section.key]
                continue
            lines = dict.fromkeys(line.encode() for line in section.lines())
            earlier, path = state.files(section.key), state.new_path(".nt.gz")
            layers.write_section(path, _chunks(lines))
            state.put_files(section.key, [path])
            now[section.key] = {"stamp": stamp, "triples": len(lines)}
            if earlier and not afresh:
                old = layers.lines_in(earlier)
                added[section.layer].append(_chunks([x for x in lines if x not in old]))
                removed[section.layer] += old - lines.keys()
            else:
                added[section.layer].append(layers.read_sections([path]))
        for key in before.keys() - now.keys():
            removed[key.split("/")[1]] += () if afresh else layers.lines_in(state.files(key))
            state.put_files(key, [])
    afresh = afresh or sum(map(len, removed.values())) > _MOST_REMOVALS
    if afresh:
        changes = {name: Change(layers.read_layer(state, name)) for name in layers.SMALL_LAYERS}
    else:
        changes = {
            name: Change(chain.from_iterable(added[name]), _chunks(removed[name]))
            for name in added | removed
        }
    for name in loaded:
        done = indexed["shards"] if name in indexed["layers"] and not afresh else []
        if places := [place for place, shard in enumerate(shards) if shard not in done]:
            changes[name] = Change(big_layer(state, name, places))
    if changes:
        with progress.step("Indexing triples"):
            update_store(state, changes, afresh=afresh)
    state.put_value("sections", now)
    state.put_value("indexed", {"shards": shards, "layers": loaded})
    state.put_value("triples", _counts(edit, changes))


def _counts(edit: Edit, changed: Iterable[str]) -> dict[str, int]:
    state, counts = edit.state, dict.fromkeys(layers.SMALL_LAYERS, 0)
    for key, section in state.value("sections").items():
        counts[key.split("/")[1]] += section["triples"]
    for name in state.value("loaded", []):
        if name in changed:
            # Shards share nodes, so only the store knows how many triples are distinct.
            query = f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{LAYER}{name}> {{ ?s ?p ?o }} }}"
            [[count]] = open_store(state).query(query)  # type: ignore[misc]
            counts[name] = int(count.value)
        else:
            counts[name] = state.value("triples", {}).get(name, 0) if edit.paths else 0
    return counts


def _chunks(lines: Iterable[bytes]) -> Iterator[bytes]:
    remaining = iter(lines)
    while chunk := b"".join(islice(remaining, 5000)):
        yield chunk
