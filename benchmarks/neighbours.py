"""Time and recall of the all-pairs neighbour search, on vectors of genre8's nodes."""

import time

import numpy as np

from benchmarks.harness import corpora, markdown
from benchmarks.node2vec import genre8
from midikg.embed.neighbours import all_nearest, nearest
from midikg.embed.node2vec import Settings, node2vec

_CHECKED = 1000


def main() -> None:
    vectors = node2vec(genre8(corpora()).graph, Settings(walks=3))
    vectors, rows = np.random.default_rng(0).permutation(vectors), []
    for count in 4000, 20_000, 40_000, 80_000:
        start = time.process_time()
        found = all_nearest(vectors[:count], 10)[0][:_CHECKED]
        seconds = time.process_time() - start
        exact = nearest(vectors[:count], vectors[:_CHECKED], 11)[0][:, 1:]
        hits = (exact[:, :, None] == found[:, None, :]).any(axis=2)
        rows.append(
            (f"{count:,}", f"{seconds:.1f}", f"{hits[:, 0].mean():.1%}", f"{hits.mean():.1%}")
        )
    print(markdown(["Vectors", "CPU s", "Nearest found", "Ten nearest found"], rows))


if __name__ == "__main__":
    main()
