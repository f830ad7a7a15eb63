"""What a file says about itself."""

from midikg.analysis.harmony.reading import Harmony
from midikg.io.contacts import without_contacts
from midikg.midi.score import Score
from midikg.model.pieces import PartSummary, PieceSummary

# Linking reads a piece's first few texts; lyrics and long comments would only weigh on it.
_TEXTS_KEPT, _TEXT_LENGTH = 12, 200


def summarise(score: Score, harmony: Harmony) -> PieceSummary:
    return PieceSummary(
        title=_public(score.title),
        texts=[text[:_TEXT_LENGTH] for text in map(_public, score.texts[:_TEXTS_KEPT]) if text],
        format=score.format,
        resolution=score.resolution,
        key=harmony.key.in_music21 if harmony.key else None,
        duration_s=float(score.duration_s),
        note_count=len(score.notes),
        warnings=sorted({warning.name for warning in score.warnings}),
        parts=[
            PartSummary(
                part.track,
                part.channel,
                part.note_count,
                [] if part.is_drum else list(part.programs),
                _public(part.name),
            )
            for part in score.parts
        ],
    )


def _public(text: str | None) -> str | None:
    return without_contacts(text or "") or None
