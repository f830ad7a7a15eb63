"""Pieces that are versions of one work."""

from dataclasses import dataclass

from midikg.model.claims import PieceId


@dataclass(frozen=True, slots=True)
class VersionPair:
    """Two versions of one work, the lesser hash first."""

    piece: PieceId
    other: PieceId
    confidence: float
