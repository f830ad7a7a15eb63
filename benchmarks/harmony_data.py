"""The known chords and keys of the corpora, and which of them are kept for reporting."""

import csv
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from midikg.analysis.harmony.vocabulary import NO_CHORD, QUALITIES, QUALITY_NAMES
from midikg.errors import InputError
from midikg.midi.score import Score, read
from midikg.text.folding import fold
from midikg.text.keys import parse_key, take_key

UNKNOWN = -1
# `performances` has keys for these three alone, so none of their music is trained on.
UNSEEN_COMPOSERS = re.compile("bach|beethoven|chopin", re.I)
_CHORD_NAME = re.compile(r"%?([A-G][#b]?) *([-+\w()#/ ]{0,14})")
_SUFFIXES = {
    "dim": r"dim|.*b5",
    "aug": r"aug|\+",
    "sus4": r".*sus|4",
    "maj7": r"[Mm]aj_?7|7M",
    "min7": r"m(in)?_?[79]",
    "min": r"m(in)?(?![a-z])",
    "7": r"[79]",
    "maj": r"$|/|6|add9",
}


class Song(NamedTuple):
    """`chords` has a chord's number for each quarter note, and `key` is 12 * minor + tonic."""

    score: Score
    group: str
    chords: np.ndarray | None = None
    key: int = UNKNOWN
    fold: int = 0


def is_reported(group: str) -> bool:
    """Half of the works of every corpus but `harmony` serve only for the reported figures."""
    return zlib.crc32(group.encode()) % 2 == 0


def rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def scores(folder: Path, table: str = "labels.csv") -> Iterator[tuple[dict[str, str], Score]]:
    for row in rows(folder / table):
        try:
            yield row, read((folder / row["path"]).read_bytes())
        except InputError:
            continue


def key_number(name: str) -> int:
    key = parse_key(name)
    return key.pitch_class + 12 * (key.mode == "minor") if key else UNKNOWN


def chord_number(label: str) -> int:
    if ":" not in label:
        return NO_CHORD if label == "N" else UNKNOWN
    root, quality = label.split(":")
    if quality not in QUALITY_NAMES:
        return UNKNOWN
    tonic = "C D EF G A B".index(root[0]) + root.count("#") - root.count("b")
    return 12 * QUALITY_NAMES.index(quality) + tonic % 12


def harmony_songs(data: Path) -> list[Song]:
    """The songs of `harmony`. Fold 0 is reported on. A song whose key changes has none."""
    spans = defaultdict(list)
    for row in rows(data / "harmony/chords.csv"):
        spans[row["path"]].append((int(row["start_beat"]), int(row["end_beat"]), row["chord"]))
    songs = []
    for row, score in scores(data / "harmony", "keys.csv"):
        chords = np.full(max(end for _, end, _ in spans[row["path"]]), NO_CHORD)
        for start, end, label in spans[row["path"]]:
            chords[start:end] = chord_number(label)
        songs.append(Song(score, row["path"], chords, key_number(row["key"]), int(row["fold"])))
    return songs


def performed_songs(data: Path) -> Iterator[tuple[str, Song]]:
    for row, score in scores(data / "performances"):
        yield row["kind"], Song(score, row["work"], key=key_number(row["key"]))


def named_keys(data: Path) -> Iterator[Song]:
    """The files of `classical` whose name gives a key with its mode."""
    for row, score in scores(data / "classical"):
        if (key := take_key(fold(row["title"]))[0]) and key.mode:
            yield Song(score, row["work"], key=key_number(str(key)))


def written_chords(score: Score) -> np.ndarray | None:
    """The chords that a file names in its text events, if it has a run of such names."""
    found = defaultdict(list)
    for meta in score.metas:
        if meta.type in (1, 5, 6):
            text = meta.payload.decode("latin-1").strip("\0 ")
            found[meta.track, meta.type, text[:1] == "%"].append((meta.tick, _named_chord(text)))
    for names in found.values():
        known = Counter(chord for _, chord in names if chord != UNKNOWN)
        if known.total() > max(40, 0.7 * len(names)) and len(known) > 2:
            ticks, chords = np.array(names).T
            return _aligned(score, ticks / score.ticks_per_beat, chords)
    return None


def _aligned(score: Score, beats: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """Karaoke shows a name up to three beats early, and some name the chords of another key.

    So take the delay and the transposition at which the most notes lie in their named chord.
    """
    notes, chords = score.notes, np.append(UNKNOWN, chords)
    pitched = ~notes.is_drum
    onsets, pitch = notes.onset_tick[pitched] / score.ticks_per_beat, notes.pitch[pitched]
    holds = np.zeros((NO_CHORD + 1, 12), bool)
    for chord in range(NO_CHORD):
        holds[chord, (chord + np.array(QUALITIES[QUALITY_NAMES[chord // 12]])) % 12] = True

    def fit(delay: float, shift: int) -> int:
        named = chords[(beats + delay).searchsorted(onsets + 0.1)]
        return holds[named, (pitch + 12 - shift) % 12].sum()

    delay, shift = max(product(np.arange(0, 3.1, 0.25), range(12)), key=lambda pair: fit(*pair))
    named = chords[(beats + delay).searchsorted(np.arange(int(beats[-1])) + 0.5)]
    return np.where(named == UNKNOWN, UNKNOWN, named // 12 * 12 + (named + shift) % 12)


def _named_chord(text: str) -> int:
    if found := _CHORD_NAME.fullmatch(text):
        for quality, suffix in _SUFFIXES.items():
            if re.match(suffix, found[2].replace("Aug", "aug")):
                return chord_number(f"{found[1]}:{quality}")
    return UNKNOWN


def band_songs(data: Path) -> Iterator[Song]:
    for row, score in scores(data / "lakh"):
        if (chords := written_chords(score)) is not None:
            yield Song(score, row["work"], chords)


def famous_keys(data: Path) -> Iterator[Song]:
    """The files of `lakh` whose song's key is in `song_keys.csv`, which is model-labelled.

    A file that seems transposed is left out: the tonic and its fifth must be among its four
    commonest pitch classes.
    """
    keys = {}
    for row in rows(Path(__file__).with_name("song_keys.csv")):
        artist, title = (
            [w for w in fold(row[name]).replace("'", "").split() if w not in ("the", "and")]
            for name in ("artist", "title")
        )
        work = f"{' '.join(sorted(artist))} / {''.join(title).replace('-', '')}"
        keys[work] = key_number(row["key"])
    for row, score in scores(data / "lakh"):
        key, notes = keys.get(row["work"], UNKNOWN), score.notes
        common = np.bincount(notes.pitch[~notes.is_drum] % 12, minlength=12).argsort()[-4:]
        if key != UNKNOWN and key % 12 in common and (key + 7) % 12 in common:
            yield Song(score, row["work"], key=key)
