"""A trained model of one target, and its opinions.

A model holds no copy of the labelled pieces' edges. It is solved anew, with the unlabelled pieces
of the moment, whenever it is asked about more pieces.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np

from midikg.analysis.analysers import EDGES
from midikg.io.arrays import Array, load_arrays, save_arrays
from midikg.io.threads import own_threads
from midikg.io.workers import Cluster
from midikg.model.options import LearningOptions
from midikg.predict.calibration import Calibration
from midikg.predict.family_weights import learn_kernel
from midikg.predict.features import Features
from midikg.predict.judging import Judge, Judged, Solved
from midikg.predict.kernel import Inputs, Kernel
from midikg.predict.opinions import (
    Candidate,
    Guess,
    Opinion,
    OpinionTable,
    Reliability,
    calibrate,
    ranks_considered,
)
from midikg.predict.targets import Labels, Targets, group_numbers

NAME = "kernel ridge on weighted edges and their vectors"
_KIND = f"target model of edges {EDGES.stamp}"
_RANKS_KEPT = 5


@dataclass(frozen=True, eq=False, repr=False)
class TargetModel:
    """`table` starts with the labelled pieces, as in `targets`, and goes on with those judged.

    `stated` has the held-out confidence and score of each entry of `targets.truth`. What was
    `solved` in training spares the next one the neighbourhoods in which no label has changed.
    """

    options: LearningOptions
    kernel: Kernel
    calibration: Calibration
    record: Reliability
    targets: Targets
    table: OpinionTable
    stated: Array
    solved: Solved | None = None

    @cached_property
    def rows(self) -> dict[str, int]:
        """The pieces on which the model has an opinion."""
        return {piece: row for row, piece in enumerate(self.table.pieces.astype(str).tolist())}

    @property
    def unlabelled(self) -> list[str]:
        return list(self.rows)[len(self.targets.pieces) :]

    def opinion(self, piece: str) -> Opinion:
        """Return the opinion on one of `rows`: held out for a labelled piece."""
        row, values, truth = self.rows[piece], self.targets.values, self.targets.truth
        opinion = self.table.opinion(row, values)
        if row >= truth.shape[0]:
            return opinion
        listed = {candidate.value: candidate for candidate in opinion.candidates}
        own = (
            Candidate(values[truth.indices[at]], *(round(x, 4) for x in self.stated[at].tolist()))
            for at in range(truth.indptr[row], truth.indptr[row + 1])
        )
        return replace(opinion, stated=tuple(listed.get(it.value, it) for it in own))

    def guesses(
        self, pieces: Iterable[str], rejected: Mapping[str, Collection[str]] | None = None
    ) -> Iterator[Guess]:
        """Yield each piece's best value, followed by other likely ones if there can be several."""
        for piece in pieces:
            yield from self.opinion(piece).guesses(
                self.calibration, (rejected or {}).get(piece, ())
            )

    def asked_about(
        self,
        pieces: Sequence[str],
        features: Features,
        groups: Mapping[str, str] | None = None,
        cluster: Cluster | None = None,
    ) -> "TargetModel":
        """Return the model with opinions on these pieces too. `features` also has its own."""
        if not (new := [piece for piece in pieces if piece not in self.rows]):
            return self
        judge = Judge(self.kernel, self.targets, features, groups or {}, self.options.closed)
        width = self.calibration.ranks
        judged = judge.judge(new, width=width, company=self.unlabelled, cluster=cluster).judged
        more = _tabulate(new, judged, self.calibration, self.table.columns.shape[1])
        joined = map(np.concatenate, zip(self.table, more, strict=True))
        return replace(self, table=OpinionTable(*joined))

    def without(self, pieces: Set[str]) -> "TargetModel":
        """Forget these pieces, their labels, and the values that only they had."""
        old = self.targets
        rows = np.array([row for piece, row in self.rows.items() if piece not in pieces], np.intp)
        labelled = rows[rows < len(old.pieces)]
        truth = old.truth[labelled]
        used, columns = np.unique_inverse(truth.indices)
        values = [old.values[column] for column in used]
        kept = Targets.from_rows([old.pieces[r] for r in labelled], values, truth.indptr, columns)
        places = np.full(len(old.values) + 1, -1, np.int32)
        places[used] = np.arange(len(used))
        table = self.table.take(rows)
        table = table._replace(columns=places[table.columns])
        stated = self.stated[old.entries(labelled)]
        return replace(self, targets=kept, table=table, stated=stated, solved=None)

    def save(self, path: str | os.PathLike[str]) -> None:
        parts = {name: asdict(getattr(self, name)) for name in _PARTS}
        truth = self.targets.truth
        arrays = {"offsets": truth.indptr, "truth": truth.indices, "stated": self.stated}
        facts = parts | {"values": self.targets.values}
        if self.solved:
            facts["panels"] = self.solved.names
            arrays |= zip(_SOLVED, (*self.solved.judged, self.solved.stated), strict=True)
        save_arrays(path, _KIND, facts, arrays | self.table._asdict())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "TargetModel":
        facts, arrays = load_arrays(path, _KIND)
        table = OpinionTable(*(arrays[name] for name in OpinionTable._fields))
        pieces = table.pieces[: len(arrays["offsets"]) - 1].astype(str).tolist()
        targets = Targets.from_rows(pieces, facts["values"], arrays["offsets"], arrays["truth"])
        parts = {name: kind(**facts[name]) for name, kind in _PARTS.items()}
        solved = None
        if "panels" in facts:
            *judged, stated = (arrays[name] for name in _SOLVED)
            solved = Solved(Judged(*judged), stated, facts["panels"])
        return cls(**parts, targets=targets, table=table, stated=arrays["stated"], solved=solved)


