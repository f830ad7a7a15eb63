"""What the paper's method and PyKEEN share: inner folds, and predictions calibrated on them."""

from collections.abc import Sequence
from dataclasses import replace

from midikg.analysis.content import ContentGraph
from midikg.io.arrays import Array
from midikg.predict.calibration import Prediction
from midikg.predict.targets import Targets
from midikg.predict.training import calibrate


def calibrated(
    graph: ContentGraph,
    held_out: Targets,
    held_out_scores: Array,
    pieces: Sequence[str],
    scores: Array,
    precision: float,
) -> list[Prediction]:
    """Turn `scores` into predictions. A piece without notes is never asserted."""
    calibration, _ = calibrate(held_out_scores, held_out, precision=precision)
    silent = graph.silent(pieces)
    return [
        replace(prediction, asserted=False) if prediction.piece in silent else prediction
        for prediction in calibration.predictions(pieces, held_out.values, scores)
    ]
