"""The chord network's examples, its twin in torch, and its training."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.harmony_data import UNKNOWN, Song, rows
from midikg.analysis.harmony import networks
from midikg.analysis.harmony.frames import TRAITS, Tones, cut_frames, describe
from midikg.analysis.harmony.vocabulary import NO_CHORD, QUALITIES
from midikg.analysis.timing import timing_kind
from midikg.midi.score import Score, read
from training.harmony.arranging import arrange, enrich, perform
from training.harmony.layers import Rotating, exported

Example = tuple[np.ndarray, np.ndarray]
HEARD, MOVES, NAMED = 16, 32, 24
CROP_FRAMES = 40
# The loss is this power of the right chord's chance, which bounds what a wrong label can cost.
POWER = 0.4
# How many crops of each kind make a batch.
BATCH = {"as it is": 16, "another beat": 3, "in a band": 5, "arranged anew": 7, "tune alone": 1}


def tones_of(score: Score, kept: np.ndarray | slice = slice(None)) -> Tones:
    notes = score.notes
    beats = (ticks[kept] / score.ticks_per_beat for ticks in (notes.onset_tick, notes.end_tick))
    return Tones(*beats, notes.pitch[kept], notes.channel[kept])


def examples(songs: list[Song], data: Path, rng: Generator) -> dict[str, list[Example]]:
    found = defaultdict(list)

    def add(kind: str, tones: Tones, chords: np.ndarray) -> None:
        traits = describe(tones, len(chords))
        if len(chords) > CROP_FRAMES:
            found[kind].append((traits.astype(np.float16), chords))

    for song in songs:
        chords = np.where(song.chords == NO_CHORD, UNKNOWN, song.chords)
        piano = tones_of(song.score)
        frames = cut_frames(song.score, timing_kind(song.score))
        beats = ((frames.edge_beat[1:] + frames.edge_beat[:-1]) / 2).astype(int)
        add("as it is", frames.tones, np.append(chords, UNKNOWN)[np.minimum(beats, len(chords))])
        add("another beat", *perform(piano, chords, rng))
        add("in a band", *perform(arrange(chords, piano, rng), chords, rng))
        for richer in (chords, enrich(chords, rng), enrich(chords, rng)):
            add("arranged anew", *perform(arrange(richer, None, rng), richer, rng))
    for row in [row for row in rows(data / "roles-pop/roles.csv") if row["role"] == "melody"][::6]:
        score = read((data / "roles-pop" / row["path"]).read_bytes())
        tune = tones_of(score, score.notes.track == int(row["track"]))
        if (np.diff(tune.onset) < 0.05).mean() < 0.05:
            sounds = describe(tune, 300)[:, 0].any(axis=1)
            add("tune alone", tune, np.where(sounds, NO_CHORD, UNKNOWN))
    return found


def _lagged(frames: Tensor, lags: tuple[int, ...]) -> list[Tensor]:
    reach = max(lags)
    padded = functional.pad(frames, (0, 0) * (frames.dim() - 2) + (reach, reach))
    return [padded[:, reach + lag :][:, : frames.shape[1]] for lag in lags]


class ChordNetwork(nn.Module):
    """What `networks.chord_chances` computes, for a batch of crops."""

    def __init__(self) -> None:
        super().__init__()
        self.hear = Rotating(len(TRAITS), HEARD)
        self.blend = nn.Linear(HEARD, HEARD)
        self.blend_before, self.blend_after = (nn.Linear(HEARD, HEARD, False) for _ in range(2))
        self.move = nn.Linear(len(networks.NEIGHBOURS) * HEARD, MOVES)
        self.bar = nn.Linear(len(networks.BAR_LAGS) * MOVES, MOVES)
        self.change = nn.Linear(MOVES, 2)
        self.held, self.here = (nn.Linear(HEARD, NAMED, False) for _ in range(2))
        self.name = Rotating(len(networks.POOLED), NAMED)
        self.quality = nn.Linear(NAMED, len(QUALITIES))

    def forward(self, traits: Tensor) -> tuple[Tensor, Tensor]:
        before, heard, after = _lagged(self.hear(traits).relu(), networks.NEIGHBOURS)
        around = self.blend(heard) + self.blend_before(before) + self.blend_after(after)
        heard = (heard + around).relu()
        moves = self.move(torch.cat(_lagged(heard.amax(2), networks.NEIGHBOURS), -1)).relu()
        moves = (moves + self.bar(torch.cat(_lagged(moves, networks.BAR_LAGS), -1))).relu()
        change, nothing = self.change(moves).unbind(-1)
        passed = functional.softplus(change + 1).cumsum(1)
        together = (-(passed[:, :, None] - passed[:, None]).abs()).softmax(-1)
        held, pooled = (
            (together @ it.flatten(2)).reshape(it.shape)
            for it in (heard, traits[:, :, networks.POOLED])
        )
        named = (self.name(pooled) + self.held(held) + self.here(heard)).relu()
        scores = self.quality(named).transpose(2, 3).flatten(2)
        return torch.cat([scores, nothing[..., None]], -1), change

    def arrays(self) -> dict[str, np.ndarray]:
        return exported(self, for_each_root=("hear", "blend", "name", "quality"))


def train(found: dict[str, list[Example]], steps: int, rng: Generator) -> dict[str, np.ndarray]:
    network = ChordNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, steps, pct_start=0.1)
    kinds = [kind for kind, count in BATCH.items() for _ in range(count)]
    for _ in range(steps):
        crops = [_crop(found[kind][rng.integers(len(found[kind]))], rng) for kind in kinds]
        traits, chords = (torch.tensor(np.array(column)) for column in zip(*crops, strict=True))
        scores, change = network(traits.float())
        known = chords != UNKNOWN
        right = scores[known].softmax(-1).gather(1, chords[known][:, None])
        pairs = known[:, 1:] & known[:, :-1]
        changed = (chords[:, 1:] != chords[:, :-1])[pairs].float()
        loss = -((right + 1e-8) ** POWER).mean() / POWER
        loss += functional.binary_cross_entropy_with_logits(change[:, 1:][pairs], changed) / 4
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    return network.arrays()


def _crop(example: Example, rng: Generator) -> Example:
    last = len(example[1]) - CROP_FRAMES
    start = np.clip(rng.integers(-10, last + 10), 0, last)
    return example[0][start : start + CROP_FRAMES], example[1][start : start + CROP_FRAMES]
