"""The paper's method: a set of its descriptors, and a perceptron or nearest neighbours."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from midikg.errors import InputError
from midikg.midi.score import Score
from midikg.predict.roles import ROLES
from midikg.predict.roles.descriptors import CATEGORIES, DESCRIPTORS, describe_parts
from midikg.predict.roles.perceptron import Perceptron, fit_perceptron

# Numbered from 1, as in the paper's Table 1.
PUBLISHED_SETS = {
    "published-mlp": (1, 2, 4, 5, 7, 8, 9, 15, 18, 24, 31, 34),
    "published-knn": (3, 4, 5, 6, 7, 8, 9, 11, 13, 18, 19, 24, 25, 31, 33),
}
# The paper's hidden units and k. Where it gives no k, the held-out parts choose from 1 to 29.
_UNITS = {"forward": 60, **dict.fromkeys(PUBLISHED_SETS, 60)}
_USUAL_UNITS = 80
_NEIGHBOURS = {"all": 7, "forward": 5, **dict.fromkeys(PUBLISHED_SETS, 5)}
_MOST_NEIGHBOURS = 29
# Forward selection trains some 400 classifiers, so each sees no more parts than this.
_SELECTION_PARTS = 1500


class Neighbours(NamedTuple):
    """The training parts, and how many of the nearest by Euclidean distance have a vote."""

    rows: np.ndarray
    labels: np.ndarray
    voters: np.ndarray

    def nearest_labels(self, rows: np.ndarray) -> np.ndarray:
        from scipy.spatial import KDTree

        return self.labels[KDTree(self.rows).query(rows, range(1, self.voters.item() + 1))[1]]

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return _vote(self.nearest_labels(rows))


def _vote(nearest_labels: np.ndarray) -> np.ndarray:
    """Return each role's share of the votes; a tie goes to the nearer neighbours."""
    say = 1 - 1e-5 * np.arange(nearest_labels.shape[1])
    return say / say.sum() @ np.eye(len(ROLES))[nearest_labels]


@dataclass(frozen=True, slots=True)
class PaperModel:
    """`parameters["descriptors"]` numbers the descriptors in use, from 1."""

    classifier: Perceptron | Neighbours
    parameters: Mapping[str, Any]

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return self.classifier._asdict()

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], parameters: Mapping[str, Any]
    ) -> "PaperModel":
        return cls(
            {"mlp": Perceptron, "knn": Neighbours}[parameters["method"]](**arrays), parameters
        )

    def confidences(self, score: Score) -> np.ndarray:
        return self.judge(describe_parts(score))

    def judge(self, descriptors: np.ndarray) -> np.ndarray:
        """Return `[part, role]` for parts that are already described."""
        columns = [number - 1 for number in self.parameters["descriptors"]]
        return self.classifier.probabilities(descriptors[:, columns].astype(np.float32))


def descriptor_columns(choice: str) -> list[int]:
    """Return the columns of "all", a published set, or categories and numbers such as "TI+P+24".

    >>> descriptor_columns("p+24")
    [5, 6, 7, 8, 23]
    """
    if choice in ("all", "forward"):
        return list(range(len(DESCRIPTORS)))
    if choice in PUBLISHED_SETS:
        return [number - 1 for number in PUBLISHED_SETS[choice]]
    terms = {str(column + 1): [column] for column in range(len(DESCRIPTORS))}
    terms |= {name: list(map(DESCRIPTORS.index, members)) for name, members in CATEGORIES.items()}
    try:
        return sorted({c for term in re.split(r"[+,\s]+", choice.upper()) for c in terms[term]})
    except KeyError:
        raise InputError(
            f"{choice!r} is not a descriptor set; use all, forward, {', '.join(PUBLISHED_SETS)}, "
            f"or join categories ({', '.join(CATEGORIES)}) and numbers (1 to 37) with +"
        ) from None


def forward_selection(accuracy: Callable[[list[int]], float], candidates: list[int]) -> list[int]:
    """Keep adding the descriptor that helps most, for as long as one helps."""
    chosen: list[int] = []
    best = -1.0
    while remaining := [column for column in candidates if column not in chosen]:
        results = [accuracy([*chosen, column]) for column in remaining]
        if max(results) <= best:
            break
        best = max(results)
        chosen.append(remaining[results.index(best)])
    return sorted(chosen)


def fit_paper_model(
    rows: np.ndarray,
    labels: np.ndarray,
    held_out: np.ndarray,
    *,
    method: str,
    descriptor_set: str,
    seed: int,
) -> PaperModel:
    """Train on described parts. Those `held_out` choose the descriptors, k and when to stop."""
    rows = rows.astype(np.float32)
    units = _UNITS.get(descriptor_set, _USUAL_UNITS)

    def trial(columns: list[int]) -> float:
        some, truth, unseen = rows[sample][:, columns], labels[sample], held_out[sample]
        classifier = (
            fit_perceptron(some, truth, unseen, units=units, seed=seed)
            if method == "mlp"
            else _neighbours(some[~unseen], truth[~unseen], _NEIGHBOURS[descriptor_set])
        )
        return _accuracy(classifier.probabilities(some[unseen]), truth[unseen])

    columns = descriptor_columns(descriptor_set)
    if descriptor_set == "forward":
        shuffled = np.random.default_rng(seed).permutation(len(rows))
        sides = shuffled[held_out[shuffled]], shuffled[~held_out[shuffled]]
        sample = np.concatenate([side[: _SELECTION_PARTS // 2] for side in sides])
        columns = forward_selection(trial, columns)
    rows = rows[:, columns]
    parameters = {
        "method": method,
        "notes_only": True,
        "seed": seed,
        "descriptors": [column + 1 for column in columns],
    }
    if method == "mlp":
        perceptron = fit_perceptron(rows, labels, held_out, units=units, seed=seed)
        return PaperModel(perceptron, parameters | {"hidden_units": units})
    voters = _NEIGHBOURS.get(descriptor_set) or _best_voters(rows, labels, held_out)
    neighbours = _neighbours(rows, labels, voters)
    return PaperModel(neighbours, parameters | {"k": neighbours.voters.item()})


def _neighbours(rows: np.ndarray, labels: np.ndarray, voters: int) -> Neighbours:
    return Neighbours(rows, labels, np.array([min(voters, len(rows))]))


def _best_voters(rows: np.ndarray, labels: np.ndarray, held_out: np.ndarray) -> int:
    widest = _neighbours(rows[~held_out], labels[~held_out], _MOST_NEIGHBOURS)
    nearest = widest.nearest_labels(rows[held_out])
    counts = range(1, nearest.shape[1] + 1)
    return max(counts, key=lambda count: _accuracy(_vote(nearest[:, :count]), labels[held_out]))


def _accuracy(probabilities: np.ndarray, labels: np.ndarray) -> float:
    return float((probabilities.argmax(axis=1) == labels).mean())
