"""Train the default model."""

from collections.abc import Sequence

import numpy as np

from midikg.predict.roles import MELODY, MELODY_SOLO, ROLES, SOLO
from midikg.predict.roles.examples import Example
from midikg.predict.roles.features import alone, among_others
from midikg.predict.roles.labels import UNLABELLED
from midikg.predict.roles.model import RoleModel, Stage
from midikg.predict.roles.network import fit_network
from midikg.predict.roles.relations import DOUBLED

# Hidden units, epochs and members of each stage's role network. The first stage is kept weak:
# later ones learn from its guesses on training files, which must be no better than on new files.
_STAGES = ((64, 10, 1), (48, 25, 4))
_HAS_ROLE_UNITS = 48
_HAS_ROLE_EPOCHS = 10
# A song has one melody but may have many solos, of which only a few get labelled.
_RIVAL_SOLO_WEIGHT = 0.15


def fit_role_model(examples: Sequence[Example], *, notes_only: bool, seed: int) -> RoleModel:
    """Train the stages in turn, each on the guesses of the one before."""
    chance = np.random.default_rng(seed)
    own = np.vstack([alone(e.features, None if notes_only else e.families) for e in examples])
    roles = np.concatenate([example.roles for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    file_starts = np.cumsum([len(example.roles) for example in examples])[:-1]
    labelled = roles != UNLABELLED
    rows, stages = own, list[Stage]()
    for units, epochs, members in _STAGES:
        if stages:
            guesses = np.split(stages[-1].judge(rows)[1], file_starts)
            context = map(among_others, (example.features for example in examples), guesses)
            rows = np.hstack([own, np.vstack(list(context))])
        role = fit_network(
            rows[labelled],
            roles[labelled],
            weights[labelled],
            classes=len(ROLES),
            units=units,
            epochs=epochs,
            members=members,
            chance=chance,
        )
        certainty = np.where(labelled, 1, _roleless(examples, role.probabilities(rows)))
        has_role = fit_network(
            rows,
            labelled.astype(int),
            weights * certainty,
            classes=2,
            units=_HAS_ROLE_UNITS,
            epochs=_HAS_ROLE_EPOCHS,
            members=1,
            chance=chance,
        )
        stages.append(Stage(role, has_role))
    parameters = {
        "method": "default",
        "notes_only": notes_only,
        "seed": seed,
        "stages": len(stages),
        "hidden_units": [len(stage.role.hidden_bias) for stage in stages],
    }
    return RoleModel(tuple(stages), parameters)


def _roleless(examples: Sequence[Example], guesses: np.ndarray) -> np.ndarray:
    """Return how sure it is that each part, if unlabelled, has none of the six roles.

    Tables leave out much plain accompaniment, so being unlabelled is not enough. Scraps count,
    and so do parts that look like a lead beside a labelled melody: second voices and fills.
    """
    is_scrap = np.concatenate([example.is_scrap for example in examples])
    is_rival = np.concatenate([e.is_rival & ~_copies_melody(e) for e in examples])
    lead = guesses[:, MELODY] + guesses[:, MELODY_SOLO] + _RIVAL_SOLO_WEIGHT * guesses[:, SOLO]
    return np.where(is_scrap, 1, is_rival * lead)


def _copies_melody(example: Example) -> np.ndarray:
    """Find the parts that no model could tell from the melody, as they play the same notes."""
    features = example.features
    of_melody = features.relations[:, example.roles[features.partners] == MELODY]
    return (np.minimum(of_melody[:, :, DOUBLED], of_melody[:, :, -1]) > 0.9).any(axis=1)
