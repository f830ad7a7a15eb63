"""Each file's possible titles and names, with all that speaks for and against them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rapidfuzz.distance import LCSseq

from midikg.model.texts import TextReading
from midikg.text.filenames import composer_of_folder
from midikg.text.folding import listed
from midikg.text.values import as_name, as_title, cut_out, name_key, title_key

Group = Literal["title", "creator", "sequencer"]
GROUPS: tuple[Group, ...] = ("title", "creator", "sequencer")
_LEAST_CHANCE = 0.03
_SURE = 0.8
# A title that ends in one of these has been cut short.
_LEADING_ON = listed("a an the of to in on for with and by from my your de la le di")


class Chances(NamedTuple):
    title: float = 0.0
    creator: float = 0.0
    sequencer: float = 0.0
    work: float = 0.0
    composer: float = 0.0


@dataclass(slots=True)
class Candidate:
    """One value of one file. It has the spelling, line and chances of its clearest mention."""

    piece: str
    text: str
    line: str
    key: str
    chances: Chances
    whole: float
    place: int
    is_quoted: bool
    is_name: bool  # it stands in the name of the first track
    heading: int
    mentions: int = 1

    @property
    def is_second_heading(self) -> bool:
        """By custom, that line of a karaoke file names the artist."""
        return self.heading == 2 and len(self.line) - len(self.text) < 5

    def value(self, group: Group) -> str:
        return as_title(self.text) if group == "title" else as_name(self.text)


@dataclass(slots=True)
class _Use:
    """How the whole collection uses one value."""

    files: int = 0
    tunes: set[int] = field(default_factory=set)
    sums: list[float] = field(default_factory=lambda: [0.0] * 4)
    sure_sequencer: int = 0
    beside_a_title: int = 0


class Candidates:
    """The candidates of a collection. `known` holds the names that labels give, by field."""

    def __init__(
        self,
        readings: Mapping[str, TextReading],
        paths: Mapping[str, Sequence[str]],
        known: Mapping[str, Sequence[str]],
    ) -> None:
        self.by_piece = {piece: _candidates(piece, readings[piece]) for piece in readings}
        self._known = {name: set(map(name_key, values)) for name, values in known.items()}
        self._uses: dict[str, _Use] = defaultdict(_Use)
        self._stems = {piece: list(map(_stem_key, paths.get(piece, ())[:4])) for piece in readings}
        agreements = []
        for piece, found in self.by_piece.items():
            titles = [it for it in found if _strength(it, 0) > _SURE]
            agreements += [max(map(self._likeness, titles))] if titles else []
            for it in found:
                use = self._uses[it.key]
                use.files += 1
                use.tunes.add(readings[piece].tune)
                use.sums = [total + p for total, p in zip(use.sums, it.chances, strict=False)]
                use.sure_sequencer += _strength(it, 2) > _SURE
                use.beside_a_title += any(other is not it for other in titles)
        self._names_tell = sum(agreements) / (len(agreements) + 3)

    def described(self, group: Group) -> Iterator[tuple[Candidate, list[float]]]:
        """Yield each candidate for the group, with the numbers that its confidence follows from."""
        role = GROUPS.index(group)
        for found in self.by_piece.values():
            for it in found:
                use = self._uses[it.key]
                if max(it.chances[role], use.sums[role] / use.files) >= _LEAST_CHANCE:
                    yield it, [*_in_file(it, found, role), *self._in_collection(it, use, role)]

    def calling(self, it: Candidate) -> list[float]:
        """Return the numbers that tell whether a creator is the composer, and the artist."""
        return [
            _logit(it.chances.composer / max(it.chances.creator, 0.01)),
            it.chances.composer < 0.05,
            it.is_second_heading,
            bool(composer_of_folder(it.text)),
            *(it.key in self._known.get(name, ()) for name in ("composer", "artist")),
        ]

    def _in_collection(self, it: Candidate, use: _Use, role: int) -> list[float]:
        others, likeness = use.files - 1, self._likeness(it)
        sure_elsewhere = use.sure_sequencer - (_strength(it, 2) > _SURE)
        return [
            math.log(len(use.tunes)),
            *(
                (total - own) / (others + 1)
                for total, own in zip(use.sums, it.chances, strict=False)
            ),
            min(sure_elsewhere, 3) / 3,
            use.beside_a_title / use.files * min(others, 3) / 3 * (role == 0),
            likeness,
            (1 - likeness) * self._names_tell * (role == 0),
            any(it.key in self._known.get(name, ()) for name in ("composer", "artist")),
            bool(composer_of_folder(it.text)),
        ]

    def _likeness(self, it: Candidate) -> float:
        """Return how well the file's name abbreviates the value, from 0 to 1."""
        key = title_key(it.text)
        shared = (
            LCSseq.similarity(stem, key) / min(len(stem), len(key) + 2)
            for stem in self._stems[it.piece]
            if len(stem) > 2
        )
        return max(max(shared, default=0) - 0.6, 0) / 0.4


