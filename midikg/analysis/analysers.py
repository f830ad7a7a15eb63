"""The analysers: all that is worked out for each file, once, and kept.

They are named here and imported only when they run, so that reading a project loads none of them.
"""

import pkgutil
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from midikg.analysis.motifs.families import MOTIF_VERSION
from midikg.model.claims import Run
from midikg.version import __version__

if TYPE_CHECKING:
    from midikg.analysis.harmony.reading import Harmony
    from midikg.analysis.packed_edges import PackedEdges
    from midikg.analysis.versions.fingerprint import Fingerprint
    from midikg.model.music import Timing, Tonality
    from midikg.model.pieces import PieceSummary, Roles
    from midikg.model.texts import Lyrics, TextReading

Result = TypeVar("Result")


@cache
def _named(name: str) -> Any:
    return pkgutil.resolve_name(f"midikg.{name}")


@dataclass(frozen=True)
class Analyser(Generic[Result]):
    """A `function` of a `Score` and of the results that it `needs`.

    Its `result` is a dataclass of plain values, or if it `makes_arrays`, a NamedTuple of those.
    Attributes that are marked with a `Term` become triples. If it makes `claims`, the result's
    method `claims(piece, precision)` gives them. `provenance` may name a function that returns the
    model's name and parameters. Raising the `version` redoes this analyser and those that need it.
    """

    name: str
    version: int
    function: str
    result: str
    needs: tuple["Analyser[Any]", ...] = ()
    makes_arrays: bool = False
    claims: bool = False
    provenance: str = ""

    @property
    def stamp(self) -> str:
        return "+".join([str(self.version), *(other.stamp for other in self.needs)])

    @property
    def result_type(self) -> Any:
        return _named(self.result)

    def __call__(self, *inputs: Any) -> Result:
        return _named(self.function)(*inputs)

    def run(self) -> Run:
        model, parameters = f"{self.name} analyser", {}
        if self.provenance:
            model, parameters = _named(self.provenance)()
        return Run(model, {**parameters, "analyser": self.stamp}, None, __version__)


TIMING: "Analyser[Timing]" = Analyser(
    "timing", 1, "analysis.timing:find_timing", "model.music:Timing"
)
HARMONY: "Analyser[Harmony]" = Analyser(
    "harmony",
    1,
    "analysis.harmony.reading:read_harmony",
    "analysis.harmony.reading:Harmony",
    (TIMING,),
    makes_arrays=True,
)
TONALITY: "Analyser[Tonality]" = Analyser(
    "tonality",
    1,
    "analysis.harmony.tonality:tonality_of",
    "model.music:Tonality",
    (HARMONY,),
    claims=True,
    provenance="analysis.harmony.tonality:provenance",
)
SUMMARY: "Analyser[PieceSummary]" = Analyser(
    "summary", 2, "analysis.summary:summarise", "model.pieces:PieceSummary", (HARMONY,)
)
ROLES: "Analyser[Roles]" = Analyser(
    "roles",
    2,
    "predict.roles.analyser:roles_of",
    "model.pieces:Roles",
    provenance="predict.roles.analyser:provenance",
)
EDGES: "Analyser[PackedEdges]" = Analyser(
    "edges",
    MOTIF_VERSION,
    "analysis.packed_edges:pack_edges",
    "analysis.packed_edges:PackedEdges",
    (ROLES, HARMONY),
    makes_arrays=True,
)
FINGERPRINT: "Analyser[Fingerprint]" = Analyser(
    "fingerprint",
    2,
    "analysis.versions.analyser:fingerprint_of",
    "analysis.versions.fingerprint:Fingerprint",
    (ROLES,),
    makes_arrays=True,
)
TEXT: "Analyser[TextReading]" = Analyser(
    "text", 3, "text.reading:read_text", "model.texts:TextReading"
)
LYRICS: "Analyser[Lyrics]" = Analyser("lyrics", 1, "text.lyrics:read_lyrics", "model.texts:Lyrics")

# Each stands after those that it needs.
ANALYSERS: tuple[Analyser[Any], ...] = (
    TIMING,
    HARMONY,
    SUMMARY,
    TONALITY,
    ROLES,
    EDGES,
    FINGERPRINT,
    TEXT,
    LYRICS,
)
