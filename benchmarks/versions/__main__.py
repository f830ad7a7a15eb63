"""Measure versions and melody search on the works that took no part in tuning.

python -m benchmarks.versions [pairs] [parts] [stock] [melodies] [cost]
"""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from math import comb
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks import scale
from benchmarks.harness import corpora, markdown
from benchmarks.versions import made
from benchmarks.versions.corpora import Piece, load, verdict
from benchmarks.versions.queries import queries
from midikg.analysis.melody_search import search
from midikg.analysis.versions.analyser import take_fingerprint
from midikg.analysis.versions.comparison import Comparer
from midikg.analysis.versions.detection import detect
from midikg.analysis.versions.fingerprint import Fingerprint
from midikg.errors import InputError
from midikg.midi.score import read
from midikg.model.options import PRECISION
from midikg.model.versions import Relation
from midikg.predict.roles.model import predict_roles


def fingerprints(pieces: Iterable[Piece]) -> dict[str, Fingerprint]:
    scores = (piece.score for piece in pieces)
    return {score.md5: take_fingerprint(score, predict_roles(score)) for score in scores}


@cache
def corpus(data: Path, name: str) -> tuple[list[Piece], dict[str, Fingerprint]]:
    pieces = load(data, name)
    return pieces, fingerprints(pieces)


def reported(piece: Piece) -> bool:
    return not piece.works[0].for_tuning


def by_work(pieces: Iterable[Piece]) -> list[list[Piece]]:
    found = defaultdict(list)
    for piece in filter(reported, pieces):
        found[piece.works].append(piece)
    return list(found.values())


def pairs(data: Path) -> str:
    """The whole corpus is searched, and the pairs of reported works are counted.

    A wrong pair that is one sequence has been filed under two names, one of them by mistake.
    """
    played, songs = corpus(data, "performances"), corpus(data, "lakh")
    unscored = [piece for piece in played[0] if "midi_score" not in piece.name]
    tasks = {
        "`performances`, without the scores": (unscored, played[1], filter(reported, unscored)),
        "`performances`": (*played, filter(reported, played[0])),
        "`lakh`": (*songs, filter(reported, songs[0])),
        "`lakh`, with the tuning works": (*songs, songs[0]),
    }
    rows = []
    for name, (pieces, found, counted) in tasks.items():
        versions = detect({piece.md5: found[piece.md5] for piece in pieces}, PRECISION)
        works = {piece.md5: piece.works[0] for piece in counted}
        judged = [pair for pair in versions.pairs() if pair[0] in works and pair[1] in works]
        right = sum(works[one] == works[other] for one, other in judged)
        wrong = [pair for pair in judged if verdict(works[pair[0]], works[pair[1]]) is False]
        matches = filter(None, (Comparer(found).match(*pair) for pair in wrong))
        copies = sum(m.relation in (Relation.SAME_NOTES, Relation.EDIT) for m in matches)
        true = sum(comb(files, 2) for files in Counter(works.values()).values())
        given = right + len(wrong)
        shares = (
            f"{share:.3f}" for share in (right / given, right / true, 2 * right / (given + true))
        )
        rows.append((name, f"{true:,}", *shares, len(wrong), copies))
    columns = "Pairs", "Precision", "Recall", "F1", "Wrong pairs", "Of those, one sequence"
    return markdown(["Corpus", *columns], rows)


