"""The work done on each file, in a local worker or on a cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from midikg.analysis.content import ContentGraph
from midikg.analysis.key import estimate_key, music21_key_name
from midikg.errors import MidikgError
from midikg.io.sources import Skipped, SourceFile
from midikg.mappings.core import PartRecord, PieceRecord
from midikg.midi.notation import is_notation, notation_to_midi
from midikg.midi.score import Score, read
from midikg.predict.roles.model import PartRole, predict_roles
from midikg.steps.options import Reader

# Linking reads a piece's first few texts; lyrics and long comments would only weigh on it.
_TEXTS_KEPT, _TEXT_LENGTH = 12, 200
# Starting worker processes pays only beyond the first batch, so that one is larger.
_FIRST_BATCH, _BATCH = 128, 32
_BYTES_PER_UNIT, _NOTATION_UNITS = 1 << 17, 16


@dataclass
class Lifted:
    """A batch's results. `names` pairs a file's place in the batch with a path and a piece."""

    records: list[PieceRecord] = field(default_factory=list)
    sources: dict[str, bytes] = field(default_factory=dict)
    names: list[tuple[int, str, str]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    content: ContentGraph | None = None


def batches(files: Iterable[SourceFile]) -> Iterator[list[SourceFile]]:
    batch, room = [], _FIRST_BATCH
    for file in files:
        batch.append(file)
        room -= _NOTATION_UNITS if is_notation(file.path) else 1 + len(file.data) // _BYTES_PER_UNIT
        if room <= 0:
            yield batch
            batch, room = [], _BATCH
    if batch:
        yield batch


def lift(reader: Reader, files: list[SourceFile]) -> Lifted:
    lifted, scores, roles = Lifted(), [], []
    for place, file in enumerate(files):
        try:
            found = list(_scores(file, reader))
        except MidikgError as error:
            lifted.skipped.append(Skipped(file.path, str(error)))
            continue
        for path, score in found:
            lifted.names.append((place, path, score.md5))
            if score.md5 not in lifted.sources:
                scores.append(score)
                roles.append(predict_roles(score))
                lifted.records.append(_record(score, roles[-1], reader))
                lifted.sources[score.md5] = score.data
    if scores:
        lifted.content = ContentGraph.lift(scores, roles)
    return lifted


def _scores(file: SourceFile, reader: Reader) -> Iterator[tuple[str, Score]]:
    whole = [(file.path, file.data)]
    for path, data in notation_to_midi(file.path, file.data) if is_notation(file.path) else whole:
        yield path, read(data, strict=reader.strict, encoding=reader.encoding)


def _record(score: Score, roles: list[PartRole], reader: Reader) -> PieceRecord:
    key = estimate_key(score)
    return PieceRecord(
        md5=score.md5,
        encoding=reader.encoding,
        title=score.title,
        texts=[text[:_TEXT_LENGTH] for text in score.texts[:_TEXTS_KEPT]],
        format=score.format,
        resolution=score.resolution,
        key=music21_key_name(key) if key else None,
        duration_s=float(score.duration_s),
        note_count=len(score.notes),
        warnings=sorted({warning.name for warning in score.warnings}),
        parts=[
            PartRecord(
                part.track,
                part.channel,
                part.note_count,
                [] if part.is_drum else list(part.programs),
                part.name,
                role.role,
                round(role.confidence, 4),
                role.asserted,
            )
            for part, role in zip(score.parts, roles, strict=True)
        ],
    )
