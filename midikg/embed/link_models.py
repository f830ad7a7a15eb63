"""PyKEEN's models of whole triples (TransE, RotatE and the others), on a GPU if there is one."""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from midikg import progress
from midikg.embed.settings import LinkSettings
from midikg.embed.triples import Triples
from midikg.errors import InputError, require

Rows = NDArray[np.int64]

_GOOD_MODELS = "TransE, RotatE, DistMult or ComplEx"
_HITS_AT = (1, 3, 10)
_FEWEST_BATCHES = 8
_SCORES_AT_ONCE = 1 << 18


@dataclass(frozen=True, slots=True)
class Ranks:
    """How held-out triples rank among their rivals, once other true triples are filtered out."""

    triples: int
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float

    @classmethod
    def pooled(cls, parts: Sequence["Ranks"]) -> "Ranks":
        table = np.array([astuple(part) for part in parts])
        means = np.average(table[:, 1:], axis=0, weights=table[:, 0])
        return cls(int(table[:, 0].sum()), *means.tolist())

    def __str__(self) -> str:
        return (
            f"On {self.triples:,} held-out triples: filtered MRR {self.mrr:.3f}, Hits@1 "
            f"{self.hits_at_1:.3f}, Hits@3 {self.hits_at_3:.3f}, Hits@10 {self.hits_at_10:.3f}."
        )


def hold_out(rows: Rows, count: int, seed: int) -> tuple[Rows, Rows]:
    """Split off up to `count` rows, leaving every entity and relation in the rest."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    spare = np.ones(len(rows), bool)
    spare[np.unique(shuffled[:, ::2], return_index=True)[1] // 2] = False
    spare[np.unique(shuffled[:, 1], return_index=True)[1]] = False
    held = np.flatnonzero(spare)[::-1][:count]
    return np.delete(shuffled, held, axis=0), shuffled[held]


class LinkModel:
    """A model trained on `triples`. A row that is given twice counts twice."""

    def __init__(self, triples: Triples, settings: LinkSettings, *, seed: int = 0) -> None:
        self._torch = torch = require("torch", extra="pykeen")
        kind = _model_class(settings.model)
        from pykeen.training import SLCWATrainingLoop
        from pykeen.triples import CoreTriplesFactory

        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        factory = CoreTriplesFactory(
            torch.as_tensor(triples.rows), len(triples.entities), len(triples.relations)
        )
        with _quiet(), progress.step(f"Training {kind.__name__}", settings.epochs) as advance:
            try:
                self._model = kind(
                    triples_factory=factory,
                    embedding_dim=settings.dimensions,
                    loss="crossentropy",
                    random_seed=seed,
                ).to(self.device)
            except (TypeError, ValueError, AttributeError, AssertionError, ImportError) as error:
                raise InputError(
                    f"{kind.__name__} needs more than plain triples; try {_GOOD_MODELS}"
                ) from error
            if not hasattr(self._model, "entity_representations"):
                raise InputError(f"{kind.__name__} learns no vectors; try {_GOOD_MODELS}")
            loop = SLCWATrainingLoop(
                model=self._model,
                triples_factory=factory,
                optimizer="adam",
                optimizer_kwargs={"lr": settings.learning_rate},
                # False triples keep to entities that the relation has, so they are not too easy.
                negative_sampler="pseudotyped",
                negative_sampler_kwargs={"num_negs_per_pos": settings.negatives},
                automatic_memory_optimization=False,
            )
            loop.train(
                factory,
                num_epochs=settings.epochs,
                batch_size=max(2, min(settings.batch_size, len(triples.rows) // _FEWEST_BATCHES)),
                use_tqdm=False,
                pin_memory=self.device == "cuda",
                callbacks=_after_each_epoch(advance),
            )
        self._model.eval()

    def vectors(self) -> NDArray[np.float32]:
        """One row for each entity. A complex number takes two columns."""
        with self._torch.inference_mode():
            parts = [part() for part in self._model.entity_representations]
            parts = [self._torch.view_as_real(p) if p.is_complex() else p for p in parts]
            return self._torch.cat([p.reshape(len(p), -1) for p in parts], dim=1).cpu().numpy()

    def tail_scores(self, heads: Rows, relation: int, tails: Rows) -> NDArray[np.float32]:
        """How well each of the tails completes each head; higher is likelier."""
        torch, size = self._torch, max(1, _SCORES_AT_ONCE // len(tails))
        pairs = torch.as_tensor(np.column_stack([heads, np.full(len(heads), relation)]))
        choices = torch.as_tensor(tails, device=self.device)
        with torch.inference_mode():
            parts = [
                self._model.score_t(p, tails=choices) for p in pairs.to(self.device).split(size)
            ]
            return torch.cat(parts).cpu().numpy()

    def ranks(self, held_out: Rows, known: Rows, *, tails: Sequence[int] | None = None) -> Ranks:
        """Rank heads and tails among all entities or, given `tails`, only tails among those."""
        from pykeen.evaluation import RankBasedEvaluator

        rivals = None if tails is None else [*tails]
        with _quiet():
            result = RankBasedEvaluator(filtered=True).evaluate(
                self._model,
                self._torch.as_tensor(held_out),
                additional_filter_triples=[self._torch.as_tensor(known)],
                batch_size=max(1, _SCORES_AT_ONCE // self._model.num_entities),
                restrict_entities_to=rivals,
                do_time_consuming_checks=False,  # which would want the heads among the rivals
                targets=("head", "tail") if tails is None else ("tail",),
                use_tqdm=False,
            )
        side = "both" if tails is None else "tail"
        names = ["inverse_harmonic_mean_rank", *(f"hits_at_{k}" for k in _HITS_AT)]
        return Ranks(len(held_out), *(result.get_metric(f"{side}.realistic.{n}") for n in names))


def model_name(name: str) -> str:
    """Return a model's name as PyKEEN spells it, or refuse it."""
    return str(_model_class(name).__name__)


def _model_class(name: str) -> Any:
    resolver = require("pykeen.models", extra="pykeen").model_resolver
    try:
        return resolver.lookup(name)
    except KeyError:
        choices = ", ".join(sorted(kind.__name__ for kind in resolver))
        raise InputError(
            f"there is no method {name!r}; use default, paper or one of PyKEEN's {choices}"
        ) from None


def _after_each_epoch(advance: progress.Advance) -> Any:
    from pykeen.training.callbacks import TrainingCallback

    class Report(TrainingCallback):
        def post_epoch(self, epoch: int, epoch_loss: float, **others: Any) -> None:
            advance(1)

    return Report()


@contextmanager
def _quiet() -> Iterator[None]:
    """PyKEEN warns of options that our users never see, and sweeps the whole heap every epoch."""
    logger = logging.getLogger("pykeen")
    level = logger.level
    logger.setLevel(logging.ERROR)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        logger.setLevel(level)
