"""Scoring pieces against the labelled ones, one neighbourhood at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from midikg.io.arrays import Array
from midikg.io.threads import own_threads
from midikg.io.workers import Cluster, map_ordered
from midikg.model.digests import digest
from midikg.predict import strangers
from midikg.predict.calibration import ranked
from midikg.predict.features import Described, Features
from midikg.predict.kernel import Kernel
from midikg.predict.neighbourhoods import divide, neighbourhoods
from midikg.predict.ridge import Ridge
from midikg.predict.targets import Targets, group_numbers
from midikg.version import __version__

# Unlabelled pieces are judged in batches of like ones. A few asked pieces get others for company.
MAX_UNLABELLED, _LEAST_UNLABELLED = 2048, 256


class Judged(NamedTuple):
    """For each piece, the `columns` of its best values and their `scores`, and its familiarity."""

    columns: Array
    scores: Array
    familiarity: Array
    familiar: Array


class Solved(NamedTuple):
    """What the panels with these `names` have `judged`, and the scores of the `stated` values."""

    judged: Judged
    stated: Array
    names: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Labelled pieces, and then unlabelled ones. `truth` has the `columns` that these pieces use.

    Only the first `own` labelled pieces and the first `asked` unlabelled ones are reported, and
    `rows` says where. Given the same features, panels with one `name` have the same result.
    """

    name: str
    kernel: Kernel
    pieces: Described
    groups: Array
    truth: sparse.csr_array
    columns: Array
    own: int
    asked: int
    rows: Array
    width: int
    multi_valued: bool
    closed: bool

    @own_threads()
    def solve(self) -> tuple[Array, Array, dict[str, Array] | None]:
        """Return every piece's scores, each value's scale, and the signs of a stranger."""
        truth, count, noise = self.truth.toarray(), self.truth.shape[0], self.kernel.noise
        similarities = self.kernel.similarities(self.pieces, count)
        ridge = Ridge.fit(similarities[:count, :count], noise, self.groups[:count])
        held_out = ridge.held_out(truth)
        scores = np.vstack([held_out, similarities[count:, :count] @ (ridge.inverse @ truth)])
        scales = value_scales(held_out, truth, multi_valued=self.multi_valued)
        if self.closed:
            return scores, scales, None
        if len(scores) > count:
            ridge = Ridge.fit(similarities, noise, self.groups)
        del similarities
        best = (scores * scales).argmax(axis=1)
        return scores, scales, strangers.signs(ridge, truth, scores, best, self.groups)


def value_scales(held_out: Array, truth: Array, *, multi_valued: bool) -> Array:
    """Return what lets a diffuse class, whose scores the ridge shrinks most, compete fairly."""
    if multi_valued:
        return np.ones(truth.shape[1], np.float32)
    reach = held_out.std(axis=0) / (truth.std(axis=0) + 1e-6) + 1e-6
    return (0.8 * reach / np.average(reach, weights=truth.sum(axis=0)) + 0.2) ** -0.5


def _judge(panel: Panel) -> tuple[Array, Judged, Array]:
    scores, scales, signs = panel.solve()
    count = panel.truth.shape[0]
    kept = np.r_[: panel.own, count : count + panel.asked]
    if signs is None:
        chance, passes = np.ones(len(scores)), np.ones(len(scores), np.bool_)
    else:
        chance, passes = strangers.familiarity(signs, count)
    passes &= [not edges.is_silent for edges in panel.pieces.edges]
    scores = scores[kept] * scales
    best, highest = ranked(scores, panel.width)
    judged = Judged(np.append(panel.columns, -1)[best], highest, chance[kept], passes[kept])
    return panel.rows, judged, scores[panel.truth[: panel.own].nonzero()]


@dataclass(frozen=True, eq=False, repr=False)
class Judge:
    """Scores pieces against those of `targets`. `closed` skips the test for strangers."""

    kernel: Kernel
    targets: Targets
    features: Features
    groups: Mapping[str, str]
    closed: bool

    @own_threads()
    def judge(
        self,
        asked: Sequence[str],
        *,
        width: int,
        company: Sequence[str] = (),
        labelled: bool = False,
        cluster: Cluster | None = None,
        earlier: Solved | None = None,
    ) -> Solved:
        """Judge the `asked` pieces, in the `company` of other unlabelled ones.

        With `labelled`, those come first, each held out with its group. Panels that were
        solved `earlier` with the same features are not solved again.
        """
        truth = self.targets.truth
        size = labelled * truth.shape[0] + len(asked)
        whole = Judged(
            np.empty((size, width), np.int32),
            np.empty((size, width), np.float32),
            np.empty(size, np.float32),
            np.empty(size, np.bool_),
        )
        stated = np.zeros(truth.nnz, np.float32)
        names, known = list[str](), list[str]()
        if earlier and (earlier.judged.scores.shape, len(earlier.stated)) == (
            (size, width),
            truth.nnz,
        ):
            whole, stated = Judged(*map(np.array, earlier.judged)), earlier.stated.copy()
            known = earlier.names

        def is_new(panel: Panel) -> bool:
            names.append(panel.name)
            return panel.name not in known

        panels = filter(is_new, self.panels(asked, company, width, labelled=labelled))
        is_remote = cluster and cluster.scheduler
        done = (
            map_ordered(_judge, panels, cluster) if cluster and is_remote else map(_judge, panels)
        )
        for rows, judged, own in done:
            for column, values in zip(whole, judged, strict=True):
                column[rows] = values
            if len(own):
                stated[self.targets.entries(rows[rows < truth.shape[0]])] = own
        return Solved(whole, stated, names)

    def panels(
        self, asked: Sequence[str], company: Sequence[str], width: int, *, labelled: bool
    ) -> Iterator[Panel]:
        known, unlabelled = self.targets.pieces, [*asked, *company]
        first, vectors = labelled * len(known), self.features.vectors_of(unlabelled)
        multi_valued = self.targets.multi_valued
        for near in neighbourhoods(self.features.vectors_of(known), vectors):
            wanted, own = near.asked[near.asked < len(asked)], labelled * len(near.own)
            if not (own or len(wanted)):
                continue
            members = near.labelled()
            truth = self.targets.truth[members]
            columns = np.unique(truth.indices)
            for rows, _ in divide(vectors[wanted], MAX_UNLABELLED, vectors[:0]):
                batch = wanted[rows]
                others = _company(vectors, batch, np.setdiff1d(near.asked, batch))
                pieces = [known[row] for row in members]
                pieces += (unlabelled[row] for row in (*batch, *others))
                groups, places = (
                    group_numbers(pieces, self.groups),
                    np.append(members[:own], first + batch),
                )
                arrays = groups, places, truth.indptr, truth.indices, self.targets.entries(members)
                given = self.kernel, pieces, own, multi_valued, self.closed
                yield Panel(
                    digest(__version__, given, [array.tobytes() for array in arrays]),
                    self.kernel,
                    self.features.describe(pieces),
                    groups,
                    truth[:, columns].sorted_indices(),
                    columns,
                    own,
                    len(batch),
                    places,
                    width,
                    multi_valued,
                    self.closed,
                )
                own = 0


def _company(vectors: Array, batch: Array, others: Array) -> Array:
    """Return the nearest of the others, enough to fill a small batch."""
    if not 0 < len(batch) < _LEAST_UNLABELLED:
        return others[:0]
    nearness = (vectors[others] @ vectors[batch].T).max(axis=1)
    return others[np.argsort(-nearness, kind="stable")[: _LEAST_UNLABELLED - len(batch)]]
