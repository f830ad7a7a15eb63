"""Keys, chords and timing on music that was not trained on, beside chorder.

python -m benchmarks.harmony
"""

import io
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from pathlib import Path

import mido
import numpy as np

import midikg
from benchmarks import harmony_data as known
from benchmarks.harmony_data import UNKNOWN, Song, is_reported
from benchmarks.harness import corpora, markdown, seconds
from midikg.analysis.harmony.progressions import Progression
from midikg.analysis.harmony.reading import read_harmony
from midikg.analysis.harmony.tonality import tonality_of
from midikg.analysis.harmony.vocabulary import NO_CHORD, QUALITY_NAMES, TRIADS
from midikg.analysis.timing import find_timing, timing_kind
from midikg.midi.score import Score, read

_CHORDERS_QUALITIES = ("M", "m", "o", "+", "7", "M7", "m7", "o7", "/o7", "sus2", "sus4")
_TRIADS = np.array([len(QUALITY_NAMES) if it is None else it for it in TRIADS] + [-1])
Reader = Callable[[Score, int], np.ndarray]


def our_chords(score: Score, beats: int) -> np.ndarray:
    """Return the chord in the middle of each quarter note, through the public function."""
    chords = np.full(beats, NO_CHORD)
    for row in midikg.chords(score):
        chords[int(np.ceil(row.start_beat - 0.5)) :] = known.chord_number(row.chord)
        chords[int(np.ceil(row.end_beat - 0.5)) :] = NO_CHORD
    return chords


def _for_chorder(score: Score) -> object:
    from miditoolkit import MidiFile

    file = MidiFile(file=io.BytesIO(score.data), clip=True)
    # It would take drums for notes.
    file.instruments = [part for part in file.instruments if not part.is_drum]
    return file


def chorders_chords(score: Score, beats: int) -> np.ndarray:
    from chorder import Dechorder

    found = [
        12 * _CHORDERS_QUALITIES.index(it.quality) + it.root_pc if it.is_complete() else NO_CHORD
        for it in Dechorder.dechord(_for_chorder(score))
    ]
    return np.array((found + [NO_CHORD] * beats)[:beats])


