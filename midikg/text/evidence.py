"""All that speaks for and against a title or a name, in its file and in the collection."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import LCSseq

from midikg.model.texts import TextReading
from midikg.text.candidates import GROUPS, Chances, Group, TextCandidate, candidates_of
from midikg.text.folding import listed
from midikg.text.path_parts import is_famous
from midikg.text.patterns import without_ending
from midikg.text.values import cut_out, name_key, title_key
from midikg.text.words import split_words

_LEAST_CHANCE = 0.03
_SURE = 0.8
# A title that ends in one of these has been cut short.
_LEADING_ON = listed("a an the of to in on for with and by from my your de la le di")
_CUES_OF = ({"title"}, {"composer", "artist"}, {"sequencer"})


@dataclass(slots=True)
class _Use:
    """How the whole collection uses one value."""

    files: int = 0
    tunes: set[int] = field(default_factory=set)
    sums: list[float] = field(default_factory=lambda: [0.0] * 4)
    credited_as_sequencer: int = 0
    beside_a_title: int = 0


class TextEvidence:
    """The candidates of a collection. `known` holds the names that labels give, by field."""

    def __init__(
        self,
        readings: Mapping[str, TextReading],
        paths: Mapping[str, Sequence[str]],
        known: Mapping[str, Sequence[str]],
    ) -> None:
        self.by_piece = {piece: candidates_of(piece, readings[piece]) for piece in readings}
        self._known = {name: set(map(name_key, values)) for name, values in known.items()}
        self._uses: dict[str, _Use] = defaultdict(_Use)
        self._stems = {piece: list(map(_stem_key, paths.get(piece, ())[:4])) for piece in readings}
        agreements, sure_titles = [], set[str]()
        for piece, found in self.by_piece.items():
            found += self._like_the_name(piece, readings[piece])
            for it in found:
                it.likeness = self._likeness(it)
            titles = [it for it in found if _strength(it, 0) > _SURE]
            sure_titles.update(title_key(it.text) for it in titles)
            agreements += [max(it.likeness for it in titles)] if titles else []
            for it in found:
                use = self._uses[it.key]
                use.files += 1
                use.tunes.add(readings[piece].tune)
                use.sums = [total + p for total, p in zip(use.sums, it.chances, strict=False)]
                use.credited_as_sequencer += _is_credited(it)
                use.beside_a_title += any(other is not it for other in titles)
        self._titles = sorted(sure_titles)
        self._folders = {piece: own[0].rpartition("/")[0] for piece, own in paths.items() if own}
        self._by_names: dict[str | None, dict[str, tuple[bool, bool]]] = defaultdict(dict)
        for it in (it for found in self.by_piece.values() for it in found if "by" in it.cues):
            is_sequencer = self._uses[it.key].credited_as_sequencer > 0
            self._by_names[self._folders.get(it.piece)][it.key] = is_famous(it.text), is_sequencer
        self._by_totals = {
            folder: [sum(kind) for kind in zip(*names.values(), strict=True)]
            for folder, names in self._by_names.items()
        }
        self._names_tell = sum(agreements) / (len(agreements) + 3)

    def described(self, group: Group) -> Iterator[tuple[TextCandidate, list[float]]]:
        """Yield each candidate for the group, with the numbers that its confidence follows from."""
        role = GROUPS.index(group)
        for found in self.by_piece.values():
            for it in found:
                use = self._uses[it.key]
                if max(it.chances[role], use.sums[role] / use.files) >= _LEAST_CHANCE:
                    yield it, [*_in_file(it, found, role), *self._in_collection(it, use, role)]

    def calling(self, it: TextCandidate) -> list[float]:
        """Return the numbers that tell whether a creator is the composer, and the artist."""
        return [
            _logit(it.chances.composer / max(it.chances.creator, 0.01)),
            it.chances.composer < 0.05,
            *(cue in it.cues for cue in ("composer", "artist")),
            it.is_second_heading,
            self._after_by(it)[0],
            is_famous(it.text),
            *(it.key in self._known.get(name, ()) for name in ("composer", "artist")),
        ]

    def _in_collection(self, it: TextCandidate, use: _Use, role: int) -> list[float]:
        others = use.files - 1
        credited_elsewhere = use.credited_as_sequencer - _is_credited(it)
        # A bare "by" is no surer for being repeated.
        echoes = (0 if it.cues == {"by"} else 1) / (others + 1)
        return [
            math.log(len(use.tunes)),
            *((total - own) * echoes for total, own in zip(use.sums, it.chances, strict=False)),
            min(credited_elsewhere, 2) / 2,
            *self._after_by(it),
            use.beside_a_title / use.files * min(others, 3) / 3 * (role == 0),
            it.likeness,
            role == 0 and self._begins_another(title_key(it.text)),
            *(self._unlike_the_name(it) if role == 0 else (0, 0)),
            self._habit(it.piece) if role == 0 else 0,
            any(it.key in self._known.get(name, ()) for name in ("composer", "artist")),
            is_famous(it.text),
        ]

    def _unlike_the_name(self, it: TextCandidate) -> tuple[float, float]:
        """Return how much better a rival title fits the file's name, and how odd it is that
        nothing does. A name may well abbreviate the work or the artist instead."""
        found = self.by_piece[it.piece]
        rival = max(other.likeness * other.chances.title for other in found)
        unexplained = 1 - max(other.likeness for other in found)
        return max(rival - it.likeness, 0), unexplained * self._names_tell

    def _habit(self, piece: str) -> float:
        """Return how far the other files by the same people have clear titles, from -1 to 1."""
        found = self.by_piece[piece]
        is_titled = any(_strength(it, 0) > _SURE for it in found)
        uses = [
            self._uses[it.key] for it in found if it.chances.creator + it.chances.sequencer > 0.5
        ]
        use = max(uses, key=lambda use: use.files, default=None)
        return (
            (2 * (use.beside_a_title - is_titled) - use.files + 1) / (use.files + 2) if use else 0
        )

    def _after_by(self, it: TextCandidate) -> list[float]:
        """Of the other names after a bare "by" in its folder, return the shares that are known
        to be composers, and sequencers."""
        if it.cues != {"by"}:
            return [0, 0]
        folder = self._folders.get(it.piece)
        names, totals = self._by_names[folder], self._by_totals[folder]
        pairs = zip(totals, names[it.key], strict=True)
        return [math.sqrt((total - own) / (len(names) + 1)) for total, own in pairs]

    def _begins_another(self, key: str) -> bool:
        """Tell a title that may have been cut short, as another file has more of it."""
        place = bisect_right(self._titles, key)
        return place < len(self._titles) and self._titles[place].startswith(key)

    def _like_the_name(self, piece: str, reading: TextReading) -> Iterator[TextCandidate]:
        """Yield the lines that the tagger passed over, but that the file's name abbreviates."""
        mentioned = {mention.line for mention in reading.mentions}
        for place, line in enumerate(reading.lines if self._stems[piece] else ()):
            if place not in mentioned and " " in line and (words := split_words(line)):
                text, faint = cut_out(line, words[0].start, words[-1].end), Chances(_LEAST_CHANCE)
                marks = False, line == reading.name, set[str](), 0
                it = TextCandidate(piece, text, line, name_key(text), faint, 1, place, *marks)
                if it.key and self._likeness(it) > 0.6:
                    yield it

    def _likeness(self, it: TextCandidate) -> float:
        """Return how well the file's name abbreviates the value, from 0 to 1."""
        key = title_key(it.text)
        shared = (
            LCSseq.similarity(stem, key) / min(len(stem), len(key) + 2)
            for stem in self._stems[it.piece]
            if len(stem) > 2
        )
        return max(max(shared, default=0) - 0.6, 0) / 0.4


