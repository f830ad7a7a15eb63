"""A dataset's description, in VoID and DCAT."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pyoxigraph as ox

from midikg.errors import InputError
from midikg.model.dataset import Dataset, DatasetKeywords
from midikg.ontology.namespaces import BASE, LAYER, PREFIXES
from midikg.ontology.terms import describe, iri, literal, minted, term
from midikg.storage.state import State

DATASET = minted("dataset")
STANDARD_VOCABULARIES = ("mo", "schema", "foaf", "dcterms")


def _check_iri(role: str, address: str) -> None:
    try:
        ox.NamedNode(address)
    except ValueError as error:
        raise InputError(
            f"the {role} must be an absolute IRI; {address!r} is not: {error}"
        ) from error


def checked_base(base: str | None) -> str:
    """Return `base` as a prefix for IRIs, or the default one."""
    if base is None:
        return BASE
    base = base if base.endswith(("/", "#")) else base + "/"
    _check_iri("base", base)
    return base


def base_of(state: State, given: str | None) -> str:
    """Return the base that is given for once, or else the project's."""
    return checked_base(state.manifest.dataset.base or None if given is None else given)


def changed(dataset: Dataset, changes: DatasetKeywords) -> Dataset:
    """Return the description with these changes, which are checked."""
    new = dataset.given(changes)
    for role, address in (("licence", new.licence), ("publisher", new.publisher_name_and_iri[1])):
        if address:
            _check_iri(role, address)
    return replace(new, base=new.base and checked_base(new.base))


def titled(state: State) -> Dataset:
    """Return a project's description. Without a title it goes by its folder."""
    dataset = state.manifest.dataset
    return replace(dataset, title=dataset.title or state.folder.resolve().name.removesuffix(".kg"))


def _terms_of_use(dataset: Dataset) -> tuple[str, str | None]:
    return "dcterms:license", iri(dataset.licence) if dataset.licence else None


def dataset_lines(
    dataset: Dataset, pieces: int, triples: Mapping[str, int], vocabularies: Iterable[str]
) -> list[str]:
    """Describe a dataset, given each layer's triples and the prefixes of further vocabularies."""
    subject, (name, address) = iri(DATASET), dataset.publisher_name_and_iri
    publisher = iri(address or minted("dataset", "publisher")) if dataset.publisher else None
    lines = describe(
        subject,
        *(("rdf:type", term(f"{prefix}:Dataset")) for prefix in ("void", "dcat")),
        ("dcterms:title", literal(dataset.title)),
        ("dcterms:description", literal(dataset.description) if dataset.description else None),
        _terms_of_use(dataset),
        ("dcterms:publisher", publisher),
        ("void:entities", literal(pieces)),
        ("void:triples", literal(sum(triples.values()))),
        *(
            ("void:vocabulary", iri(PREFIXES[it].rstrip("#")))
            for it in ("midi", "mk", *vocabularies)
        ),
        *(("void:subset", iri(LAYER + layer)) for layer in triples),
    )
    if publisher:
        named = "foaf:name", literal(name) if name else None
        lines += describe(publisher, ("rdf:type", term("foaf:Agent")), named)
    for layer, count in triples.items():
        lines += describe(
            iri(LAYER + layer),
            ("rdf:type", term("void:Dataset")),
            ("dcterms:title", literal(layer)),
            ("void:triples", literal(count)),
        )
    return lines


def endpoint_lines(dataset: Dataset, endpoint: str) -> list[str]:
    """Describe the SPARQL endpoint with this term.

    An export has no such distribution, as it does not know where it will be put for download.
    """
    access, service = iri(minted("dataset", "sparql")), iri(minted("dataset", "service"))
    return [
        *describe(iri(DATASET), ("void:sparqlEndpoint", endpoint), ("dcat:distribution", access)),
        *describe(
            access,
            ("rdf:type", term("dcat:Distribution")),
            _terms_of_use(dataset),
            ("dcat:accessURL", endpoint),
            ("dcat:accessService", service),
        ),
        *describe(
            service,
            ("rdf:type", term("dcat:DataService")),
            ("dcat:endpointURL", endpoint),
            ("dcat:servesDataset", iri(DATASET)),
        ),
    ]
