"""Which part of a file is the melody, a solo, the harmony, the bass or the drums."""

from midikg.errors import InputError
from midikg.midi.names import ROLES

MELODY, SOLO, MELODY_SOLO, HARMONY, BASS, DRUMS = range(len(ROLES))


def parse_role(text: str) -> str:
    """Return one of `ROLES`, whatever the case and spacing."""
    role = "".join(text.casefold().split())
    if role not in ROLES:
        raise InputError(f"{text!r} is not a role; use one of {', '.join(ROLES)}")
    return role
