"""Mending the names that were read: slips, and the ways in which a sequencer signs.

Which composers and artists are one is for `identities` to say.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA

from midikg.text.values import name_key
from midikg.text.words import word_keys

_MAX_RIVALS = 50  # the commonest names that one is compared with


def one_spelling(
    names: Iterable[str], stated: Iterable[str] = (), *, joins_initials: bool = False
) -> dict[str, str]:
    """Map each name to its `stated` spelling, or else to its commonest.

    A slip of one letter joins only a far commoner name, and initials only the one name that fits.

    >>> one_spelling(["Ann B. Lee", "Ann Lee", "Ann Lee", "A. Lee"], joins_initials=True)["A. Lee"]
    'Ann Lee'
    """
    counts, fixed = Counter(names), dict.fromkeys(stated)
    ranked = sorted(counts, key=lambda name: (_is_initialled(name), -counts[name], name))
    by_key: dict[str, str] = {}
    by_word: dict[str, list[str]] = defaultdict(list)
    for name in [*fixed, *ranked]:
        if name_key(name) in by_key:
            continue
        words = word_keys(name)
        ends = words[:1] + words[-1:]
        near = () if name in fixed else {it for end in ends for it in by_word[end][:_MAX_RIVALS]}
        fitting = [
            other
            for other in near
            if ((other in fixed or 3 * counts[name] <= counts[other]) and _is_slip(words, other))
            or (joins_initials and _is_signed_alike(words, word_keys(other)))
        ]
        by_key[name_key(name)] = fitting[0] if len(fitting) == 1 else name
        for end in ends if len(fitting) != 1 else ():
            by_word[end].append(name)
    return {name: by_key[name_key(name)] for name in counts}


def _is_initialled(name: str) -> bool:
    words = word_keys(name)
    return len(words) < 2 or len(words[0]) < 3 or len(words[-1]) < 2


def _is_slip(words: list[str], other: str) -> bool:
    """Short words do not count: Jon and Ron are two people."""
    is_long = len(words) > 1 and min(map(len, words)) > 4 and all(map(str.isalpha, words))
    return is_long and OSA.distance(" ".join(words), " ".join(word_keys(other))) == 1


def _is_signed_alike(own: list[str], other: list[str]) -> bool:
    if not 2 <= len(own) <= 3 or not 2 <= len(other) <= 3 or own[-1] != other[-1]:
        return False
    middles = {words[1][0] for words in (own, other) if len(words) == 3}
    return own[0] in (other[0], other[0][0]) and len(middles) < 2
