"""Giving up the derived files that are damaged, so that they are made again."""

from collections.abc import Set
from copy import deepcopy
from dataclasses import replace

from midikg.storage.manifest import FileName, Index, Manifest


def drop_damaged(manifest: Manifest, damaged: Set[FileName]) -> None:
    """Take the damaged files out of the manifest, but for those that came from the user."""
    manifest.shards = [
        replace(shard, analyses={k: v for k, v in shard.analyses.items() if v.file not in damaged})
        for shard in manifest.shards
    ]
    index, embedding = manifest.index, manifest.embedding
    if damaged & {index.store, *(section.file for section in index.sections.values())}:
        manifest.index = Index()
    if embedding and damaged & {embedding.file, *(m.file for m in manifest.models.values())}:
        manifest.embedding = replace(embedding, file=None)
        manifest.models = {name: replace(m, file=None) for name, m in manifest.models.items()}
    for name, model in manifest.models.items():
        if model.imported in damaged:
            manifest.models[name] = replace(model, imported=None)
    for name, entry in manifest.catalogues.items():
        if entry.links in damaged:
            manifest.catalogues[name] = entry = replace(entry, links=None, inputs="")
        if entry.people in damaged:
            manifest.catalogues[name] = replace(entry, people=None, inputs="")
    claims = list(manifest.claims.values())
    for origin, made in manifest.claims.items():
        if made.file in damaged:
            manifest.claims[origin] = replace(made, file=None, inputs="")
    if damaged & {manifest.passed_links} or any(it.file in damaged for it in claims):
        manifest.passed_links, manifest.weighed = None, ""
    if manifest.versions and manifest.versions.file in damaged:
        manifest.versions = None


def remedy(manifest: Manifest, name: FileName) -> str | None:
    """Say how a file is made again; None if it cannot be."""
    repaired = deepcopy(manifest)
    drop_damaged(repaired, {name})
    return "run your `midikg build` again, which makes it anew" if repaired != manifest else None
