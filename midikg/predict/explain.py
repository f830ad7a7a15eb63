"""Why a piece got its value: the labelled pieces nearest to it, and the nodes that weighed most."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from midikg.analysis.motifs.families import family_of
from midikg.errors import InputError
from midikg.mappings.content_triples import node_words
from midikg.predict.calibration import Prediction
from midikg.predict.classifier import TargetModel
from midikg.predict.features import Features

# More than this from one family would say the same thing again and again.
_MOST_PER_FAMILY = 2


@dataclass(frozen=True, slots=True)
class Reason:
    """A node of the piece. `weight` is what it adds to the value's lead over the average value."""

    node: str
    family: str
    label: str
    weight: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """`neighbours` are labelled pieces, with their similarity as the model measures it."""

    prediction: Prediction
    value: str
    neighbours: tuple[tuple[str, float], ...]
    reasons: tuple[Reason, ...]
    against: tuple[Reason, ...]


def explain(
    model: TargetModel, features: Features, piece: str, *, value: str | None = None, count: int = 8
) -> Explanation:
    """Explain the best value of a piece, or the case for another `value`."""
    features = features.take([piece])
    prediction = model.predict(features)[0]
    value = prediction.value if value is None else value
    if value not in model.values:
        raise InputError(
            f"the model does not know {value!r}; it knows {', '.join(model.values[:20])}"
        )
    similarities = model.kernel.similarities(features)[0]
    nearest = np.argsort(-similarities, kind="stable")[: count + 1]
    pairs = ((model.landmarks[row].decode(), round(float(similarities[row]), 4)) for row in nearest)
    neighbours = tuple(pair for pair in pairs if pair[0] != piece)[:count]

    lead = model.coefficients[:, model.values.index(value)] - model.coefficients.mean(axis=1)
    pulls = model.kernel.pull(features, lead)
    nodes = features.vocabulary[features.edges.indices]

    def strongest(sign: int, most: int) -> tuple[Reason, ...]:
        reasons: list[Reason] = []
        shown: Counter[str] = Counter()
        for edge in np.argsort(-sign * pulls, kind="stable"):
            if len(reasons) == most or sign * pulls[edge] <= 0:
                break
            family = family_of(int(nodes[edge])).name
            shown[family] += 1
            if shown[family] <= _MOST_PER_FAMILY:
                address, label = node_words(features.graph, piece, int(nodes[edge]))
                reasons.append(Reason(address, family, label, round(float(pulls[edge]), 5)))
        return tuple(reasons)

    return Explanation(
        prediction, value, neighbours, strongest(1, count), strongest(-1, count // 2)
    )
