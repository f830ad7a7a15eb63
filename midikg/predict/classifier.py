"""A trained model of one target, and its predictions."""

import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from midikg.analysis.motifs.families import MOTIF_VERSION
from midikg.errors import InputError
from midikg.io.arrays import Array, load_arrays, save_arrays
from midikg.predict.calibration import Calibration, Prediction
from midikg.predict.features import Features
from midikg.predict.kernel import Kernel
from midikg.predict.targets import Labels, TooFewLabelsError, unlearnable

__all__ = ["Prediction", "TargetModel", "TooFewLabelsError", "train", "unlearnable"]

Inputs = Literal["both", "vector", "edges"]
_KIND = f"target model with motif version {MOTIF_VERSION}"


@dataclass(frozen=True, eq=False, repr=False)
class TargetModel:
    """Scores a piece by its similarity to labelled pieces. It needs the space it was trained in."""

    values: list[str]
    space_id: str
    summary: dict[str, Any]
    calibration: Calibration
    kernel: Kernel
    landmarks: Array
    coefficients: Array

    def check(self, features: Features) -> None:
        if features.space_id != self.space_id:
            raise InputError("this model was trained on another embedding; train it again")

    def scores(self, features: Features) -> Array:
        """Return a row for each piece and a column for each of `values`; near 1 means yes."""
        self.check(features)
        return (self.kernel.similarities(features) + 1) @ self.coefficients

    def predict(
        self, features: Features, exclude: Mapping[str, Collection[str]] | None = None
    ) -> list[Prediction]:
        """Return each piece's best value, followed by other likely ones if there can be several.

        `exclude` gives values that a piece is known not to have. The model was wrong about such
        a piece once, so its next best value is only suggested.
        """
        predictions: list[Prediction] = []
        exclude = exclude or {}
        for batch in features.batches():
            scores, doubtful = self.scores(batch), exclude.keys() & batch.pieces
            for piece in doubtful:
                scores[batch.rows[piece], [v in exclude[piece] for v in self.values]] = -1
            doubtful.update(batch.graph.silent(batch.pieces))
            predictions += (
                replace(p, asserted=False) if p.piece in doubtful else p
                for p in self.calibration.predictions(batch.pieces, self.values, scores)
                if p.value not in exclude.get(p.piece, ())
            )
        return predictions

    def save(self, path: str | os.PathLike[str]) -> None:
        facts = {name: getattr(self, name) for name in ("values", "space_id", "summary")}
        arrays = {"landmarks": self.landmarks, "coefficients": self.coefficients}
        arrays |= {name: getattr(self.kernel, name) for name in Kernel.__dataclass_fields__}
        save_arrays(path, _KIND, facts | {"calibration": asdict(self.calibration)}, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "TargetModel":
        facts, arrays = load_arrays(path, _KIND)
        facts["calibration"] = Calibration(**facts["calibration"])
        own: dict[str, Any] = {name: arrays.pop(name) for name in ("landmarks", "coefficients")}
        return cls(**facts, **own, kernel=Kernel(**arrays))


def train(
    features: Features,
    labels: Labels,
    *,
    groups: Mapping[str, str] | None = None,
    precision: float = 0.95,
    closed: bool = False,
    seed: int = 0,
    inputs: Inputs = "both",
) -> TargetModel:
    """Learn a target from the pieces of `features` that have labels.

    Confidence is calibrated with each of `groups`, and each song's versions, held out whole.
    `closed` says that no piece belongs to a class that the labels do not name.
    """
    from midikg.predict.training import fit_model

    known = {piece: values for piece, values in labels.items() if piece in features.rows}
    return fit_model(features, known, groups or {}, precision, closed, seed, inputs)
