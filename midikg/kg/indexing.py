"""Bringing the triples and the store up to date with the tables, redoing only what changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from midikg import progress
from midikg.kg import layers
from midikg.kg.layers import BIG_LAYERS, SMALL_LAYERS
from midikg.kg.sections import recipes
from midikg.kg.store import Change, open_store, update_store
from midikg.model.claims import PieceId
from midikg.model.digests import digest
from midikg.ontology.namespaces import LAYER, PIECE
from midikg.storage import shards
from midikg.storage.collection import Edit
from midikg.storage.manifest import FORMAT, Section
from midikg.version import __version__

# Removing triples one by one is several times slower than loading them afresh.
_MOST_REMOVALS = 50_000
# The same goes for the big layers, once the removed pieces are this share of those that stay.
_MOST_PRUNED = 0.1


def _stamps(edit: Edit, layer: str) -> list[str]:
    return [BIG_LAYERS[layer].stamp(shard) for shard in edit.manifest.shards]


def drop_pieces(edit: Edit, pieces: set[PieceId]) -> None:
    """Take pieces out of their shards, in such a way that the store can follow piece by piece."""
    index = edit.manifest.index
    before = {layer: set(_stamps(edit, layer)) for layer in index.shards}
    shards.drop_pieces(edit.state, pieces)
    index.residue = True
    if len(pieces) <= _MOST_PRUNED * len(edit.paths):
        index.dropped = sorted(pieces)
        for layer, held in index.shards.items():
            now = set(_stamps(edit, layer))
            if before[layer] - now <= set(held):
                index.shards[layer] = sorted(set(held) ^ before[layer] ^ now)


def refresh(edit: Edit, *, purge: bool = False) -> None:
    """Write the sections that changed, and give the state a store that agrees with them.

    With `purge`, a store whose files hold withdrawn text is built afresh.
    """
    state, index, loaded = edit.state, edit.manifest.index, edit.manifest.loaded
    wanted = {layer: _stamps(edit, layer) for layer in loaded}
    afresh = (
        index.store is None
        or state.format < FORMAT
        or any(k not in wanted or not set(v) <= set(wanted[k]) for k, v in index.shards.items())
        or (index.residue and purge)
    )
    with progress.step("Writing triples"):
        added, removed = _write_sections(edit, compare=not afresh)
    afresh = afresh or sum(map(len, removed.values())) > _MOST_REMOVALS
    if afresh:
        changes = {name: Change(layers.read_layer(state, name)) for name in SMALL_LAYERS}
    else:
        changes = {
            name: Change(chain.from_iterable(added[name]), _chunks(removed[name]))
            for name in added | removed
        }
    grown, dropped = [], [PIECE + piece for piece in index.dropped]
    for name in loaded:
        done = set(() if afresh else index.shards.get(name, ()))
        new = [it for it in edit.manifest.shards if BIG_LAYERS[name].stamp(it) not in done]
        grown += [name] if new else []
        if new or dropped:
            changes[name] = Change(layers.read_layer(state, name, new), (), dropped)
    pruned = {}
    if changes:
        with progress.step("Indexing triples"):
            pruned = update_store(state, changes, afresh=afresh)
    index.shards, index.dropped, index.triples = wanted, [], _counts(edit, grown, pruned)
    index.behind = False
    if purge and index.residue:
        refresh(edit, purge=True)


def _write_sections(
    edit: Edit, *, compare: bool
) -> tuple[dict[str, list[Iterable[bytes]]], dict[str, set[bytes]]]:
    """Write the sections that changed. With `compare`, return what each layer gains and loses."""
    state, index = edit.state, edit.manifest.index
    wanted = {f"{recipe.layer}/{recipe.name}": recipe for recipe in recipes(edit)}
    stamps = {key: digest(__version__, recipe.stamp) for key, recipe in wanted.items()}
    added: dict[str, list[Iterable[bytes]]] = defaultdict(list)
    removed: dict[str, set[bytes]] = defaultdict(set)
    for key, section in index.sections.items():
        # A shard that was rewritten has most of these lines again, under another name.
        if compare and section.stamp != stamps.get(key):
            removed[section.layer] |= layers.lines_in(state, [section.file])

    before, index.sections = index.sections, {}
    for key, recipe in wanted.items():
        if key in before and before[key].stamp == stamps[key]:
            index.sections[key] = before[key]
            continue
        lines, old = dict.fromkeys(map(str.encode, recipe.lines())), removed[recipe.layer]
        layers.write_section(path := state.new_path(".nt.gz"), _chunks(lines))
        index.sections[key] = Section(recipe.layer, path.name, stamps[key], len(lines))
        if old.isdisjoint(lines):
            added[recipe.layer].append(layers.read_sections(state, [path.name]))
        else:
            added[recipe.layer].append(_chunks([line for line in lines if line not in old]))
            old.difference_update(lines)
    return added, removed


def _counts(edit: Edit, grown: Sequence[str], pruned: Mapping[str, int]) -> dict[str, int]:
    index, counts = edit.manifest.index, dict.fromkeys(SMALL_LAYERS, 0)
    for section in index.sections.values():
        counts[section.layer] += section.triples
    for name in edit.manifest.loaded:
        if name in grown:
            # Shards share nodes, so only the store knows how many triples are distinct.
            query = f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{LAYER}{name}> {{ ?s ?p ?o }} }}"
            [[count]] = open_store(edit.state).query(query)  # type: ignore[misc]
            counts[name] = int(count.value)
        else:
            counts[name] = index.triples[name] - pruned.get(name, 0) if edit.paths else 0
    return counts


def _chunks(lines: Iterable[bytes]) -> Iterator[bytes]:
    remaining = iter(lines)
    while chunk := b"".join(islice(remaining, 5000)):
        yield chunk
