"""Telling the movement in a title from the work that it belongs to."""

import re
from typing import NamedTuple

from midikg.text.codes import take_codes
from midikg.text.folding import WORD, fold, numeral
from midikg.text.keys import take_key
from midikg.text.lexicon import CYCLES, MOVEMENT_FORMS, MULTI_MOVEMENT, TERMS, terms_of, tokenize

_NUMERAL = r"\d{1,2}|[ivx]{1,6}"
_NAME = r"movements?|mouvements?|movimi?ento|mov'?t|mvmt|mvnt|mouv|mvt|mov|mv|satz"
_ORDINAL = "|".join(word for word, term in TERMS.items() if term.kind == "ordinal")
_MARKED = re.compile(
    rf"(?<![a-z\d])(?:(?:(?P<before>\d{{1,2}})(?:(?:st|nd|rd|th|er|eme|e|o|\.) ?)?"
    rf"|(?P<ordinal>{_ORDINAL}) )(?:{_NAME})"
    rf"|(?:{_NAME}|acte?|akt|atto|acto|var(?:iatio|iation)?)[ .]*(?:no[ .]*)?"
    rf"(?P<after>{_NUMERAL})|(?<!op )(?<!opus )(?<!no )(?P<spaced>\d) (?:{_NAME})(?! *\d))"
    r"(?![a-z\d])"
    r"|(?:(?<=\d)|(?<=\d ))m(?P<glued>\d)\b"
)
_HAS_MARK = re.compile(r"mo[uv]|mv|satz|a[ckt]t|var|\d ?m\d")
_MAY_SPLIT = re.compile(
    rf"[:|(]| [-/] |[\divxa-d]\.(?: |$)| (?:from|aus|d[aeu]|extrait|of)|{_HAS_MARK.pattern}"
)
_NUMBERED = re.compile(rf"(?:^|[:,|]\s*| - |(?<=[\d\")]) )(?P<number>{_NUMERAL})[a-d]?\.(?: |$)")
_LEADING = re.compile(rf"\s*(?:n[or]?[ .]*)?(?P<number>{_NUMERAL})[a-d]?(?:[ .,:)-]+|$)")
_SEPARATOR = re.compile(r":(?!\d)| [-/|] ")
_EXTRACT = re.compile(r" (?:(?P<sure>extraite? d(?:es|e|u|')|from(?= \"))|from|aus|dall?a?)\b ?")
_EXTRACT_ASIDE = re.compile(r"(?<=.)\((?:from|aus|extrait d(?:es|e|u|'))\b ?([^()]+)\)")
_WORK_IN_BRACKETS = re.compile(r'("[^"]+"|\w+) *\(([^()]+)\)$')  # Overture (The Magic Flute)
_OPENING_OF = re.compile(r"(\w+) (?:de la|du|of the|della|del) ")  # "Sinfonia de la Cantate"
_OPENINGS = frozenset(["overture", "symphony", "aria", "chorus"])
_COMMENT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class Split(NamedTuple):
    """A folded title in parts. A `movement` of None means that the title names a whole work."""

    work: str
    movement: str | None = None
    movement_number: int = 0
    collection: str = ""
    act: int = 0


def split_title(folded: str) -> Split:
    """Split a folded title into collection, work and movement."""
    if not _MAY_SPLIT.search(folded):
        return Split(folded)
    if _HAS_MARK.search(folded) and (marked := _MARKED.search(folded)):
        number = next(value for value in marked.groups() if value)
        position = numeral(number) or (int(TERMS[number].meaning) if number in TERMS else 0)
        before, after = folded[: marked.start()], folded[marked.end() :]
        if _kinds(after) & {"code", "work"} and not _kinds(before) & {"code", "work"}:
            before, after = after, before
        if marked[0].startswith("a"):
            return _with_movement(before, after, 0)._replace(act=position)
        return _with_movement(before, after, position)
    if "." in folded and (numbered := _NUMBERED.search(folded)):
        before, after = folded[: numbered.start()], folded[numbered.end() :]
        # In "5. Sinfonie" the number is the work's.
        is_roman = not numbered["number"].isdigit()
        if is_roman or not (_kinds(after) & {"work"} or before.endswith(("op", ".", "no", "nr"))):
            return _with_movement(before, after, numeral(numbered["number"]))
    if aside := _EXTRACT_ASIDE.search(folded):
        return _with_movement(aside[1], folded[: aside.start()], 0)
    if (inside := _WORK_IN_BRACKETS.match(folded)) and _is_excerpt(*inside.groups()):
        return Split(inside[2], inside[1].strip('"'))
    if separator := _SEPARATOR.search(folded):
        return _split_at(folded[: separator.start()], folded[separator.end() :], separator[0])
    opening = _OPENING_OF.match(folded)
    if opening and _kinds(opening[1]) and "work" in _kinds(folded[opening.end() :]):
        return Split(folded[opening.end() :], opening[1])
    if extract := _EXTRACT.search(folded):
        before, after = folded[: extract.start()], folded[extract.end() :]
        outer = _kinds(after)
        if extract["sure"] or outer & {"work", "collection"} or _kinds(before) == {"movement"}:
            return Split(after, before)
    return Split(folded)


