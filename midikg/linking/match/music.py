"""Comparing a piece's own notes with a record: their key, their length and their instruments."""

from midikg.linking.match.comparison import Comparison
from midikg.linking.match.describe import Music, Work
from midikg.linking.match.instruments import instruments_of
from midikg.text.composers import BEFORE_THE_SYMPHONY, SHORT_SONATAS
from midikg.text.keys import keys_conflict
from midikg.text.lexicon import ENSEMBLE_FORMS, KEYBOARDS
from midikg.text.people import SPELLINGS, sound

# Hardly a whole work of these forms is shorter, in minutes.
_SHORTEST = {"sonata": 4, "suite": 4, "partita": 4, "concerto": 5, "concerto-grosso": 5}
_SHORTEST |= {"symphony": 7, "cantata": 7, "trio": 7, "quartet": 7, "quintet": 7, "mass": 10}
_SHORTEST |= dict.fromkeys(["requiem", "opera", "oratorio", "passion", "ballet"], 20)
_SHORT_SONATAS = {sound(name.lower()) for name in SHORT_SONATAS}
_ORCHESTRAL = frozenset(["symphony", "concerto", "concerto-grosso", "mass", "cantata"])


def compare_music(music: Music, source: Work, target: Work, result: Comparison[Work]) -> None:
    """Weigh what is heard. A piece that is too short to be its work is a part of it."""
    if music.seconds and result.relation == "same" and target.movement is None:
        _compare_length(music.seconds / 60, source, target, result)
    # Its catalogue number names a piece even if it is transposed or arranged.
    is_coded = result.basis == "code"
    if music.key and target.keys and target.movement is None:
        if not keys_conflict((music.key,), target.keys):
            result.note("heard_key")
        elif result.relation == "same" and not _is_near(music, target):
            result.note("heard_key_differs", target.is_long or not is_coded)
    if music.instruments and not is_coded:
        _compare_instruments(music, target, result)


def _compare_length(minutes: float, source: Work, target: Work, result: Comparison[Work]) -> None:
    shortest = max(
        (_SHORTEST.get(form, 0) for form in target.forms or target.genres or source.forms),
        default=0,
    )
    if not shortest or is_one_movement(target):
        return
    result.features.pop("only_folder", None)
    if minutes < shortest:
        result.relation = "part"
        result.note("too_short")
    elif minutes < 2 * shortest:
        result.note("rather_short")


def is_one_movement(work: Work) -> bool:
    """Say whether a sonata, trio or sinfonia is one of those that are single pieces."""
    surnames = {surname for person in work.people for surname in person.surnames}
    if work.forms == ("sonata",):
        return not surnames.isdisjoint(_SHORT_SONATAS)
    return work.forms in (("symphony",), ("trio",)) and is_before_the_symphony(work)


def is_before_the_symphony(work: Work) -> bool:
    return any(
        SPELLINGS.get(surname) in BEFORE_THE_SYMPHONY
        for person in work.people
        for surname in person.surnames
    )


def _is_near(music: Music, target: Work) -> bool:
    """A key finder often takes a key for its relative, its parallel or its dominant."""
    assert music.key
    steps = {(music.key.pitch_class - key.pitch_class) % 12 for key in target.keys}
    relative = 9 if music.key.mode == "minor" else 3
    return not steps.isdisjoint({0, 7, relative})


def _compare_instruments(music: Music, target: Work, result: Comparison[Work]) -> None:
    heard = set(instruments_of(music.instruments))
    if not heard:
        return
    stated = set(target.scoring) - {"continuo", "four-hands"}
    forms = set(target.forms)
    is_for_keyboard = bool(stated) and stated <= KEYBOARDS and not forms & ENSEMBLE_FORMS
    is_for_keyboard = is_for_keyboard and not forms & _ORCHESTRAL
    if heard <= KEYBOARDS:
        result.note("heard_instruments", is_for_keyboard)
        is_for_others = stated - KEYBOARDS - {"organ"} or forms & (_ORCHESTRAL | ENSEMBLE_FORMS)
        result.note("heard_keyboard_only", bool(is_for_others) and not is_one_movement(target))
    elif (stated - KEYBOARDS) & heard or (len(heard) > 2 and forms & _ORCHESTRAL):
        result.note("heard_instruments")
    else:
        result.note("heard_other_instruments", bool(stated))