_SOLVED = [f"solved {name}" for name in (*Judged._fields, "stated")]
_PARTS = {
    "options": LearningOptions,
    "kernel": Kernel,
    "calibration": Calibration,
    "record": Reliability,
}


@own_threads()
def train(
    features: Features,
    labels: Labels,
    unlabelled: Sequence[str] = (),
    *,
    groups: Mapping[str, str] | None = None,
    options: LearningOptions | None = None,
    inputs: Inputs = "both",
    cluster: Cluster | None = None,
    earlier: Solved | None = None,
) -> TargetModel:
    """Learn a target, and judge every labelled piece and the `unlabelled` ones.

    `groups` names the pieces, labelled or not, that are held out together.
    """
    targets, groups, options = Targets.of(labels), groups or {}, options or LearningOptions()
    count, unlabelled = len(targets.pieces), sorted(unlabelled)
    numbers = group_numbers(targets.pieces, groups)
    kernel = learn_kernel(Kernel.first(inputs), features, targets, numbers, options.seed)
    solved = Judge(kernel, targets, features, groups, options.closed).judge(
        unlabelled, width=ranks_considered(targets), labelled=True, cluster=cluster, earlier=earlier
    )
    judged, stated, _ = solved
    columns, scores, _, familiar = (column[:count] for column in judged)
    calibration, record = calibrate(targets, columns, scores, familiar, options.precision)
    kept = columns.shape[1] if targets.multi_valued else _RANKS_KEPT
    table = _tabulate([*targets.pieces, *unlabelled], judged, calibration, kept)
    owners = targets.truth.nonzero()[0]
    chances = np.minimum(
        calibration.outsiders(stated, scores[owners]), table.confidences[owners, -1]
    )
    stated = np.column_stack([chances, stated]).astype(np.float32)
    return TargetModel(options, kernel, calibration, record, targets, table, stated, solved)


def _tabulate(
    pieces: Sequence[str], judged: Judged, calibration: Calibration, ranks: int
) -> OpinionTable:
    confidences = calibration.confidences(judged.scores).astype(np.float32)
    columns, scores, confidences = (it[:, :ranks] for it in (*judged[:2], confidences))
    return OpinionTable(np.array(pieces, "S32"), columns, scores, confidences, *judged[2:])
