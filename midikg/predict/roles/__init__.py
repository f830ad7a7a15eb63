"""Which part of a file is the melody, a solo, the harmony, the bass or the drums."""

ROLES = ("melody", "solo", "melody+solo", "harmony", "bass", "drums")
MELODY, SOLO, MELODY_SOLO, HARMONY, BASS, DRUMS = range(len(ROLES))
