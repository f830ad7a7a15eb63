import numpy as np
import pytest

from benchmarks import harmony as measured
from benchmarks import harmony_data as known
from midikg.analysis.harmony import networks
from midikg.analysis.harmony.frames import describe
from training.harmony import arranging


def test_the_product_computes_what_was_trained():
    torch = pytest.importorskip("torch")
    from training.harmony.chords import ChordNetwork

    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), ChordNetwork()
    chords = arranging.enrich(np.repeat([0, 7, 21, 5] * 3, 4), rng)
    tones, chords = arranging.perform(arranging.arrange(chords, None, rng), chords, rng)
    traits = describe(tones, len(chords))

    chances, none = networks.chord_chances(traits, networks.unfolded(network.arrays()))

    ours = np.column_stack([chances.transpose(0, 2, 1).reshape(len(none), -1), none])
    theirs = network(torch.tensor(traits[None]))[0][0].softmax(1).detach().numpy()
    np.testing.assert_allclose(ours, theirs, rtol=1e-3)


def test_the_shipped_model_reads_songs_that_it_has_not_seen(corpora):
    songs = [song for song in known.harmony_songs(corpora) if song.fold == 0]

    root, _, quality = measured.chord_shares(songs, measured.our_chords)

    assert root > 0.95 and quality > 0.86
