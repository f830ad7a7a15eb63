"""Blocking keys: what a source and a target must share to be compared at all.

A target's keys come from a quick sketch of its words, so that most targets are never parsed.
"""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple

from midikg.linking.match.describe import MAX_TITLES, Work
from midikg.linking.records import Record
from midikg.text.codes import Code, parse_codes, take_codes
from midikg.text.folding import fold, numeral
from midikg.text.keys import take_key
from midikg.text.lexicon import terms_of, tokenize


class Sketch(NamedTuple):
    codes: list[Code]
    words: list[str]
    forms: list[str]
    marks: list[Hashable]  # numbers, keys and instruments, which mean little without a form


def sketch(records: Iterable[Record]) -> Sketch:
    """Sketch a target together with its parents, whose words it inherits."""
    found = Sketch([], [], [], [])
    for record in records:
        for text in record.catalogue_numbers:
            found.codes.extend(parse_codes(text).codes)
        found.marks.extend(record.composer_ids)
        others = record.numbers + record.keys + record.genres
        for text in (*record.titles[:MAX_TITLES], *others, record.movement):
            if text:
                _sketch_text(text, found)
    found.marks.extend(str(code.sub) for code in found.codes if code.sub)
    return found


def _sketch_text(text: str, found: Sketch) -> None:
    codes, _, rest = take_codes(fold(text).replace("_", " "), text)
    key, rest = take_key(rest)
    found.codes.extend(codes)
    if key:
        found.marks.append(("key", key.pitch_class))
    for token in tokenize(rest):
        for kind, value in _read_token(token):
            if kind == "word":
                found.words.append(value)
            elif kind in ("form", "tempo"):
                found.forms.append(value)
            else:
                found.marks.append(value)


@lru_cache(maxsize=1 << 16)
def _read_token(token: str) -> list[tuple[str, str]]:
    """Return the kind and meaning of each word in a token that counts for blocking."""
    if number := numeral(token.rstrip("adehmnorst.")[:6] if token[0].isdigit() else token):
        return [("number" if number < 1000 else "word", str(number))]
    if len(token) == 1 and token.isascii():
        return []
    return [term[:2] for term in terms_of(token) if term.kind != "filler"]


def sketch_of_work(work: Work) -> Sketch:
    """Sketch a source, which has been parsed in full."""
    phrases = [*(name.words for name in work.names), work.movement or ()]
    marks: list[Hashable] = [*map(str, work.numbers), *work.scoring, *work.record.composer_ids]
    marks += [("key", key.pitch_class) for key in work.keys]
    words = [word for words in phrases for word in words]
    words += ["".join(words) for words in phrases if len(words) > 1]
    return Sketch(list(work.codes), words, list(work.forms or work.genres), marks)


def keys_of(found: Sketch) -> list[Hashable]:
    """Both ends of a word are keys, so a slip in the middle or at one end loses nothing."""
    words, forms, marks = found.words, found.forms, found.marks
    keys: list[Hashable] = [word[:5] for word in words]
    keys += [word[-5:] for word in words if len(word) > 5]
    keys += forms
    keys += [(head, mark) for head in forms + words[:1] for mark in marks]
    keys += [(form, code[:2]) for form in forms for code in found.codes]
    if len(words) > 1:
        keys.append((words[0], words[1]))
    if not keys:
        keys += marks
    return keys
