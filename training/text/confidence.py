"""Fit the confidences, on what taggers read in files that they had not learned from."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

from midikg.model.texts import TextReading
from midikg.text.candidates import GROUPS
from midikg.text.evidence import TextEvidence
from midikg.text.values import name_key, title_key
from midikg.text.words import word_keys
from training.text.corpus import Example

FOLDS = 3
_MEMBERS = 8
_ROLES = {"title": ["title"], "creator": ["composer", "artist"], "sequencer": ["sequencer"]}
_PLAIN_WORDS = {"the", "from", "of", "for", "to", "theme", "music", "song", "tune", "no"}

Rows = list[tuple[Sequence[float], bool, str]]


def maker_of(example: Example) -> str:
    """Name a file's sequencer, or failing that its folder's artist, or else the file."""
    if sequencers := example.values("sequencer"):
        return sequencers[0].lower().split()[-1]
    is_filed = example.path.startswith(("lakh", "classical", "web-archive/botproductions"))
    return example.path.split("/")[1] if is_filed else example.md5


def fold_of(example: Example) -> int:
    return zlib.crc32(f"{maker_of(example)}c".encode()) % FOLDS


def collection_of(example: Example) -> str:
    corpus, site, *_ = example.path.split("/")
    return site if corpus == "web-archive" else corpus


def credit_rows(
    examples: Sequence[Example], readings: Mapping[str, TextReading]
) -> dict[str, Rows]:
    """Return for each question the evidence, the right answer and the file's maker."""
    by_md5 = {example.md5: example for example in examples}
    rows: dict[str, Rows] = defaultdict(list)
    for evidence in _collections(examples, readings):
        for group in GROUPS:
            for it, row in evidence.described(group):
                example = by_md5[it.piece]
                is_right = _is_among(it.text, example.values(*_ROLES[group]))
                is_right |= group == "title" and _is_fair_title(it.text, example)
                is_acceptable = is_right or example.also_accepts(group, it.value(group))
                rows[group].append((row, is_acceptable, maker_of(example)))
                if group == "creator" and is_right:
                    is_composer = _is_among(it.text, example.values("composer"))
                    # A singer who is credited with writing the song is its artist too.
                    artists = [*example.values("artist"), example.path.split("/")[1]]
                    is_artist = (
                        _is_among(it.text, artists) and collection_of(example) != "classical"
                    )
                    rows["composer"].append((evidence.calling(it), is_composer, it.key))
                    rows["artist"].append((evidence.calling(it), is_artist, it.key))
    return rows


def _is_fair_title(text: str, example: Example) -> bool:
    """A title may lack its aside or a word such as "theme", and add its work, number or aside."""

    def telling(value: str) -> set[str]:
        return set(word_keys(re.sub(r"(?<=\w) ?\(.*", "", value))) - _PLAIN_WORDS

    own, titles = telling(text), [*filter(None, map(telling, example.values("title")))]
    others = own.difference(*titles, *map(word_keys, example.values("work")))
    is_whole = any(title <= own for title in titles)
    return is_whole and all(map(str.isdigit, others)) and not re.match(r"\d+\W", text)


def _is_among(text: str, values: Sequence[str]) -> bool:
    return any(name_key(text) == name_key(v) or title_key(text) == title_key(v) for v in values)


def _collections(
    examples: Sequence[Example], readings: Mapping[str, TextReading]
) -> Iterator[TextEvidence]:
    """Yield each corpus whole and in small parts, with and without names and labels."""
    chance, corpora = Random(0), defaultdict(list)
    for example in examples:
        corpora[collection_of(example)].append(example)
    for name, files in corpora.items():
        for size, has_names, has_labels in ((9999, 1, 0), (9999, 0, 1), (100, 1, 1), (10, 0, 0)):
            chance.shuffle(files)
            for part in (files[start : start + size] for start in range(0, len(files), size)):
                field = {"lakh": "artist", "classical": "composer"}.get(name, "")
                folders = [it.path.split("/")[1] for it in part[::2] if has_labels and field]
                yield TextEvidence(
                    {it.md5: readings[it.md5] for it in part},
                    {it.md5: [it.path] for it in part if has_names},
                    {field: folders},
                )


def fit_questions(questions: Mapping[str, Rows]) -> dict[str, NDArray[Any]]:
    """Fit a few networks to each question, and lay them side by side as one."""
    arrays = {}
    for question, rows in questions.items():
        evidence, answers, makers = zip(*rows, strict=True)
        # One maker's many files count as a few.
        counts = Counter(makers)
        weights = np.array([min(1, 3 / counts[maker] ** 0.5) for maker in makers])
        members = [
            MLPClassifier((16,), alpha=0.08, learning_rate_init=0.004, tol=5e-4, random_state=seed)
            for seed in range(_MEMBERS)
        ]
        for member in members:
            member.fit(np.array(evidence, float), answers, weights)
        first = np.hstack([np.vstack([it.coefs_[0], it.intercepts_[0]]) for it in members])
        second = np.append(
            [it.coefs_[1] for it in members], sum(it.intercepts_[1] for it in members)
        )
        arrays[f"{question} in"] = first.astype(np.float32)
        arrays[f"{question} out"] = (second / _MEMBERS).astype(np.float32)
    return arrays
