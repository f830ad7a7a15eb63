"""One composer's records: which of them a source may be, and how rare its words are among them.

The index is made from a quick look at each record's words, so that most are never parsed.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from midikg.linking.match.describe import MAX_TITLES, Work, describe
from midikg.linking.records import Record
from midikg.text.codes import LATER_KOECHEL, PREFIXES, Code
from midikg.text.folding import ROMAN, drops_vowels, fold
from midikg.text.keys import KEY_WORDS, take_key
from midikg.text.lexicon import TERMS, kindred_forms, terms_of, tokenize

Key = str | int  # a word, a stem of one, a form, or a number: negative if it follows "no."
Lineage = list[Record]  # a record, its parent, and so on

_NEAR_THE_BEST = 0.4  # the share of the best record's votes that makes another a candidate
_NUMBER = re.compile(r"(\bn[or]?\b[ .o]*|no|#)?(\d{1,6})\d*( ?(?:-|a|to) ?(?=\d{3}))?")
_RANGE, _NAMED = "…", "*"  # the keys of a record with a range of codes, and with a name
_NO_NAMES = KEY_WORDS | PREFIXES


class Shelf:
    """Some targets, known by their places in `records`."""

    def __init__(self, records: Sequence[Record], lineage: Callable[[Record], Lineage]) -> None:
        self.records, self._lineage = records, lineage
        self._works: dict[int, Work] = {}
        self._twins: dict[tuple[str, bool], float] = {}
        self.memo: dict[tuple, object] = {}  # for what others work out about this shelf
        self._index: dict[Key, list[int]] = defaultdict(list)
        self._keys = [_keys(self._text(record)) for record in records]
        index = self._index
        for place, keys in enumerate(self._keys):
            for key in keys:
                index[key].append(place)

    def _text(self, record: Record) -> str:
        """Return a record's words and those of its parents, folded."""
        texts: list[str] = []
        for it in self._lineage(record) if record.parent else (record,):
            texts += it.titles[:MAX_TITLES] + it.catalogue_numbers + it.genres + it.numbers
            if it.movement:
                texts.append(it.movement)
        return ",".join(map(fold, texts))

    def work(self, place: int) -> Work:
        if place not in self._works:
            work = None
            for record in reversed(self._lineage(self.records[place])):
                work = self._works[place] = describe(record, work)
        return self._works[place]

    def holding(self, key: Key) -> Sequence[int]:
        return self._index.get(key, ())

    def rarity(self, word: str, own: int = 1) -> float:
        """Return 1 for a word of no other record than its `own`, and less the more have it."""
        weight = 1 / (1 + math.log1p(max(len(self.holding(word)) - own, 0)))
        return weight * 0.7 if word in TERMS else weight

    def name_rarity(self, words: Iterable[str]) -> float:
        """Sum a name's rarities. Records with all its words may be of one work, so count once."""
        distinct = set(words)
        fewest = min(map(self.holding, distinct), key=len)
        own = (
            sum(distinct <= self._keys[place] for place in fewest)
            if len(distinct) > 1
            else len(fewest)
        )
        return min(sum(self.rarity(word, own or 1) for word in distinct), 3.0)

    def number_rarity(self, number: int) -> float:
        """Return the same for a number. Small ones are common even where the shelf lacks them."""
        count = len(self.holding(number)) + len(self.holding(-number))
        return min(math.log10(number), 2) / (1 + math.log(count or 1))

    def by_code(self, codes: Iterable[Code]) -> list[int]:
        """Return the records that may have one of these codes, or a range that holds it."""
        found: list[int] = []
        for code in codes:
            found += self.holding(code.number)
            if code.prefix != "op":
                found += self.holding(_RANGE)
                found += self.holding(-code.number) if " " in code.prefix else ()
                found += (
                    self.holding(LATER_KOECHEL.get(code.number, 0)) if code.prefix == "k" else ()
                )
        return found

    def by_title(self, source: Work) -> set[int]:
        """Return the records that share the source's rarest words, or its form and no conflict."""
        found = self.by_words([*source.words, *(source.movement or ())], source)
        numbered = {
            place
            for number in (*source.numbers, *source.places)
            for place in (*self.holding(number), *self.holding(-number))
        }
        forms = source.forms or source.genres
        of_form = {place for form in forms for place in self.holding(form)}
        kindred = {p for form in forms for kin in kindred_forms(form) for p in self.holding(kin)}
        found |= (
            numbered & (of_form | kindred) if forms else numbered if not source.names else set()
        )
        if source.numbers:
            return found | of_form.difference(self._numbered)
        if source.names and found:
            return found | {place for place in of_form if self._is_nameless(place, source)}
        return found | of_form

    def by_words(self, words: Iterable[str], source: Work) -> set[int]:
        """Return the records whose shared words weigh nearly as much as the best record's."""
        stems = [stem for word in words for stem in _stems(word)]
        stems += [stem for name in source.names[:2] for stem in _stems("".join(name.words))]
        blocks = sorted(filter(None, map(self.holding, dict.fromkeys(stems))), key=len)
        left = sum(len(block) ** -0.5 for block in blocks)
        votes: dict[int, float] = defaultdict(float)
        for block in blocks:
            vote = len(block) ** -0.5
            # A common word is only looked up for the records found so far, once it can add none.
            can_add = left > _NEAR_THE_BEST * max(votes.values(), default=0)
            for place in block if can_add else [p for p in votes if _is_in(p, block)]:
                votes[place] += vote
            left -= vote
        least = _NEAR_THE_BEST * max(votes.values(), default=0)
        return {place for place, vote in votes.items() if vote > least}

    def _is_nameless(self, place: int, source: Work) -> bool:
        return not source.needs_name and not self.work(place).needs_name

    @cached_property
    def _numbered(self) -> set[int]:
        keys = [key for key in self._index if isinstance(key, int) and key < 0]
        return {place for key in keys for place in self._index[key]}

    @cached_property
    def _vocabulary(self) -> list[str]:
        words = {key for key in self._index if isinstance(key, str) and key.isalpha()}
        return sorted(words | {word for word, term in TERMS.items() if term.meaning in words})

    def spelled_out(self, word: str) -> str:
        """Return the one word on this shelf that a file's name has shortened, or else `word`."""
        if len(word) < 4 or self.holding(word):
            return word
        start, end = (bisect_left(self._vocabulary, word[0] + last) for last in ("", "\uffff"))
        fitting = {
            terms_of(full)[0].meaning
            for full in self._vocabulary[start:end]
            if full.startswith(word) or drops_vowels(word, full)
        }
        return fitting.pop() if len(fitting) == 1 else word

    def share_of_twins(self, form: str, *, named: bool) -> float:
        """Return the share of a form's works whose titles differ in nothing but their codes.

        Titles with a name are counted apart from those without. With no form, only names count.
        """
        if (form, named) not in self._twins:
            works: dict[object, list[set[Key]]] = defaultdict(list)
            for place in self.holding(form) if form else range(len(self.records)):
                keys = self._keys[place]
                if (_NAMED in keys) == named and (codes := keys & self._codes):
                    title: object = frozenset(keys & self._openings)
                    if form:
                        key = take_key(self._text(self.records[place]))[0]
                        words = (
                            it for it in keys if isinstance(it, str) and not _is_instrument(it)
                        )
                        title = frozenset(words), key and key[:2]
                    alike = works[title]
                    alike += [codes] if all(map(codes.isdisjoint, alike[:2])) else []
            counts = [len(alike) for alike in works.values()]
            self._twins[form, named] = sum(n for n in counts if n > 1) / (sum(counts) + 5)
        return self._twins[form, named]

    @cached_property
    def _codes(self) -> set[int]:
        return {key for key in self._index if isinstance(key, int) and 0 < key < 1400}

    @cached_property
    def _openings(self) -> set[str]:
        return {key for key in self._index if isinstance(key, str) and key[-1] == "-"}

    @cached_property
    def share_listed(self) -> float:
        """The share of a thematic catalogue's numbers that this shelf lists."""
        return len(self._codes) / (max(self._codes, default=0) + 20)


