"""What each kind of evidence says of one field of each piece. None passes on what it was told."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from midikg.model.claims import Claim, PieceId, Source
from midikg.model.fields import FILE_FIELDS, GROUPING_FIELDS, TITLE
from midikg.model.versions import Relation, Versions, connect
from midikg.text.values import title_key

READ, COPY, VERSION, MUSIC = "read", "copy", "version", "music"
Values = Mapping[PieceId, Sequence[str]]

# The chance that a value holds for a copy or edit of a sequence, and for another version, before
# the project's labels have had their say. A cover has another artist.
_CARRIES = {TITLE: (0.99, 0.98), "composer": (0.99, 0.98), "creator": (0.97, 0.88)}
_CARRIES["artist"], _OTHERS_CARRY = _CARRIES["creator"], (0.6, 0.5)
_WORK_FIELDS = (TITLE, "composer")
# A weaker reading is not worth passing on, nor are the rarer values of a large group.
_LEAST_PASSED, _MOST_PASSED = 0.3, 4
# Beside testimony that is weaker than this, the classifier is heard all the same.
_ECHOES = 0.7


class Testimony(NamedTuple):
    """One `channel`'s word for a value. It rests on labels that `shared_by` so many pieces have."""

    channel: str
    value: str
    chance: float
    source: Source
    reasons: tuple[str, ...]
    origin: str = ""
    shared_by: int = 1


class _Word(NamedTuple):
    """What one piece has of its own: a known value, or one that was read."""

    piece: PieceId
    value: str
    chance: float
    is_known: bool


@dataclass(frozen=True)
class Dossier:
    """All that bears on one field. Every value has its one spelling.

    `known` are the stated and linked values, `read` the claims of text and names, and `heard` the
    classifier's, which are held out for a piece that it learned from.
    `related` has the values of other fields that pieces may share. `is_all_held_out` says that
    only such pieces will be judged. What a reviewer has `rejected` is not passed on.
    """

    field: str
    paths: Values
    stated: Values
    known: Values
    read: Mapping[PieceId, Sequence[Claim]]
    heard: Mapping[PieceId, Sequence[Claim]]
    versions: Versions
    related: Mapping[str, Values]
    is_all_held_out: bool = False
    rejected: Mapping[PieceId, Collection[str]] | None = None

    @cached_property
    def key(self) -> Callable[[str], str]:
        """Gives what the spellings of one value share."""
        return (lambda text: title_key(text) or text) if self.field == TITLE else str

    @cached_property
    def shares(self) -> dict[str, float]:
        """The share of the pieces with any sure value that have each."""
        counts = Counter(self.key(it.value) for words in self._sure.values() for it in words)
        return {key: count / len(self._sure) for key, count in counts.items()}

    @cached_property
    def testimonies(self) -> dict[PieceId, list[Testimony]]:
        """What is said of each piece, whose own known value takes no part."""
        found = defaultdict[PieceId, list[Testimony]](list)
        for piece, claims in self.read.items():
            found[piece] += (_as_testimony(READ, claim) for claim in claims)
        passed = [*self._from_versions(), *self._from_related()]
        for piece, testimony in passed:
            found[piece].append(testimony)
        # The classifier has met the labelled members of a piece's group, and would echo them.
        kin = () if self.is_all_held_out else (COPY, VERSION, *GROUPING_FIELDS)
        echoed = {piece for piece, it in passed if it.channel in kin and it.chance >= _ECHOES}
        echoed |= self._copies_of_the_sure() if kin and self.heard else set()
        for piece in self.heard.keys() - echoed:
            found[piece] += (_as_testimony(MUSIC, claim) for claim in self.heard[piece])
        return dict(sorted(found.items()))

    @cached_property
    def _family_of(self) -> dict[PieceId, PieceId]:
        return families(self.versions)

    def _copies_of_the_sure(self) -> set[PieceId]:
        """Such a copy has the same text, and so gets no testimony from its original."""
        family_of = self._family_of
        sure = {family_of[it] for it, words in self._sure.items() if words and it in family_of}
        return {it for it, family in family_of.items() if family in sure and it not in self._sure}

    def _words(self, piece: PieceId) -> list[_Word]:
        if values := self.known.get(piece):
            return [_Word(piece, value, 1.0, True) for value in values]
        refused = (self.rejected or {}).get(piece, ())
        claims = (
            it
            for it in self.read.get(piece, ())
            if it.confidence >= _LEAST_PASSED and it.value not in refused
        )
        return [_Word(piece, it.value, it.confidence, False) for it in claims]

    @cached_property
    def _sure(self) -> dict[PieceId, list[_Word]]:
        read = (piece for piece, claims in self.read.items() if any(it.asserted for it in claims))
        found = {piece: self._words(piece) for piece in (*read, *self.known)}
        return {piece: [it for it in words if it.chance >= 0.8] for piece, words in found.items()}

    def _from_versions(self) -> Iterator[tuple[PieceId, Testimony]]:
        if self.field in FILE_FIELDS:
            return
        carry_copy, carry_version = _CARRIES.get(self.field, _OTHERS_CARRY)
        family_of, sureness = self._family_of, match_sureness(self.versions)
        is_of_work = self.field in _WORK_FIELDS
        trust = 1 if is_of_work else self._likeness_of_unlabelled(self.versions.groups)
        for group in self.versions.groups:
            by_family = defaultdict[PieceId, list[_Word]](list)
            for piece in group:
                by_family[family_of.get(piece, piece)] += self._words(piece)
            whole = _Tally(self.key, by_family)
            if not whole.total:
                continue
            labelled = sum(piece in self.stated for piece in group)
            for family, words in by_family.items():
                members = [piece for piece in group if family_of.get(piece, piece) == family]
                others, own = whole.without(family), _Tally(self.key, _by_piece(words))
                for piece in members:
                    # A copy has the text of its original, and so confirms nothing of it.
                    said = {self.key(claim.value) for claim in self.read.get(piece, ())}
                    for channel, heard, carry in (
                        (COPY, own.without(piece), carry_copy),
                        (VERSION, others, carry_version * (piece in self.stated or trust)),
                    ):
                        for word, best, joint in heard:
                            if channel == COPY and not word.is_known:
                                if self.key(word.value) in said:
                                    continue
                                joint = best
                            chance = joint * carry * sureness[piece]
                            why = f"a {channel} of “{self.paths[word.piece][0]}”"
                            yield (
                                piece,
                                Testimony(
                                    channel,
                                    word.value,
                                    chance,
                                    "version",
                                    (why,),
                                    shared_by=labelled,
                                ),
                            )

    def _from_related(self) -> Iterator[tuple[PieceId, Testimony]]:
        group_of = self.versions.group_of
        for name, values in self.related.items():
            sharing = defaultdict(list)
            for piece, held in values.items():
                for value in held[:1]:
                    sharing[title_key(value) if name == TITLE else value].append(piece)
            trust = self._likeness_of_unlabelled(sharing.values())
            for pieces in (pieces for pieces in sharing.values() if len(pieces) > 1):
                # The versions of one work count once, and a piece's own have been heard already.
                by_work = defaultdict[PieceId, list[_Word]](list)
                for piece in pieces:
                    by_work[group_of.get(piece, (piece,))[0]] += self._sure.get(piece, ())
                tally = _Tally(self.key, by_work)
                labelled = sum(piece in self.stated for piece in pieces)
                for piece in pieces if tally.total else ():
                    for value, chance in tally.shares_without(group_of.get(piece, (piece,))[0]):
                        why = f"other pieces whose {name} is “{values[piece][0]}” have it"
                        yield (
                            piece,
                            Testimony(
                                name,
                                value,
                                chance * (piece in self.stated or trust),
                                "predicted",
                                (why,),
                                shared_by=labelled,
                            ),
                        )

    def _likeness_of_unlabelled(self, groups: Iterable[Sequence[PieceId]]) -> float:
        """Return 1, or less if labels come in whole groups, so that a gap in one is no accident.

        Someone who has labelled all of the Beatles has left only the covers of their songs blank.
        """
        unlabelled, pairs, mixed = 1 - len(self.stated) / len(self.paths), 0.0, 0.0
        for group in groups:
            if len(group) > 1 and (labelled := sum(piece in self.stated for piece in group)):
                pairs += labelled
                mixed += labelled * (len(group) - labelled) / (len(group) - 1)
        return min(1.0, 1.5 * (mixed + 2) / (pairs * unlabelled + 2))


