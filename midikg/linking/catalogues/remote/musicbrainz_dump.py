"""MusicBrainz JSON dumps of works or recordings, streamed."""

import gzip
import json
import lzma
import tarfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from midikg import progress
from midikg.errors import InputError, LimitError
from midikg.io.archives import DAMAGE
from midikg.linking.catalogues.remote import musicbrainz_json as entities
from midikg.linking.catalogues.remote.wanted import Wanted
from midikg.linking.records import Record

MAX_LINE_BYTES = 2**27
# Of a larger dump, only the entries that may match are kept in memory.
MAX_BYTES_KEPT_WHOLE = 2**23
_MEMBERS = ("mbdump/work", "mbdump/recording")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


def read_dump(path: Path, wanted: Sequence[Record]) -> list[Record]:
    """Return the dump's works, and the original recording of each song."""
    best: dict[object, tuple[Any, Record]] = {}
    try:
        is_large = path.stat().st_size > MAX_BYTES_KEPT_WHOLE
        sieve = Wanted(wanted) if wanted and is_large else None
        with progress.step(f"Reading {path.name}") as advance:
            for stream in _streams(path):
                for key, rank, record in _entries(path, stream):
                    advance(1)
                    is_better = key not in best or rank < best[key][0]
                    if is_better and (sieve is None or sieve.may_match(record)):
                        best[key] = (rank, record)
    except InputError:
        raise
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise InputError(f"cannot read the MusicBrainz dump {path}: {cause}") from error
    return [record for _, record in best.values()]


def _streams(path: Path) -> Iterator[IO[bytes]]:
    if ".tar" not in (suffix.lower() for suffix in path.suffixes):
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
        return
    with tarfile.open(path) as archive:
        for member in archive:
            if member.name.endswith(_MEMBERS) and (inner := archive.extractfile(member)):
                yield inner
                return
    raise InputError(f"{path} is no MusicBrainz dump: it lacks {' or '.join(_MEMBERS)}")


def _entries(path: Path, stream: IO[bytes]) -> Iterator[tuple[object, Any, Record]]:
    lines = iter(lambda: stream.readline(MAX_LINE_BYTES), b"")
    for number, line in enumerate(lines, start=1):
        if len(line) == MAX_LINE_BYTES:
            raise LimitError(f"{path}, line {number}: longer than {MAX_LINE_BYTES >> 20} MiB")
        if line.isspace():
            continue
        try:
            entity = json.loads(line)
            if "artist-credit" in entity:
                record = entities.recording_record(entity)
                yield entities.song_key(entity), entities.originality(entity), record
            else:
                yield entity["id"], (), entities.work_record(entity)
        except (*entities.MALFORMED, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: not a MusicBrainz work or recording in JSON"
            ) from error
