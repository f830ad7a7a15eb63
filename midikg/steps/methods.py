"""The paper's method and PyKEEN's models, set up for a project."""

import os
from functools import partial
from itertools import islice

from midikg import progress
from midikg.analysis.content import ContentGraph
from midikg.embed.edge_lists import write_edge_list
from midikg.embed.settings import LinkSettings, Settings
from midikg.embed.sources import Embedding, embed_links
from midikg.embed.vectors import Vectors
from midikg.errors import InputError
from midikg.io.workers import Cluster, map_ordered
from midikg.model.options import PRECISION
from midikg.ontology.namespaces import PIECE
from midikg.predict.groups import groups_for
from midikg.predict.link_method import LinkMethod, content_triples
from midikg.predict.paper.embedding import PAPER_SETTINGS, embed_paper, paper_graph
from midikg.predict.paper.method import PaperMethod
from midikg.predict.paper.significance import Comparison, check_groups, compare_vectors
from midikg.predict.paper.variants import Variant, variant_named
from midikg.predict.targets import Targets
from midikg.storage.collection import Collection

_FILES_PER_TASK = 64


def other_method(
    collection: Collection,
    name: str,
    *,
    precision: float = PRECISION,
    cluster: Cluster,
    variant: str | None = None,
) -> PaperMethod | LinkMethod:
    """Return the paper's method, or the PyKEEN model of that name."""
    if name == "paper":
        return _paper_method(collection, variant, precision, cluster)
    if variant:
        raise InputError("variants are ablations of the paper's method; add --method paper")
    return LinkMethod(LinkSettings(name), precision)


def other_vectors(
    collection: Collection,
    settings: Settings | LinkSettings = PAPER_SETTINGS,
    *,
    variant: str | None = None,
    seed: int = 0,
    cluster: Cluster,
) -> Embedding:
    """Embed the pieces as the paper does, or with PyKEEN. They are named by IRI."""
    if isinstance(settings, LinkSettings):
        return embed_links(content_triples(collection.content), settings, seed=seed)
    chosen = variant_named(variant or "all")
    content = _content(collection, chosen, cluster)
    vectors = embed_paper(content, chosen.kinds, settings, seed=seed, workers=cluster.workers)
    names = [PIECE + piece for piece in content.pieces]
    return Embedding(Vectors(names, vectors.take(content.pieces).values))


def paper_edge_list(
    collection: Collection,
    path: str | os.PathLike[str],
    *,
    variant: str | None = None,
    cluster: Cluster,
) -> int:
    """Write the paper's graph, with pieces named by MD5, and return its number of edges."""
    chosen = variant_named(variant or "all")
    names, graph = paper_graph(_content(collection, chosen, cluster), chosen.kinds)
    return write_edge_list(path, names, graph)


def compare(
    collection: Collection,
    target: str,
    first: str,
    second: str,
    *,
    group: str | None = None,
    seed: int = 0,
    cluster: Cluster,
) -> Comparison:
    """Test whether two variants of the paper's method differ in accuracy on a target."""
    field, graph = collection.field_named(target), collection.content
    targets = Targets.of(collection.facts.training(field))
    groups = targets.group_numbers(groups_for(collection, field, group))
    check_groups(groups)
    methods = [_paper_method(collection, name, PRECISION, cluster) for name in (first, second)]
    one, other = (method.vectors(graph, seed).take(targets.pieces).values for method in methods)
    return compare_vectors(one, other, targets.truth, groups, seed=seed)


def _paper_method(
    collection: Collection, variant: str | None, precision: float, cluster: Cluster
) -> PaperMethod:
    chosen = variant_named(variant or "all")
    return PaperMethod(
        chosen, _content(collection, chosen, cluster), precision=precision, workers=cluster.workers
    )


def _content(collection: Collection, variant: Variant, cluster: Cluster) -> ContentGraph:
    content = collection.content
    if not variant.needs_lifting:
        return content
    files = map(collection.source, content.pieces)
    batches = iter(lambda: list(islice(files, _FILES_PER_TASK)), [])
    parts = []
    with progress.step("Lifting the variant", len(content)) as advance:
        for part in map_ordered(partial(Variant.lift, variant), batches, cluster):
            parts.append(part)
            advance(len(part))
    return ContentGraph.concat(parts)
