"""Bringing the triples and the store up to date with the tables, redoing only what changed."""

from collections.abc import Iterator, Mapping, Sequence

from midikg import progress
from midikg.kg import layers
from midikg.kg.layers import BIG_LAYERS, SMALL_LAYERS
from midikg.kg.section_files import difference, read_sections, write_section
from midikg.kg.sections import Recipe, recipes
from midikg.kg.store import Change, open_store, update_store
from midikg.model.claims import PieceId
from midikg.ontology.namespaces import LAYER, PIECE
from midikg.storage import shards
from midikg.storage.edit import Edit
from midikg.storage.manifest import FORMAT, FileName, Index, Section

# Removing triples one by one is several times slower than loading them afresh.
_FEW_REMOVALS, _MOST_REMOVED = 50_000, 0.05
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
    before = {name: layers.section_files(state, name) for name in SMALL_LAYERS}
    sections = {f"{it.layer}/{it.name}": it for it in recipes(edit)}
    unwritten = _drop_outdated(index, sections)
    changes = None if afresh else _differences(edit, before, unwritten)
    if changes is None:
        afresh = True
        changes = {name: Change(_whole_layer(edit, name, unwritten)) for name in SMALL_LAYERS}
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
    index.sections = {key: index.sections[key] for key in sections}
    index.shards, index.dropped, index.triples = wanted, [], _counts(edit, grown, pruned)
    index.behind = False
    if purge and index.residue:
        refresh(edit, purge=True)


def _drop_outdated(index: Index, sections: Mapping[str, Recipe]) -> dict[str, Recipe]:
    """Drop the sections that have changed, and return the recipes of those to be written."""
    held = ((key, index.sections.get(key)) for key in sections)
    index.sections = {key: it for key, it in held if it and it.stamp == sections[key].mark}
    return {key: recipe for key, recipe in sections.items() if key not in index.sections}


def _write(edit: Edit, key: str, recipe: Recipe) -> FileName:
    file, triples = write_section(edit.state, recipe.lines())
    edit.manifest.index.sections[key] = Section(recipe.layer, file, recipe.mark, triples)
    return file


def _whole_layer(edit: Edit, layer: str, unwritten: dict[str, Recipe]) -> Iterator[bytes]:
    """Write a layer's sections one by one, while the store's threads index those before."""
    yield from layers.read_layer(edit.state, layer)
    for key in [key for key, recipe in unwritten.items() if recipe.layer == layer]:
        yield from read_sections(edit.state, [_write(edit, key, unwritten.pop(key))])


def _differences(
    edit: Edit, before: Mapping[str, Sequence[FileName]], unwritten: dict[str, Recipe]
) -> dict[str, Change] | None:
    """Write the sections, and return what each layer gains and loses, unless that is too much."""
    state, found = edit.state, {}
    with progress.step("Writing triples"):
        for key in list(unwritten):
            _write(edit, key, unwritten.pop(key))
        for layer, files in before.items():
            if set(now := layers.section_files(state, layer)) != set(files):
                found[layer] = difference(state, files, state, now)
    removals = sum(it.removals for it in found.values())
    if removals > max(_FEW_REMOVALS, _MOST_REMOVED * sum(edit.manifest.index.triples.values())):
        return None
    return {layer: Change(it.added, it.removed) for layer, it in found.items()}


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