class _Tally:
    """The words of several witnesses, each of which counts once, with any one left out."""

    def __init__(self, key: Callable[[str], str], words: Mapping[PieceId, Sequence[_Word]]) -> None:
        self._said: dict[str, dict[PieceId, _Word]] = defaultdict(dict)
        self._weights = {name: max(it.chance for it in own) for name, own in words.items() if own}
        for name, own in words.items():
            for word in sorted(own, key=_rank):
                self._said[key(word.value)][name] = word
        self.total = sum(self._weights.values())
        self._sums = {k: sum(it.chance for it in said.values()) for k, said in self._said.items()}
        likeliest = sorted(self._sums, key=lambda k: -self._sums[k])[:_MOST_PASSED]
        self._best = {
            k: sorted(self._said[k].items(), key=lambda it: _rank(it[1]), reverse=True)[:3]
            for k in likeliest
        }

    def _others(self, name: PieceId) -> Iterator[tuple[list[_Word], float, float]]:
        total = self.total - self._weights.get(name, 0)
        for key, best in self._best.items():
            if words := [word for witness, word in best if witness != name]:
                own = self._said[key].get(name)
                yield words, self._sums[key] - (own.chance if own else 0), total

    def without(self, name: PieceId) -> list[tuple[_Word, float, float]]:
        """Return each value's best word, its chance by that word, and by the best two."""
        found = []
        for words, votes, total in self._others(name):
            share, (first, *rest) = min(votes / total, 1), words
            joint = 1 - (1 - first.chance) * (1 - rest[0].chance if rest else 1)
            found.append((first, first.chance * share, joint * share))
        return found

    def shares_without(self, name: PieceId) -> list[tuple[str, float]]:
        return [(words[0].value, votes / (total + 1)) for words, votes, total in self._others(name)]


def _rank(word: _Word) -> tuple[float, bool, PieceId]:
    return word.chance, word.is_known, word.piece


def _by_piece(words: Iterable[_Word]) -> dict[PieceId, list[_Word]]:
    found = defaultdict(list)
    for word in words:
        found[word.piece].append(word)
    return found


def _as_testimony(channel: str, claim: Claim) -> Testimony:
    return Testimony(
        channel, claim.value, claim.confidence, claim.source, claim.reasons, claim.origin
    )


def families(versions: Versions) -> dict[PieceId, PieceId]:
    """Name the sets of pieces that are copies or edits of one sequence."""
    close = (it for it in versions.matches if it.relation in (Relation.SAME_NOTES, Relation.EDIT))
    pairs = ((it.piece, it.other) for it in close if versions.is_asserted(it))
    return {piece: family[0] for family in connect(pairs) for piece in family}


def match_sureness(versions: Versions) -> dict[PieceId, float]:
    """Return the chance that each piece of a group belongs to it."""
    found: dict[PieceId, float] = defaultdict(float)
    for match in versions.matches:
        if versions.are_versions(match.piece, match.other):
            for piece in (match.piece, match.other):
                found[piece] = max(found[piece], match.confidence)
    return found
