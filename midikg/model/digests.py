"""Short names for values."""

import hashlib


def digest(*parts: object) -> str:
    """Return a short, stable name for these values."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()
