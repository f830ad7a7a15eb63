"""Catalogues behind a service, and MusicBrainz dumps. Only a named service is ever contacted."""

import re
from pathlib import Path

SERVICES = {
    "doremus": "https://data.doremus.org/sparql/",
    "musicbrainz": "https://musicbrainz.org/ws/2/",
}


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
