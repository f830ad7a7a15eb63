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


def clock(seconds: float) -> str:
    """Return a duration as players show it.

    >>> clock(61.6), clock(3725)
    ('1:02', '1:02:05')
    """
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
