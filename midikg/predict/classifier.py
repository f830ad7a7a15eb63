"""A trained model of one target, and its predictions."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from midikg.errors import InputError
from midikg.io.arrays import Array, load_arrays, save_arrays
from midikg.mappings.motifs.families import MOTIF_VERSION
from midikg.predict.calibration import Calibration, Prediction
from midikg.predict.features import Features
from midikg.predict.kernel import Kernel
from midikg.predict.targets import Labels, TooFewLabelsError, unlearnable

__all__ = ["Prediction", "TargetModel", "TooFewLabelsError", "train", "unlearnable"]

Inputs = Literal["both", "vector", "edges"]
_KIND = f"target model with motif version {MOTIF_VERSION}"
_PIECES_AT_ONCE = 4096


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

    def predict(self, features: Features) -> list[Prediction]:
        """Return each piece's best value, followed by other likely ones if there can be several."""
        predictions: list[Prediction] = []
        for start in range(0, len(features.pieces), _PIECES_AT_ONCE):
            batch = features.take(features.pieces[start : start + _PIECES_AT_ONCE])
            silent = batch.graph.silent(batch.pieces)
            predictions += (
                replace(prediction, asserted=False) if prediction.piece in silent else prediction
                for prediction in self.calibration.predictions(
                    batch.pieces, self.values, self.scores(batch)
                )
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
        own = {name: arrays.pop(name) for name in ("landmarks", "coefficients")}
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
