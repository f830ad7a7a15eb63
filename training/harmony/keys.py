"""The key network's examples, its training, and the calibration of its confidence."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import softmax
from torch import Tensor, nn

from benchmarks import harmony_data as known
from benchmarks.harmony_data import UNKNOWN, Song
from midikg.analysis.harmony import networks
from midikg.analysis.harmony.frames import Tones, cut_frames, describe
from midikg.analysis.timing import timing_kind
from midikg.midi.score import Score
from training.harmony.arranging import arrange, perform
from training.harmony.chords import tones_of
from training.harmony.layers import Rotating, exported

Weights = dict[str, np.ndarray]
SHARES = {"piano pop": 1, "band": 1.5, "classical": 0.6, "varied": 0.25}
FOLDS = (1, 2, 3, 4)
WINDOW_FRAMES = 24


class Example(NamedTuple):
    """`passages` are mean signs of stretches that are in the piece's key."""

    views: np.ndarray
    style: np.ndarray
    passages: np.ndarray
    frames: int
    key: int
    fold: int
    kind: str


def _fold(group: str) -> int:
    return FOLDS[zlib.crc32(group.encode()) // 2 % len(FOLDS)]


def signed_key(score: Score) -> int:
    """The major or minor key of the first signature, if the last bass note is its tonic."""
    notes, pitched = score.notes, ~score.notes.is_drum
    signatures = [row for row in score.key_signatures if row[0] <= notes.onset_tick[0]]
    if not signatures or pitched.sum() < 100:
        return UNKNOWN
    major, last = signatures[-1][1] * 7 % 12, notes.onset_s[pitched].max()
    ending = pitched & (notes.end_s >= last) & (notes.onset_s > last - 8)
    bass = int(notes.pitch[ending].min()) % 12
    opening = np.bincount(notes.pitch[pitched][: pitched.sum() // 4] % 12, minlength=12)
    minor = opening[(bass + 3) % 12] > opening[(bass + 4) % 12]
    return bass + 12 * int(minor) if (bass + 3 * minor) % 12 == major else UNKNOWN


def _songs(songs: list[Song], data: Path) -> Iterator[tuple[str, Song]]:
    yield from (("piano pop", song) for song in songs if song.key != UNKNOWN)
    for song in known.famous_keys(data):
        if not known.is_reported(song.group):
            yield "band", song._replace(fold=_fold(song.group))
    named = {song.group for song in known.named_keys(data)}
    for row, score in known.scores(data / "classical"):
        work = row["work"]
        usable = len(score.notes) and work not in named and not known.UNSEEN_COMPOSERS.match(work)
        if usable and (key := signed_key(score)) != UNKNOWN:
            yield "classical", Song(score, work, key=key, fold=_fold(work))


def examples(songs: list[Song], data: Path, weights: Weights, rng: Generator) -> list[Example]:
    def signs_of(tones: Tones, count: int) -> np.ndarray:
        traits = describe(tones, count)
        signs = networks.key_signs(traits, networks.chord_chances(traits, weights)[0])
        return signs[traits[:, 0].any(axis=1)]

    found = []
    for kind, song in _songs(songs, data):
        frames = cut_frames(song.score, timing_kind(song.score))
        tones, count = frames.tones, len(frames.edge_s) - 1
        signs = signs_of(tones, count)
        starts = [0, -WINDOW_FRAMES] if kind == "classical" else rng.integers(len(signs), size=8)
        passages = np.array([signs[start:][:WINDOW_FRAMES].mean(axis=0) for start in starts])
        variants = [signs, signs_of(_tune(tones), count)]
        if kind != "classical":
            # The last chorus a step higher does not change the main key.
            cut = int(len(signs) * rng.uniform(0.6, 0.9))
            raised = np.roll(signs[cut:], rng.choice([1, 1, 2, 2, 3]), axis=2)
            variants.append(np.concatenate([signs[:cut], raised]))
        if song.chords is not None:
            band = arrange(song.chords, tones_of(song.score), rng)
            played, chords = perform(band, song.chords, rng)
            variants.append(signs_of(played, len(chords)))
        for variant in variants:
            shared = len(variant), song.key, song.fold, kind if variant is signs else "varied"
            found.append(Example(*networks.key_views(variant), passages, *shared))
    return found


def _tune(tones: Tones) -> Tones:
    """The highest note of each onset, unless a higher one still sounds."""
    kept, pitch, end = [], 0, 0.0
    for note in np.lexsort((-tones.pitch.astype(int), np.rint(tones.onset * 8))):
        if tones.pitch[note] > pitch or tones.onset[note] > end - 0.1:
            kept.append(note)
            pitch, end = tones.pitch[note], max(tones.end[note], tones.onset[note] + 0.2)
    return Tones(*(column[kept] for column in tones))


def _stacked(found: list[Example], name: str) -> Tensor:
    return torch.tensor(np.array([getattr(it, name) for it in found]))


def _descend(network: nn.Module, loss: Any, shares: Tensor, steps: int = 500) -> None:
    optimiser = torch.optim.Adam(network.parameters())
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 0.03 * (1 - step / steps)
        optimiser.zero_grad()
        loss(torch.multinomial(shares, 256, True)).backward()
        optimiser.step()


def _surprise(scores: Tensor, keys: Tensor) -> Tensor:
    """The floor bounds what one wrong label can cost."""
    chances = scores.transpose(1, 2).flatten(1).softmax(1)
    return -(chances.gather(1, keys[:, None]) + 0.01).log().mean()


def train_main(found: list[Example]) -> Weights:
    views, style, keys = (_stacked(found, name) for name in ("views", "style", "key"))
    # A single note or bar says less than the whole piece, so its weights are held smaller.
    scale = views.std((0, 2)) ** -0.5
    scale[len(scale) // 6 :] /= 2
    centre, spread = style.mean(0), style.std(0)
    views, style = views * scale[:, None], (style - centre) / spread
    network = nn.ModuleDict(
        {"key": Rotating(views.shape[1], 4, scale=0.1), "style": nn.Linear(style.shape[1], 1)}
    )

    def loss(batch: Tensor) -> Tensor:
        votes, lean = network.key(views[batch]), network.style(style[batch]).sigmoid()
        sizes = (5 * network.key.weight.square().sum() + network.style.weight.square().sum()) / 1000
        return _surprise(votes[..., :2] + lean[..., None] * votes[..., 2:], keys[batch]) + sizes

    _descend(network, loss, torch.tensor([float(SHARES[it.kind]) for it in found]))
    with torch.no_grad():
        network.key.weight *= scale[:, None]
        network.style.weight /= spread
        network.style.bias -= network.style.weight @ centre
    return exported(network, for_each_root=["key"])


def train_local(found: list[Example]) -> Weights:
    pairs = [(p, it.key) for it in found if it.kind != "varied" for p in it.passages]
    passages, keys = (torch.tensor(np.array(column)) for column in zip(*pairs, strict=True))
    network = nn.ModuleDict({"local": Rotating(passages.shape[1], 2, scale=0.1)})

    def loss(batch: Tensor) -> Tensor:
        size = network.local.weight.square().sum()
        return _surprise(network.local(passages[batch]), keys[batch]) + 0.0005 * size

    _descend(network, loss, torch.ones(len(keys)))
    return exported(network, for_each_root=["local"])


def out_of_fold(found: list[Example]) -> np.ndarray:
    """Return each example's 24 scores from a network that has not seen its song."""
    scores = np.zeros((len(found), 24))
    for fold in FOLDS:
        weights = networks.unfolded(train_main([it for it in found if it.fold != fold]))
        for index, it in enumerate(found):
            if it.fold == fold:
                scores[index] = networks.key_scores(it.views, it.style, it.frames, weights)
    return scores


def calibrate(found: list[Example], scores: np.ndarray) -> dict[str, Any]:
    """Return the numbers that turn scores into a confidence, and the bar for each precision.

    The bars are set on songs, which are harder than classical pieces, and leave a standard error.
    """
    right = scores.argmax(axis=1) == [it.key for it in found]
    real = np.array([it.kind != "varied" for it in found])

    def confidence(numbers: np.ndarray) -> np.ndarray:
        return numbers[1] * softmax(scores * numbers[0], axis=1).max(axis=1)

    def loss(numbers: np.ndarray) -> float:
        return -np.log(np.where(right, confidence(numbers), 1 - confidence(numbers)))[real].mean()

    numbers = minimize(loss, [1, 0.98], bounds=[(0.2, 3), (0.8, 0.999)]).x
    songs = np.array([it.kind in ("piano pop", "band") for it in found])
    order = np.argsort(-confidence(numbers)[songs])
    bars, counts = confidence(numbers)[songs][order], np.arange(1, songs.sum() + 1)
    shares = (right[songs][order].cumsum() + 1) / (counts + 2)
    assured = np.maximum.accumulate((shares - np.sqrt(shares * (1 - shares) / counts))[::-1])[::-1]
    steps = np.flatnonzero(np.diff(assured.round(3), append=0))[::-1]
    return {
        "sharpness": round(float(numbers[0]), 3),
        "ceiling": round(float(numbers[1]), 3),
        "bars": [[round(float(assured[i]), 3), round(float(bars[i]), 4)] for i in steps],
    }
