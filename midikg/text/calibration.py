"""From the evidence for a reading to the chance that it is right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from midikg.io.arrays import load_arrays

KIND = "midikg text calibration 1"
SHIPPED = Path(__file__).with_name("calibration.model")
# The training labels are no surer than this.
_CEILING = 0.995


@dataclass(frozen=True, eq=False)
class TextCalibration:
    """For each question, the two layers of a small network. The last row of each is its bias."""

    weights: Mapping[str, NDArray[Any]]

    def chances(self, question: str, rows: Sequence[Sequence[float]]) -> list[float]:
        first, second = self.weights[f"{question} in"], self.weights[f"{question} out"]
        evidence = np.array(rows, np.float32).reshape(len(rows), len(first) - 1)
        scores = np.maximum(evidence @ first[:-1] + first[-1], 0) @ second[:-1] + second[-1]
        return (_CEILING / (1 + np.exp(-scores.clip(-30, 30)))).tolist()


@cache
def shipped_calibration() -> TextCalibration:
    return TextCalibration(load_arrays(SHIPPED, KIND)[1])


def assertable(confidences: Sequence[float], precision: float) -> float:
    """Return the least confidence down to which values are right, on the whole, as promised.

    No single value may be more than three times as doubtful as the whole, however sure the rest.

    >>> assertable([0.99, 0.99, 0.9, 0.82, 0.5], 0.95)
    0.9
    """
    values, counts = np.unique(confidences, return_counts=True)
    values, counts = values[::-1], counts[::-1]
    means = np.cumsum(values * counts) / np.cumsum(counts)
    holds = (means >= precision - 1e-9) & (values >= max(1 - 3 * (1 - precision) - 1e-9, 0.5))
    return float(values[holds].min(initial=np.inf))
