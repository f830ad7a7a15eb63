"""Train the tagger with PyTorch. `midikg.text.tagger` runs the same network on NumPy."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from midikg.text.features import MAX_WORDS, PLACE_ROWS, word_features
from midikg.text.tagger import REACHES, ROLES, features_of, rows_of
from midikg.text.words import split_words
from training.text.confidence import maker_of
from training.text.corpus import Example, Row
from training.text.variation import CREDITS, HEADINGS, OTHERS, Pools, varied

WORD_WIDTH, WIDTH = 32, 64
_BATCH_FILES = 24
_LEAST_SOURCES = 4


class Network(nn.Module):
    def __init__(self, known: int) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(known, WORD_WIDTH, mode="sum", sparse=True, padding_idx=0)
        self.places = nn.EmbeddingBag(PLACE_ROWS, WIDTH - WORD_WIDTH, mode="sum")
        nn.init.zeros_(self.words.weight)
        nn.init.zeros_(self.places.weight)
        layers = len(REACHES)
        self.near = nn.Parameter(torch.randn(layers, WIDTH, 3 * WIDTH) * 0.07)
        self.line = nn.Parameter(torch.randn(layers, WIDTH, WIDTH) * 0.05)
        self.file = nn.Parameter(torch.randn(layers, WIDTH, WIDTH) * 0.01)
        self.back = nn.Parameter(torch.randn(layers, WIDTH, WIDTH) * 0.07)
        self.bias = nn.Parameter(torch.full((layers, WIDTH), 0.01))
        self.out = nn.Parameter(torch.randn(WIDTH, len(ROLES) + 1) * 0.1)
        self.out_bias = nn.Parameter(torch.zeros(len(ROLES) + 1))

    def forward(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        words, lines, files = batch["words"], batch["lines"], batch["files"]
        # Whole words are often unknown in new files, and their parts less often.
        kept = (torch.rand(words.shape) > 0.15) & (torch.rand(len(words), 1) > 0.04)
        kept[:, 0] &= torch.rand(len(words)) > 0.2
        state = torch.hstack([self.words(words * kept), self.places(batch["places"])])
        state = functional.dropout(state, 0.1)
        line_sizes, file_sizes = lines.bincount(), files.bincount()
        for layer, reach in enumerate(REACHES):
            means = torch.segment_reduce(state, "mean", lengths=line_sizes)
            peaks = torch.segment_reduce(state, "max", lengths=file_sizes)
            own, before, after = (state @ self.near[layer]).split(WIDTH, dim=1)
            together = (files[reach:] == files[:-reach])[:, None]
            mixed = own + (means @ self.line[layer]).index_select(0, lines)
            mixed = mixed + (peaks @ self.file[layer] + self.bias[layer]).index_select(0, files)
            mixed = mixed + functional.pad(before[:-reach] * together, (0, 0, reach, 0))
            mixed = mixed + functional.pad(after[reach:] * together, (0, 0, 0, reach))
            state = state + functional.dropout(mixed.relu(), 0.15) @ self.back[layer]
        return state @ self.out + self.out_bias

    def stored(self) -> dict[str, NDArray[Any]]:
        arrays = {
            name.removesuffix(".weight"): value.numpy() for name, value in self.state_dict().items()
        }
        scale = np.abs(arrays["words"]).max() / 127
        words = np.rint(arrays.pop("words") / scale).astype(np.int8)
        halves = {name: array.astype(np.float16) for name, array in arrays.items()}
        return halves | {"words": words, "word_scale": np.array([scale], np.float32)}


def fit_tagger(
    examples: Sequence[Example], pools: Pools, *, epochs: int, seed: int = 0
) -> dict[str, NDArray[Any]]:
    """Return the arrays of a tagger, as they are stored."""
    torch.manual_seed(seed)
    vocabulary = _vocabulary(examples, pools)
    chance, network = Random(seed), Network(len(vocabulary))
    dense = [value for name, value in network.named_parameters() if name != "words.weight"]
    optimisers = [
        torch.optim.AdamW(dense, lr=3e-3, weight_decay=0.15),
        torch.optim.SparseAdam(list(network.words.parameters()), lr=6e-3),
    ]
    weights = _rarity(examples)
    steps = epochs * len(examples) // _BATCH_FILES
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(it, lambda step: min(step / 100, 1.01 - step / steps))
        for it in optimisers
    ]
    for _ in range(steps):
        drawn = chance.choices(examples, cum_weights=weights, k=_BATCH_FILES)
        batch = _batch([varied(example.rows, pools, chance) for example in drawn], vocabulary)
        scores = network(batch)
        loss = functional.cross_entropy(scores[:, :-1], batch["roles"], label_smoothing=0.002)
        loss += functional.binary_cross_entropy_with_logits(scores[:, -1], batch["continues"])
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(dense, 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
    return network.stored() | {"vocabulary": vocabulary}


def _vocabulary(examples: Sequence[Example], pools: Pools) -> NDArray[np.int32]:
    """Keep the features that several sources have, so that rare words are unknown here too."""
    by_maker = defaultdict(set)
    for example in examples:
        by_maker[maker_of(example)].update(line.text for line in example.lines)
    values = [
        *pools.songs,
        *pools.works,
        *pools.sung,
        *pools.people,
        *pools.composers,
        *pools.known["artist"],
    ]
    phrases = [text for phrase in (*HEADINGS, *CREDITS, *OTHERS) for text in phrase.split()]
    sources = [*by_maker.values(), *([value] for value in values), *[phrases] * _LEAST_SOURCES]
    counts = Counter(
        feature
        for texts in sources
        for feature in {
            f for t in texts for word in split_words(t) for f in word_features(word.text)
        }
    )
    known = {feature for feature, count in counts.items() if count >= _LEAST_SOURCES}
    return np.array(sorted(known | {0}), np.int32)


def _rarity(examples: Sequence[Example]) -> list[float]:
    """Return cumulative weights under which one sequencer's many files count as a few."""
    makers = [next(iter(example.values("sequencer")), example.md5).lower() for example in examples]
    _, groups, counts = np.unique(makers, return_inverse=True, return_counts=True)
    has_values = np.array([bool(example.values(*ROLES[1:])) for example in examples])
    return np.cumsum(np.where(has_values, 1, 0.4) / np.sqrt(counts[groups])).tolist()


def _batch(
    files: Sequence[Sequence[Row]], vocabulary: NDArray[np.int32]
) -> dict[str, torch.Tensor]:
    files = [[row for row in rows if split_words(row.line.text)][:MAX_WORDS] for rows in files]
    files = [rows for rows in files if rows]
    features = [features_of([row.line for row in rows]) for rows in files]
    lengths = np.concatenate([it.lengths for it in features])
    roles, continues = zip(
        *(tag for rows in files for row in rows for tag in _tags(row)), strict=True
    )
    arrays = {
        "words": rows_of(np.vstack([it.words for it in features]), vocabulary),
        "places": np.vstack([it.places for it in features]).astype(np.int64),
        "lines": np.arange(len(lengths)).repeat(lengths),
        "files": np.arange(len(files)).repeat([len(it.words) for it in features]),
        "roles": np.array(roles),
        "continues": np.array(continues, np.float32),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _tags(row: Row) -> list[tuple[int, bool]]:
    """Give each word the role of the fragment that it starts in."""
    words, tags, end = split_words(row.line.text), list[tuple[int, bool]](), 0
    for text, role, continues in row.fragments:
        end += len(text)
        while len(tags) < len(words) and words[len(tags)].start < end:
            tags.append((ROLES.index(role), continues and role != "nothing"))
            continues = True
    return tags
