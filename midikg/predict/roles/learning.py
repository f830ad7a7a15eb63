"""Train a role model on labelled files, or predict each file from the others."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from midikg import progress
from midikg.errors import InputError
from midikg.predict.roles.descriptors import describe_parts
from midikg.predict.roles.examples import make_examples
from midikg.predict.roles.labels import UNLABELLED, LabelledFile
from midikg.predict.roles.paper import PaperModel, descriptor_columns, fit_paper_model
from midikg.predict.roles.stages import RoleModel
from midikg.predict.roles.training import fit_role_model

METHODS = ("default", "mlp", "knn")
_INNER_FOLDS = 4


@dataclass(frozen=True, slots=True)
class Settings:
    """`mlp` and `knn` are the paper's classifiers; they take a descriptor set, and see only notes.

    With `notes_only`, the default model too ignores programs and the drum channel.
    """

    method: str = "default"
    descriptor_set: str = "all"
    notes_only: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"{self.method!r} is not a method; use one of {', '.join(METHODS)}")
        if self.method == "default" and self.descriptor_set != "all":
            raise InputError("a descriptor set needs one of the paper's methods: mlp or knn")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")
        descriptor_columns(self.descriptor_set)


def assign_folds(files: Sequence[LabelledFile], count: int, seed: int = 0) -> dict[str, int]:
    """Deal the groups into `count` folds, in an order that depends only on their names."""
    groups = {file.group for file in files}
    if not 2 <= count <= len(groups):
        raise InputError(
            f"cannot make {count} folds from {len(groups)} groups of files; "
            "label more files, or ask for fewer folds (2 at least)"
        )
    shuffled = sorted(groups, key=lambda group: hashlib.sha256(f"{seed} {group}".encode()).digest())
    return {group: place % count for place, group in enumerate(shuffled)}


def train(
    files: Sequence[LabelledFile], settings: Settings | None = None
) -> RoleModel | PaperModel:
    """Train on every file."""
    settings = settings or Settings()
    measured = _measure(files, settings)
    with progress.step("Training"):
        return _fit(files, measured, settings)


def cross_validate(
    files: Sequence[LabelledFile], folds: Mapping[str, int], settings: Settings | None = None
) -> list[np.ndarray]:
    """Return each file's `[part, role]` confidences from a model that never saw its group."""
    settings = settings or Settings()
    measured = _measure(files, settings)
    confidences = {}
    used = sorted({folds[file.group] for file in files})
    with progress.step("Training on folds", len(used)) as advance:
        for fold in used:
            known = [index for index, file in enumerate(files) if folds[file.group] != fold]
            model = _fit([files[i] for i in known], [measured[i] for i in known], settings)
            for index in set(range(len(files))).difference(known):
                confidences[index] = _judge(model, measured[index])
            advance(1)
    return [confidences[index] for index in range(len(files))]


def _measure(files: Sequence[LabelledFile], settings: Settings) -> list[Any]:
    """Describe each file once, for all folds."""
    measured = []
    with progress.step("Describing parts", len(files)) as advance:
        for file in files:
            is_default = settings.method == "default"
            measured.append(
                make_examples(file, settings.seed) if is_default else describe_parts(file.score)
            )
            advance(1)
    return measured


def _judge(model: RoleModel | PaperModel, measured: Any) -> np.ndarray:
    if isinstance(model, PaperModel):
        return model.judge(measured)
    untouched = measured[0]
    return model.judge(untouched.features, untouched.families)


def _fit(
    files: Sequence[LabelledFile], measured: Sequence[Any], settings: Settings
) -> RoleModel | PaperModel:
    group_count = len({file.group for file in files})
    if group_count < 2 or len({role for file in files for role in file.roles} - {UNLABELLED}) < 2:
        raise InputError("training needs two roles and two groups of files at least; label more")
    # In order of content, so that the order of the table's rows changes nothing.
    pairs = sorted(zip(files, measured, strict=True), key=lambda pair: pair[0].score.md5)
    roles = np.concatenate([file.roles for file, _ in pairs])
    labelled = roles != UNLABELLED
    model: RoleModel | PaperModel
    if settings.method == "default":
        examples = [example for _, each in pairs for example in each]
        model = fit_role_model(examples, notes_only=settings.notes_only, seed=settings.seed)
    else:
        inner = assign_folds(files, min(_INNER_FOLDS, group_count), settings.seed)
        held_out = np.concatenate([[inner[file.group] == 0] * len(file.roles) for file, _ in pairs])
        model = fit_paper_model(
            np.vstack([each for _, each in pairs])[labelled],
            roles[labelled],
            held_out[labelled],
            method=settings.method,
            descriptor_set=settings.descriptor_set,
            seed=settings.seed,
        )
    sizes = {"training_files": len(files), "training_parts": int(labelled.sum())}
    return replace(model, parameters={**model.parameters, **sizes})
