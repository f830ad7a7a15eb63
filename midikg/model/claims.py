"""What any source says about a piece, in one shape."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

# The MD5 of a piece's file. Public results name a piece by its IRI.
PieceId = str
Source = Literal["stated", "linked", "text", "name", "version", "predicted"]
SOURCES: tuple[Source, ...] = get_args(Source)


@dataclass(frozen=True, slots=True)
class Claim:
    """One source's word on one field of one piece, or of its `part` ("track-channel").

    `confidence` is the chance that the value is right, and `asserted` says that the source is sure
    enough to stand by it. `origin` names the table, catalogue or run that made the claim, and
    `reasons` say why, in a musician's words.
    """

    piece: PieceId
    field: str
    value: str
    source: Source
    confidence: float = 1.0
    asserted: bool = True
    origin: str = ""
    reasons: tuple[str, ...] = ()
    part: str = ""

    @property
    def disputed(self) -> bool:
        """Whether another row of the same table says otherwise."""
        return self.source == "stated" and self.confidence < 1


@dataclass(frozen=True)
class Run:
    """How a set of claims was made. `version` is midikg's."""

    model: str
    parameters: Mapping[str, Any]
    seed: int | None
    version: str

    @property
    def parameters_json(self) -> str:
        return json.dumps(self.parameters, sort_keys=True, ensure_ascii=False)
