"""The methods of learning, set up for a project, and the paper's and PyKEEN's vectors."""

import os
import pkgutil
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
from midikg.model.methods import SCORERS, method_named
from midikg.model.options import LearningOptions
from midikg.ontology.namespaces import PIECE
from midikg.predict.groups import groups_for
from midikg.predict.link_scorer import LinkScorer, content_triples
from midikg.predict.methods import DefaultMethod, Scorer
from midikg.predict.paper.embedding import embed_paper, paper_graph
from midikg.predict.paper.scorer import PaperScorer
from midikg.predict.paper.significance import TTest, check_groups, compare_vectors
from midikg.predict.paper.variants import Variant, variant_named
from midikg.predict.targets import Targets, group_numbers
from midikg.steps.embedding import features_of, is_embedded, last_settings
from midikg.storage.collection import Collection

_FILES_PER_TASK = 256


def default_method(
    collection: Collection, options: LearningOptions, cluster: Cluster
) -> DefaultMethod:
    """Return the default method, with the project's vectors if they are those that it needs."""
    settings = last_settings(collection)
    features = features_of(collection) if is_embedded(collection, settings, options.seed) else None
    return DefaultMethod(collection.edges, options, "both", settings, cluster.workers, features)


def scorer_for(
    collection: Collection, name: str, variant: str | None, cluster: Cluster
) -> Scorer | None:
    """Return the scorer of the method with this name. The default method has none."""
    if (name := method_named(name)) != "paper" and variant:
        raise InputError("variants are ablations of the paper's method; add --method paper")
    if name not in SCORERS:
        return None
    return pkgutil.resolve_name(SCORERS[name])(collection, variant or name, cluster)


def paper_scorer(collection: Collection, name: str, cluster: Cluster) -> PaperScorer:
    """`name` is that of the method, or of one of its variants."""
    variant = variant_named("all" if name == "paper" else name)
    return PaperScorer(_lift(collection, variant, cluster), variant, workers=cluster.workers)


def link_scorer(collection: Collection, name: str, cluster: Cluster) -> LinkScorer:
    return LinkScorer(collection.edges, LinkSettings(name))


def other_vectors(
    collection: Collection,
    settings: Settings | LinkSettings,
    *,
    variant: str | None = None,
    seed: int = 0,
    cluster: Cluster,
) -> Embedding:
    """Embed the pieces as the paper does, or with PyKEEN. They are named by IRI."""
    if isinstance(settings, LinkSettings):
        return embed_links(content_triples(collection.edges), settings, seed=seed)
    chosen = variant_named(variant or "all")
    content = _lift(collection, chosen, cluster)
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
    names, graph = paper_graph(_lift(collection, chosen, cluster), chosen.kinds)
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
) -> TTest:
    """Test whether two variants of the paper's method differ in accuracy on a target."""
    field = collection.field_named(target)
    targets = Targets.of(collection.facts.training(field))
    groups = group_numbers(targets.pieces, groups_for(collection, field, group))
    check_groups(groups)
    scorers = [paper_scorer(collection, name, cluster) for name in (first, second)]
    one, other = (scorer.vectors(seed).take(targets.pieces).values for scorer in scorers)
    return compare_vectors(one, other, targets.truth.toarray(), groups, seed=seed)


def _lift(collection: Collection, variant: Variant, cluster: Cluster) -> ContentGraph:
    files, parts = map(collection.source, collection.edges), []
    batches = iter(lambda: list(islice(files, _FILES_PER_TASK)), [])
    with progress.step("Lifting the paper's graph", len(collection.paths)) as advance:
        for part in map_ordered(partial(Variant.lift, variant), batches, cluster):
            parts.append(part)
            advance(len(part))
    return ContentGraph.concat(parts)