def _stem_key(path: str) -> str:
    return title_key(without_ending(path.rpartition("/")[2])).strip("0123456789")


def _in_file(it: TextCandidate, found: Sequence[TextCandidate], role: int) -> list[float]:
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
    first, last = it.text.partition(" ")[0], it.text.rpartition(" ")[2]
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
        bool(it.cues & _CUES_OF[role]),
        bool(it.cues - _CUES_OF[role] - {"by", "notice"}),
        it.cues == {"by"},
        "notice" in it.cues,
        it.heading == 1,
        it.is_second_heading,
        it.mentions > 1,
        # Whoever credits people or names the work has mostly written a real title too.
        *(max(_strength(other, at) * (other is not it) for other in found) for at in (1, 2, 3)),
        *(within, longer, before, after),
        words == 1,
        words > 5,
        8 <= len(it.line) <= 10,
        it.text.islower(),
        len(own) < 4,
        "_" in it.line and it.line[0].islower(),
        last.lower() in _LEADING_ON,
        it.line.endswith("..") and "...." not in it.line,
        it.is_name and len(it.line) <= 11 and words > 1 and len(last) < 3,
        words > 1 and len(first) > 2 and first.isupper() and not it.text.isupper(),
        len(it.text) / len(it.line) > 0.8,
    ]


def _is_credited(it: TextCandidate) -> bool:
    """Tell a sequencer whom more than a bare name or a "by" points to."""
    return _strength(it, 2) > _SURE and not it.cues.isdisjoint(("sequencer", "notice"))


def _strength(it: TextCandidate, role: int) -> float:
    return it.chances[role] * it.whole


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.005), 0.995)
    return math.log(chance / (1 - chance))