def chord_shares(songs: list[Song], reader: Reader) -> list[float]:
    """Of the beats with a known chord: the root, the root with its triad, and with its quality."""
    truth = np.concatenate([song.chords for song in songs])
    found = np.concatenate([reader(song.score, len(song.chords)) for song in songs])
    named = (truth != UNKNOWN) & (truth != NO_CHORD)
    truth, found = truth[named], found[named]
    root = (truth % 12 == found % 12) & (found != NO_CHORD)
    triad = root & (_TRIADS[truth // 12] == _TRIADS[found // 12])
    return [right.mean() for right in (root, triad, truth == found)]


def _cell(songs: list[Song], reader: Reader) -> str:
    return " / ".join(f"{share:.3f}" for share in chord_shares(songs, reader))


def played_freely(song: Song, rng: np.random.Generator) -> tuple[Score, np.ndarray]:
    """Return the song with a wandering beat that the file does not know, and its beats' middles."""
    file, score = mido.MidiFile(file=io.BytesIO(song.score.data)), song.score
    beats = np.arange(score.file.events["tick"].max() / score.ticks_per_beat + 2)
    drift = np.convolve(rng.normal(0, 0.4, len(beats)), np.ones(8) / 8, "same")
    ticks = (score.ticks_per_beat * rng.uniform(0.7, 1.4) * np.exp(drift)).cumsum()
    for track in file.tracks:
        old = np.cumsum([message.time for message in track]) / score.ticks_per_beat
        for message, wait in zip(
            track, np.diff(np.interp(old, beats, ticks).round(), prepend=0), strict=True
        ):
            message.time = int(wait)
    return read(file), np.interp(beats + 0.5, beats, ticks) / score.ticks_per_beat


def chords_table(data: Path, songs: list[Song]) -> str:
    rng, middles, free = np.random.default_rng(0), {}, []
    for song in songs:
        score, times = played_freely(song, rng)
        middles[score] = times
        free.append(song._replace(score=score, chords=song.chords[: len(times)]))

    def freely(score: Score, beats: int) -> np.ndarray:
        harmony = read_harmony(score)
        return harmony.chord[harmony.spans_at(middles[score][:beats])].astype(int)

    bands = [song for song in known.band_songs(data) if is_reported(song.group)]
    rows = [
        (name, len(some), _cell(some, our_chords), _cell(some, chorders_chords))
        for name, some in (("`harmony`", songs), ("`lakh`, with chord names as text", bands))
    ]
    rows.append(("`harmony`, played freely", len(free), _cell(free, freely), ""))
    return markdown(["Root / triad / quality", "Files", "midikg", "chorder"], rows)


def _key_row(name: str, songs: Iterable[Song]) -> tuple[object, ...]:
    pairs = [(s.key, tonality_of(None, read_harmony(s.score))) for s in songs if s.key != UNKNOWN]
    right = np.array([key == known.key_number(found.key or "") for key, found in pairs])
    sure = np.array([found.assured >= 0.95 for _, found in pairs])
    confidence = np.mean([found.confidence for _, found in pairs])
    shares = (right.mean(), confidence, sure.mean(), right[sure].mean())
    return name, len(pairs), *(f"{share:.3f}" for share in shares)


def _reported(songs: Iterable[Song]) -> Iterator[Song]:
    return (song for song in songs if is_reported(song.group))


def keys_table(data: Path, songs: list[Song]) -> str:
    rows = [
        _key_row("`harmony`", songs),
        _key_row("`performances`", _reported(song for _, song in known.performed_songs(data))),
        _key_row("`classical`, key in the file name", known.named_keys(data)),
        _key_row("`lakh`, well-known songs", _reported(known.famous_keys(data))),
    ]
    columns = ["Main key", "Files", "Right", "Mean confidence", "Asserted", "Right if asserted"]
    return markdown(columns, rows)


def _counted(name: str, flags: list[bool]) -> tuple[str, str]:
    return name, f"{sum(flags)} of {len(flags)}"


def facts_table(data: Path, songs: list[Song]) -> str:
    kinds, changes, works = defaultdict(list), defaultdict(list), defaultdict(list)
    for kind, song in known.performed_songs(data):
        if is_reported(song.group):
            kinds[kind].append(timing_kind(song.score))
    for song in songs:
        changes[song.key == UNKNOWN].append(len(midikg.inspect(song.score).keys) > 1)
    for row, score in known.scores(data / "lakh"):
        if is_reported(row["work"]):
            harmony = read_harmony(score)
            works[row["work"]].append((harmony, tonality_of(None, harmony).progressions))
    pairs = [(a[1][0], b) for work in works.values() for a, b in permutations(work, 2) if a[1]]
    return markdown(
        ["", "Files"],
        [
            _counted("Performances called free", [it == "free" for it in kinds["performance"]]),
            _counted("Their scores called sequenced", [it == "sequenced" for it in kinds["score"]]),
            _counted("`harmony`: a change of key is found where there is one", changes[True]),
            _counted("`harmony`: one is found where there is none", changes[False]),
            _counted(
                "`lakh`: a file's main progression is an `mk:progression` of another version",
                [main in stored for main, (_, stored) in pairs],
            ),
            _counted(
                "`lakh`: `search --chords` finds it there",
                [bool(Progression.parse(main).find(harmony)) for main, (harmony, _) in pairs],
            ),
        ],
    )


def speed_row(name: str, scores: list[Score]) -> tuple[object, ...]:
    """Both sides start from a file that is already read."""
    from chorder import Dechorder

    def ours() -> None:
        for score in scores:
            tonality_of(score, read_harmony(score, find_timing(score)))

    files = list(map(_for_chorder, scores))
    own_s = seconds(ours, 5, time.process_time) / len(scores)
    peer_s = seconds(lambda: list(map(Dechorder.dechord, files)), 2, time.process_time) / len(files)
    return name, f"{own_s * 1000:.1f} ms", f"{peer_s * 1000:.0f} ms", f"{peer_s / own_s:.0f} times"


def speed_table(data: Path, songs: list[Song]) -> str:
    bands = [score for _, score in known.scores(data / "lakh") if not score.warnings][::130]
    rows = [speed_row("`harmony`", [song.score for song in songs[::5]]), speed_row("`lakh`", bands)]
    return markdown(["CPU time for a file", "midikg", "chorder", "Faster"], rows)


def main() -> None:
    data = corpora()
    songs = [song for song in known.harmony_songs(data) if song.fold == 0]
    for table in (keys_table, chords_table, facts_table, speed_table):
        print(table(data, songs), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
