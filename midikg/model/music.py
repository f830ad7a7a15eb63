"""The musical facts that are kept of each piece."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from midikg.model.claims import Claim, PieceId
from midikg.model.pieces import Term

TimingKind = Literal["sequenced", "free"]


@dataclass(frozen=True, slots=True)
class Timing:
    """How a piece keeps time. Whatever the file does not really say is None or empty.

    `tempo_bpm` and `metre` are the main ones, each with its share of the seconds. The classes (in
    tens of quarter notes a minute) and the signatures are all those that last a while.
    """

    kind: Annotated[TimingKind | None, Term("mk:timing")] = None
    tempo_bpm: Annotated[float | None, Term("mk:tempoBpm")] = None
    tempo_share: float | None = None
    tempo_classes: Sequence[int] = ()
    metre: Annotated[str | None, Term("mk:metre")] = None
    metre_share: float | None = None
    time_signatures: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Tonality:
    """A piece's main key, the others that it spends a while in, and its recurring progressions.

    `confidence` is the chance that the key is right. Keys this sure or surer were right at least
    `assured` of the time on songs that were not trained on.
    """

    key: str | None = None
    confidence: float = 0.0
    assured: float = 0.0
    other_keys: Annotated[Sequence[str], Term("mk:modulatesTo")] = ()
    progressions: Annotated[Sequence[str], Term("mk:progression")] = ()

    def claims(self, piece: PieceId, precision: float) -> list[Claim]:
        if self.key is None:
            return []
        asserted = self.assured >= precision
        reasons = () if asserted else ("the likeliest key, by its notes and chords",)
        return [Claim(piece, "key", self.key, "predicted", self.confidence, asserted, "", reasons)]
