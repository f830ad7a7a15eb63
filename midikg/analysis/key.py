"""The key of a piece, estimated from its notes alone."""

import numpy as np

from midikg.midi.names import PITCH_CLASS_NAMES
from midikg.midi.score import Score

Key = tuple[int, bool]

# Temperley's major and minor profiles from the Kostka-Payne corpus, as music21 lists them.
_PROFILES = (
    (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400),
    (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330),
)
_KEYS = np.array([np.roll(profile, tonic) for profile in _PROFILES for tonic in range(12)])
_KEYS = (_KEYS - _KEYS.mean(axis=1, keepdims=True)) / _KEYS.std(axis=1, keepdims=True)
# A stuck note must not decide the key, and a note of no length still counts a little.
_WEIGHT_RANGE_S = (0.01, 4.0)


def estimate_key(score: Score) -> Key | None:
    """Return the tonic (0 is C) and whether the mode is minor, or None without pitched notes."""
    notes = score.notes
    pitched = ~notes.is_drum
    if not pitched.any():
        return None
    weights = np.clip(notes.end_s - notes.onset_s, *_WEIGHT_RANGE_S) * pitched
    best = int(np.argmax(_KEYS @ np.bincount(notes.pitch % 12, weights, 12)))
    return best % 12, best >= 12


def key_name(key: Key) -> str:
    """Return a key's name for people.

    >>> key_name((10, True))
    'Bb minor'
    """
    tonic, minor = key
    name = "G#" if key == (8, True) else PITCH_CLASS_NAMES[tonic]
    return f"{name} {'minor' if minor else 'major'}"


def music21_key_name(key: Key) -> str:
    """Return a key's name as music21 prints it, which is how `midi:key` spells it in the cloud.

    >>> music21_key_name((10, True)), music21_key_name((3, False))
    ('b- minor', 'E- major')
    """
    name = key_name(key).replace("b", "-")
    return name.lower() if key[1] else name
