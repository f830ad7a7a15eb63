"""Train the default model."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from midikg.predict.roles import DRUMS, MELODY, MELODY_SOLO, ROLES, SOLO
from midikg.predict.roles.examples import Example
from midikg.predict.roles.features import DRUM_KIT, alone, among_others
from midikg.predict.roles.labels import UNLABELLED
from midikg.predict.roles.network import Effort, Network, fit_network
from midikg.predict.roles.relations import DOUBLED, DOUBLING_SHARE, PARTNER_DOUBLED
from midikg.predict.roles.stages import RoleModel, first_guesses
from midikg.predict.roles.trees import fit_trees

# The first stage is kept weak. The second learns from its guesses on the training files,
# which must be little better than its guesses on new ones.
_FIRST_ROLE = Effort(units=64, epochs=10, members=1)
_FIRST_HAS_ROLE = Effort(units=32, epochs=10, members=1)
_ROLE = Effort(units=48, epochs=25, members=4)
_HAS_ROLE = Effort(units=32, epochs=15, members=2)
# How far resembling each lead, beside a labelled melody, speaks for having no role. A song has
# one melody but may have many solos, of which few get labelled.
_RIVALRY = {MELODY: 0.7, MELODY_SOLO: 0.3, SOLO: 0.05}


def fit_role_model(examples: Sequence[Example], *, notes_only: bool, seed: int) -> RoleModel:
    """Train the first stage, and then the second on its guesses."""
    chance = np.random.default_rng(seed)
    fit = partial(fit_network, chance=chance)
    roles = np.concatenate([example.roles for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    is_scrap = np.concatenate([example.is_scrap for example in examples])
    is_rival = np.concatenate([e.is_rival & ~_copies_melody(e) for e in examples])
    if not notes_only and DRUMS in roles:
        # Tables name the kit, and seldom the triangle beside it.
        on_kit = np.concatenate([example.families == DRUM_KIT for example in examples])
        roles[on_kit & (roles == UNLABELLED)] = DRUMS
    labelled = roles != UNLABELLED

    def fit_role(rows: np.ndarray, effort: Effort) -> Network:
        return fit(rows[labelled], roles[labelled], weights[labelled], effort, classes=len(ROLES))

    def fit_has_role(rows: np.ndarray, role: Network, effort: Effort) -> Network:
        # Tables leave out much plain accompaniment, so being unlabelled is not enough to have no
        # role. Scraps have none, nor do second voices and fills that look like the lead.
        rivalry = role.probabilities(rows)[:, list(_RIVALRY)] @ list(_RIVALRY.values())
        certainty = np.where(labelled | is_scrap, 1, is_rival * rivalry)
        answers = (labelled & ~is_scrap).astype(int)
        return fit(rows, answers, weights * certainty, effort, classes=2)

    own = np.vstack([alone(e.features, None if notes_only else e.families) for e in examples])
    first_role = fit_role(own, _FIRST_ROLE)
    first_has_role = fit_has_role(own, first_role, _FIRST_HAS_ROLE)
    file_starts = np.cumsum([len(example.roles) for example in examples])[:-1]
    guesses = np.split(first_guesses(first_role, first_has_role, own), file_starts)
    context = [among_others(e.features, guess) for e, guess in zip(examples, guesses, strict=True)]
    rows = np.hstack([own, np.vstack(context)])
    role = fit_role(rows, _ROLE)
    drawn = labelled & (chance.random(len(rows)) < weights)
    trees = fit_trees(rows[drawn], roles[drawn], classes=len(ROLES), seed=seed)
    parameters = {
        "method": "default",
        "notes_only": notes_only,
        "seed": seed,
        "learned_from_bands": bool(DRUMS in roles),
        "inputs": rows.shape[1],
        "hidden_units": len(role.hidden_bias),
        "boosting_rounds": len(trees.leaves),
    }
    has_role = fit_has_role(rows, role, _HAS_ROLE)
    return RoleModel(first_role, first_has_role, role, trees, has_role, parameters)


def _copies_melody(example: Example) -> np.ndarray:
    """Find the parts that no model could tell from the melody, as they play the same notes."""
    features = example.features
    to_melody = features.relations[:, example.roles[features.partners] == MELODY]
    mutual = to_melody[:, :, [DOUBLED, PARTNER_DOUBLED]].min(axis=2)
    return mutual.max(axis=1, initial=0) >= DOUBLING_SHARE
