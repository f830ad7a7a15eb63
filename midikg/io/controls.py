"""Characters that XML cannot hold and that steer a terminal."""

import re

# A whole colour code or the like, or one character. Tabs and line ends are harmless.
_CONTROLS = re.compile(
    "\x1b\\[[0-9;?]*[A-Za-z]|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
)
_STAND_INS = dict.fromkeys("\x0b\x0c\x85", "\n")


def without_controls(text: str) -> str:
    r"""Return `text` without them. One that breaks a line becomes a line feed.

    >>> without_controls("\x1b[32ma\x0bb\0")
    'a\nb'
    """
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda found: _STAND_INS.get(found[0], ""), text)
