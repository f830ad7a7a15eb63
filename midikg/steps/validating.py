"""Checking a project or an RDF file against the shapes and the ontology's terms."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from midikg import progress
from midikg.errors import InputError
from midikg.io.workers import Cluster, core_count
from midikg.kg.layers import BIG_LAYERS, loaded_layers
from midikg.kg.store import open_store
from midikg.kg.syntax import read_rdf
from midikg.ontology.checks import Check, checks
from midikg.ontology.namespaces import MIDI, MK, PREFIXES
from midikg.ontology.owl import defined_terms
from midikg.reports import Rows
from midikg.steps.upkeep import readable
from midikg.storage.collection import Collection
from midikg.storage.workspace import Workspace

if TYPE_CHECKING:
    import pandas

# A larger file goes into a temporary store on disk.
_TRIPLES_IN_MEMORY = 2_000_000


@dataclass(frozen=True)
class Violation:
    """`node` is in N-Triples form, and so is `value`, if one value is at fault."""

    node: str
    value: str | None


@dataclass(frozen=True)
class BrokenRule:
    """`count` is that of all violations; `examples` are the first of them."""

    shape: str
    rule: str
    count: int
    examples: Sequence[Violation]


@dataclass(frozen=True)
class Validation:
    """`not_checked` names the layers of a project that are not loaded."""

    triples: int
    broken: Sequence[BrokenRule]
    not_checked: Sequence[str]

    @property
    def conforms(self) -> bool:
        return not self.broken

    def to_frame(self) -> "pandas.DataFrame":
        """Return the `broken` rules as a pandas DataFrame."""
        return Rows(BrokenRule, self.broken).to_frame()


def validate(
    source: str | os.PathLike[str], *, examples: int = 5, workers: int | None = None
) -> Validation:
    """Validate a project's loaded layers, or the union of the graphs in an RDF file.

    Parameters
    ----------
    source
        A project folder, or an RDF file.
    examples
        How many violations of each rule to list.
    workers
        How many cores to use. By default, all.

    Returns
    -------
    Whether the graph `conforms`, and the rules that are `broken`.

    Raises
    ------
    InputError
        If the source cannot be read, or has no `mk:` or `midi:` term.
    """
    with _opened(Path(source)) as (store, not_checked):
        counted = "SELECT ?term (COUNT(*) AS ?n) { ?s ?term ?o } GROUP BY ?term"
        uses = {term.value: int(count.value) for term, count in _select(store, counted)}
        classes = _select(store, "SELECT DISTINCT ?term { ?s a ?term FILTER isIRI(?term) }")
        terms = {*uses, *(term.value for [term] in classes)}
        if not any(term.startswith((MK, MIDI)) for term in terms):
            raise InputError(f"{source} uses no mk: or midi: term, so there is nothing to validate")
        rules, broken = [*checks(), _undefined(terms)], []
        with (
            progress.step("Validating", len(rules)) as advance,
            ThreadPoolExecutor(core_count(workers)) as pool,
        ):
            for found in pool.map(partial(_run, store, examples), rules):
                broken += [found] if found.count else []
                advance(1)
    return Validation(sum(uses.values()), broken, not_checked)


@contextmanager
def _opened(source: Path) -> Iterator[tuple[ox.Store, list[str]]]:
    if not source.exists():
        raise InputError(f"{source} does not exist; name a project folder or an RDF file")
    if source.is_dir():
        with Workspace(source).read() as state:
            loaded = loaded_layers(state)
            if state.manifest.index.behind:
                state = readable(Collection(state), Cluster(None), indexed=True).state
            yield open_store(state), [layer for layer in BIG_LAYERS if layer not in loaded]
        return
    with tempfile.TemporaryDirectory(prefix="midikg-", ignore_cleanup_errors=True) as folder:
        yield _load(source, folder), []


def _load(path: Path, folder: str) -> ox.Store:
    with progress.step(f"Reading {path.name}"):
        quads = read_rdf(path)
        first = list(islice(quads, _TRIPLES_IN_MEMORY))
        store = ox.Store() if len(first) < _TRIPLES_IN_MEMORY else ox.Store(folder)
        store.bulk_extend(chain(first, quads))
    return store


def _select(store: ox.Store, query: str) -> Any:
    return store.query(query, prefixes=PREFIXES, use_default_graph_as_union=True)


def _undefined(terms: set[str]) -> Check:
    """SHACL has no rule for a misspelled term. Others may add to `midi:`, but not to `mk:`."""
    unknown = sorted(f"<{term}>" for term in terms - defined_terms() if term.startswith(MK))
    query = f"SELECT ?this {{ VALUES ?this {{ {' '.join(unknown)} }} }}"
    return Check("Term", "is not defined by the ontology", query)


def _run(store: ox.Store, examples: int, check: Check) -> BrokenRule:
    rows = _select(store, check.query)
    first = [
        Violation(str(row["this"]), None if row["value"] is None else str(row["value"]))
        for row in islice(rows, examples)
    ]
    return BrokenRule(check.shape, check.rule, len(first) + sum(1 for _ in rows), first)
