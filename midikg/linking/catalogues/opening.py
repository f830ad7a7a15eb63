"""Opening any source of records, by the first kind of catalogue that takes it."""

import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from midikg.errors import InputError, ServiceError
from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.catalogues.remote import service_address
from midikg.linking.records import Catalogue, Record

# The module of each kind, and what users call it. A module is imported when its turn comes.
FILE_KINDS = {
    "mapping_file": "a field mapping (.toml)",
    "table": "a table (.csv, .tsv, .xlsx)",
    "graph": "RDF (.ttl, .nt, .rdf and so on) or a folder of it",
    "remote.musicbrainz_dump": "a MusicBrainz dump (.tar.xz, .jsonl)",
}
SERVICE_KINDS = {
    "remote.musicbrainz": "a MusicBrainz service, whose address ends in /ws/2",
    "remote.mapped": "a SPARQL endpoint that a field mapping describes",
    "remote.doremus": "a SPARQL endpoint that holds DOREMUS expressions",
}


@dataclass(frozen=True)
class Source:
    """What the user named: a path, or the address of a service.

    Of a large source, only the records that the `wanted` ones may match are needed.
    """

    location: str
    wanted: Sequence[Record] = ()
    cache_dir: Path | None = None
    mapping: FieldMapping = field(default_factory=FieldMapping)

    @property
    def path(self) -> Path:
        return Path(self.location)


class Kind(Protocol):
    """The module of one kind of catalogue."""

    def takes(self, source: Source) -> bool:
        """Say whether the source is of this kind, by its name or by what it answers."""

    def read(self, source: Source) -> Catalogue:
        """Return its records and people."""


def open_catalogue(
    source: str | Path,
    *,
    wanted: Sequence[Record] = (),
    cache_dir: Path | None = None,
    mapping: FieldMapping | None = None,
) -> Catalogue:
    """Read the records of a source. Of a remote one, fetch what the `wanted` records may match."""
    address = service_address(str(source))
    named = Source(address or str(source), wanted, cache_dir, mapping or FieldMapping())
    if not address and not named.path.exists():
        if re.match(r"\w{2,}://", named.location):
            raise InputError("a catalogue's address must begin with http:// or https://")
        raise InputError(f"the catalogue {source} does not exist")
    kinds = SERVICE_KINDS if address else FILE_KINDS
    for module in kinds:
        kind: Kind = importlib.import_module(f"{__package__}.{module}")
        if kind.takes(named):
            catalogue = kind.read(named)
            return replace(catalogue, name=named.mapping.name or catalogue.name)
    # An address may hold a key after its path.
    shown = address.partition("?")[0] if address else source
    raise (ServiceError if address else InputError)(
        f"cannot tell what kind of catalogue {shown} is; it is not {', nor '.join(kinds.values())}"
    )
