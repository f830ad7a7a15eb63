"""Someone who claims the copyright of many unrelated files has made those files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from midikg.model.texts import TextReading
from midikg.text.folding import listed
from midikg.text.values import Finding
from midikg.text.words import word_keys

# It held for all twenty such people in the training files.
_CONFIDENCE = 0.95
_FEWEST_TUNES, _LIKELY = 3, 0.6
_OF_FIRMS = listed(
    "co company corp corporation distribution editions gmbh group inc international limited ltd "
    "media midi music press production productions publications publishing records research "
    "service services software songs sound sounds studio studios systems team"
)


def with_notice_holders(
    findings: Sequence[Finding], readings: Mapping[str, TextReading]
) -> list[Finding]:
    """Make a person the sequencer wherever a notice names them, if several files suggest it."""
    notices = {it.piece: it for it in findings if it.field == "rights"}
    creators = {
        _words(it.value) for it in findings if it.field == "creator" and it.confidence > 0.5
    }
    tunes, names = defaultdict(set), dict[tuple[str, ...], str]()
    for it in findings:
        if it.field == "sequencer" and it.confidence >= _LIKELY and it.piece in notices:
            words = _words(it.value)
            if _is_person(words) and words not in creators and words in _runs(notices[it.piece]):
                tunes[words].add(readings[it.piece].tune)
                names.setdefault(words, it.value)
    holders = {words for words, held in tunes.items() if len(held) >= _FEWEST_TUNES}
    made = {
        (piece, words): Finding(piece, "sequencer", names[words], _CONFIDENCE, notice.reasons)
        for piece, notice in (notices.items() if holders else ())
        for words in _runs(notice)
        if words in holders
    }
    return list(_surer(findings, made))


def _surer(
    findings: Iterable[Finding], made: dict[tuple[str, tuple[str, ...]], Finding]
) -> Iterator[Finding]:
    for it in findings:
        rival = made.pop((it.piece, _words(it.value)), None) if it.field == "sequencer" else None
        yield rival if rival and rival.confidence > it.confidence else it
    yield from made.values()


def _words(name: str) -> tuple[str, ...]:
    return tuple(word_keys(name))


def _is_person(words: tuple[str, ...]) -> bool:
    """Initials are not enough, since old publishers have them too."""
    is_named = len(words) > 1 and len(words[0]) > 1 and all(map(str.isalpha, words))
    return is_named and _OF_FIRMS.isdisjoint(words)


def _runs(notice: Finding) -> list[tuple[str, ...]]:
    words = _words(notice.value)
    return [words[at : at + size] for size in (2, 3, 4) for at in range(len(words) - size + 1)]
