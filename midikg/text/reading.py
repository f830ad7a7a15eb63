"""What one file's text seems to say, before the rest of the collection is heard."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from midikg.midi.score import Score
from midikg.model.texts import Mention, TextReading
from midikg.text.features import readable
from midikg.text.lines import Line, read_lines
from midikg.text.plain_signs import corrected
from midikg.text.rights import has_rights_sign
from midikg.text.tagger import Tagger, Tags, shipped_tagger
from midikg.text.words import split_words, word_keys

_LEAST_CHANCE = 0.12
_SHORT_LINE = 8  # words
_MAX_MENTIONS, _MAX_MENTION_LINES, _MAX_NOTICES, _MAX_OTHER_LINES = 16, 3, 3, 10
_OTHER_LINE_LENGTH = 100


def read_text(score: Score) -> TextReading:
    """Find what may be titles and names in a file's text."""
    return reading_of(readable(read_lines(score)), shipped_tagger(), tune_of(score))


def tune_of(score: Score) -> int:
    """Return the four commonest pitch classes, a bit for each."""
    pitches = np.bincount(score.notes.pitch[~score.notes.is_drum], minlength=132)
    return int((1 << np.argsort(-pitches.reshape(-1, 12).sum(0), kind="stable")[:4]).sum())


def reading_of(lines: Sequence[Line], tagger: Tagger, tune: int) -> TextReading:
    if not lines:
        return TextReading(tune=tune)
    tags = corrected(lines, tagger.tag(lines))
    places = [(row, word) for row, line in enumerate(lines) for word in split_words(line.text)]
    runs = sorted(_runs(lines, tags), key=lambda run: run[2] * (tags.roles[run[0], 0] - 1))
    runs = runs[:_MAX_MENTIONS]
    rows = (row for row, line in enumerate(lines) if line.kind == "heading")
    headings = {row: number for number, row in enumerate(rows, start=1)}
    kept: dict[str, int] = {}
    mentions = []
    for start, stop, whole in sorted(runs):
        (first, opening), (last, closing) = places[start], places[stop - 1]
        text = reduce(_joined, (line.text for line in lines[first : last + 1]))
        end = len(text) - len(lines[last].text) + closing.end
        # "Sequenced by" often has a track of its own, and belongs to the evidence.
        before = lines[first - 1].text if first else ""
        lead = f"{before} " if before.lower().rstrip(" :-").endswith(" by") else ""
        chances = (100 * tags.roles[start:stop].mean(0)).round().astype(int).tolist()
        line = kept.setdefault(lead + text, len(kept))
        span = len(lead) + opening.start, len(lead) + end
        mentions.append(
            Mention(line, *span, tuple(chances), round(100 * whole), headings.get(first, 0))
        )
    notices = [line.text for line in lines if has_rights_sign(line.text)][:_MAX_NOTICES]
    others = [line.text[:_OTHER_LINE_LENGTH] for line in lines if _may_name_the_piece(line)]
    for text in notices + [text for text in others if text not in kept][:_MAX_OTHER_LINES]:
        kept.setdefault(text, len(kept))
    name = next((line.text for line in lines if line.kind == "name" and not line.track), "")
    return TextReading(tuple(kept), tuple(mentions), name[:_OTHER_LINE_LENGTH], tune)


def _runs(lines: Sequence[Line], tags: Tags) -> Iterator[tuple[int, int, float]]:
    """Yield the first word of each likely value, the word after it, and the chance of both."""
    something, continues = (1 - tags.roles[:, 0]).tolist(), [*tags.continues.tolist(), 0.0]
    rows = [row for row, line in enumerate(lines) for _ in split_words(line.text)]
    for start in np.flatnonzero(tags.roles[:, 0] < 1 - _LEAST_CHANCE / 2).tolist():
        opens_line = not start or rows[start - 1] != rows[start]
        so_far = 1 - continues[start] / max(something[start], continues[start])
        for stop in range(start + 1, len(rows) + 1):
            # The chance that the value goes on, given that it has come this far.
            onward = min(continues[stop] / max(something[stop - 1], 0.01), 0.999)
            ends_line = stop == len(rows) or rows[stop] != rows[stop - 1]
            if ends_line and onward > 0.1 and _is_repeat(lines, rows[stop]):
                onward = 0
            # A short line is worth a second look as a whole, even if one word of it is doubted.
            is_line = opens_line and rows[stop - 1] == rows[start] and stop - start <= _SHORT_LINE
            whole = so_far * (1 - onward)
            if whole * something[start] >= _LEAST_CHANCE or (
                is_line and ends_line and tags.roles[start:stop, 1].mean() >= _LEAST_CHANCE
            ):
                yield start, stop, whole
            so_far *= onward
            is_full = ends_line and rows[stop - 1] - rows[start] + 1 >= _MAX_MENTION_LINES
            if is_full or (so_far < _LEAST_CHANCE and (ends_line or not is_line)):
                break


def _joined(line: str, following: str) -> str:
    is_hyphenated = line.endswith("-") and line[-2:-1].isalpha()
    return line + following if is_hyphenated else f"{line} {following}"


def _is_repeat(lines: Sequence[Line], row: int) -> bool:
    return word_keys(lines[row].text) == word_keys(lines[row - 1].text)


def _may_name_the_piece(line: Line) -> bool:
    if line.kind in ("instrument", "copyright") or (line.is_late and line.text.count(" ") < 2):
        return False
    if line.kind == "lyric":
        return not line.is_late
    return line.kind != "name" or not line.plays or line.track == 0