def parts(data: Path) -> str:
    """One version of each work goes into a whole of two to four, which the others must find."""
    rows = []
    for name in ("performances", "lakh"):
        pieces, found = corpus(data, name)
        chance, works = np.random.default_rng(2), [v for v in by_work(pieces) if len(v) > 1]
        works = [works[at] for at in chance.permutation(len(works))]
        stops = np.cumsum(chance.integers(2, 5, len(works)))
        sets = [works[a:b] for a, b in zip([0, *stops], stops[stops <= len(works)], strict=False)]
        wholes = [made.medley([files[0] for files in some], chance) for some in sets]
        used = {name for whole in wholes for name in whole.sources}
        kept = {piece.md5: found[piece.md5] for piece in pieces if piece.name not in used}
        versions = detect(kept | fingerprints(wholes), PRECISION)
        outcomes: Counter[str] = Counter()
        for whole, some in zip(wholes, sets, strict=True):
            matches = (m.seen_from(whole.md5) for m in versions.matches_of.get(whole.md5, ()))
            held = {
                m.other for m in matches if m.relation is Relation.WHOLE and versions.is_asserted(m)
            }
            group = versions.group_of.get(whole.md5, ())
            for piece in (piece for files in some for piece in files[1:]):
                outcomes[
                    "part" if piece.md5 in held else "version" if piece.md5 in group else ""
                ] += 1
            outcomes["joins"] += sum(any(p.md5 in group for p in files) for files in some) > 1
        joins = outcomes.pop("joins")
        shares = (f"{outcomes[kind] / outcomes.total():.1%}" for kind in ("part", "version"))
        rows.append((f"`{name}`", len(wholes), outcomes.total(), *shares, joins))
    columns = "Wholes", "Parts", "Called a part", "Called a version", "Wholes that join two works"
    return markdown(["Corpus", *columns], rows)


def stock(data: Path) -> str:
    chance = np.random.default_rng(1)
    songs = fingerprints(made.stock_song(number, chance) for number in range(200))
    exercises = fingerprints(made.exercise(number, chance) for number in range(100))
    rows = [
        (name, len(found), detect(found, PRECISION).pair_count)
        for name, found in (("Tunes over stock accompaniments", songs), ("Scales", exercises))
    ]
    return markdown(["Made files", "Files", "Pairs of versions"], rows)


def melodies(data: Path) -> str:
    """Files that the role model was trained on give no query."""
    (pieces, found), seen = corpus(data, "lakh"), {piece.md5 for piece in load(data, "roles-pop")}
    works = {piece.md5: piece.works[0] for piece in pieces}
    sources = [piece for piece in pieces if reported(piece) and piece.md5 not in seen]
    rows = []
    for notes, wrong, timed in ((10, 1, False), (10, 0, False), (12, 1, False), (10, 1, True)):
        outcomes = []
        for piece, melody in queries(sources, notes, wrong):
            start = time.process_time()
            hits = search(melody if timed else melody._replace(onsets=None), found, 10)
            spent = time.process_time() - start
            right = [verdict(works[hit.piece], piece.works[0]) is not False for hit in hits]
            outcomes.append((any(right[:1]), any(right), spent))
        first, listed, spent = map(fmean, zip(*outcomes, strict=True))
        query = f"{notes} notes, {wrong} wrong" + ", with lengths" * timed
        figures = f"{first:.1%}", f"{listed:.1%}", f"{spent:.2f} s"
        rows.append((query, len(outcomes), *figures))
    return markdown(["Query", "Queries", "First", "In the first 10", "CPU"], rows)


def cost(data: Path) -> str:
    """Beyond 4,000, the files are transposed and re-timed copies."""

    def measured() -> Iterator[tuple[str, Fingerprint, float]]:
        for _, content in scale.files(data / "lakh"):
            try:
                score = read(content)
            except InputError:
                continue
            roles, _ = predict_roles(score), score.warnings
            start = time.process_time()
            yield score.md5, take_fingerprint(score, roles), time.process_time() - start

    files, found, spent, rows = measured(), {}, 0.0, []
    detect({md5: fingerprint for md5, fingerprint, _ in islice(measured(), 400)}, PRECISION)
    for size in (4000, 12000, 40000):
        for md5, fingerprint, seconds in islice(files, size - len(found)):
            found[md5], spent = fingerprint, spent + seconds
        start = time.process_time()
        versions = detect(found, PRECISION)
        times = (f"{1000 * s / len(found):.1f} ms" for s in (spent, time.process_time() - start))
        size = sum(array.nbytes for one in found.values() for array in one) / len(found)
        counts = len(versions.matches), versions.pair_count
        rows.append(
            (f"{len(found):,}", *times, f"{size / 1000:.1f} kB", *(f"{n:,}" for n in counts))
        )
    columns = "Fingerprint", "Search and alignment", "On disk", "Matches kept", "Pairs of versions"
    return markdown(["Files", *columns], rows)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (pairs, parts, stock, melodies, cost)}
    for name in sys.argv[1:] or tables:
        print(tables[name](corpora()), end="\n\n", flush=True)
