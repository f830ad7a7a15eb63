"""The worker that lays vectors out on a plane, in time and memory linear in their number."""

import numpy as np
from sklearn.manifold import TSNE

from midikg.embed.neighbours import nearest
from midikg.io.arrays import Array
from midikg.server.workers.child import Reply, answer_requests

LANDMARKS = 2000
_NEIGHBOURS = 5
_FEWEST_FOR_TSNE = 5


def answer(body: bytes, *, dimensions: int) -> Reply:
    vectors = np.frombuffer(body, np.float32).reshape(-1, dimensions)
    return Reply(lay_out(vectors).tobytes(), "application/octet-stream")


def lay_out(vectors: Array, landmarks: int = LANDMARKS) -> Array:
    """Return points in the unit square: a sample by t-SNE, the rest beside their nearest of it."""
    chance = np.random.default_rng(0)
    points = chance.random((len(vectors), 2))
    if len(vectors) >= _FEWEST_FOR_TSNE and np.ptp(vectors, axis=0).any():
        sample, rest = np.split(chance.permutation(len(vectors)), [landmarks])
        perplexity = min(30, (len(sample) - 1) / 3)
        tsne = TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=0)
        points[sample] = tsne.fit_transform(vectors[sample])
        if len(rest):
            near = points[sample[nearest(vectors[sample], vectors[rest], _NEIGHBOURS)[0]]]
            # A mean would put a piece between two clusters, where nothing is like it.
            middle = np.median(near, axis=1)
            spread = np.median(np.abs(near - middle[:, None]), axis=1)
            points[rest] = middle + spread * chance.normal(size=middle.shape)
    points -= points.min(axis=0)
    return np.asarray(points / np.maximum(points.max(axis=0), 1e-9), np.float32)


if __name__ == "__main__":
    answer_requests(answer)
