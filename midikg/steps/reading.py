"""Claims from what the files say: their embedded text, and their folders and names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from midikg import progress
from midikg.analysis.analysers import TEXT
from midikg.io.memory import collector_paused
from midikg.model.claims import Claim, PieceId, Run, Source
from midikg.model.digests import digest
from midikg.model.fields import CALLINGS, CREDIT_FIELDS, TITLE
from midikg.model.links import Link
from midikg.storage.collection import Collection
from midikg.storage.edit import Edit
from midikg.version import __version__

if TYPE_CHECKING:
    from midikg.text.values import Finding

# Raise it when the claims change for the same analyses.
VERSION = 4
ORIGINS: dict[Source, str] = {"text": "reading/text", "name": "reading/names"}
_MODELS = {"text": "text tagger", "name": "layout of paths"}
_NAMED = (TITLE, *CALLINGS, "creator", "sequencer", "year")


def read_text_and_names(edit: Edit, *, with_decisions: bool = False) -> None:
    """Make both sources' claims anew, if a piece, a path, a label or a link has changed.

    With `with_decisions`, a link that was rejected since counts as a change too.
    """
    manifest = edit.manifest
    links = [entry.links for entry in manifest.catalogues.values()]
    given = manifest.files, edit.labels_stamp(_NAMED), links, manifest.precision
    sources = digest(VERSION, edit.analysis_stamp(TEXT), given)
    inputs = f"{sources} {digest(sorted(_rejected_links(edit)))}"
    made = [manifest.claims.get(origin) for origin in ORIGINS.values()]
    if all(it and it.inputs.startswith(inputs if with_decisions else sources) for it in made):
        return
    with progress.step("Reading text and names"), collector_paused():
        for source, claims in claims_read(edit, edit.labels).items():
            parameters = {"reader": f"{VERSION}+{TEXT.stamp}", "precision": manifest.precision}
            run = Run(_MODELS[source], parameters, None, __version__)
            edit.set_claims(ORIGINS[source], claims, run, inputs)


def _rejected_links(collection: Collection) -> set[tuple[PieceId, str]]:
    return {
        (it.piece, it.value) for it in collection.decisions if it.link and it.verdict == "rejected"
    }


def claims_read(collection: Collection, labels: Sequence[Claim]) -> dict[Source, list[Claim]]:
    """Return what the text and the paths claim, given these labels."""
    from midikg.text.sources import asserted_findings

    rejected = _rejected_links(collection)
    links = (it for it in collection.matched_links if (it.source, it.target) not in rejected)
    found, stated = findings(collection, labels, links), list(_stated(labels))
    return {
        source: [
            Claim(
                it.piece,
                it.field,
                it.value,
                source,
                it.confidence,
                sure,
                ORIGINS[source],
                it.reasons,
            )
            for it, sure in weighed
        ]
        for source, weighed in asserted_findings(
            found, stated, collection.manifest.precision
        ).items()
    }


def findings(
    collection: Collection, labels: Sequence[Claim], links: Iterable[Link] = ()
) -> dict[Source, list["Finding"]]:
    """Return what the text says and what the paths do. `links` help only to tell the layout."""
    from midikg.text.layout import read_paths
    from midikg.text.sources import read_texts

    paths = defaultdict(list)
    for file in collection.files:
        paths[file.piece].append(file.rooted_path)
    stated = list(_stated(labels))
    said = collection.remember(
        "text findings",
        (collection.analysis_stamp(TEXT), collection.manifest.files, stated),
        lambda: read_texts(collection.analysis(TEXT), collection.paths, stated),
    )
    return {"text": said, "name": read_paths(paths, [*said, *stated], _catalogued(links))}


def readings(collection: Collection) -> dict[PieceId, dict[str, list[tuple[str, float]]]]:
    """Return the titles and creators that linking may use, none of which rests on a link."""
    from midikg.text.sources import likeliest

    facts = collection.facts
    found = (it for source in findings(collection, collection.labels).values() for it in source)
    return likeliest(
        it for it in found if it.value not in facts.rejected(it.field).get(it.piece, ())
    )


def _stated(labels: Iterable[Claim]) -> Iterator["Finding"]:
    from midikg.text.values import Finding

    named = (claim for claim in labels if claim.field in _NAMED)
    return (Finding(it.piece, it.field, it.value, it.confidence, ()) for it in named)


def _catalogued(links: Iterable[Link]) -> Iterator["Finding"]:
    from midikg.text.values import Finding

    for link in links:
        if link.status == "accepted":
            said = [(field, name) for field in CALLINGS for name in link.facts.get(field, ())]
            for field, value in (*said, (TITLE, link.target_label)):
                yield Finding(link.source, field, value, link.score, ())


def facts_read(collection: Collection) -> dict[str, int]:
    """Count, for each field, the pieces whose value comes from their text, names or versions."""
    counts = {
        field: sum(claims[0].source in (*ORIGINS, "version") for claims in cells.values())
        for field, cells in collection.facts.asserted.items()
    }
    return {field: counts[field] for field in CREDIT_FIELDS if counts.get(field)}
