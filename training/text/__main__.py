"""Train the shipped models that read a file's text. It takes about 15 minutes of one core.

MIDIKG_DATA=... python -m training.text
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray

from benchmarks.harness import corpora
from midikg.io.arrays import save_arrays
from midikg.model.texts import TextReading
from midikg.text import calibration, tagger
from midikg.text.reading import reading_of
from training.text.confidence import FOLDS, credit_rows, fit_questions, fold_of
from training.text.corpus import Example, read_examples
from training.text.network import fit_tagger
from training.text.songs import fit_choice, song_cases
from training.text.variation import Pools

EPOCHS = 36


def unseen_readings(data: Path, examples: Sequence[Example]) -> dict[str, TextReading]:
    """Read each file with a tagger that has seen nothing by its sequencer."""
    readings = {}
    for fold in range(FOLDS):
        seen = [example for example in examples if fold_of(example) != fold]
        model = tagger.Tagger.from_stored(fit_tagger(seen, Pools.gather(data, seen), epochs=EPOCHS))
        for it in examples:
            if fold_of(it) == fold:
                readings[it.md5] = reading_of(it.lines, model, it.tune)
    return readings


def fit_calibration(
    data: Path, examples: Sequence[Example], readings: Mapping[str, TextReading]
) -> dict[str, NDArray[Any]]:
    weights = fit_questions(credit_rows(examples, readings))
    cases = song_cases(data, examples, readings, calibration.TextCalibration(weights))
    return weights | {"song": fit_choice(list(cases))}


def main() -> None:
    torch.set_num_threads(1)
    data = corpora()
    examples = list(read_examples(data))
    weights = fit_calibration(data, examples, unseen_readings(data, examples))
    save_arrays(calibration.SHIPPED, calibration.KIND, {}, weights)
    arrays = fit_tagger(examples, Pools.gather(data, examples), epochs=EPOCHS)
    save_arrays(tagger.SHIPPED, tagger.KIND, {"files": len(examples)}, arrays)


if __name__ == "__main__":
    main()
