"""The table of features: what a comparison can find, in plain words, and what each finding weighs.

A finding weighs differently by what the link rests on: the key adds little to a catalogue number,
and much to a form. So each row has one weight for each such basis. The weights are natural
logarithms of odds, and `python -m benchmarks.link_training` learns them.
"""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, cast

from midikg.model.links import Agreement

TABLE = Path(__file__).with_name("features.tsv")

BASES = ("code", "name", "number", "form")

Weights = Mapping[str, Mapping[str, float]]  # by basis, then by feature


class Feature(NamedTuple):
    """One row of the table. With a `doubt`, a link is never accepted, whatever else agrees."""

    field: str
    verdict: Agreement
    doubt: bool
    weights: tuple[float, ...]
    meaning: str


def _read() -> dict[str, Feature]:
    with TABLE.open(encoding="utf-8", newline="") as stream:
        return {
            row["feature"]: Feature(
                row["field"],
                cast(Agreement, row["verdict"]),
                row["doubt"] == "yes",
                tuple(float(row[f"by {basis}"]) for basis in BASES),
                row["meaning"],
            )
            for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        }


FEATURES = _read()
WEIGHTS: Weights = {
    basis: {name: feature.weights[column] for name, feature in FEATURES.items()}
    for column, basis in enumerate(BASES)
}
DOUBTS = frozenset(name for name, feature in FEATURES.items() if feature.doubt)
CONFLICTS = frozenset(name for name, feature in FEATURES.items() if feature.verdict == "differ")