def _is_excerpt(title: str, in_brackets: str) -> bool:
    """Brackets may also hold a translation, a key or a remark."""
    is_section = title.startswith('"') or terms_of(title)[0].meaning in _OPENINGS
    words = [term for word in tokenize(in_brackets) for term in terms_of(word)]
    return is_section and any(term.kind == "word" for term in words) and not _kinds(in_brackets)


def _with_movement(work: str, movement: str, number: int) -> Split:
    outer = split_title(work)
    return outer._replace(
        movement=f"{outer.movement or ''} {movement}",
        movement_number=number or outer.movement_number,
    )


def _split_at(before: str, after: str, separator: str) -> Split:
    left, right = _kinds(before), _kinds(after)
    if not before.strip() or not after.strip():
        return Split(before + after)
    is_weak = separator == " - " or (separator == " / " and bool(left))
    if "work" in left and "movement" in right and "code" not in right:
        right.discard("work")  # "Suite no. 1: Minuet and Trio"
    is_piece = "key" in right or ("volume" in left and "movement" in right)
    is_inner = right & {"code", "work"} and "code" not in left & right
    if is_inner or (is_piece and not left & {"code", "work"}):
        inner = split_title(after)
        if left & {"code", "work", "key", "movement"} and "collection" not in left:
            return inner._replace(work=f"{before} , {inner.work}")
        return inner._replace(collection=before)
    leading = _LEADING.match(after)
    if (
        leading
        and numeral(leading["number"])
        and ("movement" in right or "code" in left or not is_weak)
    ):
        return Split(before, after[leading.end() :], numeral(leading["number"]))
    # "Symphony no. 1: Jeremiah"
    is_subtitle = left and not left & {"code", "collection"} and separator != " | "
    is_subtitle = is_subtitle and (is_weak or not _is_named(before))
    if "movement" in right or (not is_weak and not is_subtitle):
        return Split(before, after)
    return Split(f"{before} ({after})" if left else f"{before} , {after}")


def _is_named(folded: str) -> bool:
    """The words behind "Peer Gynt Suite:" name a movement."""
    words = [word for word in tokenize(take_key(folded)[1]) if word.isalpha() and len(word) > 3]
    return any(term.kind == "word" for word in words for term in terms_of(word))


def _kinds(folded: str) -> set[str]:
    """Return what a stretch of a title holds: a code, a key, a work's or a movement's form."""
    codes, _, rest = take_codes(folded)
    kinds = {"collection" if code.last else "code" for code in codes}
    if take_key(rest)[0]:
        kinds.add("key")
    for place, word in enumerate(tokenize(rest)):
        for term in terms_of(word):
            is_count = place == 0 and (term.kind == "cardinal" or word.isdigit())
            if is_count or (term.kind == "form" and term.plural):
                kinds.add("collection")
            elif term.meaning in CYCLES:
                kinds.add("volume")
            elif term.meaning in MULTI_MOVEMENT:
                kinds.add("work")
            elif term.kind == "tempo" or term.meaning in MOVEMENT_FORMS:
                kinds.add("movement")
    return kinds


def clean_movement(label: str) -> str:
    """Strip a movement's label of its number, key, instruments and comments, as the paper does.

    >>> clean_movement("I. Allegro in E Major"), clean_movement("4. Aria for soprano (da capo)")
    ('Allegro', 'Aria')
    """
    words = _COMMENT.sub(" ", label[:500]).split()
    while len(words) > 1 and re.fullmatch(
        rf"(?:n[or]\.?|(?:{_NUMERAL})[a-d]?[.:)]?|-)", fold(words[0])
    ):
        del words[0]
    for start in range(1, len(words)):
        key, rest = take_key(fold(" ".join(words[start:])))
        terms = [term for word in WORD.findall(rest) for term in terms_of(word)]
        kinds = {term.kind for term in terms if not term.meaning.isdigit()}
        if (key or "instrument" in kinds) and kinds <= {"filler", "instrument"}:
            return " ".join(words[:start]).strip(" ,:;-")
    return " ".join(words).strip(" ,:;.-")
