"""Comparing the words of two titles that no parsed field explains."""

from collections.abc import Sequence

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Name, Work
from midikg.linking.match.numbering import CODED
from midikg.linking.match.shelf import Shelf
from midikg.linking.match.teaching import works_named
from midikg.text.folding import WORD, extended_jaccard, fold, overlap
from midikg.text.lexicon import is_distinctive

SAME_NAME = 0.88
CLOSE_NAME = 0.72


def name_similarity(left: Sequence[str], right: Sequence[str], shelf: Shelf) -> float:
    """Return Extended Jaccard by rarity, but let a first line be cut short or run together."""
    if "".join(left) == "".join(right):
        return 1.0
    similarity = extended_jaccard(left, right, shelf.rarity)
    length = min(len(left), len(right))
    may_be_cut = length > 2 and 0 < similarity < CLOSE_NAME
    if may_be_cut and extended_jaccard(left[:length], right[:length]) > 0.9:
        return CLOSE_NAME
    return similarity


def compare_own_names(source: Work, target: Work, result: Comparison[Work], shelf: Shelf) -> bool:
    """Say whether one side names alone what the other names within its work: "Iberia: Triana"."""
    if (source.movement is None) == (target.movement is None):
        return False
    inner, alone = (source, target) if source.movement is not None else (target, source)
    words = [word for word in inner.movement or () if is_distinctive(word)]
    if not words or (alone.forms and alone.is_long) or alone.is_collection:
        return False
    if not set(alone.forms) <= {*inner.forms, *(inner.movement or ())}:
        return False  # a fugue on a hymn is not the cantata's chorus on it
    for name in alone.names:
        rest = [word for word in name.words if word not in inner.words]
        if name.kind != "collection" and name_similarity(words, rest, shelf) >= SAME_NAME:
            result.note("name")
            result.note("own_name")
            result.note("own_name_in_long_work", inner.is_long)
            result.note("rare_words", shelf.name_rarity(words))
            result.note("collection", not inner.words.isdisjoint(alone.words))
            return True
    return False


def compare_names(source: Work, target: Work, result: Comparison[Work], shelf: Shelf) -> None:
    """Note how the best pair of names agrees, and what either side says besides."""
    is_coded = result.has(*CODED)
    if not source.names or not target.names:
        if not is_coded:
            result.note("name_only_in_source", source.needs_name)
            result.note("name_only_in_record", target.needs_name and not source.book)
        return
    similarity, one, other = max(
        (
            (name_similarity(one.words, other.words, shelf), one, other)
            for one in source.names
            for other in target.names
        ),
        key=lambda found: found[0] - 0.13 * ("collection" in (found[1].kind, found[2].kind)),
    )
    if similarity < CLOSE_NAME:
        _note_unlike_names(source, target, result, shelf, similarity)
        return
    if "collection" in (one.kind, other.kind):
        result.note("collection")
    elif not target.needs_name or "nickname" in (one.kind, other.kind):
        # A short piece may be listed by its nickname alone, but the song "Trout" is no quintet.
        is_own = one.kind == "nickname" and not (source.is_long or target.forms)
        is_nickname = not target.needs_name or other.kind == "nickname" or is_own
        result.note("nickname" if is_nickname and similarity >= SAME_NAME else "name_close")
        result.note("nicknames", result.has("nickname") and (is_own or one.kind == other.kind))
    else:
        result.note("name" if similarity >= SAME_NAME else "name_close")
    if not is_coded:
        shorter = min(one.words, other.words, key=len)
        result.note("rare_words", shelf.name_rarity(shorter))
        if result.has("nickname") and target.is_long and (target.numbers or target.keys):
            result.note("nickname_of_work", works_named(shelf, other.words, target.forms) < 2)
        years = [set(filter(str.isdigit, name.words)) for name in (one, other)]
        result.note("figures_differ", all(years) and years[0].isdisjoint(years[1]))
        result.note("abbreviated", source.abbreviated)
        _note_other_words(source, target, one, other, result, shelf)


def _note_unlike_names(
    source: Work, target: Work, result: Comparison[Work], shelf: Shelf, similarity: float
) -> None:
    both_need = source.needs_name and target.needs_name
    if not similarity:
        in_record = in_source = 0.0
    else:
        in_record, in_source = (
            _weight_within(source, target, shelf),
            _weight_within(target, source, shelf),
        )
    if result.has(*CODED):
        unlike = "name_differs" if both_need else "nickname_differs"
        result.note("name_overlaps" if similarity else unlike)
    elif in_record or in_source:
        opens = any(
            len(one.words) > 1 and extended_jaccard(one.words, other.words[: len(one.words)]) > 0.8
            for one in source.names
            for other in target.names
        )
        within = "name_within_record" if in_record >= in_source else "name_within_source"
        result.note("name_opens" if opens else within)
        result.note("rare_words_within", min(max(in_record, in_source), 3.0))
        _note_details(source, target, result)
    elif similarity >= 0.35:
        result.note("name_overlaps")
    else:
        result.note("name_differs" if both_need else "nickname_differs")
        result.note("name_only_in_source", source.needs_name and not both_need)
        result.note("name_only_in_record", target.needs_name and not both_need)


def _weight_within(short: Work, long: Work, shelf: Shelf) -> float:
    """Return the weight of the best name of one work whose words are all in the other's."""
    words = list(long.words)
    found = (
        overlap(it.words, words, shelf.rarity) for it in short.names if it.kind != "collection"
    )
    return max((shared for shared, left, _ in found if left < 0.12 * shared), default=0.0)


def _note_details(source: Work, target: Work, result: Comparison[Work]) -> None:
    """A file name in several fields may repeat the target's genre and notes beside its title."""
    if source.in_fields:
        fields = {"".join(name.words) for name in source.names}
        details = target.record.genres + target.record.notes
        shared = sum("".join(WORD.findall(fold(text))) in fields for text in details)
        result.note("details", shared)
        result.note("details_differ", len(details) - shared)


def _note_other_words(
    source: Work, target: Work, one: Name, other: Name, result: Comparison[Work], shelf: Shelf
) -> None:
    """Many pieces are a "Sacred Song", and only their first lines tell them apart."""
    _note_details(source, target, result)
    if (
        source.in_fields
        or len(source.record.titles) > 1
        or len(target.record.titles) > 1
        or "title" in target.taught
    ):
        return  # the other titles are translations
    own, theirs = (
        [word for name in work.names if name.kind != "collection" for word in name.words]
        for work in (source, target)
    )
    own = [word for word in own if word not in one.words and word not in target.words]
    theirs = [word for word in theirs if word not in other.words and word not in source.words]
    shared, only_own, only_theirs = overlap(own, theirs, shelf.rarity)
    if 2 * shared < min(only_own, only_theirs):
        result.note("subtitle_differs")
    elif only_own or only_theirs:
        is_main = one.kind != "title" and source.needs_name and only_own
        result.note("source_says_more" if not is_main else "name_only_in_source", bool(only_own))
        is_main = other.kind != "title" and target.needs_name and only_theirs
        result.note(
            "record_says_more" if not is_main else "record_named_otherwise", bool(only_theirs)
        )