def _is_instrument(word: str) -> bool:
    return word in TERMS and TERMS[word].kind == "instrument"


def _is_in(place: int, block: Sequence[int]) -> bool:
    found = bisect_left(block, place)
    return found < len(block) and block[found] == place


def _keys(text: str) -> set[Key]:
    keys: set[Key] = set()
    for phrase in text.split(","):
        keys.update(_keys_of_phrase(phrase))
    return keys


@lru_cache(maxsize=1 << 16)
def _keys_of_phrase(phrase: str) -> list[Key]:
    keys: list[Key] = []
    if not phrase.replace(" ", "").isalpha():
        for sign, digits, is_range in _NUMBER.findall(phrase):
            keys += [-int(digits) if sign else int(digits), *_RANGE * bool(is_range)]
    for token in tokenize(phrase):
        keys += _keys_of_token(token)
    return keys


@lru_cache(maxsize=1 << 16)
def _keys_of_token(token: str) -> tuple[Key, ...]:
    if token[0].isdigit():
        return (token,) if len(token) > 3 else ()
    if token in ROMAN:
        return (-ROMAN[token],)
    if token in _NO_NAMES or (len(token) == 1 and token.isascii()):
        return ()
    keys: tuple[Key, ...] = ()
    for kind, meaning, _ in terms_of(token):
        if kind == "word":
            keys += (*_stems(meaning), _NAMED)
        elif kind in ("ordinal", "cardinal"):
            keys += (-int(meaning) if kind == "ordinal" else int(meaning),)
        elif kind != "filler":
            keys += (meaning,)
    return keys


def _stems(word: str) -> tuple[str, ...]:
    """Both ends of a word are keys, so a slip in the middle or at one end loses nothing."""
    return (word, word[:4] + "-", "-" + word[-4:]) if len(word) > 3 else (word,)
