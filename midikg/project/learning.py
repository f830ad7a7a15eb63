"""Vectors, models and predictions."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal, Unpack

from midikg.errors import InputError
from midikg.io.workers import at_most
from midikg.model.methods import DEFAULT_METHOD, method_named
from midikg.model.options import LearningKeywords, LearningOptions
from midikg.project.base import ProjectBase, Where
from midikg.reports import CompleteReport, Prediction, Rows

if TYPE_CHECKING:
    from midikg.embed.settings import FactorSettings, LinkSettings, Settings
    from midikg.embed.sources import Embedding
    from midikg.embed.vectors import Vectors
    from midikg.predict.metrics import CrossValidation
    from midikg.predict.paper.significance import TTest
    from midikg.steps.explaining import Explanation
    from midikg.steps.matrix import NodeMatrix


class Learning(ProjectBase):
    def embed(self, settings: FactorSettings | Settings | None = None, *, seed: int = 0) -> None:
        """Train the vectors. The models are stale after it.

        Parameters
        ----------
        settings
            From `midikg.embed.settings`. `FactorSettings`, the default, factorise the graph, and
            `Settings` run node2vec on it.
        seed
            Seeds every random choice.
        """
        from midikg.steps.embedding import embed

        with self._editing(purge=True) as edit:
            embed(edit, settings, seed, self._cluster)

    def vectors(self) -> Vectors:
        """Return each piece's vector, named by its IRI. Raises `ProjectError` before `embed`."""
        from midikg.steps.embedding import vectors

        return vectors(self.collection(analysed=True))

    def matrix(self) -> NodeMatrix:
        """Return the sparse piece-by-node matrix, with the names of both and the known labels."""
        from midikg.steps.matrix import node_matrix

        return node_matrix(self.collection(analysed=True))

    def embed_with(
        self,
        method: str | Settings | LinkSettings = "paper",
        *,
        variant: str | None = None,
        seed: int = 0,
    ) -> Embedding:
        """Return vectors made as in the paper, or by a PyKEEN model; they are not stored.

        Parameters
        ----------
        method
            "paper", a model's name such as "TransE", or the settings of either.
        variant
            One of the paper's ablations, such as "notes".
        seed
            Seeds every random choice.
        """
        from midikg.embed.settings import LinkSettings
        from midikg.predict.paper.embedding import PAPER_SETTINGS
        from midikg.steps.methods import other_vectors

        if isinstance(method, str):
            method = method_named(method)
        if method == DEFAULT_METHOD:
            raise InputError("the default vectors are stored by `embed`, and read by `vectors`")
        if isinstance(method, str):
            method = PAPER_SETTINGS if method == "paper" else LinkSettings(method)
        if variant and isinstance(method, LinkSettings):
            raise InputError("variants are ablations of the paper's method, not of PyKEEN's")
        with at_most(self._cluster.workers):
            collection = self.collection(analysed=True)
            return other_vectors(
                collection, method, variant=variant, seed=seed, cluster=self._cluster
            )

    def write_edge_list(self, path: Where, *, variant: str | None = None) -> int:
        """Write the paper's graph, or one of its variants, and return its number of edges."""
        from midikg.steps.methods import paper_edge_list

        self._check_outputs(path)
        collection = self.collection(analysed=True)
        return paper_edge_list(collection, path, variant=variant, cluster=self._cluster)

    def complete(self, *targets: str, **learning: Unpack[LearningKeywords]) -> CompleteReport:
        """Learn from the known values, and predict the missing ones.

        Parameters
        ----------
        targets
            The fields to predict. By default, all that can be learned or were once named.
        learning
            `group`: the field whose pieces are held out together. `precision`: the share of
            asserted predictions that must be right. `closed`: the labels name every class that
            occurs. `evidence`: "all", or "music" to leave out text, names, versions and related
            facts. A target keeps these four until others are given. `method`: "default", "paper"
            or a PyKEEN model. `seed`: seeds every random choice.

        Returns
        -------
        How many values were predicted and asserted, and why a field was passed over.
        """
        from midikg.steps.completion import complete
        from midikg.steps.embedding import embed

        options = LearningOptions().given(**learning)
        with self._editing() as edit:
            fields = list(dict.fromkeys(map(edit.field_named, targets)))
            if not targets and learning.get("evidence"):
                edit.manifest.evidence = options.evidence
            if edit.manifest.embedding is None:
                embed(edit, None, options.seed, self._cluster)
            return complete(edit, fields, learning, self._cluster)

    def predictions(self, target: str | None = None) -> Rows[Prediction]:
        """Return the best value for every file that lacks the target, or any that has a model."""
        from midikg.steps.summary import predictions

        return Rows(Prediction, predictions(self.collection(), target))

    def save_model(self, path: Where) -> list[str]:
        """Write the models to one file, and return their targets.

        A model that is older than its labels is learned again for the file. Raises `ProjectError`
        if there is none.
        """
        from midikg.steps.model_files import save_models

        self._check_outputs(path)
        return save_models(self.collection(analysed=True), path, self._cluster)

    def apply_model(self, path: Where) -> CompleteReport:
        """Predict with the models that `save_model` wrote, and train nothing."""
        from midikg.steps.model_files import apply_file

        with self._editing() as edit:
            return apply_file(edit, path, self._cluster)

    def evaluate(
        self,
        target: str,
        *,
        folds: int | str = 5,
        variant: str | None = None,
        inputs: Literal["both", "vector", "edges"] = "both",
        unseen: bool = False,
        vectors: Where | Vectors | None = None,
        report: Where | None = None,
        **learning: Unpack[LearningKeywords],
    ) -> CrossValidation:
        """Cross-validate a target. Nothing is stored.

        Parameters
        ----------
        target
            The field to predict.
        folds
            How many folds to make, or the field that gives them.
        variant
            One of the ablations of the method "paper".
        inputs
            What the default method sees.
        unseen
            Keep the test pieces out of the embedding too.
        vectors
            Your own vectors or their file, to be scored by a linear model in place of the default
            method. Each is named by its piece's IRI, MD5 or path.
        report
            An HTML page to write.
        learning
            As for `complete`.

        Returns
        -------
        The `accuracy` and other figures. `to_dict()` has all, and `to_frame()` each piece's result.

        Raises
        ------
        InputError
            If the field is unknown, or has too few labels.
        """
        from midikg.embed.vectors import Vectors
        from midikg.steps.evaluation import evaluate

        self._check_outputs(report)
        with at_most(self._cluster.workers):
            collection = self.collection(analysed=True)
            return evaluate(
                collection,
                target,
                collection.manifest.learning.given(**learning),
                folds=folds,
                unseen=unseen,
                inputs=inputs,
                variant=variant,
                vectors=Vectors.read(vectors)
                if isinstance(vectors, str | os.PathLike)
                else vectors,
                cluster=self._cluster,
                report=report,
            )

    def compare(
        self, first: str, second: str, *, target: str, group: str | None = None, seed: int = 0
    ) -> TTest:
        """Test whether two variants of the paper's method differ in accuracy on a target.

        Parameters
        ----------
        first, second
            The variants, such as "all" and "notes".
        target, group, seed
            As for `evaluate`.

        Returns
        -------
        The `first` and `second` accuracy, and the `t` and `p_value` of a corrected t-test.
        """
        from midikg.steps.methods import compare

        with at_most(self._cluster.workers):
            collection = self.collection(analysed=True)
            return compare(
                collection, target, first, second, group=group, seed=seed, cluster=self._cluster
            )

    def explain(
        self, file: Where, target: str | None = None, *, value: str | None = None
    ) -> Rows[Explanation]:
        """Say why a piece gets its value, for one target or for each that has a model.

        Parameters
        ----------
        file
            It need not be in the project. A labelled piece is judged without its own label.
        target
            The one field to explain.
        value
            Make the case for this value, in place of the best.

        Raises
        ------
        ProjectError
            If no model is stored.
        """
        from midikg.steps.explaining import Explanation, explain

        return Rows(Explanation, explain(self.collection(analysed=True), file, target, value))
