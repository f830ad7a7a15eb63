"""Comparing the words of two titles that no parsed field explains."""

from collections.abc import Sequence

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Name, Work
from midikg.linking.match.parts import names_the_movement
from midikg.text.folding import WORD, extended_jaccard, fold

SAME_NAME = 0.8


def name_similarity(left: Sequence[str], right: Sequence[str]) -> float:
    """Return Extended Jaccard, but let a first line be cut short and words be run together."""
    if "".join(left) == "".join(right):
        return 1.0
    similarity = extended_jaccard(left, right)
    length = min(len(left), len(right))
    may_be_cut = length > 1 and 0 < similarity < SAME_NAME
    if may_be_cut and extended_jaccard(left[:length], right[:length]) > 0.9:
        return max(similarity, SAME_NAME if length > 2 else 0.7)
    return similarity


def compare_titles(source: Work, target: Work, result: Comparison) -> None:
    """Weigh the best pair of names. Codes and forms must have been compared already."""
    if names_the_movement(source, target):
        result.add("title", "agree", 4.4)
        result.add("movement", "agree", 2.0)
        return
    if not source.names or not target.names:
        if source.needs_name or target.needs_name:
            same_book = source.book and source.book == target.book
            result.add("title", "missing", 0.0 if result.is_coded or same_book else -1.5)
        return
    similarity, one, other = max(
        (name_similarity(one.words, other.words), one, other)
        for one in source.names
        for other in target.names
    )
    if similarity >= SAME_NAME:
        # Without the composer, it takes a name of three words to single a work out.
        length = min(len(one.words), len(other.words), 3)
        bonus = 0.0 if result.agrees("composer") else length - 1.0
        bonus += 0.75 * result.agrees("form")  # the cantata rather than the hymn of the same name
        result.add("title", "agree", 4.0 + bonus + 2.0 * (similarity - SAME_NAME))
        _check_series(source, target, one, other, result)
        if not (one.is_nickname or other.is_nickname):
            _compare_subtitles(source, target, result)
    elif similarity >= 0.3:
        result.add("title", "partial", 5.0 * similarity - 1.5)
    elif result.agrees("catalogue"):
        result.add("title", "differ", -0.5)
    else:
        both_need = source.needs_name and target.needs_name
        result.add("title", "differ", -2.5 if both_need and not result.agrees("opus") else -1.0)
    if similarity >= 0.7:
        _compare_details(source, target, result)


def _compare_subtitles(source: Work, target: Work, result: Comparison) -> None:
    """Many pieces are a "Sacred Song", and only their first lines tell them apart."""
    if result.is_coded or len(source.record.titles) > 1 or len(target.record.titles) > 1:
        return
    left, right = ([n.words for n in work.names if n.is_nickname] for work in (source, target))
    is_numbered = source.numbers and target.numbers
    if left and right and not is_numbered and name_similarity(left[0], right[0]) < SAME_NAME:
        result.add("subtitle", "differ", -2.5)


def _check_series(source: Work, target: Work, one: Name, other: Name, result: Comparison) -> None:
    """ "Hungarian Dance" needs a number or a key on both sides, and "Images" its book."""
    if not (one.in_series or other.in_series) or result.is_coded:
        return
    if bool(source.book) != bool(target.book):
        result.question("only one side says which book")
    elif source.numbers or target.numbers or source.keys or target.keys:
        is_numbered = source.numbers and (target.numbers or target.sub_numbers)
        if not is_numbered and not (source.keys and target.keys):
            result.question("the name is that of a series")
    elif not source.book and any(len(name.words) > len(one.words) for name in source.names):
        result.question("only the collection's name agrees")


def _compare_details(source: Work, target: Work, result: Comparison) -> None:
    """A file name in several fields may repeat the target's genre and notes beside its title."""
    if len(source.names) < 3:
        return
    fields = {"".join(name.words) for name in source.names}
    details = target.record.genres + target.record.notes
    if shared := sum("".join(WORD.findall(fold(text))) in fields for text in details):
        result.add("details", "agree", 1.5 * shared)
