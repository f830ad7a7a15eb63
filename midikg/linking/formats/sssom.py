"""Links as an SSSOM table: TSV under a commented YAML header."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import TextIO

from midikg.errors import InputError
from midikg.io.tables import write_table
from midikg.model.decisions import ACCEPTED_IN_REVIEW
from midikg.model.digests import digest
from midikg.model.links import Link
from midikg.ontology.namespaces import BASE, MK, OWL, PIECE, SKOS
from midikg.version import __version__

SSSOM = "https://w3id.org/sssom/"
SEMAPV = "https://w3id.org/semapv/vocab/"
# On either side of a row, it says that the other side has no match.
NO_TERM = frozenset([SSSOM + "NoTermFound", "sssom:NoTermFound"])
UNSPECIFIED_LICENCE = SSSOM + "license/unspecified"
_COLUMNS = (
    "subject_id",
    "subject_label",
    "predicate_id",
    "object_id",
    "object_label",
    "mapping_justification",
    "confidence",
    "comment",
)
_KNOWN_PREFIXES = {
    SKOS: "skos",
    OWL: "owl",
    SEMAPV: "semapv",
    MK: "mk",
    PIECE: "piece",
    "http://data.doremus.org/expression/": "doremus",
    "https://musicbrainz.org/work/": "mbwork",
    "https://musicbrainz.org/recording/": "mbrecording",
}
# A CURIE cannot hold brackets or non-ASCII letters, so those stay in the namespace.
_LAST_STEP = re.compile(r"[^/#:\[\]\x80-\U0010ffff]+[/#:]*$")


def predicate(link: Link) -> str:
    """A MIDI file is not the work but encodes it; two records can be the same work."""
    if link.source.startswith(PIECE):
        return MK + ("encodes" if link.relation == "same" else "encodesPartOf")
    return SKOS + ("exactMatch" if link.relation == "same" else "broadMatch")


def justification(link: Link) -> str:
    is_manual = link.reason == ACCEPTED_IN_REVIEW
    return SEMAPV + ("ManualMappingCuration" if is_manual else "CompositeMatching")


def mapping_set_iri(links: Sequence[Link]) -> str:
    return f"{BASE}links/{digest([(x.source, x.relation, x.target, x.score) for x in links])}"


def write_sssom(stream: TextIO, links: Sequence[Link]) -> None:
    """Write `links` with a prefix for every namespace that they use."""
    prefixes: dict[str, str] = {}
    made = {"source": 0, "target": 0}

    def curie(iri: str, side: str = "target") -> str:
        step = _LAST_STEP.search(iri)
        cut = step.start() if step and step.start() else len(iri)
        namespace = iri[:cut]
        if namespace in _KNOWN_PREFIXES:
            prefixes[namespace] = _KNOWN_PREFIXES[namespace]
        elif namespace not in prefixes:
            made[side] += 1
            prefixes[namespace] = f"{side}{made[side] if made[side] > 1 else ''}"
        return f"{prefixes[namespace]}:{iri[cut:]}"

    rows = [
        (
            curie(link.source, "source"),
            _one_line(link.source_label),
            curie(predicate(link)),
            curie(link.target),
            _one_line(link.target_label),
            curie(justification(link)),
            f"{link.score:.4f}",
            _one_line(link.explanation),
        )
        for link in links
    ]
    prefixes[SKOS] = "skos"
    header = [
        "curie_map:",
        *sorted(f"  {p}: {json.dumps(n, ensure_ascii=False)}" for n, p in prefixes.items()),
        f"license: {UNSPECIFIED_LICENCE}",
        f"mapping_set_id: {mapping_set_iri(links)}",
        "mapping_tool: midikg",
        f'mapping_tool_version: "{__version__}"',
    ]
    stream.writelines(f"# {text}\n" for text in header)
    write_table(stream, _COLUMNS, rows, delimiter="\t")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def read_prefixes(path: Path) -> Mapping[str, str]:
    """Return the prefixes that an SSSOM file declares."""
    import yaml

    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        header = "".join(text[1:] for text in takewhile(lambda text: text[0] == "#", stream))
    try:
        declared = dict((yaml.safe_load(header) or {}).get("curie_map") or {})
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"the # lines that open {path} are not an SSSOM header") from error
    return {prefix: iri for iri, prefix in _KNOWN_PREFIXES.items()} | declared
