"""Training one target: family weights, the ridge, and then calibration on held-out scores."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from midikg.analysis.motifs.families import FAMILIES
from midikg.errors import InputError
from midikg.io.arrays import Array
from midikg.predict import weighting
from midikg.predict.calibration import (
    Calibration,
    calibration_error,
    precision_threshold,
)
from midikg.predict.classifier import Inputs, TargetModel
from midikg.predict.features import BATCH, Features
from midikg.predict.kernel import VARIETY, VECTOR, Kernel
from midikg.predict.ridge import Ridge
from midikg.predict.targets import Labels, Targets, deal_folds, rows_by

MAX_LANDMARKS = 4096
_FOLDS, _CLASS_FOLDS = 20, 24
_FEWEST_CLASSES_TO_DOUBT = 4


def fit_model(
    features: Features,
    labels: Labels,
    named_groups: Mapping[str, str],
    precision: float,
    closed: bool,
    seed: int,
    inputs: Inputs,
) -> TargetModel:
    if not 0 < precision < 1:
        raise InputError(f"precision must be between 0 and 1, such as 0.95; got {precision}")
    targets = Targets.of(labels)
    truth = targets.truth
    groups = targets.group_numbers(named_groups)
    classes = truth.argmax(axis=1)

    def sample(size: int) -> tuple[Array, Features]:
        rows = np.sort(np.random.default_rng(seed).permutation(len(truth))[:size])
        return rows, features.take([targets.pieces[row] for row in rows])

    edge_codes = [VARIETY, *FAMILIES]
    codes = {"both": [VECTOR, *edge_codes], "vector": [VECTOR], "edges": edge_codes}[inputs]
    rows, some = sample(weighting.MAX_PIECES)
    learned = weighting.learn_weights(some, truth[rows], groups[rows], np.array(codes))
    rows, landmarks = sample(MAX_LANDMARKS)
    kernel = Kernel.around(landmarks, learned.weights)
    among = kernel.similarities(landmarks, are_landmarks=True) + 1
    # Calibration uses the landmarks alone. In a fit to more pieces, a held-out landmark would still
    # lend its direction to the others, and its own score would be far off.
    ridge = Ridge.fit(among.copy(), np.arange(len(rows)), truth[rows], learned.noise)
    scores = np.empty_like(ridge.targets)
    for fold in rows_by(deal_folds(groups[rows], classes[rows], _FOLDS, seed)):
        scores[fold] = ridge.held_out(fold)
    strangers = None
    if not (closed or targets.multi_valued or len(targets.values) < _FEWEST_CLASSES_TO_DOUBT):
        strangers = _stranger_scores(ridge, ridge.targets)
    tested = Targets(list(landmarks.pieces), targets.values, ridge.targets)
    calibration, summary = calibrate(scores, tested, precision=precision, strangers=strangers)
    if len(rows) < len(truth):
        similarities = np.empty((len(truth), len(rows)), np.float32)
        similarities[rows], others = among, np.setdiff1d(np.arange(len(truth)), rows)
        for batch in np.array_split(others, -(-len(others) // BATCH)):
            pieces = [targets.pieces[row] for row in batch]
            similarities[batch] = kernel.similarities(features.take(pieces)) + 1
        ridge = Ridge.fit(similarities, rows, truth, learned.noise)
    names = {VECTOR: "node2vec", VARIETY: "variety"} | {
        code: family.name for code, family in FAMILIES.items()
    }
    heaviest = np.argsort(-learned.weights)[: min(10, len(codes))].tolist()
    summary = summary | {
        "model": "kernel ridge on node2vec vectors and weighted edges",
        "parameters": {
            "inputs": inputs,
            "landmarks": len(rows),
            "precision": precision,
            "closed": closed,
        },
        "seed": seed,
        "labelled": len(truth),
        "groups": int(groups.max() + 1),
        "heaviest_families": {names[c]: round(float(learned.weights[c]), 3) for c in heaviest},
    }
    md5s = np.array(landmarks.pieces, "S32")
    return TargetModel(
        targets.values, features.space_id, summary, calibration, kernel, md5s, ridge.coefficients
    )


def _stranger_scores(ridge: Ridge, truth: Array) -> Array:
    """Return the scores of pieces under models that never met their class."""
    classes = np.where(truth.any(axis=1), truth.argmax(axis=1), truth.shape[1])
    found = []
    for rows in rows_by(classes % _CLASS_FOLDS):
        scores = ridge.held_out(rows)
        # A value that only these pieces have scores 0; here it must not compete at all.
        scores[truth[rows] > 0] = -1
        found.append(scores)
    return np.concatenate(found)


def _obstacle(pieces: int, learned: bool, precision: float) -> str:
    needed = precision / (1 - precision)
    if pieces >= needed and not learned:
        return "with each group held out, it does no better than naming the commonest value"
    if pieces < 5 * needed:
        return f"{pieces} labelled pieces are too few to show {precision:.0%} precision"
    return f"no confidence is high enough for {precision:.0%} precision"


def calibrate(
    scores: Array, targets: Targets, *, precision: float, strangers: Array | None = None
) -> tuple[Calibration, dict[str, Any]]:
    """Fit confidences and a threshold to out-of-fold scores, and summarise how they did.

    `strangers` are scores of pieces whose class the model did not know.
    """
    truth = targets.truth
    calibration = Calibration.fit(scores, truth, multi_valued=targets.multi_valued)
    best, confidences = calibration.confidences(scores)
    right = np.take_along_axis(truth, best, axis=1) > 0
    if strangers is not None:
        calibration = calibration.doubting(scores, truth, strangers)
    familiar = calibration.familiar(scores)
    threshold = precision_threshold(
        confidences[familiar].ravel(), right[familiar].ravel(), precision
    )
    accuracy, baseline = float(right[:, 0].mean()), float(truth.mean(axis=0).max())
    asserted = (confidences >= threshold) & familiar[:, None]
    note = None
    if not asserted.any():
        note = f"{_obstacle(len(truth), accuracy > baseline, precision)}, so nothing is asserted"
    error = np.sqrt(baseline * (1 - baseline) / len(truth))
    summary = {
        "labelled": len(truth),
        "classes": len(targets.values),
        "multi_valued": targets.multi_valued,
        "accuracy": round(accuracy, 4),
        "majority_baseline": round(baseline, 4),
        "beats_baseline": bool(accuracy > baseline + error),
        "calibration_error": round(calibration_error(confidences[:, 0], right[:, 0]), 4),
        "threshold": None if note else threshold,
        "coverage": round(float(asserted[:, 0].mean()), 4),
        "abstains_on_unknown_classes": strangers is not None,
        "note": note,
    }
    return replace(calibration, threshold=threshold), summary
