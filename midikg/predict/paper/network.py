"""The paper's classifier: two hidden layers of 100, and a sigmoid for each class.

The paper gives the layers and the batch size. The rest is as in its authors' notebook: Adam at
0.01 for ten epochs, Keras's initial weights, and cross-entropy with the sigmoids as logits.
"""

import numpy as np

from midikg.errors import require
from midikg.io.arrays import Array

HIDDEN_UNITS = 100
BATCH_SIZE = 32
EPOCHS = 10
LEARNING_RATE = 0.01


def network_scores(vectors: Array, truth: Array, queries: Array, *, seed: int) -> Array:
    """Train on vectors and their one-hot rows of `truth`; score each class for each query."""
    torch = require("torch", extra="torch")
    nn, random = torch.nn, torch.Generator().manual_seed(seed)
    network = nn.Sequential(
        nn.Linear(vectors.shape[1], HIDDEN_UNITS),
        nn.ReLU(),
        nn.Linear(HIDDEN_UNITS, HIDDEN_UNITS),
        nn.ReLU(),
        nn.Linear(HIDDEN_UNITS, truth.shape[1]),
    )
    for layer in network[::2]:
        nn.init.xavier_uniform_(layer.weight, generator=random)
        nn.init.zeros_(layer.bias)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    shares = truth / np.maximum(truth.sum(axis=1, keepdims=True), 1)
    inputs, wanted, asked = (
        torch.tensor(array, dtype=torch.float32) for array in (vectors, shares, queries)
    )
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(inputs), generator=random).split(BATCH_SIZE):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(inputs[batch]).sigmoid(), wanted[batch]).backward()
            optimiser.step()
    # Scores are taken before the sigmoid, which keeps their order but would round some into ties.
    with torch.inference_mode():
        return network(asked).numpy()


def held_out_scores(
    vectors: Array, truth: Array, folds: Array, *, queries: Array | None = None, seed: int
) -> Array:
    """Score each row, or its row of `queries`, by a network trained on the other folds."""
    queries = vectors if queries is None else queries
    scores = np.zeros(truth.shape, np.float32)
    for fold in np.unique(folds):
        held = folds == fold
        if not held.all():
            scores[held] = network_scores(vectors[~held], truth[~held], queries[held], seed=seed)
    return scores


def fold_accuracies(vectors: Array, truth: Array, folds: Array, *, seed: int) -> Array:
    """Return the share of each fold whose best class is a true one."""
    best = held_out_scores(vectors, truth, folds, seed=seed).argmax(axis=1)
    right = truth[np.arange(len(truth)), best]
    return np.array([right[folds == fold].mean() for fold in np.unique(folds)], float)
