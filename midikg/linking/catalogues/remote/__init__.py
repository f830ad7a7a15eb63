"""Catalogues behind a service, and MusicBrainz dumps. Only a named service is ever contacted."""

import re
from collections.abc import Sequence
from pathlib import Path

from midikg.linking.catalogues.field_mapping import FieldMapping
from midikg.linking.records import Catalogue, Record

SERVICES = {
    "doremus": "https://data.doremus.org/sparql/",
    "musicbrainz": "https://musicbrainz.org/ws/2/",
}
_MUSICBRAINZ = re.compile(r".+/ws/2/?")
_DUMP = re.compile(r"(\.tar(\.\w+)?|\.(jsonl|ndjson)(\.gz|\.xz)?|mbdump[/\\](work|recording))$")


def service_address(source: str, folder: Path = Path()) -> str | None:
    """Return the address that `source` names, or None if it names a file in `folder`."""
    if re.match("https?://", source, re.IGNORECASE):
        return source
    # What is on disk wins, so that naming a folder never sends anything out.
    address = SERVICES.get(source.lower())
    return address if address and not (folder / source).exists() else None


def forget_answers(source: str, cache_dir: Path | None = None) -> None:
    """Empty the cache of the service that `source` names, if it names one."""
    if address := service_address(source):
        from midikg.linking.catalogues.remote.cache import ResponseCache

        ResponseCache(address, cache_dir).clear()


def open_remote(
    source: str,
    *,
    wanted: Sequence[Record] = (),
    cache_dir: Path | None = None,
    mapping: FieldMapping | None = None,
) -> Catalogue | None:
    """Return what `wanted` may match in a service or dump, or None for any other source."""
    address = service_address(source)
    if address is None:
        if not _DUMP.search(source.lower()):
            return None
        from midikg.linking.catalogues.remote.musicbrainz_dump import read_dump

        return Catalogue(Path(source).name, read_dump(Path(source), wanted))

    from midikg.io.services import service_name
    from midikg.linking.catalogues.remote.cache import ResponseCache

    name = service_name(address)
    cache = ResponseCache(address, cache_dir)
    if _MUSICBRAINZ.fullmatch(address):
        from midikg.linking.catalogues.remote.musicbrainz import fetch_records

        return Catalogue(name, fetch_records(address, wanted, cache))

    from midikg.linking.catalogues.remote.doremus import fetch_expressions
    from midikg.linking.catalogues.remote.mapped import fetch_mapped
    from midikg.linking.catalogues.remote.sparql import Endpoint

    endpoint = Endpoint(address, cache)
    if mapping and mapping.fields:
        return Catalogue(mapping.name or name, fetch_mapped(endpoint, mapping))
    return Catalogue(name, fetch_expressions(endpoint, wanted))