def _stem_key(path: str) -> str:
    return title_key(path.rpartition("/")[2].rpartition(".")[0]).strip("0123456789")


def _candidates(piece: str, reading: TextReading) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for mention in reading.mentions:
        line = reading.lines[mention.line]
        text = cut_out(line, mention.start, mention.end)
        if not (key := name_key(text)):
            continue
        _, title, work, composer, artist, sequencer, author = (p / 100 for p in mention.chances)
        chances = Chances(
            title, composer + artist + author, sequencer + author, work, composer + author
        )
        signs = line[: mention.start].rstrip()[-1:] + line[mention.end :].strip(" .!?')")[:1]
        marks = mention.line, signs in ('""', "“”", "「」"), text in reading.name
        new = Candidate(
            piece, text, line, key, chances, mention.whole / 100, *marks, mention.heading
        )
        if old := found.get(key):
            new = _merged(old, new)
        found[key] = new
    return list(found.values())


def _merged(old: Candidate, new: Candidate) -> Candidate:
    best, other = sorted((old, new), key=lambda it: -max(it.chances) * it.whole)
    if best.text.isupper() or best.text.islower():
        best.text = min((best.text, other.text), key=lambda text: text.isupper() or text.islower())
    best.chances = Chances(*map(max, old.chances, new.chances))
    best.whole, best.place = max(old.whole, new.whole), old.place
    best.is_quoted, best.is_name = old.is_quoted or new.is_quoted, old.is_name or new.is_name
    best.heading = old.heading or new.heading
    best.mentions = old.mentions + new.mentions
    return best


def _in_file(it: Candidate, found: Sequence[Candidate], role: int) -> list[float]:
    own = title_key(it.text)
    within = longer = before = after = 0.0
    for other in found:
        if other is not it and (chance := _strength(other, role)) > _LEAST_CHANCE:
            key = title_key(other.text)
            if key in own:
                within = max(within, chance)
            elif own in key:
                longer = max(longer, chance)
            elif other.place < it.place:
                before = max(before, chance)
            else:
                after = max(after, chance)
    words = it.text.count(" ") + 1
    return [
        _logit(it.chances[role]) / 3,
        *it.chances[:4],
        _logit(it.whole) / 3,
        _logit(_strength(it, role)) / 3,
        _strength(it, role) > max(within, longer, before, after),
        it.place == 0,
        it.is_quoted,
        it.is_name,
        it.heading == 1,
        it.is_second_heading,
        it.mentions > 1,
        *(within, longer, before, after),
        words == 1,
        words > 5,
        words < 3 and 8 <= len(it.line) <= 10,
        it.text.islower(),
        len(own) < 4,
        "_" in it.line and it.line[0].islower(),
        it.text.rpartition(" ")[2].lower() in _LEADING_ON or it.line.endswith(it.text[-3:] + "..."),
        len(it.text) / len(it.line) > 0.8,
    ]


def _strength(it: Candidate, role: int) -> float:
    return it.chances[role] * it.whole


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.005), 0.995)
    return math.log(chance / (1 - chance))
