"""Train both networks on the corpora in MIDIKG_DATA, and write the model that midikg ships."""

import numpy as np
import torch

from benchmarks.harmony_data import harmony_songs
from benchmarks.harness import corpora
from midikg.analysis.harmony import networks
from midikg.io.arrays import save_arrays
from training.harmony import chords, keys

CHORD_STEPS = 10_000


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    data, rng = corpora(), np.random.default_rng(0)
    songs = [song for song in harmony_songs(data) if song.fold != 0]
    arrays = chords.train(chords.examples(songs, data, rng), CHORD_STEPS, rng)
    found = keys.examples(songs, data, networks.unfolded(arrays), rng)
    facts = keys.calibrate(found, keys.out_of_fold(found))
    arrays |= keys.train_main(found) | keys.train_local(found)
    save_arrays(networks.SHIPPED, networks.KIND, facts, arrays)


if __name__ == "__main__":
    main()
