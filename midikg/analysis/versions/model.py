"""What was learned: how rare each figure is, and what the evidence of a comparison is worth."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from midikg.io.arrays import Array, load_arrays, save_arrays

SHIPPED = Path(__file__).with_name("shipped.model")
_KIND = "version model, version 1"


class VersionModel(NamedTuple):
    """`rarity` and `surprise` are bits, by shape. The rest is a network with one hidden layer."""

    rarity: Array
    surprise: Array
    hidden: Array
    hidden_bias: Array
    direct: Array
    output: Array
    bias: Array

    def confidence(self, evidence: Array) -> Array:
        """Return the chance that two pieces share a work, for each row of evidence."""
        inner = np.tanh(evidence @ self.hidden + self.hidden_bias)
        logits = evidence @ self.direct + inner @ self.output + self.bias[0]
        return 0.5 + 0.5 * np.tanh(logits / 2)

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = self._asdict()
        arrays |= {name: arrays[name].astype(np.float16) for name in ("rarity", "surprise")}
        save_arrays(path, _KIND, {}, arrays)


@cache
def shipped_model() -> VersionModel:
    _, arrays = load_arrays(SHIPPED, _KIND)
    return VersionModel(**{name: array.astype(np.float32) for name, array in arrays.items()})
