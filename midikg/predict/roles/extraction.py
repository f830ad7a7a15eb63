"""A MIDI file of only the parts that have one role."""

import logging

from midikg.errors import InputError
from midikg.midi.score import Score
from midikg.midi.writer import extract_parts
from midikg.predict.roles import parse_role
from midikg.predict.roles.model import THRESHOLD, Classifier, predict_roles

_log = logging.getLogger("midikg")


def extract_role(
    score: Score, role: str, model: Classifier | None = None, *, threshold: float = THRESHOLD
) -> bytes:
    """Keep the parts asserted to have `role`; a melody+solo counts as a melody and as a solo.

    If none is asserted, the likeliest one is kept, with a warning.
    """
    role = parse_role(role)
    parts = predict_roles(score, model, threshold=threshold)
    candidates = [part for part in parts if role in (part.role, *part.role.split("+"))]
    if not candidates:
        found = ", ".join(sorted({part.role for part in parts}))
        raise InputError(f"no part looks like {role}; the file has {found or 'no notes'}")
    kept = [part for part in candidates if part.asserted]
    if not kept:
        best = max(candidates, key=lambda part: part.confidence)
        message = "no part is surely %s; keeping track %d, channel %d, with confidence %.2f"
        _log.warning(message, role, best.track, best.channel, best.confidence)
        kept = [best]
    return extract_parts(score, kept)
