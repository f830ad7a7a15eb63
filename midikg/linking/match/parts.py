"""Telling a work from its movements, and from the collection that it belongs to."""

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Work
from midikg.text.folding import extended_jaccard
from midikg.text.lexicon import MULTI_MOVEMENT, TERMS, is_section


def compare_parts(source: Work, target: Work, result: Comparison) -> None:
    """Set the relation, or raise a doubt or a veto, where the two are of different extent."""
    if result.agrees("movement"):
        return
    if target.movement is not None:
        _against_movement(source, target, result)
        return
    is_part = _names_a_part(source, target, result) or _is_excerpt(source, target, result)
    if source.movement is not None or is_part:
        result.relation = "part"
    elif _names_a_part(target, source, result):
        result.add("movement", "differ", -2.0)
        result.question("the target may be only a part of the work")
    # A song that lists its cycle among its own titles is a part of it, as a movement would be.
    in_own_cycle = _lists_its_cycle(source, target, result)
    if in_own_cycle:
        result.relation = "part"
    else:
        _compare_sub_numbers(source, target, result)
    for collection, member, side in ((target, source, "target"), (source, target, "source")):
        if not in_own_cycle and _is_member(member, collection, result):
            result.add("collection", "differ", -2.0)
            result.question(f"the {side} is a collection, and the other is one work of it")


def names_the_movement(source: Work, target: Work) -> bool:
    """Say whether the target is the source's movement, listed alone: "Iberia: Triana", "Triana"."""
    if not source.movement or target.movement is not None or set(source.forms) & set(target.forms):
        return False
    words = [word for word in source.movement if _is_distinctive(word)]
    return any(extended_jaccard(words, name.words) > 0.9 for name in target.names)


def _is_distinctive(word: str) -> bool:
    return word not in TERMS or TERMS[word].kind == "word"


def _is_excerpt(source: Work, target: Work, result: Comparison) -> bool:
    """Under the code of a long work, another name or a number of its own marks a part of it."""
    if not result.agrees("catalogue") or result.agrees("form") or result.agrees("title"):
        return False
    is_long = not MULTI_MOVEMENT.isdisjoint(target.forms)
    return not source.forms and source.needs_name and (is_long or bool(source.numbers))


def _names_a_part(part: Work, whole: Work, result: Comparison) -> bool:
    """An "Air, BWV 1068" is a part of the suite, and a "Fugue" of the "Prelude and Fugue"."""
    if not part.forms or not result.is_coded:
        return bool(part.forms) and len(part.record.titles) == 1 and _is_half(part, whole)
    if _is_half(part, whole):
        return len(whole.record.titles) == 1
    if not set(part.forms).isdisjoint(whole.forms + whole.genres):
        return False
    is_long = not MULTI_MOVEMENT.isdisjoint(whole.forms) or (not whole.forms and whole.needs_name)
    sections = [is_section(form) or form == "overture" for form in part.forms]
    return (
        is_long and all(sections) and not (result.agrees("title") and part.forms != ("overture",))
    )


def _is_half(part: Work, whole: Work) -> bool:
    return set(part.forms) < set(whole.forms) and MULTI_MOVEMENT.isdisjoint(whole.forms)


def _against_movement(source: Work, target: Work, result: Comparison) -> None:
    own_subs = source.sub_numbers - target.sub_numbers
    number = source.movement_number or min(own_subs, default=0)
    words = _movement_words(source, target)
    similarity = _movement_similarity(words, target.movement or ())
    numbered = bool(number and target.movement_number)
    if numbered and number != target.movement_number:
        result.vetoed = True
    elif numbered and (similarity or not words or not target.movement):
        result.add("movement", "agree", 2.0 + similarity)
    elif similarity >= 0.5:
        result.add("movement", "agree", 1.0 + similarity)
        is_own_name = source.movement is None and any(map(_is_distinctive, words))
        if is_own_name and similarity >= 0.8 and not result.agrees("title"):
            result.add("title", "agree", 2.5)  # "Träumerei" is known without its cycle
    elif numbered:
        result.add("movement", "partial")
        result.question("the movements have the same number but different names")
    elif source.movement is None and not (number or target.movement_number or target.record.parent):
        result.add("movement", "missing", -2.0)
        result.question("the target may be only a part of the work")
    else:
        result.vetoed = True
    is_singled_out = any(map(result.agrees, ("catalogue", "number", "title"))) or source.keys
    if result.is_coded and target.sub_numbers and not source.sub_numbers and not is_singled_out:
        result.question("the source does not say which number of the opus")


