"""What the pages and the player show alike."""

# The colours suit a light and a dark page.
ROLE_COLOURS: dict[str | None, str] = {
    "melody": "#e4572e",
    "melody+solo": "#d6409f",
    "solo": "#d9a000",
    "bass": "#1fa187",
    "harmony": "#5b8fd9",
    "drums": "#8d8598",
    None: "#a39b8b",
}
_CHORD_ENDINGS = {"maj": "", "min": "m", "min7": "m7", "hdim7": "m7♭5"}


def chord_symbol(harte: str) -> str:
    """Return a chord as a lead sheet writes it.

    >>> [chord_symbol(label) for label in ("Bb:maj", "F#:min7", "N")]
    ['B♭', 'F♯m7', '']
    """
    root, _, quality = harte.partition(":")
    ending = _CHORD_ENDINGS.get(quality, quality)
    return root.replace("b", "♭").replace("#", "♯") + ending if quality else ""


def clock(seconds: float) -> str:
    """Return a duration as players show it.

    >>> clock(61.6), clock(3725)
    ('1:02', '1:02:05')
    """
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
