"""The paper's graph and its ablations."""

from collections.abc import Sequence
from dataclasses import dataclass

from midikg.analysis.content import ContentGraph
from midikg.errors import InputError
from midikg.mappings.content_triples import PAPER_KINDS
from midikg.midi.score import read


@dataclass(frozen=True, slots=True)
class Variant:
    """Which of a piece's edges are walked."""

    kinds: tuple[str, ...] = PAPER_KINDS
    drums: bool = True
    first_groups: int | None = None

    def lift(self, files: Sequence[bytes]) -> ContentGraph:
        scores = [read(data) for data in files]
        return ContentGraph.lift(
            scores, motifs=False, drums=self.drums, first_groups=self.first_groups
        )


VARIANTS = {
    "all": Variant(),
    "notes": Variant(("notes",)),
    "programs": Variant(("program",)),
    "tempo": Variant(("tempo",)),
    "time-signature": Variant(("time_signature",)),
    "first-300": Variant(first_groups=300),
    "no-drums": Variant(drums=False),
}


def variant_named(name: str) -> Variant:
    if name not in VARIANTS:
        raise InputError(f"the paper has no variant {name!r}; choose from {', '.join(VARIANTS)}")
    return VARIANTS[name]