def _movement_words(source: Work, target: Work) -> tuple[str, ...]:
    """Return the source's movement, or else whatever of its title the target's work lacks."""
    longest = max((name.words for name in source.names), key=len, default=())
    words = (*source.forms, *longest) if source.movement is None else source.movement
    of_work = {word for name in target.names for word in name.words}.union(target.forms)
    if source.movement is not None:
        of_work.difference_update(target.movement or ())
    return tuple(word for word in words if word not in of_work)


def _movement_similarity(left: tuple[str, ...], right: tuple[str, ...]) -> float:
    """ "Allegro" is a fair short form of "Allegro con brio", so a common opening counts."""
    length = min(len(left), len(right))
    opening = 0.6 * extended_jaccard(left[:length], right[:length])
    return round(max(extended_jaccard(left, right), opening), 2)


def _compare_sub_numbers(source: Work, target: Work, result: Comparison) -> None:
    pairs = [(a, b) for a in source.codes for b in target.codes if a[:3] == b[:3]]
    if not pairs:
        return
    if any(a.sub and b.sub for a, b in pairs):
        result.add("sub-number", "agree", 1.0)
        return
    if any(a.prefix != "op" and not a.sub and not b.sub for a, b in pairs):
        return
    one, other = pairs[0]
    if one.sub in target.numbers or other.sub in source.numbers:
        result.add("sub-number", "agree", 1.0)
    elif one.sub == other.sub:
        if source.numbers and not target.numbers and target.plural and not target.keys:
            _member_of_set(result, "target")
        elif target.numbers and not source.numbers and source.plural and not source.keys:
            _member_of_set(result, "source")
    elif result.agrees("number") or (source.keys and target.keys and not target.is_collection):
        return
    elif other.sub:
        if source.numbers and not target.numbers:
            result.vetoed = True
        elif not _is_own_name(source, target, result):
            result.add("sub-number", "missing", -1.0)
            result.question("the source does not say which number of the opus")
    elif (
        not target.plural
        and not target.is_collection
        and (one.loose or target.needs_name or one.prefix != "op")
    ):
        result.relation = "part"
    elif not _is_own_name(source, target, result):
        _member_of_set(result, "target")


def _lists_its_cycle(source: Work, target: Work, result: Comparison) -> bool:
    if len(source.record.titles) < 2 or not result.is_coded or target.sub_numbers:
        return False
    is_set = target.plural or target.is_collection
    names_it = result.agrees("count") or (result.agrees("title") and is_set)
    return names_it and bool(source.sub_numbers) and not source.keys


def _is_own_name(source: Work, target: Work, result: Comparison) -> bool:
    """Whether the name that agrees is the piece's own, and not that of its whole opus."""
    return result.agrees("title") and not (source.needs_name and target.needs_name)


def _member_of_set(result: Comparison, side: str) -> None:
    result.add("sub-number", "missing", -1.0)
    result.question(f"the {side} may be the whole opus, and the other one work of it")


def _is_member(member: Work, collection: Work, result: Comparison) -> bool:
    if member.is_collection or result.agrees("number") or result.agrees("count"):
        return False
    in_range = any(
        outer.prefix == code.prefix and outer.number <= code.number <= outer.last and not code.last
        for outer in collection.codes
        for code in member.codes
    )
    if collection.is_collection:
        has_sub = any(code.sub and not code.loose for code in member.codes)
        return in_range or has_sub or bool(not collection.keys and (member.numbers or member.keys))
    return in_range and not result.agrees("title")
